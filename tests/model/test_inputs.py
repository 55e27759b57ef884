import inspect

import numpy as np
import pandas as pd
import pytest

from explorer import ExplorerError
from explorer.games import galicia


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"atack": 3}, "no input 'atack'. Did you mean 'attack'"),
        ({"hexside": "rivr"}, "hexside takes one of none, ridge.*Did you mean 'river'"),
        ({"hexside": ["river"]}, "hexside takes one of"),
        ({"attack": -1}, "attack takes a whole number from 1"),
        ({"attack": "17"}, "attack takes a whole number"),
        ({"attack": 2.5}, "attack takes a whole number"),
        ({"attack": float("nan")}, "attack takes a whole number"),
        ({"attack": True}, "attack takes a whole number"),
        ({"attack": 10**5000}, "attack takes a whole number"),
        ({"flank": "yes"}, "flank takes true or false"),
        ({"flank": np.array([True, False])}, "flank takes true or false"),
    ],
)
def test_a_bad_input_is_named_with_what_it_takes(inputs, message):
    with pytest.raises(ExplorerError, match=message):
        galicia.combat(**inputs)


def test_numpy_and_pandas_values_are_accepted():
    row = pd.Series({"defense": 6, "other": 0.5})
    situation = galicia.combat(attack=np.int64(17), defense=row["defense"], flank=np.True_).situation
    assert [(value, type(value)) for value in (situation.attack, situation.defense, situation.flank)] == [
        (17, int),
        (6, int),
        (True, bool),
    ]


def test_a_bad_outcome_name_gets_a_suggestion():
    with pytest.raises(ExplorerError, match="Did you mean 'defender_loss'"):
        galicia.combat().mean("defender_losses")


def test_a_path_reads_back_from_its_text():
    path = galicia.movement.inputs["path"]
    steps = path.accept([{}, {"terrain": "woods", "enemy_zone": True}])
    assert path.write(steps) == "action:move;terrain:woods,enemy_zone:true"
    assert path.parse(path.write(steps)) == steps


def test_a_procedure_has_a_signature_and_its_class_gives_inspect_none():
    """Early releases of Python 3.11 refuse a class whose `__signature__` is anything else."""
    assert "attack" in inspect.signature(galicia.combat).parameters
    assert type(galicia.combat).__signature__ is None
