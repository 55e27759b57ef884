"""Where the words and fields in a game's formulas come from, so that a rename follows real references only.

The formulas are stepped through with no dice and no situation. Each value is known only by its origins, such
as "an option of `terrain`" or "a cell of `crt`". Origins that are compared, or that find a row or a column,
have met: a word of one must stay the word of the other.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from explorer.gamefile.controls import spelled_out
from explorer.gamefile.document import Document, InputEntry, ProcedureEntry, Refers, TableEntry, Targets
from explorer.gamefile.references import SLOT, texts_in
from explorer.gamefile.tables import grid_of

MOST_BROKEN_LINES = 20
MOST_STEPS = 100_000

# Signs that formulas accept, each as one letter that Python does, so that every position stays.
_AS_PYTHON = str.maketrans("“”‘’−–—×÷≥≤≠\r\u00a0", "\"\"''---*/><<  ")
# Whose labels each function of a force takes.
_READS_OF_A_FORCE: dict[str, Literal["rows", "columns"]] = {
    "count": "rows",
    "lose": "rows",
    "total": "columns",
    "hits": "columns",
}
_CITATION = re.compile(r"\w+\[[^\[\]]+\]")


class Part(NamedTuple):
    """A part of the game that has words or fields of its own."""

    kind: Literal[
        "options",
        "values",
        "rows",
        "columns",
        "headings",
        "cells",
        "field",
        "piece",
        "table",
        "force",
        "call",
    ]
    owner: str  # A procedure, a table, a die or a deck.
    name: str = ""  # Of an input, an outcome or a field. A path's step has `path.input`.


class Mention(NamedTuple):
    """A word in quotes, or a field after a dot. `procedure` is empty in shared and tables' formulas."""

    procedure: str
    text: str
    start: int
    end: int

    @property
    def word(self) -> str:
        return self.text[self.start : self.end]


Origin = Part | Mention
Origins = frozenset[Origin]
Names = dict[str, Origins]

_NOTHING: Origins = frozenset()


def _joined(groups: Iterable[Origins]) -> Origins:
    return _NOTHING.union(*groups)


class _Text:
    """Formulas, or the stretch of a text from `start` to `end`, as a tree. Broken lines are passed over."""

    def __init__(self, procedure: str, text: str, start: int = 0, end: int | None = None) -> None:
        self.procedure = procedure
        self.text = text
        self.lines = text[start:end].translate(_AS_PYTHON).split("\n")
        self.starts = [start]
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line) + 1)
        self.broken: set[int] = set()  # The lines that are passed over, counted from 0.
        self.body = self._parsed()

    def _parsed(self) -> list[ast.stmt]:
        lines = list(self.lines)
        for _ in range(MOST_BROKEN_LINES):
            try:
                # Under an `if`, so that all the lines may be indented alike.
                return ast.parse("if 1:\n " + "\n ".join(lines)).body
            except SyntaxError as error:
                at = min(max((error.lineno or 2) - 2, 0), len(lines) - 1)
                self.broken.add(at)
                margin = lines[at][: len(lines[at]) - len(lines[at].lstrip())]
                opens_block = lines[at + 1 :] and lines[at + 1].startswith(f"{margin} ")
                lines[at] = margin + ("if 1:" if opens_block else "pass")
            except (ValueError, RecursionError, MemoryError):
                break
        self.broken.update(range(len(lines)))
        return []

    def _position(self, line: int, byte: int) -> int:
        letters = self.lines[line - 2].encode()[: byte - 1].decode()
        return self.starts[line - 2] + len(letters)

    def end_of(self, node: ast.expr) -> int:
        return self._position(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def quoted(self, node: ast.Constant) -> Mention:
        start = self._position(node.lineno, node.col_offset)
        return Mention(self.procedure, self.text, start + 1, self.end_of(node) - 1)

    def named(self, node: ast.keyword) -> Mention:
        start = self._position(node.lineno, node.col_offset)
        return Mention(self.procedure, self.text, start, start + len(node.arg or ""))

    def dotted(self, node: ast.Attribute) -> Mention:
        end = self.end_of(node)
        return Mention(self.procedure, self.text, end - len(node.attr), end)


def unread_lines(document: Document) -> Iterator[str]:
    """The lines of formulas that cannot be parsed, and into which no word or field is followed."""
    for text in texts_in(document, Refers.FORMULAS):
        lines = text.split("\n")
        yield from (lines[at] for at in sorted(_Text("", text).broken))


class _Function(NamedTuple):
    text: _Text
    node: ast.FunctionDef


def line_axis(key: str, table: TableEntry) -> Part:
    """The labels that a formula's column stands on."""
    has_one_column = all(len(row) <= 2 for row in grid_of(table))
    if table.across or (has_one_column and not table.dice):
        return Part("rows", key)
    return Part("columns", key)


class Flow:
    """Which origins have met in a document, and which each field after a dot may belong to."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.met: dict[Origin, set[Origin]] = defaultdict(set)
        self.owners: dict[Mention, set[Origin]] = defaultdict(set)
        # Where a call or a choice names an input or an outcome, by its procedure.
        self.variables: dict[str, set[Mention]] = defaultdict(set)
        self.steps = 0
        self.components: Names = {}
        for key in (*document.dice, *document.decks):
            self.components[key] = frozenset([Part("piece", key)])
        for key in document.tables:
            self.components[key] = frozenset([Part("table", key)])
        self.line_axes = {key: line_axis(key, table) for key, table in document.tables.items()}
        self.sides = {side for table in document.tables.values() for side in table.sides}
        shared = _Text("", document.shared)
        for key, procedure in document.procedures.items():
            with suppress(RecursionError):
                self._follow_procedure(key, procedure, shared)

    def meet(self, ones: Iterable[Origin], others: Iterable[Origin]) -> None:
        """Note that two values are compared, or that one is looked up among the other."""
        for one in ones:
            for other in others:
                self.steps += 1
                self.met[one].add(other)
                self.met[other].add(one)

    def _origin_of(self, key: str, name: str, entry: InputEntry) -> Part:
        options = Part("options", key, name)
        roster = entry.force or entry.order
        if roster in self.document.tables:
            self.meet([options], [Part("rows", roster)])  # Its default and situations name units.
            return Part("force", roster)
        return self.line_axes.get(entry.picks, options)

    def _follow_procedure(self, key: str, procedure: ProcedureEntry, shared: _Text) -> None:
        run = _Run(self, key)
        run.block(shared, shared.body)
        inputs = {**procedure.inputs, **(procedure.fight.inputs if procedure.fight else {})}
        for name, entry in spelled_out(inputs).items():
            run.set(name, frozenset([self._origin_of(key, name, entry)]))
        rules = _Text(key, procedure.rules)
        run.block(rules, rules.body)
        run.call_unused_functions()
        run.names = dict(run.ever)
        for name in procedure.outcomes:
            self.meet(run.names.get(name, ()), [Part("values", key, name)])
        self._follow_fight(key, procedure, run)
        followed = {procedure.rules, *self._follow_steps(key, procedure)}
        for text in set(texts_in(procedure, Refers.FORMULAS)) - followed:
            run.formula(_Text(key, text))
        for text in (*texts_in(procedure, Refers.FORMULAS), *texts_in(procedure, Refers.CELLS)):
            run.slots(key, text)
        run.slots("", shared.text)
        self._follow_targets(key, run)
        for table_key, table in self.document.tables.items():
            run.set("cell", frozenset([Part("cells", table_key)]))
            for text in texts_in(table, Refers.FORMULAS):
                run.formula(_Text("", text))

    def _follow_targets(self, key: str, run: "_Run") -> None:
        """A measure may be a formula of the outcomes. One such as `winner = attacker` sets nothing."""
        targets = self.document.targets.get(key, Targets())
        names = run.names
        for measure in {*targets.measures, *targets.tolerance}:
            run.names = dict(names)
            run.formula(_Text(key, measure))
        run.names = names

    def _follow_steps(self, key: str, procedure: ProcedureEntry) -> Iterator[str]:
        """A path's formulas, which read the inputs of one step."""
        for name, entry in spelled_out(procedure.inputs).items():
            run = _Run(self, key)
            for step in entry.steps:
                run.set(step, frozenset([Part("options", key, f"{name}.{step}")]))
            for step_entry in spelled_out(entry.steps).values():
                for text in texts_in(step_entry, Refers.FORMULAS):
                    run.formula(_Text(key, text))
                    yield text

    def _follow_fight(self, key: str, procedure: ProcedureEntry, run: "_Run") -> None:
        """A fight hands outcomes to the next round's inputs, and inputs to its first strike."""
        if not procedure.fight:
            return
        for side in (procedure.fight.attacker, procedure.fight.defender):
            for name, outcome in side.carries.items():
                self.meet(run.names.get(outcome, ()), [Part("options", key, name)])
        if strike := procedure.fight.first_strike:
            for name in {*procedure.inputs, *strike.inputs}:
                given = run.formula(_Text(key, strike.inputs.get(name, name)))
                self.meet(given, [Part("options", strike.procedure, name)])


class _Run:
    """One pass through a procedure's formulas, down every branch."""

    def __init__(self, flow: Flow, procedure: str) -> None:
        self.flow = flow
        self.procedure = procedure
        self.names: Names = {}
        self.ever: Names = {}  # All that each name has held.
        self.functions: dict[str, _Function] = {}
        self.called: set[str] = set()
        self.calling: list[str] = []
        self.returned = _NOTHING

    def set(self, name: str, origins: Origins) -> None:
        self.names[name] = origins
        self.ever[name] = self.ever.get(name, _NOTHING) | origins

    def formula(self, text: _Text) -> Origins:
        """The origins of a formula that is one expression."""
        self.returned = _NOTHING
        self.block(text, text.body)
        return self.returned

    def slots(self, procedure: str, text: str) -> None:
        for slot in SLOT.finditer(text):
            stretches = [found.span() for found in _CITATION.finditer(text, *slot.span())]
            start = slot.start() + len("if ") * slot[0].startswith("if ")
            end = slot.end() - len(":+") * slot[0].endswith(":+")
            for stretch in [(start, end), *stretches]:
                self.formula(_Text(procedure, text, *stretch))

    def call_unused_functions(self) -> None:
        for name in self.functions.keys() - self.called:
            self._call_own(name, [], {})

    def block(self, text: _Text, body: list[ast.stmt]) -> None:
        for statement in body:
            self.flow.steps += 1
            if self.flow.steps < MOST_STEPS:
                self._statement(text, statement)

    def _perhaps(self, text: _Text, body: list[ast.stmt], otherwise: list[ast.stmt]) -> None:
        """After a branch, a name has the origins that either way gives it."""
        before = dict(self.names)
        self.block(text, body)
        one_way, self.names = self.names, before
        self.block(text, otherwise)
        for name, origins in one_way.items():
            self.names[name] = self.names.get(name, _NOTHING) | origins

    def _statement(self, text: _Text, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets, value):
                for target in targets:
                    self._assign(text, target, value)
            case ast.AugAssign(ast.Name(name), _, value):
                self.set(name, self.names.get(name, _NOTHING) | self.value(text, value))
            case ast.If(test, body, otherwise):
                self.value(text, test)
                self._perhaps(text, body, otherwise)
            case ast.For(target, items, body):
                self._assign(text, target, items)
                self._perhaps(text, body * 2, [])  # A second turn meets what the first has set.
            case ast.While(test, body):
                self._perhaps(text, [ast.If(test, body, [])] * 2, [])
            case ast.FunctionDef(name):
                self.functions[name] = _Function(text, statement)
            case ast.Return(ast.expr() as value) | ast.Expr(value):
                self.returned = self.returned | self.value(text, value)

    def _assign(self, text: _Text, target: ast.expr, value: ast.expr) -> None:
        targets = target.elts if isinstance(target, ast.Tuple) else [target]
        if isinstance(value, ast.Tuple) and len(value.elts) == len(targets) > 1:
            values = [self.value(text, item) for item in value.elts]
        else:
            values = [self.value(text, value)] * len(targets)
        for name, origins in zip(targets, values, strict=True):
            if isinstance(name, ast.Name):
                self.set(name.id, origins)

    def value(self, text: _Text, node: ast.expr) -> Origins:
        match node:
            case ast.Constant(str()):
                return frozenset([text.quoted(node)])
            case ast.Name(name):
                return self.names.get(name, self.flow.components.get(name, _NOTHING))
            case ast.Compare(left, _, others):
                origins = self.value(text, left)
                for other in others:
                    self.flow.meet(origins, self.value(text, other))
                return _NOTHING
            case ast.IfExp(test, one, other):
                self.value(text, test)
                return self.value(text, one) | self.value(text, other)
            case ast.Subscript():
                return self._subscript(text, node)
            case ast.Attribute():
                return self._field(text, node)
            case ast.Call(ast.Name(name)):
                return self._call(text, name, node)
        operands = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return _joined(self.value(text, operand) for operand in operands)

    def _components(self, text: _Text, node: ast.expr, kind: str) -> list[str]:
        """The tables or pieces that something may be. An input with a table's name does not hide it here."""
        origins = self.value(text, node)
        if isinstance(node, ast.Name):
            origins |= self.flow.components.get(node.id, _NOTHING)
        return [origin.owner for origin in origins if isinstance(origin, Part) and origin.kind == kind]

    def _subscript(self, text: _Text, node: ast.Subscript) -> Origins:
        written = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        keys = [self.value(text, key) for key in written]
        tables = self._components(text, node.value, "table")
        if not tables:
            return self.value(text, node.value)  # An item of a list.
        for table in tables:
            entry = self.flow.document.tables[table]
            axes = [Part("rows", table), Part("columns", table)]
            grid = grid_of(entry)
            if len(keys) == 1 and len(grid) == entry.headings + 1 and len(grid[0]) > 2:
                axes.reverse()
            for key, axis in zip(keys, axes, strict=False):
                self.flow.meet(key, [axis])
        return frozenset(Part("cells", table) for table in tables)

    def _field(self, text: _Text, node: ast.Attribute) -> Origins:
        holders = self.value(text, node.value)
        self.flow.owners[text.dotted(node)].update(holders)
        if node.attr in self.flow.sides:
            return holders
        if node.attr not in ("name", "steps"):
            self.flow.meet([text.dotted(node)], _axes("columns", holders))
        for holder in holders:
            if isinstance(holder, Part) and holder.kind == "call":
                self.flow.variables[holder.owner].add(text.dotted(node))
        return frozenset(self._fields_of(holders, node.attr))

    def _fields_of(self, holders: Origins, name: str) -> Iterator[Part]:
        for holder in holders:
            match holder:
                case Part("cells", table):
                    yield Part("field", table, name)
                case Part("force", table) if name == "name":
                    yield Part("rows", table)
                case Part("options", procedure, path):
                    yield Part("options", procedure, f"{path}.{name}")
                case Part("call", procedure):
                    yield Part("values", procedure, name)
                    inputs = spelled_out(self.flow.document.procedures[procedure].inputs)
                    yield from (Part("force", entry.force) for entry in inputs.values() if entry.force)

    def _call(self, text: _Text, name: str, node: ast.Call) -> Origins:
        arguments = [self.value(text, argument) for argument in node.args]
        keywords = {keyword.arg or "": self.value(text, keyword.value) for keyword in node.keywords}
        if name in self.functions:
            return self._call_own(name, arguments, keywords)
        if name in ("roll", "band", "odds", "meaning") and node.args:
            tables = self._components(text, node.args[0], "table")
            return _joined(self._call_on_table(name, table, arguments, keywords) for table in tables)
        if name in ("throw", "draw") and node.args:
            return frozenset(Part("piece", key) for key in self._components(text, node.args[-1], "piece"))
        if name == "place" and len(arguments) == 2:
            self.flow.meet(*arguments)
            return _NOTHING
        if name in self.flow.document.procedures:
            for keyword in node.keywords:
                self.flow.variables[name].add(text.named(keyword))
                self.flow.meet(keywords[keyword.arg or ""], [Part("options", name, keyword.arg or "")])
            return frozenset([Part("call", name)])
        if name in _READS_OF_A_FORCE and arguments:
            words = _joined([*arguments[1 + (name == "hits") :], *keywords.values()])
            self.flow.meet(words, _axes(_READS_OF_A_FORCE[name], arguments[0]))
            return arguments[0] if name == "lose" else _NOTHING
        if name == "choose":
            aims = keywords.get("most", _NOTHING) | keywords.get("least", _NOTHING)
            self.flow.variables[self.procedure].update(aim for aim in aims if isinstance(aim, Mention))
        return _joined(arguments)

    def _call_on_table(self, name: str, table: str, arguments: list[Origins], keywords: Names) -> Origins:
        axis, cells = self.flow.line_axes[table], Part("cells", table)
        key = _joined([*arguments[1:2], keywords.get("column", _NOTHING)])
        if name != "odds":
            self.flow.meet(key, [cells if name == "meaning" else axis])
        self.flow.meet(keywords.get("heading", ()), [Part("headings", table)])
        return frozenset([cells if name in ("roll", "meaning") else axis])

    def _call_own(self, name: str, arguments: list[Origins], keywords: Mapping[str, Origins]) -> Origins:
        if name in self.calling:
            return _NOTHING
        text, node = self.functions[name]
        parameters = [parameter.arg for parameter in node.args.args]
        given = dict.fromkeys(parameters, _NOTHING)
        for parameter, default in zip(reversed(parameters), reversed(node.args.defaults), strict=False):
            given[parameter] = self.value(text, default)
        given.update(zip(parameters, arguments, strict=False))
        outer_names, outer_returned = dict(self.names), self.returned
        for parameter, origins in {**given, **keywords}.items():
            self.set(parameter, origins)
        self.called.add(name)
        self.calling.append(name)
        self.returned = _NOTHING
        self.block(text, node.body)
        self.calling.pop()
        returned, self.returned, self.names = self.returned, outer_returned, outer_names
        return returned


def _axes(kind: Literal["rows", "columns"], origins: Origins) -> list[Part]:
    """The rows or the columns of each roster that a force may be of."""
    return [
        Part(kind, origin.owner) for origin in origins if isinstance(origin, Part) and origin.kind == "force"
    ]
