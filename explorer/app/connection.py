"""The messages between a dashboard and `js/widget.js`, whether or not a kernel carries them."""

import json
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from explorer.app.assets import LARGE_SCRIPTS, packed_script
from explorer.app.dashboard import Dashboard
from explorer.app.session import Action, Session
from explorer.app.work import Work, no_game
from explorer.gamefile.disk import file_bytes
from explorer.gamefile.files import open_game, parse_file
from explorer.model.errors import ExplorerError


class Reply(NamedTuple):
    """A message to the browser, other than a view."""

    message: dict[str, object]
    buffers: Sequence[bytes] = ()


class Answer(NamedTuple):
    """What a host does about a message: send a new view if it was an action, and then the replies."""

    action: Action | None
    replies: Sequence[Reply]


def plain_reply(message: Mapping[str, object]) -> Reply | None:
    """The reply to a ping or to a request for a script, which need not wait for the session."""
    act = str(message.get("act"))
    if act == "ping":
        return Reply({"kind": "pong"})
    if act in LARGE_SCRIPTS:
        return Reply({"kind": act}, [packed_script(act)])
    return None


class Connection:
    """One view's line to a dashboard. A `linked` view is a whole page, and takes over the address bar."""

    def __init__(self, dashboard: Dashboard, *, linked: bool) -> None:
        self.dashboard = dashboard
        self._linked = linked
        self._answered = ""  # The id of the last action.
        self._unseen: Collection[str] = ()

    def drawn(self) -> str:
        """The present view, as JSON."""
        view = self.dashboard.view(self._unseen)
        return json.dumps({**view, "linked": self._linked, "answers": self._answered})

    def receive(self, message: Mapping[str, object], buffers: Sequence[bytes | memoryview] = ()) -> Answer:
        """Carry out a message from the browser."""
        if reply := plain_reply(message):
            return Answer(None, [reply])
        act, name, value = (str(message.get(part, "")) for part in ("act", "name", "value"))
        if act == "ahead":
            return Answer(None, [self._preview(name, value, message)])
        action = Action(act, name, value, b"".join(buffers))
        self.dashboard.act(action)
        self._answered = str(message.get("id"))
        self._unseen = _unseen_plots(message)
        return Answer(action, self._take_downloads())

    def _preview(self, name: str, value: str, message: Mapping[str, object]) -> Reply:
        view = self.dashboard.preview(name, value, _unseen_plots(message))
        linked_view = view and {**view, "linked": self._linked}
        return Reply({"kind": "ahead", "answers": message.get("id"), "view": linked_view})

    def _take_downloads(self) -> list[Reply]:
        downloads = self.dashboard.session.downloads
        replies = [
            Reply({"kind": "download", "filename": filename, "answers": self._answered}, [content])
            for filename, content in downloads
        ]
        downloads.clear()
        return replies


def _unseen_plots(message: Mapping[str, object]) -> list[str]:
    keys = message.get("unseen")
    if not isinstance(keys, list):
        return []
    return [str(key) for key in keys]


def opened(name: str | Path) -> Work:
    """A game by its name, or the work in a game file, which may be unfinished."""
    if not Path(name).expanduser().is_file():
        return Work.of(open_game(name))
    try:
        return Work.of(parse_file(file_bytes(name)))
    except ExplorerError as error:
        raise error.within(Path(name).name) from None


def empty_session(work: Work | None = None) -> Session:
    """A session for making games, which opens on `work` or on nothing."""
    session = Session(work or no_game())
    session.is_workbench = True
    return session
