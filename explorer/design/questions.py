"""Drafting, checking, tuning and comparing, as a notebook or a script asks for them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from explorer.analysis.study import finish, game_meant
from explorer.design.comparison import Comparison, comparing
from explorer.design.draft import Draft, drafting, outline
from explorer.design.targets import Brief, Figures, Target, as_text, main_table
from explorer.design.tuning import tuning
from explorer.gamefile.document import Targets
from explorer.gamefile.edits import with_targets
from explorer.gamefile.game import Game, build
from explorer.gamefile.recipe.translation import PROCEDURE
from explorer.model.errors import InputError, unknown
from explorer.model.procedure import Procedure

Progress = Callable[[float], object]
Wanted = Mapping[Any, object]
Situation = Mapping[str, object] | str


class Change(NamedTuple):
    row: str
    column: str
    old: str
    new: str


@dataclass(frozen=True, repr=False)
class Proposal:
    """A tuning. `game` has the changes made; `proved` is whether no fewer, or none nearer, would do.

    Example:
        >>> game = explorer.draft_table("1d10", ["1:1", "2:1"], ["AR", "DR"], {"Attacker wins": [0.4, 0.6]})
        >>> proposal = explorer.tune_table(game, {"Attacker wins": [0.4, 0.7]})
        >>> len(proposal.changes), proposal.met
        (1, True)
    """

    game: Game
    changes: list[Change]
    before: Figures
    after: Figures
    proved: bool
    says: list[str]

    @property
    def met(self) -> bool:
        return not self.after.missed

    def __repr__(self) -> str:
        cells = [f"Row {row}, column {column}: {old} → {new}" for row, column, old, new in self.changes]
        return "\n".join([" ".join(self.says), *cells, *map(str, self.after)])


def _labels(given: object, what: str) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"Give the {what} as a list, not as {given!r:.60}.")
    return [str(each).strip() for each in given]


def written_situation(procedure: Procedure, given: Situation) -> dict[str, object]:
    if not isinstance(given, str | Mapping):
        raise InputError(f"Give a situation as a dictionary of inputs, or by name, not as {given!r:.60}.")
    if isinstance(given, str) and given not in procedure.examples:
        raise unknown("situation", given, procedure.examples)
    form = procedure.inputs
    return form.written(
        form.changes(form.fill(procedure.examples[given] if isinstance(given, str) else given))
    )


def _saving(brief: Brief, wanted: Wanted | None, tolerance: object) -> tuple[Targets, list[Target]]:
    """The targets, and as many of them as a file can hold: a measure that is a function has no name there."""
    targets, saved = brief.targets(wanted, tolerance), brief.saved
    named = {
        name: brief.by_place(it) for name, it in (wanted or saved.measures).items() if isinstance(name, str)
    }
    each = tolerance if isinstance(tolerance, Mapping) else dict.fromkeys(named, tolerance)
    given = {name: as_text(figure) for name, figure in each.items() if figure is not None}
    tolerances = {name: figure for name, figure in (saved.tolerance | given).items() if name in named}
    return saved.but(table=brief.table.key, measures=named, tolerance=tolerances), targets


def _brief(game: Game, procedure: str | None, table: str | None, situation: Situation | None) -> Brief:
    held = game.document.targets if game.document else {}
    fitting = [each for each in game.procedures if each.tables and (not table or table in each.tables)]
    if table and not fitting:
        raise unknown("table", table, [key for each in game.procedures for key in each.tables])
    likeliest = max(fitting or game.procedures, key=lambda each: (each.key in held, bool(each.ranking)))
    chosen = game.procedure(procedure) if procedure else likeliest
    saved = held.get(chosen.key, Targets())
    if table and main_table(chosen, table) is not main_table(chosen, saved.table):
        saved = Targets(table=table)
    return Brief(
        chosen, saved if situation is None else saved.but(situation=written_situation(chosen, situation))
    )


def draft_table(
    dice: str,
    columns: Iterable[object],
    results: Iterable[str],
    targets: Wanted | None = None,
    *,
    meanings: Mapping[str, object] | None = None,
    low_rolls_good: bool = False,
    tolerance: object = None,
    situation: Mapping[str, object] | None = None,
    title: str = "My game",
    progress: Progress = float,
) -> Draft:
    """Draft the ordered table that comes nearest to some targets.

    It gives an ordinary game, with the table `crt` and the procedure `combat`. Its `figures` put each target
    beside what the table gives, and its `account` tells of conflicts, misses and better dice.

    Args:
        dice: Such as "1d6", "2d6" or "d100".
        columns: The headings, from the attacker's worst to best.
        results: The codes, from the attacker's worst to best. A dictionary gives their meanings too.
        targets: For each measure, a figure for some columns, or one figure for all. A figure is a number, a
            fraction or a percentage.
        meanings: For codes that are not to have their usual ones: another code, or settings such as
            `{"defender_loss": 1, "winner": "attacker"}`.
        low_rolls_good: Whether a low roll favours the attacker.
        tolerance: How near counts as met, for all measures or for each. It does not change the draft.
        situation: The inputs that figures are taken with, such as `{"attacker_steps": 2}`.
        title: The game's name.
        progress: Called now and then with how far the work has got, from 0 to 1.

    Example:
        >>> game = explorer.draft_table(
        ...     dice="1d6", columns=["1:2", "1:1", "2:1", "3:1"], results=["AE", "AR", "EX", "DR", "DE"],
        ...     targets={"winner = attacker": {"1:1": "1/3", "3:1": "80%"}})
        >>> game.figures
        Winner: Attacker, at 1:1: wanted 33.3%, gives 33.3% (exactly): met.
        Winner: Attacker, at 3:1: wanted 80%, gives 83.3% (3.3 points over): missed.
    """
    if not isinstance(meanings or {}, Mapping):
        raise InputError('Write meanings like {"Rout": "D1 DR2"}.')
    codes = _labels(results, "results")
    given = {**(results if isinstance(results, Mapping) else {}), **(meanings or {})}
    document = outline(dice, _labels(columns, "columns"), codes, given).but(title=title)
    combat = build(document).procedure(PROCEDURE)
    start = document.targets[PROCEDURE].but(low_rolls_good=bool(low_rolls_good))
    brief = Brief(combat, start.but(situation=written_situation(combat, situation or {})))
    saved, wanted = _saving(brief, {} if targets is None else targets, tolerance)
    return finish(drafting(document.but(targets={PROCEDURE: saved}), wanted), progress)


def check_targets(
    game: object,
    targets: Wanted | None = None,
    *,
    tolerance: object = None,
    situation: Situation | None = None,
    procedure: str | None = None,
    table: str | None = None,
) -> Figures:
    """Put each target beside what a table gives, through the whole procedure.

    Args:
        game: A game, or one procedure.
        targets: As for `draft_table`, for columns or named situations. Unless given, those saved in the game.
        tolerance: How near counts as met, for all measures or for each: 2 points for a chance, or else 0.05.
        situation: The inputs that each column is measured with, or the name of a situation.
        procedure: Its key, where the game has several.
        table: Its key, where it is not the procedure's main table.

    Example:
        >>> explorer.check_targets(galicia, {"defender_retreat >= 1": {"1:1": "30%"}})
        Defender hexes retreated: 1 or more, at 1:1: wanted 30%, gives 27.8% (2.2 points under): missed.
    """
    brief = _brief(game_meant(game), procedure, table, situation)
    if not (wanted := brief.targets(targets, tolerance)):
        raise InputError("There are no targets to check.")
    return brief.figures(wanted)


def tune_table(
    game: object,
    targets: Wanted | None = None,
    *,
    tolerance: object = None,
    locked: Iterable[object] | None = None,
    results: Iterable[str] = (),
    keep_order: bool = False,
    situation: Situation | None = None,
    procedure: str | None = None,
    table: str | None = None,
    progress: Progress = float,
) -> Proposal:
    """Propose the fewest cell changes that bring a table within a tolerance of some targets.

    The proposal has the `changes`, the `game` with them made, and the figures `before` and `after`. Where no
    changes meet every target, `met` is false and it has the nearest.

    Args:
        game: A game, or one procedure.
        targets: As for `check_targets`.
        tolerance: As for `check_targets`.
        locked: Cells that may not change: pairs of a row and a column, or the label of a whole one.
        results: What a cell may become. Unless given, any result of the table.
        keep_order: Whether to refuse changes that put neighbouring cells out of order.
        situation: As for `check_targets`.
        procedure: As for `check_targets`.
        table: As for `check_targets`.
        progress: Called now and then with how far the work has got, from 0 to 1.

    Example:
        >>> proposal = explorer.tune_table(galicia, {"defender_retreat >= 1": {"1:1": "40%"}})
        >>> [(each.row, each.column) for each in proposal.changes], proposal.met, proposal.proved
        ([('6', '1:1')], True, True)
    """
    game = game_meant(game)
    brief = _brief(game, procedure, table, situation)
    saved, wanted = _saving(brief, targets, tolerance)
    crt = brief.table
    if locked is not None:
        saved = Brief(brief.procedure, saved).locking(brief.cells(locked))
    work = tuning(Brief(brief.procedure, saved), wanted, _labels(results, "results"), keep_order=keep_order)
    found = finish(work, progress)
    tuned = game.edited({crt.key: found.changes})
    if tuned.document:
        tuned = tuned.revised(with_targets(tuned.document, brief.procedure.key, saved))
    changes = [
        Change(crt.rows[row], crt.columns[at], crt.cells[row][at], text)
        for (row, at), text in found.changes.items()
    ]
    return Proposal(tuned, changes, found.before, found.after, found.proved, found.says)


def compare_games(old: object, new: object) -> Comparison:
    """The cells, rule lines and settings that differ, and what that does to each column and named situation.

    Args:
        old: A game, such as one that `open_version` or `open_game` gives.
        new: The game to compare with it.

    Example:
        >>> harsher = galicia.GAME.edited({"crt": {(5, 3): "+1 / R1"}})
        >>> print(*explorer.compare_games(galicia, harsher).cells)
        Combat Results Table (9.1), row 7, column 1:1: +1 / -1 → +1 / R1
    """
    return finish(comparing(game_meant(old), game_meant(new)))
