"""A description's inputs. Each named modifier becomes a control."""

import re
from keyword import iskeyword
from typing import Any, NamedTuple
from unicodedata import normalize

from explorer.core.bands import Bands
from explorer.core.dice import dice
from explorer.core.notation import shift_words
from explorer.core.sides import ATTACKER, DEFENDER, Side
from explorer.rules.document import InputEntry
from explorer.rules.format1.description import Description, Modifier
from explorer.rules.format1.tables import EFFECTS, MAIN, MODIFIERS, columns_of, heading_names

WINNERS = {"attacker": "Attacker", "neither": "Neither", "defender": "Defender"}
OUTCOMES = {
    "result": "Result",
    "attacker_loss": "Attacker steps lost",
    "defender_loss": "Defender steps lost",
    "attacker_retreat": "Attacker hexes retreated",
    "defender_retreat": "Defender hexes retreated",
    "winner": "Winner",
}
# Names that a modifier may not take: the other inputs', and those that a link or a sweep uses.
_RESERVED = (
    *("column", "attack", "defense", "attacker_steps", "defender_steps", "start", "heading", "shift", "drm"),
    *("theme", "template", "tab", "procedure"),
)
_EFFECT_WORDS = {"attack": "attack ×{}", "defense": "defense ×{}", "shift": "{}", "drm": "{} to the roll"}


class DescribedInputs(NamedTuple):
    inputs: dict[str, InputEntry]
    conditions: dict[Modifier, str]  # For each modifier, the formula that says whether it applies.
    taken: set[str]  # Names that the formulas may not use for anything else.


def free_name(words: str, taken: set[str], otherwise: str = "modifier") -> str:
    """A plain name for formulas, links and the command line. Of the user's text it keeps only a-z and 0-9."""
    plain = normalize("NFKD", words).encode("ascii", "ignore").decode().lower()
    name = "_".join(re.findall(r"[a-z0-9]+", plain))
    if not name[:1].isalpha() or iskeyword(name):
        name = f"with_{name}" if name else otherwise
    free = next(each for each in (name, *(f"{name}_{n + 2}" for n in range(len(taken)))) if each not in taken)
    taken.add(free)
    return free


def _literal(label: str) -> str:
    """The user's words, so that no part of them passes for a cell being cited."""
    return re.sub(r"\{(?=\w+\[)", "{ ", label)


def _option(each: Modifier) -> str:
    def cell(effect: str) -> str:
        if not set(each.label) & set("'{}[]"):
            return f"{{{MODIFIERS}['{each.label}', '{EFFECTS[effect]}']}}"
        return {"shift": shift_words(each.shift), "drm": f"{each.drm:+}"}.get(effect) or getattr(each, effect)

    effects = ", ".join(_EFFECT_WORDS[effect].format(cell(effect)) for effect in each.effects)
    return f"{_literal(each.name)} ({effects or 'no effect'})"


def _slider(label: str, group: str, low: int, high: int, default: int, **more: Any) -> InputEntry:
    return InputEntry.checked(
        {"label": label, "group": group, "from": low, "to": high, "default": default, **more}
    )


def _choice(label: str, options: dict[str, str], group: str | None = None) -> InputEntry:
    return InputEntry(label=label, options={**options}, group=group)


def starting_steps(description: Description, side: Side) -> int:
    """Enough for the first table's worst loss. Format 1 sees to that only for the defender."""
    if side == DEFENDER and description.rules.defender_steps:
        return description.rules.defender_steps
    losses = [getattr(each, f"{side}_loss") for each in description.tables[0].results.values()]
    grows = description.tailored or side == DEFENDER
    return max([4, *(loss for loss in losses if grows and isinstance(loss, int))])


def _steps(description: Description, side: Side) -> dict[str, InputEntry]:
    used = any(getattr(meaning, f"{side}_loss") for meaning in description.meanings)
    if description.tailored and not used:
        return {}
    steps, advice = starting_steps(description, side), "Losses never exceed these."
    return {
        f"{side}_steps": _slider("Steps", side.title(), 1, max(20, steps), steps, help=advice, rare=not used)
    }


def _strengths(description: Description) -> tuple[dict[str, InputEntry], dict[str, InputEntry]]:
    """What sets the column, for each side."""
    kind, chart = description.rules.columns, description.tables[0]
    if kind == "names":
        options = dict(zip(columns_of(chart), map(_literal, chart.headings[0][1:]), strict=True))
        return {"start": _choice("Column before shifts", options)}, {}
    if kind == "firepower":
        bands = Bands(chart.headings[0][1:])
        most = int(min(max(40, bands.each[bands.rising[-1]].low + 5), 200))
        return {"attack": _slider("Firepower", "Attacker", 0, most, 8)}, {}
    attack, defense = _slider("Strength", "Attacker", 1, 40, 8), _slider("Strength", "Defender", 1, 40, 4)
    return {"attack": attack}, {"defense": defense}


def controls(description: Description) -> DescribedInputs:
    chart, rules = description.tables[0], description.rules
    one_way = len(columns_of(chart)) == 1 and rules.below == rules.above == "stop"
    has_columns = not (description.tailored and one_way)
    ours, theirs = _strengths(description) if has_columns else ({}, {})
    inputs = {**ours, **_steps(description, ATTACKER), **theirs, **_steps(description, DEFENDER)}
    if has_columns:
        advice = "Pick the final column yourself, here or by clicking its heading."
        strength = "attack" if "attack" in inputs else ""
        inputs = {
            "column": InputEntry(label="Final column", picks=MAIN, strength=strength, help=advice),
            **inputs,
        }
    if has_columns and len(chart.headings) > 1 and not (description.tailored and "start" in inputs):
        names = {name: _literal(name) for name in heading_names(chart)}
        inputs["heading"] = _choice("Row of headings", names, "Modifiers")

    taken = {*_RESERVED, *OUTCOMES}
    conditions: dict[Modifier, str] = {}
    for each in description.modifiers:
        if each in conditions:
            continue
        name = free_name(each.group or each.name, taken)
        if not each.group:
            inputs[name] = InputEntry(label=_option(each), default=False, group="Modifiers")
            conditions[each] = name
            continue
        values: set[str] = set()
        members = {free_name(it.name, values): it for it in description.modifiers if it.group == each.group}
        conditions |= {member: f'{name} == "{value}"' for value, member in members.items()}
        options = {free_name("none", values): "None"} if each.starts_at_none else {}
        options |= {value: _option(member) for value, member in members.items()}
        inputs[name] = _choice(_literal(each.group), options, "Modifiers")

    if has_columns:
        inputs["shift"] = _slider("Other column shifts", "Modifiers", -6, 6, 0, ad_hoc=True)
    thrown = dice(chart.dice)
    reach = max(10, len(thrown.totals) // 2) if description.tailored and not thrown.by_rows else 10
    inputs["drm"] = _slider("Other die modifiers", "Modifiers", -reach, reach, 0, ad_hoc=True)
    return DescribedInputs(inputs, {each: conditions[each] for each in description.modifiers}, taken)
