"""Words one way through a rule, dice by dice, so that a reader can check every sum."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from fractions import Fraction

from explorer.language.operations import shown
from explorer.language.program import Roll, Tell, walk
from explorer.language.rule import Rule
from explorer.language.source import Place
from explorer.language.steps import Sum, Wording
from explorer.language.watchers import Follower, Read, Told
from explorer.language.wording import (
    Said,
    column_in,
    heard,
    is_number,
    repeats_its_roll,
    rows_of_headings,
    signed,
    step_of,
)
from explorer.model.chance import Chance
from explorer.model.dice import Face, Throw
from explorer.model.force import Force
from explorer.model.notation import in_words, plural
from explorer.model.sides import side_of
from explorer.model.table import Cell, Tables
from explorer.model.trace import Event, Player
from explorer.model.working import Step


class Tracer(Follower):
    """Has `player` make each roll, and adds each step to its events.

    Args:
        early: The steps taken before the dice. A row's are told again where they add to something.
        known: The cells that those steps read, by table.
    """

    def __init__(
        self,
        rule: Rule,
        tables: Tables,
        player: Player,
        early: Sequence[Said] = (),
        known: Mapping[str, set[Cell]] | None = None,
    ) -> None:
        super().__init__(self._roll_in_round, self._hear_in_round)
        self._rule = rule
        self._tables = tables
        self._player = player
        self._known = known or {}
        self._early = early
        self._untold: dict[str, list[Said]] = defaultdict(list)  # The early steps of each row.
        for said in early:
            if rule.wordings[said.step].role != "roll":
                self._untold[said.title].append(said)
        self._titles: dict[str, str] = {}  # What each heading last read as.
        self._rolled: dict[ast.expr | None, object] = {}  # What each roll in the formulas last gave.
        self._just_rolled: str | None = None  # How the last event shows its result, if it is a roll.
        # In each row since its last roll, what the steps on show make of each name.
        self._amounts: dict[str, dict[str, int | Fraction]] = defaultdict(dict)
        self._round = 0
        self._round_steps: set[int] = set()
        if rule.battle_loop:
            lines = walk(rule.battle_loop.body)
            self._round_steps = {line.step for line in lines if isinstance(line, Tell | Roll)}

    def turn(self, loop: Place) -> None:
        if self._rule.battle_loop and loop == self._rule.battle_loop.place:
            self._round += 1

    def _roll_in_round(self, step: int, chance: Chance[object]) -> object:
        """Makes a roll. In a battle, its events say which round it is, and which dice hit."""
        events = self._player.events
        first = len(events)
        value = self._make_roll(step, chance)
        if step in self._round_steps:
            events[first:] = [event._replace(round=self._round) for event in events[first:]]
            if isinstance(chance, Throw) and _counts_single_dice(self._rule.wordings[step]):
                thrown, count = events[-2:]
                hits = _hits(chance, thrown.faces)
                events[-2:] = thrown._replace(hits=hits), count._replace(repeats=bool(hits))
        return value

    def _hear_in_round(self, step: int, values: Told, cells: list[Read]) -> None:
        """Hears a step. In a battle, its events say which round it is, and what is left of a force."""
        events = self._player.events
        first = len(events)
        self._hear(step, values, cells)
        if step not in self._round_steps:
            return
        wording = self._rule.wordings[step]
        value = values[0] if values else None
        sets_force = isinstance(value, Force) and wording.name in self._rule.names
        repeats = sets_force and not wording.sentence
        events[first:] = [event._replace(round=self._round, repeats=repeats) for event in events[first:]]
        if sets_force:
            name = in_words(wording.name)
            events.append(Event(name, side_of(name), round=self._round, force=value))

    def _add(self, wording: Wording, title: str, step: Step) -> None:
        self._player.events.append(Event(title, wording.row_side, step=step))
        self._just_rolled = None

    def _make_roll(self, step: int, chance: Chance[object]) -> object:
        if not isinstance(chance, Throw):  # Another procedure, which throws its own dice.
            self._just_rolled = None
            return chance.play(self._player)
        wording = self._rule.wordings[step]
        title = self._titles.get(wording.title, wording.title)
        throw = copy(chance)
        throw.name = title
        throw.side = wording.row_side
        if throw.drm:
            self._tell_early_steps(title)
            self._tell_other_modifiers(step, title, throw.drm)
        self._amounts.pop(title, None)

        value = self._player(throw)
        self._rolled[wording.formula] = value
        if throw.drm is None:  # The dice are counted, not added up.
            self._add(wording, title, Step(_count_words(wording, value), "", None, False, follows=True))
        self._just_rolled = shown(value)
        events = self._player.events
        if events and events[-1].table and events[-1].cell:
            row, column = events[-1].cell
            self._just_rolled = events[-1].table.cells[row][column]
        return value

    def _tell_early_steps(self, title: str) -> None:
        self._tell_again(self._untold.pop(title, ()), title)

    def _tell_again(self, steps: Sequence[Said], title: str) -> None:
        for said in steps:
            wording = self._rule.wordings[said.step]
            step = self._worded(wording, said)
            if step and step.text != "0":  # A count starts at 0 without saying.
                self._note_amount(wording, said._replace(title=title))
                self._add(wording, title, step._replace(final=False))

    def _tell_other_modifiers(self, roll: int, title: str, modifier: int) -> None:
        """Whatever of a roll's modifier the steps of its row do not account for."""
        wording = self._rule.wordings[roll]
        formula = wording.modifier
        if not formula:
            return
        amounts = self._amounts[title]
        on_show = [amounts[name] for name in formula.added_names if name in amounts]
        rest = modifier - sum(on_show)
        shared = [said for name in formula.added_names for said in self._shared_steps(name, roll, title)]
        if rest and rest == sum(told[0] for said in shared for told in said.cases):
            self._tell_again(shared, title)
        elif on_show and rest:
            self._add(wording, title, Step(f"other modifiers: {signed(rest)}", "", None, False))
        elif rest and not wording.heading and not formula.is_constant:
            self._add(wording, title, Step(f"{formula.words}: {signed(rest)}", "", None, False))

    def _shared_steps(self, name: str, roll: int, title: str) -> list[Said]:
        """The amounts that make up a name, if it was last worked out under another heading."""
        wordings = self._rule.wordings
        order = self._rule.order
        before = [said for said in self._early if order[said.step] < order[roll]]
        steps = [said for said in before if wordings[said.step].name == name]
        if not steps or steps[-1].title == title or not wordings[steps[-1].step].heading:
            return []
        row = [said for said in steps if said.title == steps[-1].title]
        return [said for said in row if wordings[said.step].role == "changes"]

    def _worded(self, wording: Wording, said: Said) -> Step | None:
        if repeats_its_roll(self._rule, said.step):
            return None
        (told,) = said.cases
        return step_of(wording, said, column_in(wording, told))

    def _note_amount(self, wording: Wording, said: Said) -> None:
        """Keep count of what the reader has been told of a number."""
        ((value, *_),) = said.cases
        amounts = self._amounts[said.title]
        if wording.role == "changes":
            amounts[wording.name] = amounts.get(wording.name, 0) + value
        elif wording.role == "sets" and is_number(value):
            amounts[wording.name] = value

    def _hear(self, step: int, values: Told, cells: list[Read]) -> None:
        wording = self._rule.wordings[step]
        said = heard(self._rule, step, values, cells)
        title = said.title
        self._titles[wording.title] = title
        if wording.role == "roll":
            words = self._column_step(said)
        else:
            words = self._worded(wording, said)
            if words and wording.adds:
                self._tell_early_steps(title)
            if words:
                self._note_amount(wording, said)
                words = self._after_roll(words, wording, said)

        reads = [
            Event(title, wording.row_side, table=table, cell=cell)
            for table, cell in cells
            if cell not in self._known.get(table.key, ())
        ]
        if words and len(reads) == 1:  # The words speak for the one cell that they read.
            self._player.events.append(reads[0]._replace(step=words))
            self._just_rolled = None
            return
        self._player.events += reads
        if words:
            self._add(wording, title, words)

    def _column_step(self, roll: Said) -> Step | None:
        """The column that a roll is made in, where its table has several."""
        (told,) = roll.cases
        if len(told) <= 2:
            return None
        key, _, column = told
        table = self._tables[key]
        if len(table.lines) == 1:
            return None
        noun = "row" if table.dice_across else "column"
        return Step(f"{noun} {column}{rows_of_headings([column])}", table.title, None, True)

    def _after_roll(self, step: Step, wording: Wording, said: Said) -> Step | None:
        """A step as it reads after the dice of its own line: not again, and with all that was added."""
        (told,) = said.cases
        value = told[0]
        is_bare = not (wording.sentence or wording.ruling or wording.heading)
        events = self._player.events
        is_after_roll = self._just_rolled is not None and bool(events) and events[-1].name == said.title
        if is_bare and wording.role == "sets" and is_after_roll and shown(value) == self._just_rolled:
            return None
        total = wording.sum
        if total and total.modifies_rolls and (added := self._added_to_rolls(total, value)) is not None:
            if added and total.is_constant:
                self._add(wording, said.title, Step(signed(added), "", None, False))
            elif added:
                label = total.modifiers.removeprefix("+ ")
                self._add(wording, said.title, Step(f"{label}: {signed(added)}", "", None, False))
            return step._replace(follows=True)
        if total and is_bare and is_number(value):
            step = step._replace(text=f"{total.words} = {step.text}")
        elif is_bare and not (is_after_roll or said.cells or wording.looped) and self._is_outcome(wording):
            return None  # The trace ends with every outcome.
        return step._replace(follows=is_after_roll and not wording.heading)

    def _is_outcome(self, wording: Wording) -> bool:
        """Whether a step sets an outcome, which no other step goes on to add to."""
        if wording.name not in self._rule.kinds:
            return False
        return not any(other.adds and other.name == wording.name for other in self._rule.wordings)

    def _added_to_rolls(self, total: Sum, value: object) -> int | Fraction | None:
        """What the terms that are not rolls came to. None unless all are numbers."""
        if not isinstance(value, int | Fraction):
            return None
        added = value
        for roll in total.rolls:
            rolled = self._rolled.get(roll)
            if not isinstance(rolled, int | Fraction):
                return None
            added -= rolled
        return added


def _counts_single_dice(roll: Wording) -> bool:
    """Whether a roll counts hits, with one die to each throw."""
    match roll.formula:
        case ast.Call(ast.Name("hits"), [_, ast.Constant(str(dice)), *_]):
            return bool(re.fullmatch(r"1?d\d+", dice, re.IGNORECASE)) and not dice.endswith("66")
    return False


def _hits(throw: Throw[object], faces: Sequence[Face]) -> tuple[bool, ...]:
    """Whether each die hit. Each may need its own number, so each is read alone among misses."""
    if not faces:
        return ()
    every_face = throw.dice.members[0].faces
    misses = [face for face in every_face if not throw.read([face] * len(faces))]
    if not misses:  # Some unit cannot miss, so the dice are not told apart.
        return ()
    hits = []
    for place, face in enumerate(faces):
        alone = [misses[0]] * len(faces)
        alone[place] = face
        hits.append(bool(throw.read(alone)))
    return tuple(hits)


def _count_words(roll: Wording, value: object) -> str:
    match roll.formula, value:
        case ast.Call(ast.Name("hits")), int(count):
            return plural(count, "hit")
    return shown(value) or "nothing"
