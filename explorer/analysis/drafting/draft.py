"""A plain table drafted from its targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property

from explorer.analysis.drafting.account import Account, accounting
from explorer.analysis.drafting.nearest import nearest
from explorer.analysis.drafting.problem import FoundTable, Goal, Problem
from explorer.analysis.drafting.rolls import check_dice, labelled
from explorer.analysis.drafting.targets import Brief, Figures, Target
from explorer.analysis.work import Work, finish
from explorer.core.dice import dice
from explorer.core.errors import ExplorerError, InputError, LimitError, unknown
from explorer.core.notation import plain
from explorer.rules.format1.codes import suggest
from explorer.rules.format1.description import Chart, Description, Meaning, Rules
from explorer.rules.format1.game import CustomGame, build
from explorer.rules.format1.headings import are_sound, likely_kind
from explorer.rules.format1.translation import PROCEDURE
from explorer.rules.plans import Targets

MOST_COLUMNS = 30
MOST_RESULTS = 20
MOST_CHOICES = 20_000  # Totals times columns times results, on dice whose totals are not all as likely.


@dataclass(frozen=True, eq=False, repr=False)
class Draft(CustomGame):
    """An ordinary game, which also knows how near it came to its targets, and why.

    `figures` holds each target's figure, `distance` the miss in all, and `proved` whether no table is nearer.

    Example:
        >>> game = explorer.draft_table("1d10", ["1:1", "2:1"], ["AR", "DR"], {"Attacker wins": [0.4, 0.6]})
        >>> game.distance, game.proved
        (Fraction(0, 1), True)
    """

    problem: Problem = field(kw_only=True)
    answer: FoundTable = field(kw_only=True)
    figures: Figures = field(kw_only=True)

    @property
    def distance(self) -> Fraction:
        return self.problem.distance(self.answer.table)

    @property
    def proved(self) -> bool:
        return self.answer.proved

    def accounting(self) -> Work[Account]:
        thrown = dice(self.described_by.tables[0].dice)
        return accounting(self.problem, thrown, self.figures, proved=self.proved)

    @cached_property
    def account(self) -> Account:
        return finish(self.accounting())

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.account.says])


def _meaning(code: str, given: object) -> Meaning:
    """From settings, from another code that means the same, or else from the code itself."""
    if isinstance(given, Meaning):
        return given
    if isinstance(given, Mapping):
        try:
            return Meaning.checked(given)
        except ExplorerError as error:
            raise error.within(f"The meaning of {code}") from None
    if given is None:
        return suggest(code) or Meaning(suggested=True)
    if not (meaning := suggest(str(given))):
        raise InputError(
            f"Cannot read {given!r:.60} as the meaning of {code}. Write a code such as D1 or AR2."
        )
    return meaning.but(suggested=False)


def outline(
    thrown: str, columns: Sequence[str], results: Sequence[str], meanings: Mapping[str, object]
) -> Description:
    """A plain table with every cell yet to be drafted."""
    check_dice(dice(thrown))
    if not columns or len(results) < 2:
        raise InputError("A draft needs at least one column and two results.")
    if len(columns) > MOST_COLUMNS or len(results) > MOST_RESULTS:
        raise LimitError(f"A draft has at most {MOST_COLUMNS} columns and {MOST_RESULTS} results.")
    for at, code in enumerate(results):
        if plain(code) in map(plain, results[:at]):
            raise InputError(f"The result {code} is listed twice.")
    for code in meanings.keys() - set(results):
        raise unknown("result", code, results)
    kind, name = likely_kind(columns), str(dice(thrown))
    chart = {
        "title": "Combat Results Table",
        "dice": name,
        "headings": [(name, *columns)],
        "rows": [(str(total), *[results[0]] * len(columns)) for total in dice(name).totals],
        "results": {code: _meaning(code, meanings.get(code)) for code in results},
    }
    rules = Rules(columns=kind if kind == "odds" or are_sound(kind, columns) else "names")
    saved = Targets.checked({"results": results})
    return Description(tables=(Chart.checked(chart),), rules=rules, targets={PROCEDURE: saved})


def _goals(brief: Brief, targets: Sequence[Target]) -> tuple[Goal, ...]:
    """A result is worth what the procedure gives when every cell of the column holds it."""
    table, goals, chances = brief.table, [], {}
    for place in dict.fromkeys(target.place for target in targets):
        if place not in table.lines:
            raise InputError(f"A draft's targets are for columns, and {place} is a situation.")
        trial = brief.trial(place)
        if len(cells := trial.reading({}).cells) < len(table.rows):
            raise InputError(
                "A draft is made for the plain roll. Take the die modifier out of its situation."
            )
        chances[place] = [trial.chance(dict.fromkeys(cells, code)) for code in brief.saved.results]
    for target in targets:
        worths, per = zip(*map(target.parts, chances[target.place]), strict=True)
        goal = Goal(table.lines.index(target.place), worths, target.value)
        if target.is_ratio:
            goal = goal._replace(per=per)
        elif target.measure.style != "chance" and len(set(worths)) > 1:
            goal = goal._replace(span=max(worths) - min(worths))
        goals.append(goal)
    return tuple(goals)


def _check(chart: Chart, saved: Targets, targets: Sequence[Target]) -> None:
    ways = dice(chart.dice).totals.values()
    if len(set(ways)) > 1 and len(ways) * len(chart.headings[0][1:]) * len(saved.results) > MOST_CHOICES:
        raise LimitError(
            f"On {chart.dice}, totals × columns × results is past the limit of {MOST_CHOICES:,}."
        )
    if all(str(each.name).startswith("result") and " and " not in str(each.name) for each in targets):
        return
    for code in saved.results:
        if chart.results[code] == Meaning(suggested=True) and not suggest(code):
            raise InputError(
                f"{code} has no usual meaning, and these targets rest on what it does. "
                f'Give it one: meanings={{"{code}": "D1"}} in Python, or {code} = D1 on the page.'
            )


def drafting(description: Description, given: Sequence[Target] | None = None) -> Work[Draft]:
    """The same game with the rows of its first table drafted afresh, for the targets that it holds."""
    saved, (chart, *others) = description.targets[PROCEDURE], description.tables
    brief = Brief(build(description).procedure(PROCEDURE), saved)
    targets = brief.targets() if given is None else given
    _check(chart, saved, targets)
    totals = list(dice(chart.dice).totals.items())[:: -1 if saved.low_rolls_good else 1]
    ways = tuple(ways for _, ways in totals)
    problem = Problem(ways, len(brief.table.lines), len(saved.results), _goals(brief, targets))
    answer = yield from nearest(problem)
    by_roll = zip(totals, zip(*map(problem.cells, answer.table), strict=True), strict=True)
    rows = labelled({total: tuple(saved.results[at] for at in row) for (total, _), row in by_roll})
    game = build(description.but(tables=[chart.but(rows=rows), *others]))
    figures = Brief(game.procedure(PROCEDURE), saved).figures(targets)
    parts = {each.name: getattr(game, each.name) for each in fields(game)}
    return Draft(**parts, problem=problem, answer=answer, figures=figures)
