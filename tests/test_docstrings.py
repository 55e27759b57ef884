"""Shift-Tab is a notebook user's manual: every public name describes its parameters, and shows an example."""

import doctest
import inspect
import re

import pytest

import explorer
from explorer import analysis
from explorer.analysis.fights import Fight
from explorer.app.widget import Explorer
from explorer.design.comparison import Comparison
from explorer.design.drafting import Draft
from explorer.design.targets import Figures
from explorer.design.tuning import Proposal
from explorer.gamefile.game import Game
from explorer.games import close_combat, custoza, galicia, korsun
from explorer.model.procedure import Procedure
from explorer.model.result import Result
from explorer.python_rules.handfuls import Deck, Handful
from explorer.python_rules.tables import OwnTable
from explorer.reader.reading import Reading

NAMES = {"explorer": explorer, "analysis": analysis}
NAMES |= {"galicia": galicia, "custoza": custoza, "close_combat": close_combat, "korsun": korsun}
# The classes that the public functions hand back, with their documented methods. None stands for all.
METHODS = {
    explorer.Chance: "map then fractions mean",
    Result: "distribution mean frame figures table next_column",
    Fight: "chance measure distribution by_round",
    Game: "procedure edited",
    Reading: "game",
    Figures: "frame",
    **dict.fromkeys((Procedure, Draft, Proposal), ""),
    **dict.fromkeys((Explorer, Handful, Deck, OwnTable, Comparison)),
}


def public():
    for module in (explorer, analysis):
        yield from (getattr(module, name) for name in module.__all__)
    for kind, listed in METHODS.items():
        yield kind
        own = {name: getattr(each, "fget", each) for name, each in vars(kind).items()}
        inherited = [name for base in kind.__bases__ for name in dir(base)]
        names = (
            listed.split()
            if listed is not None
            else [it for it in own if it[0] != "_" and it not in inherited]
        )
        yield from filter(inspect.isfunction, map(own.get, names))


@pytest.mark.parametrize("each", dict.fromkeys(public()), ids=lambda each: each.__qualname__)
def test_it_describes_its_parameters_and_its_example_runs(each, tmp_path, monkeypatch):
    text = inspect.cleandoc(each.__doc__ or "")
    if inspect.isfunction(each) or each is explorer.Chance:
        arguments = text.partition("\nArgs:\n")[2].partition("\n\n")[0]
        described = ", ".join(re.findall(r"(?m)^    \**([\w, ]+):", arguments)).split(", ")
        assert set(filter(None, described)) == inspect.signature(each).parameters.keys() - {"self"}

    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(text, dict(NAMES), each.__qualname__, None, None)
    failed, _ = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert example.examples
    assert not failed
