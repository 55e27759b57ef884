"""docs/rules.md is the reference for the language, so it must name all of it."""

import re
from fractions import Fraction
from importlib import import_module
from pathlib import Path

from explorer.gamefile import document
from explorer.gamefile.files import parse_game
from explorer.gamefile.schema import Schema
from explorer.language.compiler.calls import FUNCTIONS

DOCS = Path(__file__).parents[2] / "docs"
PAGE = "\n".join((DOCS / name).read_text("utf-8") for name in ("armies.md", "fights.md", "rules.md"))
RECIPES = (DOCS / "format-1.md").read_text("utf-8")
# docs/design.md has targets and versions.
FOR_DESIGN = (document.Targets, document.Version, "MOST_MEASURES", "MOST_RESULTS", "MOST_VERSIONS")


def test_every_function_and_setting_is_named():
    records = [
        each for each in vars(document).values() if isinstance(each, type) and issubclass(each, Schema)
    ]
    settings = {name for each in records if each not in FOR_DESIGN for name in each.settings()}
    reference = re.sub(r"(?s)```.*?```", "", PAGE + RECIPES)
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", reference))))
    assert {*FUNCTIONS, *settings} - named == set()


def test_every_limit_is_stated():
    stated = re.findall(
        r"\d[\d,]*\d|\d", PAGE.partition("\n## Limits")[2] + RECIPES.partition("\n## Limits")[2]
    )
    modules = ["gamefile.document", "gamefile.components"]
    modules += [f"language.{each}" for each in ("source", "scope", "operations", "run")]
    for module in modules:
        for name, value in vars(import_module(f"explorer.{module}")).items():
            refuses = name.startswith("MOST_") and not name.endswith("_SHOWN")
            assert not refuses or name in FOR_DESIGN or f"{value:,}" in stated, name


def test_the_examples_of_settings_make_a_game():
    procedure, inputs, table = re.findall(r"(?s)```toml\n(.*?)```", PAGE.partition("\n### A procedure")[2])
    alone = parse_game(f"format = 2\n{procedure}").procedure("fire")
    assert alone(guns=6).mean("loss") == 2

    rules = "outcomes = ['loss']\nrules = 'loss = roll(fire, band(fire, guns))'"
    on_table = parse_game(f"format = 2\n[procedures.fire]\n{rules}\n{inputs}{table}").procedure("fire")
    assert on_table().mean("loss") == Fraction(4, 3)
