"""The server's seats: each visitor takes one, and keeps it only if a browser comes to sit in it."""

import asyncio
from dataclasses import dataclass, field
from secrets import token_hex
from time import monotonic
from typing import Any

from tornado.websocket import WebSocketHandler

CLAIM_SECONDS = 6
# A reloading tab says goodbye and asks for the page at the same moment, and either may arrive first.
RELOAD_SECONDS = 2


@dataclass(eq=False)
class Seat:
    browser: str  # The cookie of the browser that took it.
    key: str = field(default_factory=lambda: token_hex(16))
    kernel_id: str = ""
    served: bool = False  # Its page has been sent whole.
    claim: WebSocketHandler | None = None  # Open while its page loads.
    claimed: bool = False
    left_at: float | None = None  # When its tab said goodbye.


class Seats:
    def __init__(self, most: int, kernels: Any) -> None:
        """`kernels` is Voila's kernel manager, whose class is made as the server starts."""
        self._most = most
        self._kernels = kernels
        self._seats: list[Seat] = []

    def find(self, key: str) -> Seat | None:
        return next((seat for seat in self._seats if seat.key == key), None)

    def held_by(self, browser: str) -> list[Seat]:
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
