"""The routes of one visit: the dashboard's page, its claim to a seat, and its goodbye."""

import re
from secrets import token_hex
from typing import Any

from tornado.ioloop import IOLoop
from tornado.web import authenticated
from tornado.websocket import WebSocketHandler
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler

from explorer.publish.gallery import full_page
from explorer.publish.handlers import OwnErrors
from explorer.publish.seats import Seat, Seats
from explorer.publish.settings import OWN_STYLES_ONLY

CLAIM_ROUTE = "seat/"
BROWSER_COOKIE = "rule-explorer-browser"
RETRY_SECONDS = 3

_KERNEL_ID = re.compile(r'"kernelId": "([\w-]+)"')


class DashboardHandler(OwnErrors, TornadoVoilaHandler):  # type: ignore[misc]
    @property
    def content_security_policy(self) -> str:
        return f"{super().content_security_policy}; {OWN_STYLES_ONLY}"

    async def prepare(self, **options: Any) -> None:
        await super().prepare(**options)
        # Sets the cookie without which the page's request to stop its kernel is refused.
        self.xsrf_token  # noqa: B018

    def _browser(self) -> str:
        """A name for the visitor's browser, by which a reload finds its seat again."""
        browser: str | None = self.get_cookie(BROWSER_COOKIE)
        if not browser:
            browser = token_hex(16)
            self.set_cookie(BROWSER_COOKIE, browser, path=self.base_url, httponly=True, samesite="Lax")
        return browser

    @authenticated
    async def get(self) -> None:
        seats: Seats = self.settings["seats"]
        browser = self._browser()
        seat = await seats.take(browser)
        if seat is None:
            self._turn_away(has_seat=bool(seats.held_by(browser)))
            return
        seat_url = self.base_url + CLAIM_ROUTE + seat.key
        self.page_config_hook = lambda config, **_: config | {"seatUrl": seat_url}
        try:
            async for html in self.get_generator():
                if not seat.kernel_id and (found := _KERNEL_ID.search(html)):
                    seat.kernel_id = found[1]
                self.write(html)
                self.flush()
        finally:
            seat.served = True
            IOLoop.current().add_callback(seats.free_if_abandoned, seat)

    def _turn_away(self, *, has_seat: bool) -> None:
        self.set_status(503)
        self.set_header("Retry-After", "60")
        if has_seat:
            # A page that reloads with no goodbye lets go of its seat only once this one has replaced it.
            self.set_header("Refresh", RETRY_SECONDS)
        self.write(full_page())


class Claim(WebSocketHandler):
    """Held open by a page that is still loading. A link preview or a crawler never opens it."""

    seat: Seat | None = None

    def open(self, *keys: str, **_: str) -> None:
        self.seat = self.settings["seats"].find(keys[0])
        if self.seat:
            self.seat.claim = self
            self.seat.claimed = True
        else:
            self.close()

    def on_message(self, message: str | bytes) -> None:
        self.close()

    def on_close(self) -> None:
        if self.seat:
            self.seat.claim = None


class Goodbye(VoilaShutdownKernelHandler):  # type: ignore[misc]
    """A page that closes or reloads asks for its kernel to be stopped."""

    @authenticated
    async def post(self, kernel_id: str) -> None:
        self.settings["seats"].leave(kernel_id)
        await super().post(kernel_id)
