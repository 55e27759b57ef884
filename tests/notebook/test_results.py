"""Procedures and results as Jupyter users meet them: signatures, `interactive`, figures and Stylers."""

import inspect
import pydoc
from fractions import Fraction
from pathlib import Path

import ipywidgets
import plotly.graph_objects as go
import pytest
from lxml import html

import explorer
from explorer import ExplorerError
from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.games import galicia
from tests.analysis.rules import risk, ruin
from tests.notebook.test_python_rules import attack

TESTS = Path(__file__).parents[1]
FILES = [TESTS / "files/format-1.toml", TESTS / "language/games/symbols_and_cards.toml"]
GAMES = [*map(built_in, BUILT_IN), *map(explorer.open_game, FILES)]
PROCEDURES = [risk, attack, *(each for game in GAMES for each in game.procedures)]

every_procedure = pytest.mark.parametrize("procedure", PROCEDURES, ids=lambda each: each.__name__)


@every_procedure
def test_a_procedure_looks_like_a_function(procedure):
    parameters = inspect.signature(procedure).parameters
    defaults = {name: each.default for name, each in parameters.items()}
    assert defaults == procedure().situation._asdict()
    assert procedure(**defaults).distribution() == procedure().distribution()
    helped = pydoc.render_doc(procedure, renderer=pydoc.plaintext)
    assert all(f"{name}: " in helped for name in [*parameters, *procedure.outcomes])


def test_a_signature_and_a_docstring_say_what_is_taken():
    assert (galicia.combat.__name__, ruin.__name__) == ("combat", "ruin")
    assert str(inspect.signature(risk)) == "(*, attackers: int = 3, defenders: int = 2)"
    assert ruin.__doc__.startswith("The gambler's ruin")
    assert "Takes a whole number from 1 to 1,000,000; by default 6." in inspect.getdoc(galicia.combat)


@every_procedure
def test_interactive_makes_controls_that_offer_only_what_is_taken(procedure):
    box = ipywidgets.interactive(procedure)
    assert box.result.distribution() == procedure().distribution()
    for control in box.kwargs_widgets:
        declared = procedure.inputs[control.description]
        if isinstance(control, ipywidgets.IntSlider):
            assert (control.min, control.max) == (declared.low, declared.high)
        elif isinstance(control, ipywidgets.Dropdown):
            assert all(declared.accept(value) == value for _, value in control.options)
        else:
            assert isinstance(control.value, bool)


def test_interactive_takes_abbreviations_and_starts_them_at_the_defaults():
    box = ipywidgets.interactive(
        galicia.combat, attack=(1, 30), hexside=["river", "none"], defense=ipywidgets.fixed(6)
    )
    assert [box.kwargs[name] for name in ("attack", "hexside")] == [6, "none"]
    next(each for each in box.kwargs_widgets if each.description == "attack").value = 12
    assert box.result.mean("defender_loss") == Fraction(131, 108)


@pytest.mark.parametrize(
    "procedure", [risk, attack, *galicia.GAME.procedures], ids=lambda each: each.__name__
)
def test_figures_are_the_page_s_charts(procedure):
    figures = procedure().figures()
    assert list(figures) == [plot.title for plot in procedure.plots]
    assert all(isinstance(each, go.Figure) for each in figures.values())


def test_a_figure_holds_the_chances():
    attacker, _ = next(iter(risk().figures().values())).data
    assert attacker.y == pytest.approx([2890 / 7776, 2611 / 7776, 2275 / 7776])


def cells(styler):
    return [each.text_content() for each in html.fromstring(styler.to_html()).xpath("//td")]


@every_procedure
def test_every_table_is_a_styler(procedure):
    result = procedure()
    for key, table in procedure.tables.items():
        styler = result.table(key)
        assert styler.data.to_numpy().tolist() == list(map(list, table.cells))
        lit = {cell for light in result.lights if light.table == key for cell in light.cells}
        assert sum(text.endswith("%)") for text in cells(styler)) == len(lit)


def test_a_styler_is_lit_with_its_chances():
    result = attack(drm=1)
    assert cells(result.table())[1::3] == ["AR (16.7%)", "- (41.7%)", "DE (41.7%)"]
    assert result.table().to_html().count("background-color") == 2
    assert "background-color" in result.table("terrain").to_html()
    with pytest.raises(ExplorerError, match="Did you mean 'crt'"):
        result.table("crtt")
    with pytest.raises(ExplorerError, match="uses no table"):
        risk().table()


def test_users_text_stays_text_in_a_styler():
    grid = "<i>d</i> | <b>A</b> | B | B\n1-3 | <img src=x> | {0} | x\n4-6 | a & b | <script>1</script> | y"
    game = explorer.formulas(
        '[procedures.p]\noutcomes = ["x"]\nrules = "x = roll(t, \'<b>A</b>\')"\n'
        f"[tables.t]\ntitle = '<u>T</u>'\ndice = 'd6'\ngrid = '''{grid}'''"
    )
    page = html.fromstring(game.procedure("p")().table("t").to_html())
    assert page.xpath("//i | //b | //img | //script | //u") == []
    for text in (
        "<i>d</i>",
        "<b>A</b>",
        "<img src=x> (50.0%)",
        "{0}",
        "a & b (50.0%)",
        "<script>1",
        "<u>T</u>",
    ):
        assert text in page.text_content()


def test_a_styler_writes_latex_that_keeps_text_as_text():
    grid = "d_6 & co | ≤1 | <5%\n1-3 | A&B | #1\n4-6 | $2_x | [y]"
    game = explorer.formulas(
        '[procedures.p]\noutcomes = ["x"]\nrules = "x = roll(t, \'≤1\')"\n'
        f"[tables.t]\ntitle = 'Fire & 100%'\ndice = 'd6'\ngrid = '''{grid}'''"
    )
    styler = game.procedure("p")().table("t")
    assert styler.to_latex().splitlines() == [
        r"\begin{table}",
        r"\caption{Fire \& 100\%}",
        r"\begin{tabular}{lll}",
        r"d\_6 \& co & $\le$1 & \textless{}5\% \\",
        r"1-3 & \bfseries A\&B (50.0\%) & \#1 \\",
        r"4-6 & \bfseries \$2\_x (50.0\%) & {[}y{]} \\",
        r"\end{tabular}",
        r"\end{table}",
    ]
    assert r"\cellcolor[HTML]{F5CA80}" in styler.to_latex(convert_css=True)
    assert "A&amp;B (50.0%)" in styler.to_html()
