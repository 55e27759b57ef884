"""The live explorer among a notebook's own widgets."""

import json
from fractions import Fraction

import ipywidgets
import pytest
from lxml import html
from traitlets import HasTraits, TraitError

import explorer
from explorer import Chance, ExplorerError, Prohibited
from explorer.games import galicia
from tests.notebook.test_python_rules import attack
from tests.notebook.test_results import every_procedure

TRAITS = ["result", "game", "tab", "situation"]


def heard(view, names=TRAITS):
    changes = []
    view.observe(changes.append, names)
    return changes


def told(changes):
    """The names notified since the last look."""
    names = sorted(change.name for change in changes)
    changes.clear()
    return names


def on_page(view, act, name="", value=""):
    view._receive(view, {"act": act, "name": name, "value": value, "id": "1"}, [])


def page(view):
    return html.fromstring(f"<div>{json.loads(view._view)['html']}</div>")


def retreats(view):
    return 1 - view.result.distribution("defender_retreat")[0]


@every_procedure
def test_each_input_has_a_trait_and_a_control(procedure):
    view = explorer.explore(procedure, show=["headlines"])
    assert isinstance(view.inputs, HasTraits)
    assert view.inputs.trait_values() == view.situation
    controls = explorer.controls(view)
    assert {name: each.value for name, each in controls.items()} == view.situation
    assert {type(each).__name__ for each in controls.values()} <= {"IntSlider", "Dropdown", "Checkbox"}
    plain = {name: each.value for name, each in explorer.controls(procedure).items()}
    assert plain == procedure().situation._asdict()
    for name in procedure.inputs:
        with pytest.raises(TraitError, match=name):
            setattr(view.inputs, name, 0.5)
    assert view.inputs.trait_values() == view.situation == {name: it.value for name, it in controls.items()}


def test_a_link_works_both_ways_and_from_the_page():
    view, slider = explorer.explore(galicia, defense=6), ipywidgets.IntSlider(12, min=1, max=40)
    ipywidgets.link((slider, "value"), (view.inputs, "attack"))
    assert retreats(view) == Fraction(21, 36)
    slider.value = 18
    assert retreats(view) == Fraction(30, 36)
    assert "83.3%" in page(view).text_content()
    view.inputs.attack = 9
    assert slider.value == 9
    on_page(view, "set", "attack", "24")
    assert slider.value == 24
    view.tab = "movement"
    slider.value = 12
    assert "allowance" in view.inputs.trait_names()
    view.tab = "combat"
    assert retreats(view) == Fraction(21, 36)


def test_controls_have_our_labels_and_make_room_for_a_large_force():
    view = explorer.explore(galicia.combat)
    controls = explorer.controls(view)
    assert controls["attack"].description == "Attacker: strength"
    assert dict(controls["hexside"].options)[galicia.combat.inputs["hexside"].options["river"]] == "river"
    view.inputs.attack = 500
    assert controls["attack"].value == view.inputs.attack == 500
    moving = explorer.explore(galicia.movement)
    path = explorer.controls(moving)["path"]
    moving.inputs.path = [{"terrain": "woods"}] * 3
    assert len(path.value) == len(moving.inputs.path) == 3


def test_one_change_notifies_once_with_everything_in_step():
    view = explorer.explore(galicia, attack=6)
    changes, inputs, seen = heard(view), heard(view.inputs, ["attack", "flank"]), []
    view.inputs.observe(lambda _: seen.append(view.result.situation.attack), "attack")

    view.inputs.attack = 12
    assert (changes[-1].old.situation.attack, changes[-1].new) == (6, view.result)
    assert (told(changes), told(inputs), seen) == (["result", "situation"], ["attack"], [12])
    view.inputs.attack = 12
    view.tab = "combat"
    on_page(view, "continue")
    assert told(changes) == told(inputs) == []
    view.update(attack=13, flank=True)
    assert (told(changes), told(inputs)) == (["result", "situation"], ["attack", "flank"])
    with view.inputs.hold_trait_notifications():
        view.inputs.attack, view.inputs.flank = 14, False
    assert (told(changes), told(inputs)) == (["result", "situation"], ["attack", "flank"])
    on_page(view, "tab", value="sweep")
    assert told(changes) == ["tab"]
    view.tab = "movement"
    assert told(changes) == ["result", "situation", "tab"]


def test_a_refusal_changes_nothing():
    view = explorer.explore(galicia, attack=6)
    changes = heard(view)
    with pytest.raises(TraitError, match="Did you mean 'attack'"):
        view.inputs.atack = 9
    with pytest.raises(ExplorerError, match="Did you mean 'sweep'"):
        view.tab = "swep"
    with pytest.raises(TraitError, match="read-only"):
        view.result = None
    with pytest.raises(ExplorerError, match="one of"), view.inputs.hold_trait_notifications():
        view.inputs.attack, view.inputs.terrain = 9, "lava"
    assert (changes, view.inputs.attack) == ([], 6)


def test_the_game_carries_edits_and_can_be_linked():
    view, other = (explorer.explore(galicia, attack=6, defense=6) for _ in range(2))
    ipywidgets.link((view, "game"), (other, "game"))
    changes, before = heard(view), retreats(view)
    row, column = view.game.tables["crt"].find("12", "1:1")
    on_page(view, "edit", f"{row}:{column}:crt", "-/R2")
    assert told(changes) == ["game", "result"]
    assert view.game.tables["crt"].cells[row][column] == "-/R2"
    assert retreats(view) == retreats(other) == before + Fraction(1, 36)
    on_page(view, "undo")
    assert retreats(view) == retreats(other) == before


def test_inputs_outlast_a_change_of_rules():
    def game(**inputs):
        return explorer.formulas(f"x = {' + '.join(inputs)}", outcomes=["x"], inputs=inputs)

    view, slider = explorer.explore(game(a=range(9))), ipywidgets.IntSlider(2)
    ipywidgets.link((slider, "value"), (view.inputs, "a"))
    view.game = game(a=range(9), observe=range(9))
    slider.value, view.inputs.observe_ = 3, 4
    assert view.result.mean("x") == 7


def test_a_trait_releases_a_picked_column_as_a_control_does():
    view = explorer.explore(galicia.combat, column="1:3", show=["headlines"])
    assert "Column 1:3 is picked" in page(view).text_content()
    with view.inputs.hold_trait_notifications():
        view.inputs.column, view.inputs.attack = "2:1", 30
    assert view.inputs.column == "2:1"
    view.inputs.attack = 18
    assert view.inputs.column == "auto"


def test_a_prohibited_situation_leaves_no_stale_result():
    view = explorer.explore(galicia.combat, defense=9, low_odds="prohibited", show=["tables"])
    changes = heard(view, "result")
    view.inputs.attack = 1
    assert [change.new for change in changes] == [None]
    with pytest.raises(Prohibited):
        view.result  # noqa: B018
    assert page(view).xpath("//table") == []
    assert "Prohibited" in page(view).text_content()


def test_a_python_rule_s_result_follows_its_variables():
    bonus = 0

    @explorer.procedure
    def shot(show: bool = False) -> Chance[int]:
        return explorer.dice("d6").roll(bonus + show)

    view = explorer.explore(shot, show=True)
    assert view.result is view.result
    bonus = 1
    assert view.result.mean("result") == Fraction(11, 2)


def test_an_observer_s_fault_shows_on_the_page():
    view = explorer.explore(galicia.combat, show=["controls"])
    view.observe(lambda change: 1 / 0, "result")
    on_page(view, "set", "attack", "9")
    assert "ZeroDivisionError" in page(view).text_content()


MARKS = {
    "controls": "//input[@type='range']",
    "headlines": "//*[@class='rx-headlines']",
    "working": "//dl",
    "tables": "//table",
    "charts": "//*[@data-figure]",
}


@pytest.mark.parametrize("subject", [galicia, attack, "musket-volley"], ids=["built in", "python", "file"])
@pytest.mark.parametrize("show", [*([each] for each in MARKS), ["controls", "charts"], list(MARKS)], ids=str)
def test_only_the_named_parts_show(subject, show):
    shown = page(explorer.explore(subject, show=show))
    assert [name for name, mark in MARKS.items() if shown.xpath(mark)] == show
    assert shown.xpath("//header | //*[@role='alert']") == []


def test_parts_of_one_explorer_move_together():
    controls = explorer.explore(galicia.combat, show="controls", defense=6)
    part = explorer.explore(controls, show=["crt", "Losses", "Retreats"])
    changes = heard(part, "result")
    on_page(controls, "set", "attack", "12")
    assert (len(changes), retreats(part), part.inputs) == (1, Fraction(21, 36), controls.inputs)
    assert page(part).xpath("//h3/text()")[1:] == ["Losses", "Retreats"]
    assert page(part).xpath("//th[@class='rx-live']//text()") == ["2:1"]
    with pytest.raises(ExplorerError, match="Did you mean 'tables'"):
        explorer.explore(galicia, show=["table"])


@pytest.mark.parametrize("show", [None, ["charts"]])
def test_plain_html_stands_in_where_widgets_cannot_run(show):
    data, _ = explorer.explore(galicia, show, attack=12, defense=6)._repr_mimebundle_()
    still = html.fromstring(data["text/html"])
    assert "application/vnd.jupyter.widget-view+json" in data
    assert "Defender retreats 58.3%" in still.text_content()
    assert len(still.xpath("//table[@data-table='crt']//td[contains(@class, 'rx-lit')]")) == 11
    assert still.xpath("//script | //button | //input") == []


def test_a_part_says_why_its_figures_are_withheld():
    game = explorer.read_table("Die,1:1,2:1\n1-3,Zq,DR\n4-6,DR,DE").game("d6")
    assert "Zq" in page(explorer.explore(game, show=["charts"], column="1:1")).text_content()
