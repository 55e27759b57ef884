"""The Versions tab: name the game as it stands, go back to a version, and compare any two."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from markupsafe import Markup

from explorer.app.controls import fold, option
from explorer.app.exports import game_words, in_column_words, situation_words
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


def _change_item(change: Changed) -> Markup:
    old = tag("del", change.old or "(blank)")
    new = tag("ins", change.new or "(blank)")
    if change.old is None:
        return tag("li", tag("span", f"{change.where}: added "), new)
    if change.new is None:
        return tag("li", tag("span", f"{change.where}: removed "), old)
    return tag("li", tag("span", f"{change.where}: "), old, tag("i", " → "), new)


def _changes(title: str, changes: Sequence[Changed], kind: str) -> Child:
    """A card that lists some changes, with all but the first few folded away."""
    if not changes:
        return None
    items = list(map(_change_item, changes[:MOST_LISTED]))
    if len(changes) > MOST_LISTED:
        items.append(tag("li", f"And {len(changes) - MOST_LISTED} more."))
    parts = [tag(f"ul.rx-changes.{kind}", items[:MOST_UNFOLDED])]
    if len(changes) > MOST_UNFOLDED:
        rest = tag(f"ul.rx-changes.{kind}", items[MOST_UNFOLDED:])
        parts.append(fold(f"{len(changes) - MOST_UNFOLDED} more", rest, key="more"))
    return card(f"{title} ({len(changes)})", parts, key=kind)


def _effect(effect: FigureChange) -> Child:
    old, new = effect.shown()
    if not effect.differs:
        return tag("span.rx-note", new)
    change = tag("small", difference(effect.measure.style, effect.change)) if effect.change else None
    return f"{old} → ", tag("b", new), change


def _effects(procedure: str, effects: list[FigureChange]) -> Markup:
    parts: list[Child] = []
    for is_column, alike in groupby(effects, attrgetter("is_column")):
        places = [list(in_place) for _, in_place in groupby(alike, attrgetter("place"))]
        headings = ["Column" if is_column else "Situation"]
        headings += [effect.measure.label for effect in places[0]]
        rows = [[in_place[0].place, *map(_effect, in_place)] for in_place in places]
        parts.append(listing(headings, rows, f"effects-{len(parts)}"))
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


def _summary(found: Comparison, unaffected: Sequence[str]) -> Markup:
    by_noun = {"cell": found.cells, "rule line": found.lines, "setting": found.settings}
    counts = [plural(len(changes), noun) for noun, changes in by_noun.items() if changes]
    parts = [tag("p.rx-verdict", f"Changed: {', '.join(counts)}.")]
    if unaffected:
        words = f"No figure changes in any column or named situation of: {', '.join(unaffected)}."
        parts.append(tag("p.rx-note", words))
    return card(None, parts, key="summary")


def comparison_cards(old: Game, new: Game, found: Comparison) -> Child:
    """What changed between two games, and what that does."""
    if not (found.cells or found.lines or found.settings):
        same = tag("p.rx-verdict", "These two have the same cells, rules and settings.")
        return card(None, same, key="same")
    effect_cards = []
    unaffected = []
    for title, grouped in groupby(found.effects, attrgetter("procedure")):
        effects = list(grouped)
        if any(effect.differs for effect in effects):
            effect_cards.append(_effects(title, effects))
        else:
            unaffected.append(title)
    table_cards = []
    for key, table in new.tables.items():
        if changed := table.changes_from(old.tables.get(key, table)):
            table_cards.append(table_card(table, Lighting(used=set(changed), changed=changed)))
    return [
        _summary(found, unaffected),
        _changes("Rule lines", found.lines, "rx-lines"),
        _changes("Settings", found.settings, "rx-settings"),
        effect_cards,
        table_cards,
        _changes("Cells", found.cells, "rx-cells"),
    ]


# What else can be compared. A version's key is its name after a colon, so it is never one of these.
_NOW = "now"
_PRINTED = "printed"
_PINNED = "pinned"
_FILE = "file"

# The tab's two options.
_FROM = "versions.from"
_TO = "versions.to"


@dataclass
class _State:
    """What is typed for the next version, and the file that was opened to compare."""

    name: str = ""
    note: str = ""
    filename: str = ""
    file: Game | None = None


def _titles(session: Session) -> dict[str, str]:
    """All that can be compared, by key, oldest first."""
    state = session.state(_State)
    titles = {}
    if printed_game(session.game):
        titles[_PRINTED] = "The game as printed"
    for version in versions_of(session.game):
        titles[f":{version.name}"] = version.name
    if session.baseline and session.baseline.title:
        titles[_PINNED] = f"Pinned: {session.baseline.title}"
    if state.file:
        titles[_FILE] = state.filename
    titles[_NOW] = "The game now"
    return titles


def _chosen(session: Session, key: str) -> Game:
    if key.startswith(":"):
        return open_version(session.game, key[1:])
    if key == _PRINTED:
        return printed_game(session.game) or session.game
    if key == _PINNED and session.baseline:
        return session.baseline.game
    if key == _FILE:
        return session.state(_State).file or session.game
    return session.game


def _export_name(session: Session, key: str, game: Game) -> str:
    if key == _NOW:
        return game_words(game, session.edits)
    return f"{game.title} ({_titles(session)[key]})"


def _next_name(session: Session) -> str:
    names = [version.name for version in versions_of(session.game)]
    number = len(names) + 1
    while f"Version {number}" in names:
        number += 1
    return f"Version {number}"


def _version_item(version: Version, *, is_now: bool) -> Markup:
    name = version.name
    back = button(
        "Go back to it", "restore-version", "", name, aria_label=f"Go back to {name}", disabled=is_now
    )
    forget = button("Forget", "forget-version", "", name, aria_label=f"Forget {name}")
    date = tag("small", version.date, " · the game now" if is_now else "")
    return tag(
        "li", tag("b", name), date, tag("p", version.note), tag("div.rx-row", back, forget), data_key=name
    )


def _naming(session: Session, same: Version | None) -> Markup:
    """The form for a new version, over the list of those that are kept."""
    state = session.state(_State)
    name_box = typed("version", "name", state.name, "Version's name", placeholder=_next_name(session))
    note_box = typed("version", "note", state.note, "Version's note", placeholder="What changed, and why")
    items = [_version_item(version, is_now=version is same) for version in versions_of(session.game)]
    return tag(
        "div.rx-naming",
        labelled("Name", name_box),
        labelled("Note", note_box),
        button("Keep as a version", "name-version", data_main=True),
        tag("p.rx-note", "Versions are saved in the game file, and go in its link."),
        tag("ul.rx-versions", items[::-1]),
    )


def _comparison(page: Page, old_key: str, new_key: str) -> Child:
    session = page.session
    old = _chosen(session, old_key)
    new = _chosen(session, new_key)
    # A version is opened afresh each time, so it is known by its name in this game.
    known_as = [key if key.startswith(":") else game for key, game in ((old_key, old), (new_key, new))]
    found = page.run(("compare", session.game, *known_as), lambda: comparing(old, new))
    old_name = _export_name(session, old_key, old)
    new_name = _export_name(session, new_key, new)
    page.exports.sheets["Comparison"] = lambda: comparison_sheet(found, old_name, new_name)
    page.exports.uses_baseline = _PINNED in (old_key, new_key)
    page.exports.settings.clear()  # The export names the two games.
    return comparison_cards(old, new, found)


def _results(page: Page, same: Version | None) -> Markup:
    titles = _titles(page.session)
    # Unless told, the game is compared with the latest thing that differs from it.
    same_keys = [_NOW, f":{same.name}"] if same else [_NOW]
    different = [key for key in titles if key not in same_keys]
    latest = different[-1] if different else next(iter(titles))
    old = study.choice(_FROM, "Compare", titles, latest)
    new = study.choice(_TO, "With", titles, _NOW)
    old_key = str(page.option(old))
    new_key = str(page.option(new))

    pin = button(
        "Pin the first as baseline", "pin-version", "", old_key, data_says="Other tabs then compare with it."
    )
    file = upload("Compare a file…", "compare-file", ".toml")
    top = card(
        None, tag("div.rx-row.rx-choosing", option(page, old), option(page, new), file, pin), key="choosing"
    )
    if len(titles) == 1:
        return join(
            top, card(None, "Keep a version and change something, or open a file to compare.", key="none")
        )
    return join(top, _comparison(page, old_key, new_key))


def _versions_tab(page: Page) -> Markup:
    same = same_version(page.session.game)
    return side_by_side(_naming(page.session, same), lambda: _results(page, same), key="versions")


def _type(session: Session, action: Action) -> None:
    state = session.state(_State)
    if action.name == "name":
        state.name = action.value
    else:
        state.note = action.value


def _set_versions(session: Session, label: str, versions: tuple[Version, ...]) -> None:
    session.apply(label, session.work.amended(lambda document: document.but(versions=versions)))
    for name in (_FROM, _TO):
        session.options.pop(name, None)


def _name(session: Session, action: Action) -> None:
    state = session.state(_State)
    name = state.name.strip() or _next_name(session)
    versions = versions_of(name_version(session.game, name, state.note))
    _set_versions(session, f"keep “{versions[-1].name}”", versions)
    state.name = state.note = ""


def _forget(session: Session, action: Action) -> None:
    kept = tuple(version for version in versions_of(session.game) if version.name != action.value)
    _set_versions(session, f"forget “{action.value}”", kept)


def _restore(session: Session, action: Action) -> None:
    session.apply(f"go back to “{action.value}”", Work.of(open_version(session.game, action.value)))


def _compare_file(session: Session, action: Action) -> None:
    state = session.state(_State)
    try:
        state.file = parse_game(action.data)
    except ExplorerError as error:
        raise InputError(f"{action.value} cannot be compared. {error}") from None
    state.filename = action.value or "The file"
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
