"""The built-in games give what the release gave. Pick a procedure with `-k galicia.combat`."""

import json
from functools import cache

import pytest

import explorer
from tests.released import adapter, answers
from tests.released.records import compare, names, read


def asked(key, record):
    """The procedure, with any edits that the record asks for, and the inputs."""
    inputs = dict(record["ask"])
    return answers.procedure_of(key, inputs.pop("edits", ())), inputs


@cache
def result_of(key, ask):
    return answers.resolved(answers.procedure_of(key), json.loads(ask))


@pytest.mark.parametrize("aspect", answers.OF_A_RESULT)
@pytest.mark.parametrize("key", names("situations"))
def test_situations(key, aspect):
    answer = answers.OF_A_RESULT[aspect]
    compare(read(f"situations/{key}"), aspect, lambda each: answer(result_of(key, json.dumps(each["ask"]))))


@pytest.mark.parametrize("key", names("situations"))
def test_each_table_that_a_roll_lit_is_lit_alike(key):
    """A formula lights every cell that it reads, so other tables may be lit as well."""

    def lit(record):
        now = answers.lit(result_of(key, json.dumps(record["ask"])))
        return {table: now.get(table) for table in record["lit"]}

    compare(read(f"situations/{key}"), "lit", lit)


# The release lit these before the dice. They are now read only after some rolls, which a situation may lack.
READ_AFTER_A_ROLL = {"galicia.combat": [("loss_modifiers", "Unable to retreat")]}


@pytest.mark.parametrize("key", names("situations"))
def test_each_cell_that_was_read_is_still_read(key):
    tables = answers.procedure_of(key).tables
    excused = {(table, *tables[table].find(row)) for table, row in READ_AFTER_A_ROLL.get(key, ())}

    def still_read(record):
        read_now = {*answers.cells_read(result_of(key, json.dumps(record["ask"]))), *excused}
        names_now = {":".join(map(str, each)) for each in read_now}
        return " ".join(each for each in record["used"].split() if each in names_now)

    compare(read(f"situations/{key}"), "used", still_read)


@pytest.mark.parametrize("key", names("edits"))
def test_an_edited_cell_takes_effect(key):
    compare(
        read(f"edits/{key}"), "chances", lambda each: answers.chances(answers.resolved(*asked(key, each)))
    )


@pytest.mark.parametrize("key", names("dice"))
def test_typed_dice_are_read_in_the_same_order(key):
    def outcome(record):
        procedure, inputs = asked(key, record)
        faces = inputs.pop("faces")
        return answers.played(procedure(**inputs), faces)

    compare(read(f"dice/{key}"), "outcome", outcome)


@pytest.mark.parametrize("key", names("fights"))
def test_fights(key):
    compare(read(f"fights/{key}"), "endings", lambda each: answers.fought(*asked(key, each)))


@pytest.mark.parametrize("aspect", answers.OF_A_PROCEDURE)
@pytest.mark.parametrize("key", names("declared"))
def test_declared(key, aspect):
    [released] = [each[aspect] for each in read(f"declared/{key}") if aspect in each]
    now = answers.OF_A_PROCEDURE[aspect](answers.procedure_of(key))
    if aspect == "rulings":  # A game may come to own up to more of them.
        assert set(released) <= set(now)
    else:
        assert now == released


@pytest.mark.parametrize("name", names("tables"))
def test_every_cell_of_every_table(name):
    game = explorer.open_game(name)
    released = {each["ask"]: each["grid"] for each in read(f"tables/{name}")}
    # Equal, so that a table added later has to be held to its printed chart by some test too.
    assert answers.grids(game) == released
    procedures = [key.split(".")[1] for key in names("declared") if key.startswith(f"{name}.")]
    assert set(procedures) <= set(adapter.procedure_keys(game))
