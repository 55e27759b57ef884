"""What else a change has changed, in words. A rename follows references, and a removal takes others."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from explorer.gamefile.document import Document, ProcedureEntry, Targets
from explorer.gamefile.edits import outcomes_of
from explorer.model.notation import in_words

MOST_NAMED = 8


class Piece(NamedTuple):
    """A piece of a game, as the page words it, and the procedure that it belongs to if any."""

    words: str
    procedure: str = ""


class _Lines(str):
    """Formulas, whose changed lines are named."""


def _procedure_pieces(procedure: ProcedureEntry) -> Iterator[tuple[str, object]]:
    yield "the rules", _Lines(procedure.rules)
    for name, entry in procedure.inputs.items():
        yield f"input {name}", entry
    for name, outcome in outcomes_of(procedure).items():
        yield f"outcome {name}", outcome
    yield "the headline figures", procedure.headlines
    yield "the plots", procedure.plots
    yield "the order of luck", procedure.luck
    yield "the fight", procedure.fight
    yield "the player aid", procedure.aid


def _pieces(document: Document) -> Iterator[tuple[Piece, object]]:
    """All that the user wrote. A plain table's formulas are not theirs."""
    if document.recipe:
        for chart in document.recipe.tables:
            yield Piece(f"table {chart.title}"), chart
    else:
        yield Piece("the shared formulas"), _Lines(document.shared)
        for key, procedure in document.procedures.items():
            for words, value in _procedure_pieces(procedure):
                yield Piece(words, key), value
        for noun, entries in (("table", document.tables), ("die", document.dice), ("deck", document.decks)):
            for key, entry in entries.items():
                yield Piece(f"{noun} {key}"), entry
    for key, procedure in document.procedures.items():
        for name, values in procedure.situations.items():
            yield Piece(f"the situation “{name}”", key), values
        targets = document.targets.get(key, Targets())
        yield Piece("the targets", key), (targets.measures, targets.situation)
        yield Piece("the locks", key), targets.locked


def _listed(items: list[str], joint: str) -> str:
    more = len(items) - MOST_NAMED
    return joint.join(items[:MOST_NAMED]) + f" and {more} more" * (more > 0)


def also_changed(before: Document, after: Document, edited: Piece | None) -> Iterator[str]:
    """A sentence that names the pieces which differ, other than the one `edited`; or none."""
    old = dict(_pieces(before))
    changed = []
    for piece, value in _pieces(after):
        if piece == edited or old.get(piece, value) == value:
            continue
        words = piece.words
        if piece.procedure and len(after.procedures) > 1:
            words += f" of {after.procedures[piece.procedure].title or in_words(piece.procedure)}"
        if isinstance(value, _Lines):
            lines = zip_longest(str(old[piece]).split("\n"), value.split("\n"))
            numbers = [str(number) for number, (was, now) in enumerate(lines, 1) if was != now]
            words += f" (line{'s' * (len(numbers) > 1)} {_listed(numbers, ', ')})"
        changed.append(words)
    if changed:
        yield f"That also changed {_listed(changed, '; ')}."
