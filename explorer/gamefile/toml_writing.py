"""Writing TOML: afresh, or as changes to a text that leave all its other lines as they were."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

import tomlkit

from explorer.gamefile.edits import aligned
from explorer.gamefile.toml_text import Path, Statement, Value, comments_in, statements_in, with_line_ends_of

Table = Mapping[str, object]

_LONGEST_LINE = 110
_WIDEST_COLUMN = 20
_DEEPEST_SECTION = 3  # Anything deeper goes on one line, if it fits.
# Tables whose entries keep their order. TOML puts sections after lines, so only their last can be sections.
_ORDERED = ("inputs", "steps", "options", "outcomes", "situations", "results", "rulings")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def _same(one: object, other: object) -> bool:
    """Unlike `==`, this minds the order of keys, and tells true from 1."""
    return repr(one) == repr(other)


# Laying out afresh


def _key(*path: str | int) -> str:
    return ".".join(tomlkit.key(step).as_string() for step in path if isinstance(step, str))


def _inline(value: object) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str):
        is_literal = '"' in value and "'" not in value and value.isprintable()
        return tomlkit.string(value, literal=is_literal).as_string()
    return str(value).lower()


def _escaped(line: str) -> str:
    """A line of a string in triple quotes."""
    line = line.replace("\\", "\\\\").replace('"""', '""\\"')
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", line)


def _rows(value: object) -> list[list[object]]:
    """Its rows, if it is a grid."""
    if isinstance(value, list) and all(isinstance(row, list) for row in value):
        return value
    return []


def _lined_up(row: Sequence[object], widths: Sequence[int]) -> str:
    cells = (f"{_inline(cell)}, ".ljust(width + 2) for cell, width in zip(row, widths, strict=False))
    return f"[{''.join(cells).rstrip(', ')}]"


def _laid_out(value: object, siblings: Table) -> str:
    """A value that has its lines to itself. A grid's columns line up with those of its siblings."""
    if isinstance(value, str) and "\n" in value:
        return '"""\n' + "\n".join(map(_escaped, value.split("\n"))) + '"""'
    if rows := _rows(value):
        every_row = [row for sibling in [value, *siblings.values()] for row in _rows(sibling)]
        columns = zip_longest(*every_row, fillvalue="")
        widths = [min(max(len(_inline(cell)) for cell in column), _WIDEST_COLUMN) for column in columns]
        return "[\n" + "".join(f"  {_lined_up(row, widths)},\n" for row in rows) + "]"
    if isinstance(value, list) and len(_inline(value)) > _LONGEST_LINE:
        return "[\n" + "".join(f"  {_inline(item)},\n" for item in value) + "]"
    return _inline(value)


def _is_array_of_tables(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _suits_a_section(path: Path, value: object) -> bool:
    if isinstance(value, dict):
        return len(path) <= _DEEPEST_SECTION or len(_inline(value)) > _LONGEST_LINE
    return len(path) == 1 and _is_array_of_tables(value)


def _is_ordered(path: Path) -> bool:
    return bool(path) and path[-1] in _ORDERED


def _section_keys(path: Path, table: Table) -> list[str]:
    """Those of a table's entries that are written as sections."""
    suited = [key for key, value in table.items() if _suits_a_section((*path, key), value)]
    if not _is_ordered(path):
        return suited
    last_run: list[str] = []
    for key, value in table.items():
        if not isinstance(value, dict):
            last_run = []
        elif last_run or key in suited:
            last_run.append(key)
    return last_run


def _sections(path: Path, value: object) -> Iterator[str]:
    """A table or an array of them, with a blank line before each header."""
    if isinstance(value, list):
        for at, table in enumerate(value):
            yield from _sections((*path, at), table)
    elif isinstance(value, dict):
        inner = _section_keys(path, value)
        lines = [key for key in value if key not in inner]
        if path and isinstance(path[-1], int):
            yield f"\n[[{_key(*path)}]]\n"
        elif path and (lines or not inner):
            yield f"\n[{_key(*path)}]\n"
        for key in lines:
            yield f"{_key(key)} = {_laid_out(value[key], value)}\n"
        for key in inner:
            yield from _sections((*path, key), value[key])


def fresh_text(data: dict[str, object]) -> str:
    """Data as TOML, with rules and grids as blocks of lines and each short entry on one."""
    return "".join(_sections((), data))


def _lost_comments(old: str, new: str) -> str:
    """The comments that only the old text has, each on a line of its own."""
    lost = Counter(comments_in(old)) - Counter(comments_in(new))
    return "".join(f"{comment}\n" for comment in lost.elements())


def with_comments_of(old: str, new: str) -> str:
    """A new text, below the comments of the one that it replaces."""
    return with_line_ends_of(old, _lost_comments(old, new) + new)


# What a file should say after a change


def _paired_keys(old: Table, new: Table) -> Iterator[tuple[str | None, str | None]]:
    """In order, each key that stays or is renamed in its place. One that moves goes, and comes again."""
    old_keys, new_keys = list(old), list(new)
    for was_at, now_at in aligned(old_keys, new_keys):
        was = None if was_at is None else old_keys[was_at]
        now = None if now_at is None else new_keys[now_at]
        if was == now or (was not in new and now not in old):
            yield was, now
            continue
        if was is not None:
            yield was, None
        if now is not None:
            yield None, now


def _paired_items(old: Sequence[object], new: Sequence[object]) -> list[tuple[int | None, int | None]]:
    if len(old) == len(new):
        return [(at, at) for at in range(len(old))]
    return aligned(list(map(repr, old)), list(map(repr, new)))


def _merged(written: object, meant: object, wanted: object) -> object:
    """What is `written` and was read as `meant`, with just the changes that make it read as `wanted`.

    The first two differ where a file writes out a default, or leaves out what is filled in on opening.
    """
    if _same(meant, wanted):
        return written
    if isinstance(written, dict) and isinstance(meant, dict) and isinstance(wanted, dict):
        return _merged_table(written, meant, wanted)
    if not (isinstance(written, list) and isinstance(meant, list) and isinstance(wanted, list)):
        return wanted
    items = list(wanted)
    if len(written) == len(meant):
        for was, now in _paired_items(meant, wanted):
            if was is not None and now is not None:
                items[now] = _merged(written[was], meant[was], wanted[now])
    return items


def _merged_table(written: Table, meant: Table, wanted: Table) -> dict[str, object]:
    new_names = {was: now for was, now in _paired_keys(meant, wanted) if was is not None}
    merged: dict[str, object] = {}
    for key, value in written.items():
        if key not in meant:
            merged.setdefault(key, wanted.get(key, value))
        elif (name := new_names[key]) is not None:
            merged[name] = _merged(value, meant[key], wanted[name])
    order, keys = list(merged), list(wanted)
    for at, key in enumerate(keys):
        is_implied = key in meant and key not in written and _same(meant[key], wanted[key])
        if key not in merged and not is_implied:
            order.insert(_place_among(order, keys[:at], keys[at + 1 :]), key)
            merged[key] = wanted[key]
    return {key: merged[key] for key in order}


def _place_among(order: Sequence[str], earlier: Sequence[str], later: Sequence[str]) -> int:
    """Where a new key goes: after the nearest that should come before it, or last if none comes after."""
    if not any(key in order for key in later):
        return len(order)
    return next((order.index(key) + 1 for key in reversed(earlier) if key in order), 0)


# Changing a value where it stands


class _Slot(NamedTuple):
    """An item in brackets or braces, with the space and comments around it."""

    before: str
    text: str
    after: str  # To the end of its line, or else to its comma.

    def with_comma(self, is_wanted: bool) -> "_Slot":
        space, mark, comment = self.after.partition("#")
        if is_wanted == ("," in space):
            return self
        space = f",{space}" if is_wanted else space.replace(",", "")
        return self._replace(after=space + mark + comment)


def _slots(text: str, value: Value) -> tuple[list[_Slot], str]:
    """Its items, and what is left before the closing bracket."""
    slots = []
    before = text[value.start + 1 : value.items[0].start]
    next_starts = [*(item.start for item in value.items[1:]), value.end - 1]
    for item, next_start in zip(value.items, next_starts, strict=True):
        gap = text[item.value.end : next_start]
        cut = gap.index("\n") if "\n" in gap else gap.find(",") + 1
        slots.append(_Slot(before, text[item.start : item.value.end], gap[:cut]))
        before = gap[cut:]
    return slots, before


def _rewritten(text: str, value: Value, old: object, new: object) -> str:
    """The text of a value, changed as little as will make it say `new`."""
    written = text[value.start : value.end]
    if _same(old, new):
        return written
    if isinstance(old, str) and isinstance(new, str) and written.startswith(('"""', "'''")):
        return _rewritten_lines(written.replace("\r\n", "\n"), old, new)
    if isinstance(old, str) and "\n" in old:
        return _inline(new)  # Its line breaks were typed as escapes.
    if isinstance(old, list) and isinstance(new, list) and old and new:
        return _joined(text, value, _array_items(text, value, old, new))
    has_plain_keys = all(len(item.keys) == 1 for item in value.items)
    if isinstance(old, dict) and isinstance(new, dict) and old and new and has_plain_keys:
        return _joined(text, value, _table_items(text, value, old, new))
    return _laid_out(new, {})


def _rewritten_lines(written: str, old: str, new: str) -> str:
    quotes = written[:3]
    body = written[3:-3].removeprefix("\n")
    opening = written[: len(written) - len(body) - 3]
    if new.startswith("\n"):
        opening = f"{quotes}\n"
    if quotes == "'''":
        is_possible = quotes not in new and not _CONTROL.search(new)
        return opening + new + quotes if is_possible else _laid_out(new, {})
    as_typed = {}
    if body.count("\n") == old.count("\n") and "\\\n" not in body:
        as_typed = dict(zip(old.split("\n"), body.split("\n"), strict=True))
    return opening + "\n".join(as_typed.get(line, _escaped(line)) for line in new.split("\n")) + quotes


_Items = Iterator[tuple[int | None, str]]  # The text of each item, and the place of the one that it was.


def _array_items(text: str, value: Value, old: Sequence[object], new: Sequence[object]) -> _Items:
    near = 0
    for was, now in _paired_items(old, new):
        if was is not None:
            near = was
        if now is None:
            continue
        model = value.items[near].value
        is_like_a_row = bool(_rows(old)) and "#" not in text[model.start : model.end]
        if was is not None or is_like_a_row:  # A new row is spaced as the one before it.
            yield was, _rewritten(text, model, old[near], new[now])
        else:
            yield None, _inline(new[now])


def _table_items(text: str, value: Value, old: Table, new: Table) -> _Items:
    places = {key: at for at, key in enumerate(old)}
    for was, now in _paired_keys(old, new):
        if now is None:
            continue
        if was is None:
            yield None, f"{_key(now)} = {_inline(new[now])}"
            continue
        item = value.items[places[was]]
        key = item.keys[0]
        name = text[key.start : key.end] if was == now else _key(now)
        equals = text[key.end : item.value.start]
        yield places[was], name + equals + _rewritten(text, item.value, old[was], new[now])


def _joined(text: str, value: Value, items: _Items) -> str:
    """Items in the old brackets. Each keeps its space and comments, and a new one is spaced as the last."""
    old_slots, closing = _slots(text, value)
    _, line_break, indent = old_slots[-1].before.rpartition("\n")
    usual_space = line_break + indent if line_break else " "
    slots: list[_Slot] = []
    growth = 0  # How far the items so far have pushed the next along its line.
    for was, item in items:
        slot = _Slot(usual_space, item, "") if was is None else old_slots[was]
        before = slot.before
        if "\n" not in before:
            if not slots:
                before = old_slots[0].before
            elif was == 0:
                before = usual_space
            elif len(before) > 1:  # Lined-up columns stay lined up.
                before = " " * max(len(before) - growth, 1)
        growth = len(item) - len(slot.text)
        slots.append(_Slot(before, item, slot.after).with_comma(True))
    slots[-1] = slots[-1].with_comma("," in old_slots[-1].after.partition("#")[0])
    if "#" in slots[-1].after and "\n" not in closing:
        closing = f"\n{closing}"
    return text[value.start] + "".join(map("".join, slots)) + closing + text[value.end - 1]


# Changing statements


class _Splice(NamedTuple):
    start: int
    end: int
    rank: tuple[bool, int]  # Of insertions at one place: lines before sections, and deeper sections first.
    text: str


class _Patch:
    """The splices that change one text. A `path` is as the text has it, and `renamed` as it will."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.splices: list[_Splice] = []
        self.under: dict[Path, list[Statement]] = defaultdict(list)
        self.section_ends: dict[Path, int] = {}
        self.previous_ends: dict[int, int] = {}  # Where the statement before each ends, by its start.
        self.headed: set[Path] = {()}
        self.removed: set[int] = set()  # The starts of statements.
        previous_end = 0
        for statement in statements_in(text):
            for depth in range(len(statement.path) + 1):
                self.under[statement.path[:depth]].append(statement)
            self.section_ends[statement.section] = statement.end
            self.previous_ends[statement.start] = previous_end
            previous_end = statement.end

    def result(self) -> str:
        pieces, done = [], 0
        line_end = with_line_ends_of(self.text, "\n")
        for splice in sorted(self.splices, key=lambda splice: splice[:3]):
            pieces += [self.text[done : splice.start], re.sub(r"\r?\n", line_end, splice.text)]
            done = max(done, splice.end)
        return "".join(pieces) + self.text[done:]

    def _put(self, start: int, end: int, text: str) -> None:
        self.splices.append(_Splice(start, end, (False, 0), text))

    def _put_sections(self, at: int, renamed: Path, value: object) -> None:
        self.splices.append(_Splice(at, at, (True, -len(renamed)), "".join(_sections(renamed, value))))

    def _value_at(self, path: Path) -> Value | None:
        first = self.under[path][0]
        return first.value if first.path == path else None

    def _has_sections(self, path: Path) -> bool:
        return any(len(statement.section) >= len(path) for statement in self.under[path])

    def _after(self, path: Path) -> int:
        return self.section_ends[self.under[path][-1].section]

    def _before(self, path: Path) -> int:
        """Above its first header, and above any comments on that."""
        header = next(statement for statement in self.under[path] if statement.value is None)
        return self.previous_ends[header.start]

    def _can_become(self, path: Path, old: object, new: object) -> bool:
        if self._value_at(path) or _same(old, new):
            return True
        if isinstance(old, list):
            return _is_array_of_tables(new)
        return isinstance(new, dict) and (bool(new) or path in self.section_ends)

    def change(self, path: Path, renamed: Path, old: object, new: object) -> None:
        if _same(old, new):
            return
        if value := self._value_at(path):
            text = _rewritten(self.text, value, old, new)
            start = self.under[path][0].start
            self._put(start, start, _lost_comments(self.text[value.start : value.end], text))
            self._put(value.start, value.end, text)
        elif isinstance(old, dict) and isinstance(new, dict):
            self._change_table(path, renamed, old, new)
        elif isinstance(old, list) and isinstance(new, list):
            self._change_tables(path, renamed, old, new)

    def _remove(self, path: Path) -> None:
        for statement in self.under[path]:
            start = statement.start
            self.removed.add(start)
            if statement.value is None and not self.text[self.previous_ends[start] : start].strip():
                start = self.previous_ends[start]
            self._put(start, statement.end, _lost_comments(self.text[start : statement.end], ""))

    def _change_tables(self, path: Path, renamed: Path, old: Sequence[object], new: Sequence[object]) -> None:
        place = self._before(path)
        for was, now in _paired_items(old, new):
            if was is not None:
                place = self._after((*path, was))
            if was is not None and now is not None:
                self.change((*path, was), (*renamed, now), old[was], new[now])
            elif was is not None:
                self._remove((*path, was))
            elif now is not None:
                self._put_sections(place, (*renamed, now), new[now])

    def _change_table(self, path: Path, renamed: Path, old: Table, new: Table) -> None:
        staying: dict[str, Path] = {}  # By their new keys.
        for was, now in _paired_keys(old, new):
            if was is None:
                continue
            child = (*path, was)
            if now is None or not self._can_become(child, old[was], new[now]):
                self._remove(child)
                continue
            staying[now] = child
            self.change(child, (*renamed, now), old[was], new[now])
            for statement in self.under[child]:
                key = statement.key_for(child)
                if key and was != now and statement.start not in self.removed:
                    self._put(key.start, key.end, _key(now))
        earlier: list[Path] = []
        later = list(staying.values())
        for name, value in new.items():
            if name in staying:
                earlier.append(later.pop(0))
            elif self._takes_a_section((*renamed, name), value, earlier, later):
                self._put_sections(self._place_for_section(path, earlier, later), (*renamed, name), value)
            else:
                self._add_line(path, (*renamed, name), _laid_out(value, new), earlier)

    def _takes_a_section(self, renamed: Path, value: object, earlier: list[Path], later: list[Path]) -> bool:
        """A new entry is written as its siblings are, and so that they keep their order."""
        siblings = [*earlier, *later]
        if not _is_ordered(renamed[:-1]) or not siblings:
            return _suits_a_section(renamed, value)
        return isinstance(value, dict) and self._has_sections(siblings[max(len(earlier) - 1, 0)])

    def _place_for_section(self, path: Path, earlier: list[Path], later: list[Path]) -> int:
        if not later:
            return self._after(path)
        for sibling in filter(self._has_sections, reversed(earlier)):
            return self._after(sibling)
        for sibling in filter(self._has_sections, later):
            return self._before(sibling)
        return self._after(path)

    def _add_line(self, path: Path, renamed: Path, value: str, earlier: list[Path]) -> None:
        """After the line of the entry before it, or else first under its table's header."""
        own = [statement for statement in self.under[path] if len(statement.section) <= len(path)]
        if not own:
            place = self._before(path)
            header = f"\n[{_key(*renamed[:-1])}]\n" * (path not in self.headed)
            self.headed.add(path)
            line = f"{header}{_key(renamed[-1])} = {value}\n"
            self.splices.append(_Splice(place, place, (True, -len(renamed) - 1), line))
            return
        preceding = [line for line in own if line.value is None or line.path[: len(path) + 1] in earlier]
        if preceding:
            model, place = preceding[-1], preceding[-1].end
        else:
            model, place = own[0], own[0].start
        indent = self.text[model.start : model.keys[0].start] if model.value else ""
        self._put(place, place, f"{indent}{_key(*renamed[len(model.section) :])} = {value}\n")


def patched(text: str, written: Table, meant: Table, wanted: Table) -> str:
    """A text that holds the data `written`, which was read as `meant`, changed to read as `wanted`.

    No comment is dropped: that of a line which goes stays on a line of its own.
    """
    missing_end = "" if text.endswith("\n") else with_line_ends_of(text, "\n")
    patch = _Patch(text + missing_end)
    patch.change((), (), written, _merged(written, meant, wanted))
    return patch.result().removesuffix(missing_end)
