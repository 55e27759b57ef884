"""Carries out a documented call or command, and gives what came of it as plain data."""

import json
import re
import shlex
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, NamedTuple

import numpy
import pandas
from typer.testing import CliRunner

import explorer
from explorer import Chance, analysis, combine, dice
from explorer.cli import app
from explorer.games import close_combat, custoza, galicia, korsun
from tests.released.records import DATA


class Losses(NamedTuple):
    attacker_loss: int
    defender_loss: int


@explorer.procedure
def risk(attackers: int = 3, defenders: int = 2) -> Chance[Losses]:
    def compare(ours, theirs):
        wins = [one > other for one, other in zip(ours, theirs, strict=False)]
        return Losses(wins.count(False), wins.count(True))

    return combine(compare, dice(f"{min(attackers, 3)}d6").pool(), dice(f"{min(defenders, 2)}d6").pool())


@explorer.procedure(forces=("ours", "theirs"))
def duel(
    ours: int = 2,
    theirs: int = 2,
    drm: Annotated[int, range(-3, 4)] = 0,
    night: bool = False,
    ground: Literal["clear", "woods"] = "clear",
) -> Chance[Losses]:
    if night:
        raise explorer.Prohibited("Nobody fights at night.")
    return dice("d6").roll(drm - (ground == "woods")).map(lambda roll: Losses(int(roll < 2), int(roll > 2)))


NAMES = {"explorer": explorer, "analysis": analysis, "numpy": numpy, "risk": risk, "duel": duel}
NAMES |= {"galicia": galicia, "custoza": custoza, "close_combat": close_combat, "korsun": korsun}


def plain(value):
    """Dictionaries keep their order, and floats nine digits."""
    if isinstance(value, pandas.DataFrame):
        return {str(name): plain(column) for name, column in value.items()}
    if isinstance(value, dict):
        return [f"{plain(key)}: {plain(each)}" for key, each in value.items()]
    if isinstance(value, list | tuple | pandas.Series):
        return [plain(each) for each in value]
    if isinstance(value, Fraction):
        return str(Fraction(value))
    return f"{value:.9g}" if isinstance(value, float) else str(value)


def _refusal(error):
    return "Prohibited" if isinstance(error, explorer.Prohibited) else "ExplorerError"


def called(expression):
    with TemporaryDirectory() as folder:
        try:
            return plain(eval(expression, NAMES | {"folder": Path(folder)}))
        except explorer.ExplorerError as error:
            return _refusal(error)


def run(command):
    """Of JSON, all but the working; of CSV, every line; of text, the chances; or the files made."""
    with TemporaryDirectory() as folder:
        arguments = [word.format(data=DATA, folder=folder) for word in shlex.split(command)]
        try:
            done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        except explorer.ExplorerError as error:
            return _refusal(error)
        assert done.exit_code == 0, done.output
        made = {path.name for path in Path(folder).rglob("*")}
    if "--json" in arguments:
        report = json.loads(done.stdout)
        if "working" in report:
            report |= {"working": bool(report["working"]), "outcomes": sorted(map(str, report["outcomes"]))}
        return report
    if "--csv" in arguments:
        return done.stdout.splitlines()
    if arguments[0] == "publish":
        return sorted(made & {"fire.html", "dashboard.ipynb", "requirements.txt", "runtime.txt"})
    return [" ".join(each) for each in re.findall(r"([\d.]+%) +(\d+/\d+)", done.stdout)]
