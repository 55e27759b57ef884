"""Seeded property tests. Set RULE_EXAMPLES for a longer run."""

import os
import re
from random import Random

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from explorer import ExplorerError
from explorer.gamefile.files import game_text, parse_game
from explorer.gamefile.shipped import STARTERS
from explorer.model.errors import RuleError
from explorer.render.aid import player_aid
from tests.language import random_rules
from tests.language.agreement import check_game, situations
from tests.language.sandbox import file_with
from tests.language.test_language import RULES

EXAMPLES = int(os.environ.get("RULE_EXAMPLES", "25"))
SEEDED = settings(
    max_examples=EXAMPLES,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
TOKEN = re.compile(r'"[^"\n]*"|\w+|[-+<>=!]=|\n *|\S| ')
WORDS = sorted({word for rule in RULES for word in TOKEN.findall(rule)})
ODD_WORDS = [
    *"{}[]()#\\'\"\0\t\r\f.*@;:é≤",
    "lambda",
    "None",
    "1e999",
    "9" * 40,
    "__class__",
    "import",
    "...",
]
FILES = [path.read_text("utf-8") for path in STARTERS.values()]
SETTINGS = [
    "0",
    "-1",
    "1.5",
    "true",
    '""',
    '"x"',
    "[]",
    "{}",
    "[[1]]",
    '["a", 1]',
    "{ a = [] }",
    "1979-05-27",
]


def use(text):
    """Do with a file all that its page would. Only our own errors may come out, each with its place."""
    try:
        game = parse_game(text)
    except ExplorerError as error:
        check_words(error)
        return
    assert player_aid(game, game)
    assert parse_game(game_text(game)).document == game.document
    for procedure in game.procedures:
        for inputs in situations(procedure, 1):
            try:
                result = procedure(**inputs)
                assert sum(result.distribution().values()) == 1
                repr(result), result.lights, result.trace(random=Random(0))
            except ExplorerError as error:
                check_words(error)


def check_words(error):
    assert "do not go together" not in str(error)  # Said of an error of Python's own.
    if isinstance(error, RuleError) and error.line:
        assert "^" in str(error).splitlines()[-1]


def mutated(random, words, others):
    for _ in range(random.choice([1, 1, 2, 4])):
        at = random.randrange(len(words))
        alike = [each for each in others if each[0].isalnum() == words[at][0].isalnum()] or others
        words[at : at + random.choice([0, 1, 1, 1])] = [random.choice(random.choice([alike, alike, others]))]
    return "".join(words)


@SEEDED
@given(random_rules.rules())
def test_a_random_rule_agrees_with_the_replay(rule):
    check_game(file_with(rule, random_rules.OUTCOMES), count=1)


@settings(SEEDED, max_examples=3 * EXAMPLES)
@given(st.randoms(use_true_random=True))
def test_a_damaged_rule_meets_only_our_own_errors(random):
    others = random.choice([WORDS, WORDS, WORDS, ODD_WORDS])
    use(file_with(mutated(random, TOKEN.findall(random.choice(RULES)), others)))


@settings(SEEDED, max_examples=3 * EXAMPLES)
@given(st.randoms(use_true_random=True))
def test_a_rule_with_values_of_any_kind_meets_only_our_own_errors(random):
    values = [
        "a",
        "column",
        "crt",
        "cup",
        "battle",
        '"text"',
        '"d2"',
        "terrain",
        "[]",
        "[1, 2]",
        "1 / 2",
        "flank",
    ]
    values += [
        "roll(weather)",
        'roll(crt, "1:1")',
        "throw(1, battle)",
        'best(2, "d2", keep=reach)',
        "-9",
        "0",
    ]

    def value(_):
        one, other = random.sample(values, 2)
        return random.choice([one, one, f"({one} if night else {other})"])

    forms = ["x = ? + ?", "x = ? - ?", "x = ? * ? / ?", "x = ? < ?", "x = ? == ?", "x = ? in ?", "x = ?[?]"]
    forms += [
        "x = ?[?, ?]",
        "x = (?).hit",
        "x, y = ?",
        "x = 0\nfor x in ?: pass",
        "x = ?\nx -= ?",
        "x = ?\nx += ?",
    ]
    forms += [
        f"x = {name}(?, ?)" for name in ("roll", "best", "throw", "draw", "band", "min", "place", "meaning")
    ]
    forms += [f"x = {name}(?)" for name in ("roll", "beyond", "stop", "max", "abs", "round_up", "forbid", "")]
    forms += ["x = roll(crt, ?, ?)", "x = hits(?, ?, ?)", "x = odds(crt, ?, ?, heading=?)", "x = 1  # {?:+}"]
    rule = re.sub(r"\?", value, random.choice(forms))
    use(file_with(f'a = roll("d2")\ncolumn = odds(crt, attack, defense)\n{rule}'))


@settings(SEEDED, max_examples=2 * EXAMPLES)
@given(st.randoms(use_true_random=True))
def test_a_damaged_file_meets_only_our_own_errors(random):
    text = random.choice(FILES)
    if random.random() < 0.5:
        use(mutated(random, words := TOKEN.findall(text), random.choice([words[:], ODD_WORDS])))
    else:
        found = random.choice(list(re.finditer(r'(?<== )("[^"\n]+"|\w+|\[.*\]|\{.*\})', text)))
        use(text[: found.start()] + random.choice(SETTINGS) + text[found.end() :])


@SEEDED
@given(st.text(max_size=40))
def test_any_text_as_a_rule_or_a_comment_meets_only_our_own_errors(text):
    for rule in (text, f"x = 1  # {text}", f"x = 1  # {{{text}}}"):
        use(file_with(rule, components=""))
