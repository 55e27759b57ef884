"""A dashboard's handler: each visitor takes a seat, and keeps it only if a browser comes to sit in it."""

import asyncio
import re
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

from tornado.ioloop import IOLoop
from tornado.web import authenticated
from tornado.websocket import WebSocketHandler
from voila.tornado.handler import TornadoVoilaHandler

from explorer.publish.gallery import full_page
from explorer.publish.handlers import OwnErrors

CLAIM_SECONDS = 6
CLAIM_ROUTE = "seat/"

_KERNEL_ID = re.compile(r'"kernelId": "([\w-]+)"')


@dataclass
class Seat:
    """A visitor whose page is yet to connect to its kernel."""

    started: bool = False  # From then on, the kernel manager counts it.
    kernel_id: str = ""
    claim: WebSocketHandler | None = None


class Claim(WebSocketHandler):
    """Held open by a page that is still loading. A link preview or a crawler never opens it."""

    seat: Seat | None = None

    def open(self, *keys: str, **_: str) -> None:
        self.seat = self.settings["seats"].get(keys[0])
        if self.seat:
            self.seat.claim = self
        else:
            self.close()

    def on_message(self, message: str | bytes) -> None:
        self.close()

    def on_close(self) -> None:
        if self.seat:
            self.seat.claim = None


class DashboardHandler(OwnErrors, TornadoVoilaHandler):  # type: ignore[misc]
    async def prepare(self, **options: Any) -> None:
        await super().prepare(**options)
        # Sets the cookie without which the page's request to stop its kernel is refused.
        self.xsrf_token  # noqa: B018

    @authenticated
    async def get(self) -> None:
        seats: dict[str, Seat] = self.settings["seats"]
        taken = len(self.kernel_manager) + sum(not seat.started for seat in seats.values())
        if taken >= self.settings["most_visitors"]:
            self.set_status(503)
            self.set_header("Retry-After", "60")
            self.write(full_page())
            return
        key = token_hex(16)
        seat = seats[key] = Seat()
        self.page_config_hook = lambda config, **_: config | {"seatUrl": self.base_url + CLAIM_ROUTE + key}
        try:
            async for html in self.get_generator():
                seat.started = True
                if not seat.kernel_id and (found := _KERNEL_ID.search(html)):
                    seat.kernel_id = found[1]
                self.write(html)
                self.flush()
        finally:
            IOLoop.current().add_callback(self._free_if_abandoned, key)

    async def _free_if_abandoned(self, key: str) -> None:
        seat: Seat = self.settings["seats"][key]
        kernels: Any = self.kernel_manager
        try:
            await asyncio.sleep(CLAIM_SECONDS)
            while seat.kernel_id in kernels and not kernels.kernel_model(seat.kernel_id)["connections"]:
                if not seat.claim:
                    await kernels.shutdown_kernel(seat.kernel_id, now=True)
                await asyncio.sleep(1)
        finally:
            del self.settings["seats"][key]
            if seat.claim:
                seat.claim.close()
