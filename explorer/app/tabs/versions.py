"""The Versions tab: name the game as it stands, go back to a version, and compare any two."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from markupsafe import Markup

from explorer.app.captions import game_words, in_column_words, situation_words
from explorer.app.controls import fold, option
from explorer.app.page import DESIGN, Feature, Page, side_by_side
from explorer.app.session import Action, Session
from explorer.app.tabs import study
from explorer.app.tabs.study import listing
from explorer.app.work import Work
from explorer.app.workbench.forms import labelled, typed, upload
from explorer.design.comparison import Changed, Comparison, FigureChange, MeasuredIn, comparing
from explorer.gamefile.document import Version
from explorer.gamefile.files import parse_game
from explorer.gamefile.game import Game
from explorer.gamefile.shipped import printed_game
from explorer.gamefile.versions import name_version, open_version, same_version, versions_of, with_versions
from explorer.model.errors import ExplorerError, InputError
from explorer.model.notation import plural
from explorer.render.html import Child, button, card, join, tag
from explorer.render.sheets import Sheet
from explorer.render.style import difference
from explorer.render.tables import Lighting, table_card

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


def comparison_sheet(found: Comparison, old_name: str, new_name: str) -> Sheet:
    """Each game's situation is named, since an input's default may be among the things that changed."""
    sheet = found.sheet()
    sheet = sheet.with_column(
        "old measured in", [_measured_in(effect, effect.old_in) for effect in found.effects]
    )
    sheet = sheet.with_column(
        "new measured in", [_measured_in(effect, effect.new_in) for effect in found.effects]
    )
    captions = {
        "Game": f"Old: {old_name}. New: {new_name}",
        "Situation": "Each row names its own",
        "Figures": "old and new are the measure in each game; change is new less old",
    }
    return sheet.with_captions(captions)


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


# What else can be compared. A version's key is its name after a colon, so it is never one of these.
_NOW, _PRINTED, _PINNED, _FILE = "now", "printed", "pinned", "file"
_FROM, _TO = "versions.from", "versions.to"


@dataclass
class _Shelf:
    name: str = ""  # Typed for the next version.
    note: str = ""
    filename: str = ""
    file: Game | None = None


def _titles(session: Session) -> dict[str, str]:
    """Oldest first."""
    shelf, pinned = session.state(_Shelf), session.baseline and session.baseline.title
    return {
        **({_PRINTED: "The game as printed"} if printed_game(session.game) else {}),
        **{f":{each.name}": each.name for each in versions_of(session.game)},
        **({_PINNED: f"Pinned: {pinned}"} if pinned else {}),
        **({_FILE: shelf.filename} if shelf.file else {}),
        _NOW: "The game now",
    }


def _chosen(session: Session, key: str) -> Game:
    if key.startswith(":"):
        return open_version(session.game, key[1:])
    pinned, file = session.baseline.game if session.baseline else None, session.state(_Shelf).file
    return {_PRINTED: printed_game(session.game), _PINNED: pinned, _FILE: file}.get(key) or session.game


def _export_name(session: Session, key: str, game: Game) -> str:
    if key == _NOW:
        return game_words(game, session.edits)
    return f"{game.title} ({_titles(session)[key]})"


def _next_name(session: Session) -> str:
    names = [each.name for each in versions_of(session.game)]
    return next(
        name for more in range(1, len(names) + 2) if (name := f"Version {len(names) + more}") not in names
    )


def _naming(session: Session, same: Version | None) -> Child:
    shelf = session.state(_Shelf)

    def entry(version: Version) -> Markup:
        name, state = version.name, " · the game now" * (version is same)
        back = button(
            "Go back to it",
            "restore-version",
            "",
            name,
            aria_label=f"Go back to {name}",
            disabled=version is same,
        )
        forget = button("Forget", "forget-version", "", name, aria_label=f"Forget {name}")
        words = tag("b", name), tag("small", version.date, state), tag("p", version.note)
        return tag("li", words, tag("div.rx-row", back, forget), data_key=name)

    return (
        labelled(
            "Name", typed("version", "name", shelf.name, "Version's name", placeholder=_next_name(session))
        ),
        labelled(
            "Note",
            typed("version", "note", shelf.note, "Version's note", placeholder="What changed, and why"),
        ),
        button("Keep as a version", "name-version", data_main=True),
        tag("p.rx-note", "Versions are saved in the game file, and go in its link."),
        tag("ul.rx-versions", map(entry, reversed(versions_of(session.game)))),
    )


def _versions_tab(page: Page) -> Markup:
    session = page.session
    titles, same = _titles(session), same_version(session.game)
    # Unless told, the game is compared with the latest thing that differs from it.
    earlier = [key for key in titles if key != _NOW and not (same and key == f":{same.name}")]
    old = study.choice(_FROM, "Compare", titles, (earlier or list(titles)[:1])[-1])
    new = study.choice(_TO, "With", titles, _NOW)
    keys = page.option(old), page.option(new)

    def results() -> Child:
        pin = button(
            "Pin the first as baseline",
            "pin-version",
            "",
            keys[0],
            data_says="Other tabs then compare with it.",
        )
        choosing = (
            option(page, old),
            option(page, new),
            upload("Compare a file…", "compare-file", ".toml"),
            pin,
        )
        top = card(None, tag("div.rx-row.rx-choosing", choosing), key="choosing")
        if len(titles) == 1:
            return top, card(
                None, "Keep a version and change something, or open a file to compare.", key="none"
            )
        games = [_chosen(session, key) for key in keys]
        # A version is opened afresh each time, so it is known by its name in this game.
        known = [key if key.startswith(":") else game for key, game in zip(keys, games, strict=True)]
        found = page.run(("compare", session.game, *known), lambda: comparing(*games))
        names = [_export_name(session, key, game) for key, game in zip(keys, games, strict=True)]
        page.exports.sheets["Comparison"] = lambda: comparison_sheet(found, *names)
        page.exports.uses_baseline = _PINNED in keys
        page.exports.settings.clear()  # The export names the two games.
        return join(top, comparison_cards(games[0], games[1], found))

    return side_by_side(tag("div.rx-naming", _naming(session, same)), results, key="versions")


def _type(session: Session, action: Action) -> None:
    setattr(session.state(_Shelf), "name" if action.name == "name" else "note", action.value)


def _replan(session: Session, label: str, versions: tuple[Version, ...]) -> None:
    session.apply(label, session.work.amended(lambda document: document.but(versions=versions)))
    for name in (_FROM, _TO):
        session.options.pop(name, None)


def _name(session: Session, action: Action) -> None:
    shelf = session.state(_Shelf)
    versions = versions_of(name_version(session.game, shelf.name.strip() or _next_name(session), shelf.note))
    _replan(session, f"keep “{versions[-1].name}”", versions)
    shelf.name = shelf.note = ""


def _forget(session: Session, action: Action) -> None:
    kept = tuple(each for each in versions_of(session.game) if each.name != action.value)
    _replan(session, f"forget “{action.value}”", kept)


def _restore(session: Session, action: Action) -> None:
    session.apply(f"go back to “{action.value}”", Work.of(open_version(session.game, action.value)))


def _compare_file(session: Session, action: Action) -> None:
    shelf = session.state(_Shelf)
    try:
        shelf.file, shelf.filename = parse_game(action.data), action.value or "The file"
    except ExplorerError as error:
        raise InputError(f"{action.value} cannot be compared. {error}") from None
    session.options |= {_FROM: _FILE, _TO: _NOW}


def _pin(session: Session, action: Action) -> None:
    if action.value != _PINNED:
        game = _chosen(session, action.value)
        title = game.title if action.value == _NOW else _titles(session).get(action.value, game.title)
        session.pin_game(with_versions(game, ()), title)
    session.show(session.focus)


VERSIONS = Feature(
    key="versions",
    title="Versions",
    group=DESIGN,
    tab=_versions_tab,
    applies=lambda session: bool(session.game.document),
    actions={
        "version": _type,
        "name-version": _name,
        "forget-version": _forget,
        "restore-version": _restore,
        "compare-file": _compare_file,
        "pin-version": _pin,
    },
)
