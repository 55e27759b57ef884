"""A comparison of two games, drawn: what has changed, and what that does."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from markupsafe import Markup

from explorer.analysis.changes import Changed, Comparison, FigureChange, MeasuredIn
from explorer.analysis.frames import with_captions
from explorer.core.game import Game
from explorer.core.notation import plural
from explorer.plots.style import difference
from explorer.ui.captions import in_column_words, situation_words
from explorer.ui.controls import fold
from explorer.ui.html import Child, card, tag
from explorer.ui.tables import Lighting, table_card
from explorer.ui.tabs.study import listing

if TYPE_CHECKING:
    import pandas as pd

MOST_LISTED = 300
MOST_UNFOLDED = 12


def _changes(title: str, changes: Sequence[Changed], kind: str) -> Child:
    def item(each: Changed) -> Markup:
        old = None if each.old is None else tag("del", each.old or "(blank)")
        new = None if each.new is None else tag("ins", each.new or "(blank)")
        joint = "added " if old is None else "removed " if new is None else ""
        return tag(
            "li", tag("span", f"{each.where}: {joint}"), old, tag("i", " → ") if old and new else None, new
        )

    if not changes:
        return None
    items, unlisted = list(map(item, changes[:MOST_LISTED])), len(changes) - MOST_LISTED
    rest = tag(
        f"ul.rx-changes.{kind}",
        items[MOST_UNFOLDED:],
        tag("li", f"And {unlisted} more.") if unlisted > 0 else None,
    )
    more = fold(f"{len(changes) - MOST_UNFOLDED} more", rest, key="more") if items[MOST_UNFOLDED:] else None
    return card(
        f"{title} ({len(changes)})", tag(f"ul.rx-changes.{kind}", items[:MOST_UNFOLDED]), more, key=kind
    )


def _effect(effect: FigureChange) -> Child:
    old, new = effect.shown()
    if not effect.differs:
        return tag("span.rx-note", new)
    change = tag("small", difference(effect.measure.style, effect.change)) if effect.change else None
    return f"{old} → ", tag("b", new), change


def _effects(procedure: str, effects: list[FigureChange]) -> Markup:
    parts: list[Child] = []
    for is_column, kind in groupby(effects, attrgetter("is_column")):
        places = [list(each) for _, each in groupby(kind, attrgetter("place"))]
        headings = ["Column" if is_column else "Situation", *(each.measure.label for each in places[0])]
        parts.append(
            listing(headings, ([row[0].place, *map(_effect, row)] for row in places), f"effects-{len(parts)}")
        )
    return card(f"What it does: {procedure}", parts, key=f"effects-{procedure}", kind="rx-effects")


def _measured_in(effect: FigureChange, where: MeasuredIn) -> str:
    if effect.is_column:
        return in_column_words(*where, effect.place)
    return situation_words(*where)


def comparison_frame(found: Comparison, old_name: str, new_name: str) -> "pd.DataFrame":
    """Each game's situation is named, since an input's default may be among the things that changed."""
    frame = found.frame()
    frame["old measured in"] = [_measured_in(effect, effect.old_in) for effect in found.effects]
    frame["new measured in"] = [_measured_in(effect, effect.new_in) for effect in found.effects]
    captions = {
        "Game": f"Old: {old_name}. New: {new_name}",
        "Situation": "Each row names its own",
        "Figures": "old and new are the measure in each game; change is new less old",
    }
    return with_captions(frame, captions)


def comparison_cards(old: Game, new: Game, found: Comparison) -> Child:
    if not (found.cells or found.lines or found.settings):
        return card(
            None, tag("p.rx-verdict", "These two have the same cells, rules and settings."), key="same"
        )
    counts = {"cell": found.cells, "rule line": found.lines, "setting": found.settings}
    summary = ", ".join(plural(len(each), noun) for noun, each in counts.items() if each)
    by_procedure = {title: list(each) for title, each in groupby(found.effects, attrgetter("procedure"))}
    same = [title for title, effects in by_procedure.items() if not any(each.differs for each in effects)]
    quiet = f" No figure changes in any column or named situation of: {', '.join(same)}." if same else ""
    changed = {key: table.changes_from(old.tables.get(key, table)) for key, table in new.tables.items()}
    said = tag("p.rx-verdict", f"Changed: {summary}."), tag("p.rx-note", quiet) if same else None
    tables = [
        table_card(new.tables[key], Lighting(used=set(it), changed=it)) for key, it in changed.items() if it
    ]
    return [
        card(None, said, key="summary"),
        _changes("Rule lines", found.lines, "rx-lines"),
        _changes("Settings", found.settings, "rx-settings"),
        [_effects(title, effects) for title, effects in by_procedure.items() if title not in same],
        tables,
        _changes("Cells", found.cells, "rx-cells"),
    ]
