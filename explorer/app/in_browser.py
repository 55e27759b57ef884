"""The Python side of a full page. `js/worker.js` starts it, and carries its messages."""

import gc
import json
from collections.abc import Iterable
from typing import Protocol

import full_page_host as host
from pyodide.ffi import to_js

from explorer.app.connection import Connection, empty_session, opened
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.full_page import Contents
from explorer.app.session import Action, Session
from explorer.gamefile.shipped import BUILT_IN, STARTERS, built_in

ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


class _Buffer(Protocol):
    def to_bytes(self) -> bytes: ...


def _gallery_session(item: str) -> Session:
    if item in BUILT_IN:
        return Session(built_in(item))
    if item in STARTERS:
        return empty_session(opened(STARTERS[item]))
    return empty_session()


class PageConnection:
    """Opens a link in the page's game, or in the gallery's `item` if one is named, and shows the result."""

    def __init__(self, contents: str, item: str, link: str) -> None:
        if item:
            dashboard = Dashboard(_gallery_session(item), FEATURES, home="?")
        else:
            dashboard = Dashboard(Contents(**json.loads(contents)).session(), FEATURES)
        dashboard.act(Action("open", value=link))
        self._connection = Connection(dashboard, linked=True)
        host.show(self._connection.drawn())
        # All that was made so far stays for good, so the collector need never look through it.
        gc.freeze()
        gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
        gc.enable()

    def receive(self, message: str, buffers: Iterable[_Buffer]) -> None:
        """Answer a message from the widget."""
        uploads = [buffer.to_bytes() for buffer in buffers]
        answer = self._connection.receive(json.loads(message), uploads)
        if answer.action:
            host.show(self._connection.drawn())
        for reply in answer.replies:
            host.send(json.dumps(reply.message), to_js(list(reply.buffers)))
