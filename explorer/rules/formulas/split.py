"""Parts a program into what is known before the dice, and what rests on them.

The first part works out every largest piece of a formula that no roll affects, wherever it stands, and hands
those values to the second. They are all that the dice rest on, so they are what the chances are cached by.
"""

from explorer.rules.formulas.program import (
    Assign,
    Block,
    Do,
    If,
    Loop,
    Roll,
    Statement,
    Tell,
    Value,
    read_in,
    rolls,
    set_in,
    variable,
)

GIVEN = "given_"


class RuleParts:
    def __init__(self, program: Block, results: list[Value]) -> None:
        self.rolled: set[str] = set()  # The variables that, at this point, rest on the dice.
        self.givens: list[str] = []
        self.before, self.after = self._block(program)
        self.results = [self._lifted(each, self.before, sure=True) for each in results]

    def _block(self, block: Block) -> tuple[Block, Block]:
        before: Block = []
        after: Block = []
        for statement in block:
            match statement:
                case If(test, body, otherwise, _) if self.rolled.isdisjoint(test.names):
                    self._choose(test, body, otherwise, before, after)
                case If() | Loop():
                    touched = read_in([statement]) | set_in([statement])
                    if self.rolled.isdisjoint(touched) and not rolls([statement]):
                        before.append(statement)
                        continue
                    self._hand_over(set_in([statement]) - self.rolled, before, after)
                    self.rolled |= set_in([statement])
                    after.append(self._with_dice(statement, before, sure=True))
                case Assign(_, value) | Do(value) | Tell(_, value) if self.rolled.isdisjoint(value.names):
                    before.append(statement)
                    self.rolled -= set_in([statement])
                case _:
                    after.append(self._with_dice(statement, before, sure=True))
                    self.rolled |= set_in([statement])
        return before, after

    def _choose(self, test: Value, body: Block, otherwise: Block, before: Block, after: Block) -> None:
        """An `if` that no roll decides stands in both parts."""
        start, branches = self.rolled, []
        for branch in (body, otherwise):
            self.rolled = set(start)
            branches.append((*self._block(branch), self.rolled))
        self.rolled = branches[0][2] | branches[1][2]
        for first, second, rolled in branches:
            self._hand_over(frozenset(self.rolled - rolled), first, second)
        if branches[0][1] or branches[1][1]:
            test = self._given(test, before)
            after.append(If(test, branches[0][1], branches[1][1]))
        before.append(If(test, branches[0][0], branches[1][0]))

    def _given(self, value: Value, before: Block) -> Value:
        self.givens.append(f"{GIVEN}{len(self.givens)}")
        before.append(Assign(self.givens[-1], value))
        return variable(self.givens[-1], value.kind)

    def _hand_over(self, names: frozenset[str], before: Block, after: Block) -> None:
        after += [Assign(name, self._given(variable(name), before)) for name in sorted(names)]

    def _with_dice(self, statement: Statement, before: Block, *, sure: bool) -> Statement:
        def inner(block: Block) -> Block:
            return [self._with_dice(each, before, sure=False) for each in block]

        match statement:
            case If(test, body, otherwise, _):
                return If(self._lifted(test, before, sure=sure), inner(body), inner(otherwise))
            case Loop(body, place):
                return Loop(inner(body), place)
            case Roll(_, value, _) | Tell(_, value) | Do(value):
                parts = (self._lifted(part, before, sure=sure) for part in value.parts)
                return statement._replace(value=value.with_parts(parts))
            case Assign(name, value):
                return Assign(name, self._lifted(value, before, sure=sure))
        return statement

    def _lifted(self, value: Value, before: Block, *, sure: bool) -> Value:
        """What only some rolls lead to is worked out early only if it can neither fail nor light a cell."""
        if value.safe and not value.names:
            return value
        if self.rolled.isdisjoint(value.names) and (sure or value.safe):
            return self._given(value, before)
        if not value.parts:
            return value
        return value.with_parts(
            self._lifted(part, before, sure=sure and not (at and value.lazy))
            for at, part in enumerate(value.parts)
        )
