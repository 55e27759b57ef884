"""The controls of forces: units picked like counters, an order of loss, and swapping sides."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from markupsafe import Markup

from explorer.app.page import Feature
from explorer.app.session import Action, Session
from explorer.model.errors import InputError, LimitError
from explorer.model.force import MOST_UNITS, STEPS, Force, Roster
from explorer.model.force_inputs import ForceInput, OrderInput, RosterInput
from explorer.model.inputs import Form, Input
from explorer.model.notation import amount, identifier, mid_sentence, plural
from explorer.model.record import Situation
from explorer.model.sides import ATTACKER, DEFENDER, Side
from explorer.render.html import Child, alert, button, join, tag

MOST_PIPS = 5  # A unit with more steps shows them as a figure.

Kind = TypeVar("Kind", bound=RosterInput)


@dataclass
class RefusedText:
    """A typed force that could not be read. It stays in its box to be mended, until something else moves."""

    situation: Situation | None = None
    name: str = ""
    text: str = ""
    message: str = ""

    def is_of(self, declared: Input, situation: Situation) -> bool:
        """Whether it was typed for this input, and nothing has moved since."""
        return self.situation is situation and self.name == declared.name


# Drawing


def roster_control(declared: RosterInput, value: object, refused: RefusedText | None = None) -> Markup:
    """The picker of a force, or the list of an order of loss."""
    if isinstance(declared, OrderInput):
        return _order_list(declared, value)
    assert isinstance(declared, ForceInput)
    force = declared.accept(value)
    heading = None
    if declared.label.removesuffix("s") != declared.group.title:
        heading = tag("span", declared.label)
    units = tag("ul.rx-units", _unit_rows(declared, force), aria_label=declared.title)
    return join(heading, units, _totals(declared, force), _text_box(declared, force, refused))


def _unit_rows(declared: ForceInput, force: Force) -> Iterator[Markup]:
    """A row for each kind of unit, and under it one for each state of damage that the force has."""
    counts = force.counts()
    for row, full in enumerate(force.roster.full_steps):
        steps_held = [stack.steps for stack in force.stacks if stack.row == row]
        if declared.named:
            yield _counter_row(declared, row, max(steps_held, default=0))
            continue
        for steps in dict.fromkeys([full, *steps_held]):
            yield _stack_row(declared, row, steps, counts[row, steps])


def _stack_row(declared: ForceInput, row: int, steps: int, units: int) -> Markup:
    roster = declared.roster
    address = f"{declared.name} {row} {steps}"
    called = label = roster.names[row]
    selector = "li"
    if steps < roster.full_steps[row]:
        called += f" at {steps}"
        label = f"at {plural(steps, 'step')}"
        selector += ".rx-damaged"
    if units:
        selector += ".rx-picked"
    title = f"{declared.title}: {mid_sentence(called)}"
    fewer = button("−", "add-units", address, -1, data_repeats=True, aria_label=f"{title}, one fewer")
    more = button("+", "add-units", address, 1, data_repeats=True, aria_label=f"{title}, one more")
    wiring = {"data_act": "set-units", "data_name": address, "aria_label": title}
    box = tag("input", type="number", min=0, max=MOST_UNITS, value=units, **wiring)
    name = tag("span", label, title=_factors(roster, row))
    pips = _pips(declared, row, steps, title) if units else None
    return tag(selector, name, pips, tag("span.rx-stepper", fewer, box, more), data_key=address)


def _counter_row(declared: ForceInput, row: int, steps: int) -> Markup:
    roster = declared.roster
    title = f"{declared.title}: {roster.names[row]}"
    address = f"{declared.name} {row} {steps or roster.full_steps[row]}"
    wiring = {"data_act": "pick-counter", "data_name": address, "aria_label": title}
    box = tag("input", type="checkbox", checked=bool(steps), **wiring)
    label = tag("label.rx-flag", box, tag("span", roster.names[row]), title=_factors(roster, row))
    if not steps:
        return tag("li", label, data_key=row)
    return tag("li.rx-picked", label, _pips(declared, row, steps, title), data_key=row)


def _factors(roster: Roster, row: int) -> str:
    """What a row of the roster says, in a line."""
    unit = roster.unit(row, roster.full_steps[row])
    return ", ".join(f"{column} {unit[identifier(column)]}" for column in roster.columns)


def _pips(declared: ForceInput, row: int, steps: int, title: str) -> Markup | None:
    """A unit's steps, as a button that turns it as one would a block."""
    full = declared.roster.full_steps[row]
    if full == 1:
        return None
    face = f"{steps}/{full}"
    if full <= MOST_PIPS:
        face = "●" * steps + "○" * (full - steps)
    does = "take a step off one" if steps > 1 else "bring one back to full strength"
    attributes = {"class_": "rx-pips", "aria_label": f"{title}, {does}", "data_repeats": True}
    says = f"{steps} of {full} steps. Click to {does}."
    return button(face, "turn-unit", f"{declared.name} {row} {steps}", title=says, **attributes)


def _totals(declared: ForceInput, force: Force) -> Markup:
    """How many units there are, and the sum of each column of numbers."""
    sums = [tag("b", plural(force.size, "counter" if declared.named else "unit"))]
    for column in force.roster.columns:
        if identifier(column) == STEPS and max(force.roster.full_steps) == 1:
            continue
        if force and force.roster.holds_numbers(column):
            sums.append(tag("span", column, " ", tag("b", amount(force.total(column)))))
    is_damaged = any(stack.steps < force.roster.full_steps[stack.row] for stack in force.stacks)
    if is_damaged and len(sums) > 2:
        sums.append(tag("span", "Factors as printed, before damage"))
    return tag("p.rx-totals", sums, role="status")


def _text_box(declared: ForceInput, force: Force, refused: RefusedText | None) -> Markup:
    text = force or ""
    refusal = None
    if refused:
        text = refused.text
        refusal = alert(refused.message)
    wiring = {
        "data_act": "type-force",
        "data_name": declared.name,
        "aria_label": f"{declared.title}, as text",
    }
    box = tag("textarea", text, rows=1, placeholder="Type or paste a force", spellcheck="false", **wiring)
    clear = button("Clear", "type-force", declared.name, aria_label=f"Clear {declared.title}")
    return join(tag("div.rx-force-text", box, clear, data_key="text"), refusal)


def _order_list(declared: OrderInput, value: object) -> Markup:
    """Its items have no keys, so that each keeps its place, and the focus with it, as the names move."""
    order = declared.accept(value)
    hint = "Drag it, or use the arrow keys. A click moves it one place sooner."
    items = [tag("li", order.roster.names[row], tabindex=0, title=hint) for row in order.rows]
    label = "Order of loss" if declared.label == "Order" else declared.label
    listed = tag("ol.rx-order", items, data_order=declared.name, aria_label=f"{declared.title}. {hint}")
    return join(tag("div.rx-label", tag("span", label), tag("span.rx-note", "drag to rearrange")), listed)


def swap_button(form: Form) -> Child:
    """The button that exchanges the two sides, where there are two."""
    if not _opposites(form):
        return None
    return tag(
        "div.rx-swap", button("⇅ Swap sides", "swap-sides", aria_label="Swap sides", data_repeats=True)
    )


def _are_alike(one: Input, other: Input) -> bool:
    """Of two inputs of one kind, whether each can hold whatever the other does."""
    if isinstance(one, RosterInput) and isinstance(other, RosterInput):
        return one.table == other.table
    return one.takes() == other.takes()


def _opposites(form: Form) -> list[tuple[Input, Input]]:
    """The pairs of inputs that swapping sides exchanges. There are none unless two forces are a pair."""
    sided: dict[tuple[Side | None, str, type], Input] = {}
    for name, declared in form.items():
        sided.setdefault((declared.group.side, name.partition("_")[2], type(declared)), declared)
    pairs = []
    for (side, rest, sort), declared in sided.items():
        other = sided.get((DEFENDER, rest, sort))
        if side == ATTACKER and other and _are_alike(declared, other):
            pairs.append((declared, other))
    # Where their names do not pair them, the only two of a kind are opposites.
    for kind in (ForceInput, OrderInput):
        members = [declared for declared in form.values() if isinstance(declared, kind)]
        is_paired = any(isinstance(one, kind) for one, _ in pairs)
        if not is_paired and len(members) == 2 and _are_alike(*members):
            one, other = members
            if not one.group.side or one.group.side != other.group.side:
                pairs.append((one, other))
    if any(isinstance(one, ForceInput) for one, _ in pairs):
        return pairs
    return []


# Actions


def _input(session: Session, name: str, kind: type[Kind]) -> Kind:
    declared = session.procedure.inputs[name]
    if not isinstance(declared, kind):
        raise InputError(f"{declared.title} cannot be set in that way.")
    return declared


class _Stack:
    """The units that a control of the picker stands for: those of one row, with the same steps left."""

    def __init__(self, session: Session, address: str) -> None:
        name, row, steps = address.split()
        self._session = session
        self._declared = _input(session, name, ForceInput)
        self.row = int(row)
        self.steps = int(steps)
        self.full = self._declared.roster.full_steps[self.row]
        self._counts = self._declared.value_in(session.situation).counts()
        self.units = self._counts[self.row, self.steps]

    def add(self, units_by_steps: Mapping[int, int], verb: str = "change") -> None:
        """Put more or fewer units of this row in the force."""
        declared = self._declared
        counts = Counter(self._counts)
        for steps, units in units_by_steps.items():
            counts[self.row, steps] += units
        unit = mid_sentence(declared.roster.names[self.row])
        label = f"{verb} {unit} in {mid_sentence(declared.title)}"
        self._session.move_forces(label, {declared.name: declared.roster.force(+counts)}, merging=True)


def _add_units(session: Session, action: Action) -> None:
    stack = _Stack(session, action.name)
    stack.add({stack.steps: int(action.value)})


def _set_units(session: Session, action: Action) -> None:
    typed = action.value.strip() or "0"
    if not (typed.isdecimal() and len(typed) < 10):
        raise InputError(f"A count of units is a whole number from 0 to {MOST_UNITS:,}, not {typed[:20]}.")
    stack = _Stack(session, action.name)
    stack.add({stack.steps: int(typed) - stack.units})


def _pick_counter(session: Session, action: Action) -> None:
    stack = _Stack(session, action.name)
    changes = dict.fromkeys(range(1, stack.full + 1), -1)
    if action.value == "true":
        changes[stack.steps] = 1 - stack.units
    stack.add(changes)


def _turn_unit(session: Session, action: Action) -> None:
    stack = _Stack(session, action.name)
    if stack.units:
        stack.add({stack.steps: -1, stack.steps - 1 or stack.full: 1}, "turn")


def _type_force(session: Session, action: Action) -> None:
    declared = _input(session, action.name, ForceInput)
    refused = session.state(RefusedText)
    refused.situation = None
    try:
        force = declared.parse(action.value)
    except (InputError, LimitError) as error:
        refused.situation = session.situation
        refused.name = declared.name
        refused.text = action.value
        refused.message = f"{error.cause} The force is as it was."
        return
    verb = "retype" if force else "clear"
    session.move_forces(f"{verb} {mid_sentence(declared.title)}", {declared.name: force})


def _reorder(session: Session, action: Action) -> None:
    declared = _input(session, action.name, OrderInput)
    order = declared.accept(declared.value_in(session.situation))
    names = [order.roster.names[row] for row in order.rows]
    start, end = map(int, action.value.split())
    moved = names.pop(start)
    names.insert(end, moved)
    session.move_forces(f"move {mid_sentence(moved)} in the order of loss", {declared.name: names})


def _swap_sides(session: Session, action: Action) -> None:
    values = {}
    for one, other in _opposites(session.procedure.inputs):
        values[one.name] = other.value_in(session.situation)
        values[other.name] = one.value_in(session.situation)
    session.move_forces("swap sides", values)


FORCES = Feature(
    key="forces",
    actions={
        "add-units": _add_units,
        "set-units": _set_units,
        "pick-counter": _pick_counter,
        "turn-unit": _turn_unit,
        "type-force": _type_force,
        "reorder": _reorder,
        "swap-sides": _swap_sides,
    },
)
