"""Seeded game files of format 1, with every setting and meaning, and situations in each."""

from itertools import cycle, product
from random import Random

import tomlkit

import explorer
from tests.released import adapter, answers
from tests.released.recording.games import GAMES, KEYS, answered, draw, walks_on_routed
from tests.released.records import DATA, brief, read

HEADINGS = {
    "odds": (
        "1:3|1:2|1:1|2:1|3:1",
        "1-4 or less|1-2|1-1|3-2|3-1 or more",
        "<1:2|1:2|1½:1|4:1|>4:1",
        "1 to 1.5|1 to 1|1.5 to 1|2.5 to 1|5 to 1",
        "2:1|3:1|4:1|6:1|9:1",
        "1:6|1:5|1:3|1:2|2:3",
        "0.5|1|1.5|2|3",
    ),
    "percent": (
        "≤49%|50-99%|100-149%|150-299%|300%+",
        "50%|75%|100%|200%|250%",
        "33-66%|67-99%|100%|150%|200-399%",
    ),
    "difference": ("-4|-2|0|+2|+5", "≤-3|-2, -1|0|+1, +2|+3 or more", "-1|0|+1|+2-3|+4-9"),
    "firepower": ("1|2|4|8|16", "1-2|3-4|5-8|9-12|13+", "½|1½|3|6|12 FP", "0|1-3|4-6|7-9|10-20"),
    "names": (
        "Poor|Green|Line|Veteran|Guard",
        "auto fire|3|1|A|if",
        'Low hill|low_hill|"Big" guns|{x}|Élite',
    ),
}
ROLLS = (
    ("1d6", "1|2|3|4|5|6"),
    ("2d6", "≤2|3-4|5,6|7|8-10|11+"),
    ("d66", "11-16|21-33|34|35-46|51-62|63-66"),
    ("1d6", "<0|0|1*|2-3|4-6|7 or +"),
    ("d0-9", "0|1-2|3-5|6-8|9"),
    ("d100", "01-10|11-45|46-80|81-95|96-00"),
    ("1d6+1d8", "2-4|5-7|8|9-11|12-14"),
    ("2d6-1", "11|8-10|5-7|2-4|1"),
    ("d100-1", "00-09|10-49|50-89|90-99"),
    ("3d6", "6|7-9|10-11|12-14"),
    ("d66", "56-66|41-55|22-36|11-21"),
)
FAMILIAR = (
    *(
        "AE",
        "DE",
        "AR",
        "DR2",
        "D back 2",
        "A1/D2",
        "1/2R",
        "2",
        "5",
        "EX",
        "HEX",
        "BR",
        "NE",
        "-",
        "",
        "dr2",
    ),
    *("-/1", "50%/E", "Ae", "+1", "0"),
)
UNFAMILIAR = ("Rout?", "a|b", "†", "{attack}", 'say "no"', "# 1", "2 left", "True", "K\\1", "[x]", "1.0")
LOSSES = (0, 0, 1, 2, 6, "25%", "50%", "100%", "all", "match", "half match")
MODIFIERS = (
    *("Across the river", "Woods", "Élan", "2nd line", "if", "roll", "min", "odds", "band", "crt", "result"),
    *("attack", "column", "shift", "winner", "Танки", "東", "woods!", 'The "Old" Guard', "{defense} # [x]"),
    *("a|b", "True", "None", "modifiers", "table2", "tab", "start", "range", "forbid", "hits", "3", "pin"),
    *("__class__", "Back\\slash", "<b>Bold</b>", "attacker loss", "Count", "index", "best", "edit", "v"),
)
GROUPS = ("Terrain", "Weather & mud", "max", "heading", "Погода", "draw")
MULTIPLIERS = (2, 3, "1/2", "1/3", 1.5, "2/3", "×2", "½", 0)
FURTHER = ("Morale", 'The "rout" table', "roll")


def _meaning(random, later):
    meaning = {f"{side}_loss": random.choice(LOSSES) for side in ("attacker", "defender")}
    meaning |= {f"{side}_retreat": random.choice((0, 0, 1, 3)) for side in ("attacker", "defender")}
    meaning |= {"winner": random.choice(("", "neither", "attacker", "defender"))}
    meaning |= {"suggested": random.random() < 0.15}
    if later and random.random() < 0.6:
        called = random.choice(later)
        columns = called["headings"][0][1:]
        must_say = 1 < len(columns) < 5 or random.random() < 0.4
        meaning |= {"then": called["title"], "then_column": random.choice(columns) if must_say else ""}
    return {name: value for name, value in meaning.items() if value}


def _table(random, title, rolls, headings, later):
    dice, labels = rolls
    codes = random.sample(FAMILIAR, 5) + random.sample(UNFAMILIAR, 2)
    rows = [[label, *random.choices(codes, k=len(headings[0]) - 1)] for label in labels.split("|")]
    results = {code: _meaning(random, later) for code in random.sample(codes, 4) if code}
    return {"title": title, "dice": dice, "headings": headings, "rows": rows, "results": results}


def _modifier(random, name, group):
    effects = {
        "shift": random.choice((-3, -2, -1, 1, 2)),
        "drm": random.choice((-2, -1, 1, 2, 12)),
        "attack": random.choice(MULTIPLIERS),
        "defense": random.choice(MULTIPLIERS),
    }
    chosen = random.sample(sorted(effects.items()), random.choice((0, 1, 1, 2, 3)))
    return {"name": name} | ({"group": group} if group else {}) | dict(chosen)


def _whole_games(kind, random):
    headings, rolls, names = (
        cycle(HEADINGS[kind]),
        cycle(ROLLS),
        cycle(random.sample(MODIFIERS, len(MODIFIERS))),
    )
    roundings = ("down", "nearest", "toward_even") if kind == "odds" else ("",)
    ends = product(("stop", "prohibited", "result"), ("stop", "result"))
    orders = ("shift_first", "hold_first") if kind == "odds" else ("",)
    for index, ((below, above), rounding, order) in enumerate(product(ends, roundings, orders)):
        first = [["Die", *next(headings).split("|")]]
        if index % 4 == 3:
            first = [[name, *next(headings).split("|")] for name in ("Clear", "Low hill", 'The "Keep"')]
        lettered = [["Die", *"ABCDE"]] if first[1:] else first
        later = []
        for title in FURTHER[: index % 5 if index % 5 < 4 else 0]:
            # A call need not name its column where the tables have the same ones.
            own = random.choice((lettered, [["Die", "Effect"]], [["Die", "Green", "2", "1:1"]]))
            callable_ = [each for each in later if len(each["headings"][0]) < 6 or own is lettered]
            later.insert(0, _table(random, title, random.choice(ROLLS), own, callable_))
        main = _table(random, "Combat", next(rolls), first, later)
        rules = {
            "columns": kind,
            "rounding": rounding or random.choice(("", "nearest", "toward_even")),
            "fractions": random.choice(("", "keep", "up", "down")),
            "shift_order": order or random.choice(("", "hold_first")),
        }
        for end, way in (("below", below), ("above", above)):
            code = random.choice([*main["results"], "AE", "DE", "Overrun"])
            rules |= {end: way, f"{end}_result": code if way == "result" else ""}
        groups = ["", "", "", *random.sample(GROUPS, 2)]
        modifiers = [
            _modifier(random, next(names), random.choice(groups)) for _ in range(random.randint(0, 8))
        ]
        game = {"format": 1, "title": f"Seeded {kind}", "rules": {key: it for key, it in rules.items() if it}}
        named = {
            "situations": {"combat": {"A few": {"attacker_steps": 3, "drm": 1}, "Shifted": {"shift": -1}}}
        }
        game |= {"tables": [main, *later]} | ({"modifiers": modifiers} if modifiers else {})
        yield game | (named if index % 3 == 0 else {})


def _variants(random):
    for name, index in product(GAMES, range(2)):
        game = {"format": 1, "variant_of": name, **({"title": "House rules"} if index else {})}
        tables, edits, rulings, situations = explorer.open_game(name).tables, {}, {}, {}
        for key in [key for key in KEYS if key.startswith(f"{name}.")]:
            for record in random.sample(read(f"edits/{key}"), 5):
                [(table, row, column, text)] = record["ask"]["edits"]
                edits[table, tables[table].rows[row], tables[table].columns[column]] = text
            inputs, short = adapter.inputs(answers.procedure_of(key)), key.split(".")[1]
            ruled = {each: random.choice(it["options"]) for each, it in inputs.items() if "ruling" in it}
            rulings |= {short: ruled} if ruled else {}
            plain = {each: it for each, it in inputs.items() if "step" not in it and "ruling" not in it}
            situations |= {short: {"Our own": draw(plain, random)}} if index else {}
        game["edits"] = [
            {"table": t, "row": r, "column": c, "text": text} for (t, r, c), text in edits.items()
        ]
        yield game | {"rulings": rulings, "situations": situations}


def _situation(inputs, random):
    """Strengths are drawn small as often as not, so that every column and both ends are reached."""
    values = draw({name: each for name, each in inputs.items() if name not in ("shift", "drm")}, random)
    for name in sorted({"attack", "defense"} & set(inputs)):
        values[name] = random.randint(inputs[name]["from"], random.choice((4, 12, 30)))
    for name in ("shift", "drm"):
        values |= {name: random.randint(-4, 4)} if name in inputs and random.random() < 0.35 else {}
    return dict(sorted(values.items()))


def _records(name, random):
    game = answers.game_of(name)
    yield {"ask": {"file": name}, "grids": brief(answers.grids(game))}
    keys = adapter.procedure_keys(game)
    for key in keys:
        procedure = game.procedure(key)
        inputs = adapter.inputs(procedure)
        where = {"file": name} | ({"procedure": key} if key != "combat" else {})
        facts = {fact: brief(answers.OF_A_PROCEDURE[fact](procedure)) for fact in answers.OF_A_FILE}
        yield {"ask": where, "names": " ".join(sorted(inputs))} | facts
        count = 4 if keys[1:] else 22
        for values in [{}, *(_situation(inputs, random) for _ in range(count))]:
            result = answers.resolved(procedure, values)
            if not walks_on_routed(result):
                yield answered(where | {"inputs": values}, result)
        if "result" not in procedure.outcomes:
            continue
        values = _situation(inputs, random) | {
            "attacker_steps": 3,
            "defender_steps": 3,
            "retreat_ends": False,
        }
        yield {"ask": where | {"inputs": values}, "endings": brief(answers.fought(procedure, values))}
        edits = [["crt", 2, column, random.choice(("DE", "2/1", "ar"))] for column in (0, 2, 4)]
        if "modifiers" in game.tables:
            edits += [["modifiers", 0, at, text] for at, text in enumerate(("1 left", "+2", "3", "1/2"))]
        # The lists and the defender's steps are named, since an edit can move their defaults on saving.
        lists = {each: it["default"] for each, it in inputs.items() if "options" in it and each != "column"}
        lists |= {"defender_steps": 5}
        ticked = [each for each, it in inputs.items() if it["default"] is False][:1]
        for values in (lists | dict.fromkeys(ticked, True) | _situation(inputs, random) for _ in range(3)):
            result = answers.resolved(answers.edited(game, edits).procedure(key), values)
            yield {
                "ask": where | {"edits": edits, "inputs": values},
                "chances": brief(answers.chances(result)),
            }


def _inline(value):
    """TOML as people write it: a table's rows a line each, and each result's meaning on one line."""
    document = tomlkit.item(value)
    for table in document.get("tables", ()):
        table["rows"].multiline(True)
        for code, meaning in list(table["results"].items()):
            line = tomlkit.inline_table()
            line.update(meaning.unwrap())
            table["results"][code] = line
    return tomlkit.dumps(document)


def recorded():
    (DATA / "files").mkdir(exist_ok=True)
    for kind in (*HEADINGS, "variant"):
        random, records = Random(kind), []
        games = [*_variants(random)] if kind == "variant" else [*_whole_games(kind, random)]
        if kind not in ("odds", "variant"):
            games += _whole_games(kind, random)
        for number, game in enumerate(games, 1):
            name = f"{kind}-{number:02}.toml"
            (DATA / "files" / name).write_text(_inline(game), encoding="utf-8")
            records += _records(name, random)
        yield f"files/{kind}", records
    random = Random("examples")
    yield (
        "files/examples",
        [each for name in ("river-crossing", "musket-volley") for each in _records(name, random)],
    )
