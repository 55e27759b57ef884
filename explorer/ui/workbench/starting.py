"""The Start tab: a pasted table, a blank one, a starter, a file, or a copy of a built-in game."""

import tomllib
from functools import cache
from pathlib import Path

from markupsafe import Markup

from explorer import games
from explorer.core.errors import unknown
from explorer.files.gamefile import Definition, examples, parse_file
from explorer.games.starters import STARTERS
from explorer.rules.document import Document
from explorer.rules.format1.description import Description
from explorer.rules.format1.tables import completed
from explorer.ui.html import Child, button, card, tag
from explorer.ui.page import DESIGN, Feature, Page
from explorer.ui.session import RULES, Action, Session
from explorer.ui.workbench import pasting
from explorer.ui.workbench.fields import upload
from explorer.ui.workbench.procedure_forms import NEW_PROCEDURE
from explorer.ui.workbench.rules_tab import copied

_BUILT_IN = {key: Path(games.__file__).with_name(f"{key}.toml") for key in games.BUILT_IN}
_BLANKS = {
    "table": ("A blank table", "Fill in an odds table, and say in forms what its results mean."),
    "rules": ("Blank rules", "Write the procedure a line at a time."),
}


def _files() -> dict[str, Path]:
    return {**STARTERS, **examples(), **_BUILT_IN}


@cache
def _about(key: str) -> tuple[str, str]:
    data = tomllib.loads(_files()[key].read_text(encoding="utf-8"))
    return data["title"], data.get("summary", "")


def _blank(kind: str) -> Definition:
    if kind == "rules":
        return Document.checked({"procedures": {"combat": NEW_PROCEDURE | {"outcomes": ["result"]}}})
    odds = ["1:2", "1:1", "2:1", "3:1", "4:1"]
    rows = [[str(roll), *"-" * len(odds)] for roll in range(1, 7)]
    table = {"title": "Results table", "dice": "1d6", "headings": [["Die", *odds]], "rows": rows}
    return completed(Description.checked({"tables": [table], "tailored": True}))


def _start(session: Session, action: Action) -> None:
    key = action.value
    if key not in (*_BLANKS, *_files()):
        raise unknown("starting point", key, [*_BLANKS, *_files()])
    held = _blank(key) if key in _BLANKS else parse_file(_files()[key].read_bytes())
    held = copied(held) if key in _BUILT_IN and isinstance(held, Document) else held
    session.start(f"start from {_BLANKS[key][0].lower() if key in _BLANKS else _about(key)[0]}", held)
    session.show(session.own_key(RULES if isinstance(held, Document) else "describe"))


def _choice(title: str, summary: str, act: str, value: str) -> Markup:
    return button(
        (tag("b", title), tag("small", summary)),
        act,
        "",
        value,
        aria_label=title,
        data_key=value,
        data_shows=".rx-header",
    )


def _shelf(title: str, *choices: Child, aside: Child = None) -> Markup:
    return card(title, tag("div.rx-choices", choices), key=title, aside=aside)


def _tab(page: Page) -> Markup:
    session = page.session
    blanks = [_choice(*words, "start", key) for key, words in _BLANKS.items()]
    if session.is_workbench:
        blanks.append(
            _choice(
                "Draft a table",
                "Say what chances you want, and get the cells.",
                "tab",
                session.own_key("draft"),
            )
        )
    starters, copies = (
        [_choice(*_about(key), "start", key) for key in keys]
        for keys in ([*STARTERS, *examples()], _BUILT_IN)
    )
    kept = tag("p.rx-note", "Starting again replaces the game in hand. Undo brings it back.")
    return tag(
        "div.rx-stack",
        pasting.cards(session),
        kept if session.work.definition else None,
        tag(
            "div.rx-bench",
            tag(
                "div.rx-stack",
                _shelf(
                    "Or start from nothing", blanks, aside=upload("Open a game file…", "open-game", ".toml")
                ),
                _shelf("Or copy a built-in game, rules and all", copies),
            ),
            _shelf("Or take a starter", starters),
            data_key="starts",
        ),
        data_key="paste",
    )


STARTING = Feature(
    key="paste",
    title="Start",
    tab=_tab,
    applies=lambda session: session.is_workbench or bool(session.work.definition),
    group=DESIGN,
    needs_game=False,
    actions={**pasting.ACTIONS, "start": _start},
)
