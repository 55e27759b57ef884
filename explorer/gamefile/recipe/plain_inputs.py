"""The inputs that a plain table gets: its strengths, its steps and one for each modifier or list of them."""

import re
from itertools import count
from keyword import iskeyword
from typing import NamedTuple
from unicodedata import normalize

from explorer.gamefile.document import InputEntry, Modifier, Recipe
from explorer.gamefile.recipe.tables import EFFECTS, MAIN, MODIFIERS, columns_of, heading_names
from explorer.model.bands import Bands
from explorer.model.dice import dice
from explorer.model.notation import shift_words
from explorer.model.sides import ATTACKER, DEFENDER, Side

OUTCOMES = {
    "result": "Result",
    "attacker_loss": "Attacker steps lost",
    "defender_loss": "Defender steps lost",
    "attacker_retreat": "Attacker hexes retreated",
    "defender_retreat": "Defender hexes retreated",
    "winner": "Winner",
}
# Names that a modifier may not take: the other inputs', the outcomes', and those that a link or a sweep uses.
RESERVED = (
    *("column", "attack", "defense", "attacker_steps", "defender_steps", "start", "heading", "shift", "drm"),
    *("theme", "template", "tab", "procedure", *OUTCOMES),
)
_EFFECT_WORDS = {"attack": "attack ×", "defense": "defense ×", "shift": "", "drm": "roll "}
_USUAL_STEPS = 4


class Switch(NamedTuple):
    """The input that turns a modifier on: a tick box, or a list and one of its options."""

    name: str
    option: str = ""

    @property
    def test(self) -> str:
        """The formula that says whether the modifier applies."""
        if self.option:
            return f'{self.name} == "{self.option}"'
        return self.name


def free_name(words: str, taken: set[str], otherwise: str = "modifier") -> str:
    """Takes a plain name for formulas, links and commands. Of the user's text it keeps only a-z and 0-9."""
    letters = normalize("NFKD", words).encode("ascii", "ignore").decode().lower()
    stem = "_".join(re.findall(r"[a-z0-9]+", letters)) or otherwise
    if not stem[0].isalpha() or iskeyword(stem):
        stem = f"with_{stem}"
    name, numbers = stem, count(2)
    while name in taken:
        name = f"{stem}_{next(numbers)}"
    taken.add(name)
    return name


def switches_of(recipe: Recipe) -> list[Switch]:
    """One for each modifier, in order."""
    taken = set(RESERVED)
    lists: dict[str, tuple[str, set[str]]] = {}  # For each group, its input's name and its options so far.
    switches = []
    for modifier in recipe.modifiers:
        if not modifier.group:
            switches.append(Switch(free_name(modifier.name, taken)))
            continue
        if modifier.group not in lists:
            lists[modifier.group] = free_name(modifier.group, taken), set()
        name, options = lists[modifier.group]
        switches.append(Switch(name, free_name(modifier.name, options)))
    return switches


def starting_steps(recipe: Recipe, side: Side) -> int:
    """Enough for the first table's worst loss. Unless `tailored`, that is seen to only for the defender."""
    if side == DEFENDER and recipe.rules.defender_steps:
        return recipe.rules.defender_steps
    if side == ATTACKER and not recipe.tailored:
        return _USUAL_STEPS
    losses = [meaning.loss(side) for meaning in recipe.tables[0].results.values()]
    return max([_USUAL_STEPS, *(loss for loss in losses if isinstance(loss, int))])


def _literal(label: str) -> str:
    """The user's words, so that no part of them passes for a cell being cited."""
    return re.sub(r"\{(?=\w+\[)", "{ ", label)


def _with_effects(modifier: Modifier) -> str:
    """Its name and what it does. The cells are cited where they can be, so that the words follow an edit."""
    if not set(modifier.label) & set("'{}[]"):
        cited = [
            f"{words}{MODIFIERS}['{modifier.label}', '{EFFECTS[effect]}']"
            for effect, words in _EFFECT_WORDS.items()
        ]
        return f"{modifier.name} ({{{', '.join(cited)}}})"
    amounts = {
        "attack": modifier.attack,
        "defense": modifier.defense,
        "shift": shift_words(modifier.shift),
        "drm": f"{modifier.drm:+}",
    }
    effects = ", ".join(_EFFECT_WORDS[effect] + amounts[effect] for effect in modifier.effects)
    return f"{_literal(modifier.name)} ({effects or 'no effect'})"


def _slider(label: str, group: str, low: int, high: int, default: int, **more: object) -> InputEntry:
    settings = {"label": label, "group": group, "from": low, "to": high, "default": default}
    return InputEntry.checked({**settings, **more})


def _choice(label: str, options: dict[str, str], group: str | None = None) -> InputEntry:
    return InputEntry.checked({"label": label, "options": options, "group": group})


def _steps(recipe: Recipe, side: Side) -> dict[str, InputEntry]:
    is_used = any(meaning.loss(side) for meaning in recipe.meanings)
    if recipe.tailored and not is_used:
        return {}
    steps = starting_steps(recipe, side)
    advice = "Losses never exceed these."
    slider = _slider("Steps", side.title(), 1, max(20, steps), steps, help=advice, rare=not is_used)
    return {f"{side}_steps": slider}


def _attack(recipe: Recipe) -> dict[str, InputEntry]:
    """What sets the column, on the attacker's side."""
    chart = recipe.tables[0]
    labels = chart.headings[0][1:]
    if recipe.rules.columns == "names":
        options = dict(zip(columns_of(chart), map(_literal, labels), strict=True))
        return {"start": _choice("Column before shifts", options)}
    if recipe.rules.columns == "firepower":
        bands = Bands(labels)
        past_the_last = bands.spans[bands.rising[-1]].low + 5
        most = int(min(max(40, past_the_last), 200))
        return {"attack": _slider("Firepower", "Attacker", 0, most, 8)}
    return {"attack": _slider("Strength", "Attacker", 1, 40, 8)}


def _modifier_inputs(recipe: Recipe) -> dict[str, InputEntry]:
    members: dict[str, dict[str, Modifier]] = {}  # For each input, its modifiers by their options.
    for modifier, switch in zip(recipe.modifiers, switches_of(recipe), strict=True):
        members.setdefault(switch.name, {})[switch.option] = modifier
    inputs = {}
    for name, by_option in members.items():
        first = next(iter(by_option.values()))
        if not first.group:
            inputs[name] = InputEntry(label=_with_effects(first), default=False, group="Modifiers")
            continue
        options = {option: _with_effects(modifier) for option, modifier in by_option.items()}
        if first.starts_at_none:
            options = {free_name("none", set(options)): "None", **options}
        inputs[name] = _choice(_literal(first.group), options, "Modifiers")
    return inputs


def inputs_of(recipe: Recipe) -> dict[str, InputEntry]:
    """All the inputs of a sound recipe, in the order of their controls."""
    chart, rules = recipe.tables[0], recipe.rules
    is_one_way = len(columns_of(chart)) == 1 and rules.below == rules.above == "stop"
    has_columns = not (recipe.tailored and is_one_way)
    inputs = {}
    if has_columns:
        attack = _attack(recipe)
        advice = "Pick the final column yourself, here or by clicking its heading."
        strength = "attack" if "attack" in attack else ""
        inputs["column"] = InputEntry(label="Final column", picks=MAIN, strength=strength, help=advice)
        inputs.update(attack)
    inputs.update(_steps(recipe, ATTACKER))
    if has_columns and rules.columns not in ("names", "firepower"):
        inputs["defense"] = _slider("Strength", "Defender", 1, 40, 4)
    inputs.update(_steps(recipe, DEFENDER))
    if has_columns and len(chart.headings) > 1 and not (recipe.tailored and "start" in inputs):
        names = {name: _literal(name) for name in heading_names(chart)}
        inputs["heading"] = _choice("Row of headings", names, "Modifiers")
    inputs.update(_modifier_inputs(recipe))
    if has_columns:
        inputs["shift"] = _slider("Other column shifts", "Modifiers", -6, 6, 0, ad_hoc=True)
    thrown = dice(chart.dice)
    reach = 10
    if recipe.tailored and not thrown.by_rows:
        reach = max(reach, len(thrown.totals) // 2)
    inputs["drm"] = _slider("Other die modifiers", "Modifiers", -reach, reach, 0, ad_hoc=True)
    return inputs
