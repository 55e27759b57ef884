"""The language's own functions, and reading a table's cells."""

from __future__ import annotations

import ast
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, get_args

from explorer.core.axis import Axis
from explorer.core.dice import dice
from explorer.core.errors import MissingValueError
from explorer.core.odds import Rounding
from explorer.core.table import Table
from explorer.rules.formulas import kinds
from explorer.rules.formulas.expressions import NONE, Expressions
from explorer.rules.formulas.kinds import COLUMN, NOTHING, NUMERIC, TRUTH, WHOLE, Kind
from explorer.rules.formulas.program import Do, Value

# What each function takes. A `?` marks what may be left out.
FUNCTIONS = {
    "roll": "table_or_dice column? drm?",
    "hits": "count dice at_least? at_most?",
    "best": "count dice keep?",
    "throw": "count die",
    "draw": "count deck",
    "odds": "table attack defense rounding? heading?",
    "band": "table number heading? stops?",
    "beyond": "column",
    "below": "column",
    "stop": "column",
    "place": "items item",
    "len": "items",
    "forbid": "why",
    "abs": "number",
    "round_up": "number",
    "round_down": "number",
    "min": "",
    "max": "",
}
Given = ast.expr | None


class Calls(Expressions):
    wanted_fields: frozenset[str] = frozenset()  # Faces and cards that no formula names are counted together.

    @abstractmethod
    def rolled(self, chance: Value, kind: Kind, *told: Value) -> Value: ...

    def arguments(self, node: ast.Call, names: Sequence[str], needed: int) -> dict[str, ast.expr]:
        called = f"{ast.unparse(node.func)}({', '.join(names)})"
        if len(node.args) > len(names):
            raise self.at(node.args[len(names)]).mistake(f"This is one value too many for {called}.")
        given = dict(zip(names, node.args, strict=False))
        for each in node.keywords:
            if not each.arg or each.arg not in names:
                raise self.at(each).unknown(f"setting of {called} named", str(each.arg), names)
            if each.arg in given:
                raise self.at(each).mistake(f"{each.arg} is given twice.")
            given[each.arg] = each.value
        if missing := [name for name in names[:needed] if name not in given]:
            raise self.at(node).mistake(f"{called} needs a value for {missing[0]}.")
        return given

    def built_in(self, name: str, node: ast.Call) -> Value:
        if name in ("min", "max"):
            return self._extreme(name, node)
        takes = FUNCTIONS[name].split()
        names = [each.rstrip("?") for each in takes]
        given = self.arguments(node, names, sum("?" not in each for each in takes))
        make: Callable[..., Value] = getattr(self, f"_{name}")
        return make(node, *map(given.get, names))

    def _tables_of(self, value: Value, node: ast.AST) -> list[Table[Any]]:
        if kinds.sorts(value.kind) != {"table"}:
            raise self.at(node).mistake(f"This is {kinds.in_words(value.kind)}, and a table is needed here.")
        return [self.components.tables[key] for key in kinds.named(value.kind, "table")]

    def _indices(self, axis: Axis, key: Value, node: ast.AST) -> Sequence[int]:
        """The rows or columns that a key may find. One that is written out must be there."""
        texts, found = kinds.named(key.kind, "text"), []
        for text in texts:
            try:
                found.append(axis[text])
            except MissingValueError as error:
                if not key.names and len(key.kind) == 1:
                    raise self.at(node).mistake(str(error)) from None
                self.doubtful = True
        return found if found and len(texts) == len(key.kind) else range(len(axis.labels))

    def _cell_kind(self, table: Table[Any], columns: Sequence[int]) -> Kind:
        return kinds.either(self.components.cell_kinds[table.key][at] for at in columns)

    def read(self, table: Value, keys: Sequence[ast.expr], node: ast.AST) -> Value:
        given, kind = list(map(self.single, keys)), NOTHING
        for each in self._tables_of(table, getattr(node, "value", node)):
            with self.pointing_at(node):
                axes = each.axes_for(len(keys))
            found = [self._indices(*three) for three in zip(axes, given, keys, strict=True)]
            kind |= self._cell_kind(each, found[-1] if axes[-1] is each.column_axis else [0])
        self.reads[self.step] += 1
        parts = table, given[0] if len(given) == 1 else self.listed(given)
        watched = f"watcher.read({self.step}, tables[{{0}}], {{1}})"
        return Value("tables[{0}].lookup[{1}]", parts, kind, self.at(node), watched)

    def _dice(self, node: ast.expr, value: Value | None = None, *, faces: bool = False) -> Value:
        """Dice as text, or by their name. With `faces`, their faces must be words; without, numbers."""
        value = value or self.component_or_value(node)
        sorts = kinds.sorts(value.kind)
        for name in kinds.named(value.kind, "dice"):
            each = self.components.dice[name]
            if each.numbered == faces:
                use = "roll, hits or best" if faces else "draw" if each.drawn else "throw"
                raise self.at(node).mistake(f"Use {use} for {name}.")
        if sorts == {"dice"}:
            return value
        if sorts != {"text"} or faces:
            wanted = "the name of a die or a deck" if faces else 'dice such as "2d6"'
            raise self.at(node).mistake(f"This is {kinds.in_words(value.kind)}, and needs to be {wanted}.")
        if not value.names and len(value.kind) == 1 and (texts := kinds.named(value.kind, "text")):
            with self.pointing_at(node):
                return self.constant(dice(texts[0]), value.kind)
        return Value("dice({0})", (value,), value.kind, self.at(node))

    def _roll(self, node: ast.Call, what: ast.expr, column: Given, drm: Given) -> Value:
        value, place = self.component_or_value(what), self.at(node)
        if "table" not in kinds.sorts(value.kind):
            if column:
                raise self.at(column).mistake("Dice have no column. Write a modifier as drm=1.")
            thrown = self.held(self._dice(what, value))
            modifier = self.held(self.whole(drm) if drm else self.constant(0))
            chance = Value("total({0}, {1})", (thrown, modifier), place=place)
            return self.rolled(chance, WHOLE, thrown, modifier if drm else NONE)
        key, kind = self.held(self.single(column)) if column else None, NOTHING
        for table in self._tables_of(value, what):
            if not table.dice:
                raise self.at(what).mistake(f'{table.title} has no dice. Give it some, like dice = "2d6".')
            if not key and len(table.lines) > 1:
                raise place.mistake(f"Say which {table.line_axis.noun} of {table.title} to roll in.")
            lines = self._indices(table.line_axis, key, column) if key and column else [0]
            kind |= self._cell_kind(table, range(len(table.columns)) if table.dice_across else lines)
        value, modifier = self.held(value), self.held(self.whole(drm) if drm else self.constant(0))
        line = self.constant(0)
        if key and column:
            line = self.held(Value("tables[{0}].line_axis[{1}]", (value, key), WHOLE, self.at(column)))
        chance = Value("tables[{0}].roll({1}, {2})", (value, line, modifier), place=place)
        return self.rolled(chance, kind, value, modifier if drm else NONE, line)

    def _hits(self, node: ast.Call, count: ast.expr, thrown: ast.expr, least: Given, most: Given) -> Value:
        if not (least or most):
            raise self.at(node).mistake("Say what succeeds, like at_least=5 or at_most=2.")
        parts = self.whole(count), self._dice(thrown)
        low, high = (
            self.number(each) if each else Value(end) for each, end in ((least, "-inf"), (most, "inf"))
        )
        return self.rolled(Value("hits({0}, {1}, {2}, {3})", (*parts, low, high), place=self.at(node)), WHOLE)

    def _best(self, node: ast.Call, count: ast.expr, thrown: ast.expr, keep: Given) -> Value:
        parts = self.whole(count), self._dice(thrown), self.whole(keep) if keep else self.constant(1)
        several = kinds.one("list", (WHOLE,))
        kind = WHOLE if parts[2].form == "(1)" else several | (WHOLE if parts[2].names else NOTHING)
        return self.rolled(Value("best({0}, {1}, {2})", parts, place=self.at(node)), kind)

    def _throw(self, node: ast.Call, count: ast.expr, die: ast.expr) -> Value:
        parts = self.whole(count), self._dice(die, faces=True)
        used = [self.components.dice[name] for name in kinds.named(parts[1].kind, "dice")]
        for each in used:
            if each.drawn != (ast.unparse(node.func) == "draw"):
                raise self.at(node).mistake(f"Use {'draw' if each.drawn else 'throw'} for {each}.")
        faces = dict.fromkeys((face for each in used for face in each.each[0].faces), WHOLE)
        wanted = self.constant(tuple(face for face in faces if face in self.wanted_fields), NOTHING)
        chance = Value("counted({0}, {1}, {2})", (*parts, wanted), place=self.at(node))
        return self.rolled(chance, kinds.with_fields(faces))

    _draw = _throw

    def _on_axis(self, node: ast.Call, table: ast.expr, form: str, *parts: Value) -> Value:
        value = self.component_or_value(table)
        self._tables_of(value, table)
        return Value(f"tables[{{0}}].line_axis.{form}", (value, *parts), COLUMN, self.at(node))

    def _odds(
        self,
        node: ast.Call,
        table: ast.expr,
        attack: ast.expr,
        defense: ast.expr,
        rounding: Given,
        heading: Given,
    ) -> Value:
        how = self.single(rounding) if rounding else self.constant("down")
        ways = kinds.named(how.kind, "text")
        if len(ways) < len(how.kind) or not set(ways) <= set(get_args(Rounding)):
            raise self.at(rounding or node).mistake('Odds round "down", to the "nearest" or "toward_even".')
        parts = self.number(attack), self.number(defense), how, self.single(heading) if heading else NONE
        value = self._on_axis(node, table, "odds({1}, {2}, {3}, {4})", *parts)
        with self.pointing_at(table):
            for each in self._tables_of(value.parts[0], table):
                each.line_axis.odds(1, 1)
        return value

    def _band(self, node: ast.Call, table: ast.expr, number: ast.expr, heading: Given, stops: Given) -> Value:
        parts = self.single(heading) if heading else NONE, self.test(stops) if stops else self.constant(True)
        return self._on_axis(node, table, "column({1}, {2}, {3})", self.single(number), *parts)

    def _beyond(self, node: ast.Call, column: ast.expr) -> Value:
        return Value("{0}.beyond", (self.of_kind(column, COLUMN, "column"),), WHOLE)

    def _below(self, node: ast.Call, column: ast.expr) -> Value:
        return Value("{0}.short", (self.of_kind(column, COLUMN, "column"),), WHOLE)

    def _stop(self, node: ast.Call, column: ast.expr) -> Value:
        return Value("{0}.stopped()", (self.of_kind(column, COLUMN, "column"),), COLUMN)

    def _items(self, items: ast.expr) -> Value:
        listed = self.value(items)
        if kinds.sorts(listed.kind) != {"list"}:
            raise self.at(items).mistake(f"This is {kinds.in_words(listed.kind)}, and a list is needed here.")
        return listed

    def _place(self, node: ast.Call, items: ast.expr, item: ast.expr) -> Value:
        return Value("place({0}, {1})", (self._items(items), self.single(item)), WHOLE, self.at(node))

    def _len(self, node: ast.Call, items: ast.expr) -> Value:
        return Value("len({0})", (self._items(items),), WHOLE)

    @abstractmethod
    def sentence(self, node: ast.expr) -> Value: ...

    def _forbid(self, node: ast.Call, why: ast.expr) -> Value:
        self.block.append(Do(Value("forbid({0})", (self.sentence(why),), place=self.at(node))))
        return Value("None")

    def _abs(self, node: ast.Call, number: ast.expr) -> Value:
        value = self.number(number)
        return Value("abs({0})", (value,), value.kind - TRUTH | WHOLE)

    def _round_down(self, node: ast.Call, number: ast.expr, sign: str = "") -> Value:
        value = self.number(number)
        if value.form.startswith("divide("):  # Spares the fraction.
            return Value(f"({sign}divide_down({sign}{{0}}, {{1}}))", value.parts, WHOLE, value.place)
        return Value(f"({sign}({sign}{{0}} // 1))", (value,), WHOLE)

    def _round_up(self, node: ast.Call, number: ast.expr) -> Value:
        return self._round_down(node, number, "-")

    def _extreme(self, name: str, node: ast.Call) -> Value:
        values = list(map(self.value, node.args))
        lists = kinds.lists_of(values[0].kind) if len(values) == 1 else []
        if node.keywords or (
            len(values) < 2 and not (lists and all(lists) and len(lists) == len(values[0].kind))
        ):
            raise self.at(node).mistake(f"{name} takes two or more values, like {name}(a, b).")
        kind = kinds.either([*(item for each in lists for item in each)] or [each.kind for each in values])
        listed = "*{0}" if lists else ", ".join(f"{{{at}}}" for at in range(len(values)))
        if lists or kind & COLUMN:
            return Value(
                f"{name}(ordered({listed}))", tuple(values), kind & (COLUMN | NUMERIC), self.at(node)
            )
        parts = tuple(map(self.number, node.args, values))
        return Value(f"{name}({listed})", parts, kinds.either(each.kind for each in parts))
