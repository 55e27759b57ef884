"""No control and no table cell is decoration: each one moves some result, in all four games."""

from collections import defaultdict
from contextlib import suppress

import pytest

from explorer import ExplorerError, Prohibited
from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.model.inputs import Choice, PathInput
from tests.games.situations import PROCEDURES, outcomes, situations

# Inputs, and options that act just like the default one, because the chart gives them no effect.
NO_EFFECT = {
    "galicia.combat": {"terrain=woods"},
    "galicia.victory_points": {"austro_hungarian_ersatz", "russian_ersatz"},
    "custoza.assault": {
        *("terrain=cultivated", "terrain=cornfield", "terrain=marsh"),
        *("hexside=slope_down", "hexside=stream", "hexside=tione", "hexside=ford"),
    },
    "custoza.fire": {
        *("terrain=cultivated", "terrain=marsh", "terrain=mincio"),
        *(f"intervening={open_hex}" for open_hex in ("clear", "cultivated", "marsh", "mincio", "lake")),
        *("firer_status=shaken", "target_type=artillery"),
    },
    "korsun.combat": {"attacker_terrain=hill"},
    "korsun.actions": {"orders.action=normal_attack", "orders.action=improved_position"},  # 1 AP, as a move
}


def changes(form, prefix=""):
    """Each input's name, with the settings to try; for a choice, each option separately."""
    for name, declared in form.items():
        if isinstance(declared, PathInput):
            for label, (_, part, values) in changes(declared.form, f"{name}."):
                yield label, (name, part, values)
        elif isinstance(declared, Choice):
            for option in declared.options.keys() - {declared.default}:
                yield f"{prefix}{name}={option}", (None, name, (declared.default, option))
        else:
            yield f"{prefix}{name}", (None, name, (declared.values()[0], declared.values()[-1]))


def with_setting(situation, path, name, value):
    if not path:
        return situation._replace(**{name: value})
    first, *rest = getattr(situation, path)
    return situation._replace(**{path: (first._replace(**{name: value}), *rest)})


@pytest.mark.parametrize("key", PROCEDURES)
def test_each_input_moves_some_result_unless_the_chart_says_not(key):
    procedure = PROCEDURES[key]
    tried = situations(procedure, 400)

    def moves(path, name, values):
        pairs = (
            [outcomes(procedure, with_setting(each, path, name, value)) for value in values] for each in tried
        )
        return any(one != other for one, other in pairs)

    idle = {label for label, change in changes(procedure.inputs) if not moves(*change)}
    assert idle == NO_EFFECT.get(key, set())


# Texts that between them give every notation something else to say.
REWRITES = [
    *("7", "0", "-", "3 right", "x3", "AL2", "2S1 / 2S1", "+3 / R5", "9/9"),
    *("Prohibited", "Halved", "Yes", "No", "Open", "Blocked", "Optional", "Mandatory"),
]


@pytest.mark.parametrize("key", BUILT_IN)
def test_an_edit_to_any_lit_cell_changes_a_result_and_no_row_is_idle(key):
    game = built_in(key)
    lit, forbidden = defaultdict(list), defaultdict(list)
    for procedure in game.procedures:
        for situation in situations(procedure, 600):
            try:
                result = procedure.resolve(situation)
            except Prohibited:
                for table in procedure.tables:
                    forbidden[table].append((procedure.key, situation))
                continue
            cells = [(table, cell) for table, used in result.working.used.items() for cell in used]
            for place in cells + [(light.table, cell) for light in result.lights for cell in light.cells]:
                lit[place].append((procedure.key, situation))

    def responds(table, cell, cases):
        for text in REWRITES:
            try:
                edited = game.edited({table: {cell: text}})
            except ExplorerError:
                continue
            if edited.tables[table].value(*cell) != game.tables[table].value(*cell) and any(
                outcomes(edited.procedure(name), situation) != outcomes(game.procedure(name), situation)
                for name, situation in cases
            ):
                return True
        return False

    assert [place for place, cases in lit.items() if not responds(*place, cases[:60])] == []

    # A row that never lights must be one that forbids: rewritten, it lets some situation through.
    for table in game.tables.keys() - game.reference.keys():
        for row, label in enumerate(game.tables[table].rows):
            cells = [(row, column) for column in range(len(game.tables[table].columns))]
            assert any((table, cell) in lit for cell in cells) or any(
                responds(table, cell, forbidden[table]) for cell in cells
            ), (table, label)


@pytest.mark.parametrize("key", PROCEDURES)
def test_every_example_resolves_and_every_cited_ruling_is_declared(key):
    procedure = PROCEDURES[key]
    cited = {each.ruling for each in procedure.inputs.values()}
    examples = [procedure(**inputs) for inputs in procedure.examples.values()]
    assert examples
    for situation in situations(procedure, 150):
        with suppress(Prohibited):
            examples.append(procedure.resolve(situation))
    for result in examples:
        assert sum(result.distribution().values()) == 1
        assert "_" not in repr(result)
        cited |= {step.ruling for line in result.working.lines for step in line.steps}
    assert cited - {None} <= set(procedure.rulings)
