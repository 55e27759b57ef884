"""The server's routes, and the seats that cap its visitors."""

import asyncio
import re
from dataclasses import dataclass, field
from pathlib import Path
from secrets import token_hex
from time import monotonic

from jupyter_server.auth.login import LoginFormHandler
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado.ioloop import IOLoop
from tornado.web import HTTPError, RequestHandler, authenticated
from tornado.websocket import WebSocketHandler
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler

from explorer.publish.folder import OWN_STYLES_ONLY
from explorer.publish.gallery import error_page, front_page, login_page, no_seat_page
from explorer.publish.needs import picture_type, pictures


class OwnErrors(JupyterHandler):
    """Voila's error pages wait for a stylesheet from another host."""

    def write_error(self, status_code: int, **_: object) -> None:
        self.write(error_page(status_code, home=self.base_url))


class Gallery(OwnErrors):
    """The front page."""

    @authenticated
    def get(self) -> None:
        self.write(front_page())


class Picture(OwnErrors):
    """A picture that the notebook shows. No other file is served."""

    def initialize(self, notebook: Path) -> None:
        self.notebook = notebook

    @authenticated
    def get(self, name: str) -> None:
        if not picture_type(name) or name not in pictures(self.notebook):
            raise HTTPError(404)
        self.set_header("Content-Type", picture_type(name))
        self.write((self.notebook.parent / name).read_bytes())


class NotFound(OwnErrors):
    """Any address that no other route takes."""

    async def prepare(self, **options: bool) -> None:
        await super().prepare(**options)
        raise HTTPError(404)


class Login(OwnErrors, LoginFormHandler):
    """Jupyter's login, with our own page."""

    def _render(self, message: object = None) -> None:
        self.write(login_page(self.xsrf_token.decode(), refused=bool(message)))

    def _redirect_safe(self, url: str, default: str | None = None) -> None:
        # Jupyter takes any colon for the end of a scheme, which would spoil a link's `edit=crt:6:7:…`.
        super()._redirect_safe(url.replace(":", "%3A"), default)  # type: ignore[no-untyped-call]


class Robots(RequestHandler):
    """Asks crawlers to stay away, since each visit takes a seat."""

    def get(self) -> None:
        self.set_header("Content-Type", "text/plain")
        self.write("User-agent: *\nDisallow: /\n")


CLAIM_SECONDS = 6
# A reloading tab says goodbye and asks for the page at the same moment, and either may arrive first.
RELOAD_SECONDS = 2


@dataclass(eq=False)
class Seat:
    """One visitor's place, from the request for a page until its kernel stops."""

    browser: str  # The cookie of the browser that took it.
    key: str = field(default_factory=lambda: token_hex(16))
    kernel_id: str = ""
    served: bool = False  # Its page has been sent whole.
    claim: WebSocketHandler | None = None  # Open while its page loads.
    claimed: bool = False
    left_at: float | None = None  # When its tab said goodbye.


class Seats:
    """All the seats that are taken."""

    def __init__(self, most: int, kernels: AsyncMappingKernelManager) -> None:
        self._most = most
        self._kernels = kernels
        self._seats: list[Seat] = []

    def find(self, key: str) -> Seat | None:
        """The seat that a page was given this key to claim."""
        for seat in self._seats:
            if seat.key == key:
                return seat
        return None

    def held_by(self, browser: str) -> list[Seat]:
        """The seats of one browser's tabs."""
        return [seat for seat in self._seats if seat.browser == browser]

    async def take(self, browser: str) -> Seat | None:
        """A free seat, or the one that this browser is just leaving. None if all stay taken."""
        deadline = monotonic() + RELOAD_SECONDS
        while True:
            self._seats = [seat for seat in self._seats if self._is_taken(seat)]
            if len(self._seats) < self._most:
                self._seats.append(Seat(browser))
                return self._seats[-1]
            own = self.held_by(browser)
            for seat in own:
                if seat.left_at is not None or self._is_deserted(seat):
                    return await self._take_over(seat)
            about_to_free = any(seat.left_at is not None for seat in self._seats)
            if monotonic() > deadline or not (own or about_to_free):
                return None
            await asyncio.sleep(0.05)

    def leave(self, kernel_id: str) -> None:
        """Note that a tab has said goodbye."""
        for seat in self._seats:
            if seat.kernel_id == kernel_id and seat.left_at is None:
                seat.left_at = monotonic()

    async def free_if_abandoned(self, seat: Seat) -> None:
        """Stop the kernel of a page that no browser is loading."""
        try:
            await asyncio.sleep(CLAIM_SECONDS)
            while seat in self._seats and seat.left_at is None and self._awaits_page(seat):
                if not seat.claim:
                    await self._kernels.shutdown_kernel(seat.kernel_id, now=True)
                await asyncio.sleep(1)
        finally:
            if seat.claim:
                seat.claim.close()

    def _is_taken(self, seat: Seat) -> bool:
        if seat.left_at is not None:
            return monotonic() < seat.left_at + RELOAD_SECONDS
        return not seat.served or seat.kernel_id in self._kernels

    def _awaits_page(self, seat: Seat) -> bool:
        """Whether its kernel runs with no page connected."""
        if seat.kernel_id not in self._kernels:
            return False
        return not self._kernels.kernel_model(seat.kernel_id)["connections"]

    def _is_deserted(self, seat: Seat) -> bool:
        """Whether its page came and went with no goodbye, as on a phone or when reloaded half loaded."""
        return seat.served and seat.claimed and not seat.claim and self._awaits_page(seat)

    async def _take_over(self, old: Seat) -> Seat:
        new = Seat(old.browser)
        self._seats[self._seats.index(old)] = new
        if old.left_at is None:
            await self._kernels.shutdown_kernel(old.kernel_id, now=True)
        return new


CLAIM_ROUTE = "seat/"
BROWSER_COOKIE = "rule-explorer-browser"
RETRY_SECONDS = 3

_KERNEL_ID = re.compile(r'"kernelId": "([\w-]+)"')


class DashboardHandler(OwnErrors, TornadoVoilaHandler):  # type: ignore[misc]
    """Voila's page for one notebook, if a seat is free."""

    @property
    def content_security_policy(self) -> str:
        return f"{super().content_security_policy}; {OWN_STYLES_ONLY}"

    async def prepare(self, **options: bool) -> None:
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
        self.write(no_seat_page())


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
