"""The sums of a two-sided loop, in numpy. This is loaded only when a rule needs it.

A row of the grid is one state of the first side. That side never goes back uphill, so rows are taken in
order, and each takes one triangular solve, for the rounds that leave it as it is, and one matrix product.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from explorer.language.solver.chain import components
from explorer.language.solver.grid import Grid, Phase, UnsuitedError, Way, Wear
from explorer.language.solver.policy import TIE, Aim, Pick, Worth
from explorer.language.solver.segments import State

LEAST = 1e-100  # A chance is kept this high, so that a product of three never becomes 0.
MOST_NUMBERS = 12_000_000  # In the grids of all phases together.
MOST_UNKNOWNS = 2000  # In one row.
MOST_REVISIONS = 40
NOWHERE = -1  # Where a way leads for a pair of states that never takes it.
_BLOCK = 48  # Unknowns that are solved for at once.
_TILE = 500_000  # Multiplications.
_TILE_WIDTH = 56
_CERTAIN = 1 - 1e-13

Floats: TypeAlias = NDArray[np.float64]
Numbers: TypeAlias = NDArray[np.intp]
Rows: TypeAlias = slice | Numbers


def floored(chances: Floats) -> Floats:
    """Raises, in place, each chance that is above 0 and below `LEAST`."""
    return np.maximum(chances, LEAST, out=chances, where=chances > 0)


class _Order:
    """A side's states, sorted so that every exchange goes downhill if that can be."""

    def __init__(self, size: int, wears: Sequence[Wear]) -> None:
        groups = components(range(size), lambda place: _onward(wears, place))
        self.size = size
        self.downhill = len(groups) == size
        self.places = np.array([place for group in groups for place in group], np.intp)  # By rank.
        self.ranks = np.argsort(self.places)  # By place.


def _onward(wears: Sequence[Wear], place: int) -> Iterator[int]:
    for wear in wears:
        yield from wear.onward.get(place, ())


def _thrown(wear: Wear, other: _Order) -> Floats:
    """The chance of each message, for each state of the side that throws. Hits go by their count."""
    columns = wear.messages
    if wear.harm.one_by_one:
        columns = {message: _hits(message, len(wear.own.states)) for message in columns}
    rows: list[int] = []
    places: list[int] = []
    shares: list[float] = []
    for place, throw in wear.throws.items():
        rows += [place] * len(throw)
        places += map(columns.__getitem__, throw)
        shares += throw.values()
    width = max(columns.values(), default=0) + 1
    cells = other.ranks[rows] * width + np.array(places, np.intp)
    table = np.bincount(cells, np.maximum(shares, LEAST), other.size * width)
    return table.astype(np.float64).reshape(other.size, width)


def _hits(message: State, most: int) -> int:
    (hits,) = message
    if not isinstance(hits, int) or hits < 0:
        raise UnsuitedError
    return min(int(hits), most - 1)


class _Losses:
    """How one exchange changes a side, as the chance of each next state for each pair of states."""

    stay: Floats  # By its own state and then the other's: the chance that it is left as it is.

    def matrix(self, other: int) -> Floats:
        """From each of its states to each, given the other side's."""
        raise NotImplementedError

    def onward(self, own: int) -> tuple[Rows, Floats]:
        """The states that one may go to, itself first; and their chances, for each state of the other."""
        raise NotImplementedError


class _Ladder(_Losses):
    """For a side whose state is the number of hits that it has taken."""

    def __init__(self, thrown: Floats, size: int) -> None:
        others, self._width = thrown.shape
        self._size = size
        padded = np.zeros((others, 2 * size - 1))
        padded[:, size - 1 : size - 1 + self._width] = thrown
        self._shifted = sliding_window_view(padded, size, axis=1)[:, ::-1]
        self._finishing = np.cumsum(padded[:, ::-1][:, :size], axis=1)  # By the state that it starts in.
        self._by_hits = np.ascontiguousarray(thrown.T)
        self.stay = np.empty((size, others))
        self.stay[:] = thrown[:, 0]
        self.stay[-1] = self._finishing[:, -1]

    def matrix(self, other: int) -> Floats:
        matrix: Floats = self._shifted[other].copy()
        matrix[:, -1] = self._finishing[other]
        return matrix

    def onward(self, own: int) -> tuple[Rows, Floats]:
        count = min(self._size - own, self._width)
        chances = self._by_hits[:count].copy()
        chances[-1] = self._finishing[:, self._size - count]
        return slice(own, own + count), chances


class _AnyLosses(_Losses):
    """For any side: a list of its moves, each with a start, a message, an end and a chance."""

    def __init__(self, thrown: Floats, size: int, moves: tuple[Numbers, Numbers, Numbers, Floats]) -> None:
        self._thrown = thrown
        self._size = size
        by_start = np.argsort(moves[0], kind="stable")
        starts = moves[0][by_start]
        self._messages = moves[1][by_start]
        self._ends = moves[2][by_start]
        self._shares = moves[3][by_start]
        self._cells = starts * size + self._ends
        self._bounds = np.searchsorted(starts, np.arange(size + 1))
        stays = starts == self._ends
        by_message = np.zeros((size, thrown.shape[1]))
        by_message[starts[stays], self._messages[stays]] = self._shares[stays]
        self.stay = floored(by_message @ thrown.T)

    def matrix(self, other: int) -> Floats:
        shares = self._thrown[other][self._messages] * self._shares
        matrix = np.bincount(self._cells, shares, self._size**2).astype(np.float64, copy=False)
        return floored(matrix.reshape(self._size, self._size))

    def onward(self, own: int) -> tuple[Rows, Floats]:
        moves = slice(self._bounds[own], self._bounds[own + 1])
        targets, rows = np.unique(np.append(self._ends[moves], own), return_inverse=True)
        by_message = np.zeros((len(targets), self._thrown.shape[1]))
        by_message[rows[:-1], self._messages[moves]] = self._shares[moves]
        return targets, floored(by_message @ self._thrown.T)


def _losses(wear: Wear, own: _Order, other: _Order) -> _Losses:
    thrown = _thrown(wear, other)
    if not wear.harm.one_by_one:
        listed = [(place, *update) for place, updates in wear.updates.items() for update in updates]
        columns = np.array(listed, np.float64).reshape(-1, 4).T
        starts, messages, ends = columns[:3].astype(np.intp)
        shares = np.maximum(columns[3], LEAST)
        return _AnyLosses(thrown, own.size, (own.ranks[starts], messages, own.ranks[ends], shares))

    every = np.arange(own.size)
    after_hit = every.copy()
    after_hit[own.ranks[list(wear.after_hit)]] = own.ranks[list(wear.after_hit.values())]
    if np.array_equal(after_hit, np.minimum(every + 1, own.size - 1)):
        return _Ladder(thrown, own.size)
    after_hits = [every]
    for _ in range(thrown.shape[1] - 1):
        after_hits.append(after_hit[after_hits[-1]])
    counts = np.repeat(np.arange(len(after_hits)), own.size)
    moves = np.tile(every, len(after_hits)), counts, np.concatenate(after_hits), np.ones(len(counts))
    return _AnyLosses(thrown, own.size, moves)


def _product(rows: Floats, matrix: Floats, *, skips_below: bool) -> Floats:
    """A matrix product, in tiles too small to be shared between threads, which cost more than they save.

    With `skips_below`, the matrix has only zeros below its diagonal.
    """
    size = len(matrix)
    if len(rows) * size * size <= _TILE:
        return rows @ matrix
    product = np.empty(rows.shape)
    for left in range(0, size, _TILE_WIDTH):
        right = left + _TILE_WIDTH
        depth = min(right, size) if skips_below else size
        columns = matrix[:depth, left:right]
        height = max(_TILE // (depth * _TILE_WIDTH), 1)
        for top in range(0, len(rows), height):
            np.matmul(rows[top : top + height, :depth], columns, out=product[top : top + height, left:right])
    return product


def _solved(links: Floats, sums: Floats, block: int) -> Floats:
    """Solves `x = sums + links @ x`, where no block of unknowns rests on a later one. It uses up `links`."""
    size = len(sums)
    links.flat[:: size + 1] -= 1
    if size <= 3 * block // 2:
        return np.asarray(np.linalg.solve(links, -sums))
    solved = np.empty_like(sums)
    for start in range(0, size, block):
        part = slice(start, start + block)
        known = sums[part] + links[part, :start] @ solved[:start]
        solved[part] = np.linalg.solve(links[part, part], -known)
    return solved


class StuckError(Exception):
    """The loop can come to these states of the two sides, and never leave them."""

    def __init__(self, phase: Phase, states: tuple[State, State]) -> None:
        self.phase = phase
        self.states = states


class Matrices:
    """A grid as arrays. `decide` settles its choices, if it has any, and `forward` then finds its ends."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._phases = grid.phases
        self._spend = grid.setting.budget.spend
        self._first, self._second = (
            _Order(len(side.states), [wears[index] for wears in grid.wears])
            for index, side in enumerate(grid.sides)
        )
        self._orders = self._first, self._second
        self._shape = self._first.size, self._second.size
        self.cells = self._first.size * self._second.size
        if not self._first.downhill or self.cells * len(self._phases) > 3 * MOST_NUMBERS // 2:
            raise UnsuitedError
        self._spend(self.cells * (len(self._phases) + 10 * len(list(grid.wears))) // 50)
        self._losses = {
            wears: (
                _losses(wears[0], self._first, self._second),
                _losses(wears[1], self._second, self._first),
            )
            for wears in grid.wears
        }
        self._looks = (
            np.array(grid.sides[0].looks, np.intp)[self._first.places],
            np.array(grid.sides[1].looks, np.intp)[self._second.places],
        )
        self._columns = np.arange(self._second.size)
        self._groups = components(self._phases, self._next_phases)
        # For each choice, the phase that it comes to by the best options: never another choice.
        self._leads: dict[Phase, Numbers] = {}
        self._taken: dict[Phase, Numbers] = {}
        self._means: dict[Phase, Floats] = {}  # By option.

    def _next_phases(self, phase: Phase) -> list[Phase]:
        numbers = {number for way in phase.ways for number in way.targets.values()}
        return [self._phases[number] for number in sorted(numbers)]

    def _routes(self, way: Way) -> Numbers:
        """The phase that a way leads to, for each pair of states."""
        first, second = self._grid.sides
        table = np.full((len(first.views), len(second.views)), NOWHERE, np.intp)
        for looks, number in way.targets.items():
            table[looks] = number
        return table[self._looks[0]][:, self._looks[1]]

    def _past_choices(self, routes: Numbers, targets: Iterable[int]) -> Numbers:
        for number in set(targets):
            if self._phases[number].is_choice:
                routes = np.where(routes == number, self._leads[self._phases[number]], routes)
        return routes

    def _exchanges(self, group: list[Phase]) -> list[_Exchange]:
        exchanges = [
            _Exchange(phase, *self._losses[phase.wears], self._routes(phase.ways[0]))
            for phase in group
            if phase.wears and phase.followed
        ]
        if len(exchanges) * self._second.size > MOST_UNKNOWNS:
            raise UnsuitedError
        return exchanges

    def _is_cycle(self, group: list[Phase]) -> bool:
        return len(group) > 1 or group[0] in self._next_phases(group[0])

    def _pay_for_row(self, exchanges: int, cycles: bool) -> None:
        columns = self._second.size
        work = exchanges * (40 + columns * self.cells // 40_000 + columns**2 // 400)
        if cycles:
            work += (exchanges * columns) ** 2 // 200
        if cycles and not self._second.downhill:
            work += (exchanges * columns) ** 3 // 10_000
        self._spend(work)

    def _block(self, exchanges: int) -> int:
        if self._second.downhill:
            return max(_BLOCK // exchanges, 1) * exchanges
        return MOST_UNKNOWNS

    def _links(
        self, exchanges: list[_Exchange], matrices: list[Floats], row: int, leads: list[Numbers]
    ) -> Floats:
        """The chance of going from each state and exchange of a row to each, with the row unchanged."""
        count = len(exchanges)
        columns = self._second.size
        links = np.empty((columns, count, columns, count))
        for start, (exchange, matrix, lead) in enumerate(zip(exchanges, matrices, leads, strict=True)):
            staying = matrix * exchange.stay[row][:, None]
            for end, other in enumerate(exchanges):
                np.multiply(staying, lead == other.phase.number, out=links[:, start, :, end])
        return links.reshape(columns * count, columns * count)

    # Forward: where the chances go.

    def forward(
        self, entries: Iterable[tuple[Way, Mapping[tuple[int, int], float]]], negligible: float = 0
    ) -> dict[Phase, Floats]:
        """The chance of each pair of states at each exit, and at each exchange past the horizon.

        A pair whose chance is `negligible` in some phase is dropped there.
        """
        mass: dict[Phase, Floats] = {}
        for way, shares in entries:
            entering = np.zeros(self._shape)
            for (first, second), share in shares.items():
                entering[self._first.ranks[first], self._second.ranks[second]] = max(share, LEAST)
            self._hand_on(entering, self._past_choices(self._routes(way), way.targets.values()), mass)
        for group in self._groups:
            exchanges = self._exchanges(group)
            if any(exchange.phase in mass for exchange in exchanges):
                self._forward_group(exchanges, self._is_cycle(group), mass, negligible)
        return mass

    def _hand_on(self, landed: Floats, leads: Numbers, mass: dict[Phase, Floats]) -> None:
        for number in np.flatnonzero(np.bincount(leads[landed > 0])).tolist():
            phase = self._phases[number]
            mass[phase] = mass.get(phase, 0) + landed * (leads == number)

    def _forward_group(
        self, exchanges: list[_Exchange], cycles: bool, mass: dict[Phase, Floats], negligible: float
    ) -> None:
        count = len(exchanges)
        leads = [
            self._past_choices(exchange.routes, exchange.phase.ways[0].targets.values())
            for exchange in exchanges
        ]
        entering = np.zeros((*self._shape, count))
        for index, exchange in enumerate(exchanges):
            entering[:, :, index] = mass.pop(exchange.phase, 0)
        numbers = np.array([exchange.phase.number for exchange in exchanges])
        returning = [lead[:, :, None] == numbers for lead in leads]
        landed = np.zeros((count, *self._shape))
        block = self._block(count)
        downhill = self._second.downhill

        rows: Iterable[int] = range(len(entering))
        if not cycles:
            rows = np.flatnonzero(entering.any(axis=(1, 2))).tolist()
        for row in rows:
            visits = entering[row]
            if cycles:
                for index in range(count):
                    visits += landed[index, row][:, None] * returning[index][row]
            if not visits.any():
                continue
            self._pay_for_row(count, cycles)
            matrices = [exchange.second.matrix(row) for exchange in exchanges]
            if cycles:
                links = self._links(exchanges, matrices, row, [lead[row] for lead in leads])
                visits[:] = _solved(links.T, floored(visits).ravel(), block).reshape(-1, count)
            floored(visits)
            for index, exchange in enumerate(exchanges):
                targets, chances = exchange.first.onward(row)
                chances *= visits[:, index]
                landed[index, targets] += _product(chances, matrices[index], skips_below=downhill)

        if cycles:
            self._check_not_stuck(exchanges, leads, entering)
        for index, lead in enumerate(leads):
            landed[index][returning[index].any(axis=2) | (landed[index] < negligible)] = 0
            self._hand_on(landed[index], lead, mass)

    def _check_not_stuck(self, exchanges: list[_Exchange], leads: list[Numbers], visits: Floats) -> None:
        stuck = [exchange.still for exchange in exchanges]
        for _ in exchanges:
            for index, lead in enumerate(leads):
                to_stuck = [
                    still & (lead == other.phase.number)
                    for still, other in zip(stuck, exchanges, strict=True)
                ]
                stuck[index] = stuck[index] & np.any(to_stuck, axis=0)
        for index, exchange in enumerate(exchanges):
            pairs, _ = self.states(visits[:, :, index] * stuck[index])
            if pairs:
                raise StuckError(exchange.phase, pairs[0])

    def states(self, mass: Floats) -> tuple[list[tuple[State, State]], list[float]]:
        """Each pair of states that has a chance in a grid, and those chances."""
        rows, columns = np.nonzero(mass)
        self._spend(len(rows))
        first, second = self._grid.sides
        firsts = map(first.states.__getitem__, self._first.places[rows].tolist())
        seconds = map(second.states.__getitem__, self._second.places[columns].tolist())
        return list(zip(firsts, seconds, strict=True)), mass[rows, columns].tolist()

    def reached(self, phase: Phase) -> Floats:
        """1 for at least each pair of states that can come to a phase, and 0 for most others."""
        reached = np.zeros(self._shape)
        rows = self._first.ranks[list(phase.reached[0])]
        columns = self._second.ranks[list(phase.reached[1])]
        reached[np.ix_(rows, columns)] = 1
        return reached

    # Backward: what each state is worth.

    def decide(
        self,
        aim_of: Callable[[Phase], Aim],
        exit_worths: Callable[[Phase, list[tuple[State, State]]], Sequence[Worth]] | None,
        size: int,
        past_horizon: float = 0,
    ) -> Floats:
        """Takes the best option at each choice. Gives the worth of each phase and pair of states."""
        if self.cells * len(self._phases) * size > MOST_NUMBERS:
            raise UnsuitedError
        worths = np.zeros((len(self._phases) + 1, *self._shape, size))  # The last is for `NOWHERE`.
        for group in reversed(self._groups):
            phase = group[0]
            if phase.is_exit:
                if exit_worths:
                    reached = self.reached(phase)
                    pairs, _ = self.states(reached)
                    worths[phase.number][reached > 0] = exit_worths(phase, pairs)
            elif phase.wears and not phase.followed:
                worths[phase.number] = past_horizon
            else:
                self._decide_group(group, aim_of, worths)
        return worths

    def take_options_of(self, known: Matrices, counterpart: Callable[[Phase], Phase | None]) -> bool:
        """Takes at each choice what another grid took at its counterpart. Gives whether it could."""
        try:
            rows, columns = (
                known_order.ranks[[known_side.places[side.states[place]] for place in order.places]]
                for side, order, known_side, known_order in zip(
                    self._grid.sides, self._orders, known._grid.sides, known._orders, strict=True
                )
            )
        except KeyError:
            return False
        for group in reversed(self._groups):
            for choice in self._choices(group, lambda _: Aim(0, 1)):
                other = counterpart(choice.phase)
                if not other or other not in known._taken:
                    return False
                cells = np.ix_(rows, columns)
                if (known.reached(other)[cells] < self.reached(choice.phase)).any():
                    return False
                taken = known._taken[other][cells]
                routes = np.take_along_axis(choice.routes, taken[None], axis=0)[0]
                self._leads[choice.phase] = self._past_choices(
                    routes, [phase.number for phase in choice.onward]
                )
                del self._taken[choice.phase], self._means[choice.phase]
        return True

    def worth_on_entry(self, worths: Floats, way: Way, places: Iterable[tuple[int, int]]) -> float:
        """The most that any of some pairs of states is worth, going in by a way."""
        routes = self._routes(way)
        cells = [(self._first.ranks[first], self._second.ranks[second]) for first, second in places]
        return max(float(worths[(routes[cell], *cell, 0)]) for cell in cells)

    def _choices(self, group: list[Phase], aim_of: Callable[[Phase], Aim]) -> list[_Choice]:
        """The choices of a group, each after any that it leads straight to."""
        phases = [phase for phase in group if phase.is_choice]
        runs = components(
            phases, lambda phase: [other for other in self._next_phases(phase) if other in phases]
        )
        choices = []
        for run in reversed(runs):
            if self._is_cycle(run):
                raise UnsuitedError
            (phase,) = run
            self._spend(self.cells * len(phase.ways) // 10)
            routes = np.stack([self._routes(way) for way in phase.ways])
            self._leads[phase] = np.full(self._shape, NOWHERE, np.intp)
            self._taken[phase] = np.zeros(self._shape, np.intp)
            self._means[phase] = np.zeros(routes.shape)
            onward = [other for other in self._next_phases(phase) if other.is_choice]
            choices.append(_Choice(phase, aim_of(phase), routes, onward))
        return choices

    def _decide_group(self, group: list[Phase], aim_of: Callable[[Phase], Aim], worths: Floats) -> None:
        exchanges = self._exchanges(group)
        choices = self._choices(group, aim_of)
        cycles = self._is_cycle(group)
        # What each pair of states is worth just after each exchange. The row in hand is still 0.
        after = np.zeros((len(exchanges), *worths.shape[1:]))
        size = worths.shape[-1]
        for row in reversed(range(self._first.size)):
            self._pay_for_row(len(exchanges), cycles)
            matrices = [exchange.second.matrix(row) for exchange in exchanges]
            sums = np.empty((self._second.size, len(exchanges), size))
            for index, exchange in enumerate(exchanges):
                if not cycles:
                    after[index, row] = worths[exchange.routes[row], row, self._columns]
                targets, chances = exchange.first.onward(row)
                # Taken from the last state to the first, the transpose too has nothing below its diagonal.
                turned = np.ascontiguousarray(matrices[index][::-1, ::-1].T)
                for place in range(size):
                    later = np.ascontiguousarray(after[index, targets, ::-1, place])
                    onward = _product(later, turned, skips_below=self._second.downhill)
                    sums[:, index, place] = np.einsum("ij,ij->j", onward[:, ::-1], chances)
                worths[exchange.phase.number, row] = sums[:, index]
            if not cycles:
                self._choose(choices, row, worths)
                continue
            self._settle_row(exchanges, choices, matrices, sums, row, worths)
            for index, exchange in enumerate(exchanges):
                after[index, row] = worths[exchange.routes[row], row, self._columns]

    def _choose(self, choices: list[_Choice], row: int, worths: Floats) -> bool:
        """Takes the best options in a row, by the worths so far. Gives whether any has changed."""
        columns = self._columns
        changed = False
        for choice in choices:
            phase = choice.phase
            routes = choice.routes[:, row]
            means = worths[routes, row, columns, choice.aim.place]
            self._means[phase][:, row] = means
            gains = means * choice.aim.sign
            taken = (gains >= gains.max(axis=0) - TIE).argmax(axis=0)
            changed = changed or bool((taken != self._taken[phase][row]).any())
            self._taken[phase][row] = taken
            lead = routes[taken, columns]
            worths[phase.number, row] = worths[lead, row, columns]
            self._leads[phase][row] = self._row_past(choice.onward, lead, row)
        return changed

    def _row_past(self, choices: Iterable[Phase], routes: Numbers, row: int) -> Numbers:
        for phase in choices:
            routes = np.where(routes == phase.number, self._leads[phase][row], routes)
        return routes

    def _settle_row(
        self,
        exchanges: list[_Exchange],
        choices: list[_Choice],
        matrices: list[Floats],
        sums: Floats,
        row: int,
        worths: Floats,
    ) -> None:
        """Solves a row under its options, and revises those until they are the best."""
        numbers = [exchange.phase.number for exchange in exchanges]
        own_choices = [choice.phase for choice in choices]
        block = self._block(len(exchanges))
        # The first guess is that a round which leaves this row as it is gives the same as any other.
        for index, exchange in enumerate(exchanges):
            worths[numbers[index], row] = sums[:, index] / np.maximum(1 - exchange.stay[row], TIE)[:, None]
        self._choose(choices, row, worths)
        for _ in range(MOST_REVISIONS):
            leads = [self._row_past(own_choices, exchange.routes[row], row) for exchange in exchanges]
            worths[numbers, row] = 0
            known = sums.copy()
            for index, exchange in enumerate(exchanges):
                leaving = worths[leads[index], row, self._columns]
                known[:, index] += exchange.stay[row][:, None] * (matrices[index] @ leaving)
            links = self._links(exchanges, matrices, row, leads)
            solved = _solved(links[::-1, ::-1], known.reshape(len(links), -1)[::-1], block)
            worths[numbers, row] = solved[::-1].reshape(known.shape).transpose(1, 0, 2)
            if not self._choose(choices, row, worths):
                return
            self._pay_for_row(len(exchanges), cycles=True)
        raise UnsuitedError

    def pick(self, phase: Phase, states: tuple[State, State]) -> Pick | None:
        """What is chosen in a phase, if the grid has that pair of states."""
        first, second = self._grid.sides
        if states[0] not in first.places or states[1] not in second.places:
            return None
        row = self._first.ranks[first.places[states[0]]]
        column = self._second.ranks[second.places[states[1]]]
        if self._leads[phase][row, column] == NOWHERE:
            return None
        return Pick(int(self._taken[phase][row, column]), self._means[phase][:, row, column].tolist())


class _Exchange:
    """A phase in which the sides throw."""

    def __init__(self, phase: Phase, first: _Losses, second: _Losses, routes: Numbers) -> None:
        self.phase = phase
        self.first = first
        self.second = second
        self.routes = routes
        self.still = first.stay * second.stay.T > _CERTAIN  # Where nothing can change.
        # A small leak there keeps the equations solvable.
        self.stay = np.where(self.still, _CERTAIN, first.stay)


class _Choice:
    """A phase in which an option is taken. `onward` are the choices that it may lead straight to."""

    def __init__(self, phase: Phase, aim: Aim, routes: Numbers, onward: list[Phase]) -> None:
        self.phase = phase
        self.aim = aim
        self.routes = routes  # By option.
        self.onward = onward
