"""The fight tab: round after round to the finish, and one attack against two."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial
from math import inf

from markupsafe import Markup

from explorer.analysis.fight_chain import RESULTS, STOPS, Chain, Ending, Quick, Setup, Stops, carry_over_of
from explorer.analysis.fight_solving import finishing
from explorer.analysis.fights import Fight, fighting
from explorer.analysis.measuring import Amount, show, show_change
from explorer.analysis.splits import LOSSES, Split, splitting, why_not_split
from explorer.analysis.study import finish
from explorer.app.controls import control, fold, option
from explorer.app.page import Feature, Page, guarded
from explorer.app.procedure_tab import with_situation
from explorer.app.session import Session, opening
from explorer.app.tabs import study
from explorer.app.tabs.study import pick_measure
from explorer.model.chance import Chance
from explorer.model.errors import ExplorerError, Prohibited
from explorer.model.inputs import Flag, Form, Number
from explorer.model.measures import Measure, chance_of, exact, percent
from explorer.model.notation import bare
from explorer.model.procedure import Procedure
from explorer.model.record import Record
from explorer.model.result import as_float
from explorer.model.sides import ATTACKER, DEFENDER
from explorer.render.html import Child, alert, button, card, join, tag
from explorer.render.summary import tile

QUICK = Quick(
    states=1000, outcomes=4000
)  # A larger fight is rounded, so that the tab keeps up with a slider.
_SHARE = Number("Share in the first attack, in percent", 10, 90, capped=True, name="fight.share", default=50)
_SPLIT = Flag("Compare them", name="fight.split", default=False)
_TO_FINISH = Flag("Fight each attack to the finish", name="fight.split_finish", default=False)
_RETREAT_ENDS = "fight.retreat_ends"
_BEATEN = chance_of(bool, "Defender gone or gives way")
_ROUNDS = _BEATEN._replace(label="Rounds, mean", style="mean")
_WINS = (
    chance_of(lambda ending: ending.result == ATTACKER, RESULTS[ATTACKER], ATTACKER),
    chance_of(lambda ending: ending.result == DEFENDER, RESULTS[DEFENDER], DEFENDER),
)


def _settings(page: Page, form: Form) -> tuple[Record, list[Markup]]:
    """A form's inputs as settings of this tab: their values, and their controls."""
    settings = {name: replace(declared, name=f"fight.{name}") for name, declared in form.items()}
    values = form.fill({name: page.option(setting) for name, setting in settings.items()})
    controls = []
    for name, setting in settings.items():
        controls.append(control(setting, getattr(values, name), act="option", off=setting.why_off(values)))
    return values, controls


def _may_go_on(procedure: Procedure, *, retreat_ends: bool) -> bool:
    """Whether the first example can last beyond its first round."""
    terms = carry_over_of(procedure).inputs.defaults
    setup = Setup(procedure, opening(procedure), terms, Stops(1, retreat_ends))
    endings = finish(finishing(Chain(setup))).endings
    return any(ending.result == "undecided" for ending in endings.weights)


@lru_cache(maxsize=16)
def _opens_on_one_round(procedure: Procedure) -> bool:
    """Whether a retreat always settles the first example at once."""
    try:
        return _may_go_on(procedure, retreat_ends=False) and not _may_go_on(procedure, retreat_ends=True)
    except ExplorerError:
        return False


def _open_on_a_fight_that_lasts(session: Session) -> None:
    """Only on the untouched example, so that a link to any other situation means what it says."""
    if _RETREAT_ENDS not in session.options and _opens_on_one_round(session.procedure):
        untouched = session.situation == opening(session.procedure)
        session.options[_RETREAT_ENDS] = "false" if untouched else "true"


def _pinned(page: Page, setup: Setup) -> Fight | None:
    """The same fight in the pinned situation, if there is one and it can be fought."""
    pinned = page.session.pinned()
    if not pinned:
        return None
    procedure, situation = pinned
    if not procedure.carry_over or procedure.carry_over.terms._fields != setup.terms._fields:
        return None
    before = Setup(procedure, situation, setup.terms, setup.stops)
    try:
        return page.run(("pinned fight", before), partial(fighting, before, QUICK, with_rounds=True))
    except Prohibited:
        return None


def _figure(fight: Fight, measure: Measure) -> Amount | None:
    """None where a stalemate leaves it unsettled."""
    if measure is not _ROUNDS:
        return fight.ended.measure(measure)
    if fight.mean_rounds == inf:
        return None
    return fight.ended.mean_rounds


def _in_full(fight: Fight, value: Fraction) -> str:
    return exact(as_float(value) if fight.rounded else value)


def _tile(fight: Fight, pinned: Fight | None, measure: Measure) -> Markup:
    value = _figure(fight, measure)
    if value is None:
        return tile(measure.label, "No figure", "a stalemate never ends", measure.side)
    below = None
    if pinned and (before := _figure(pinned, measure)) is not None:
        below = f"{show_change(measure, value - before)} against pinned {show(measure, before)}"
    elif isinstance(value, Fraction):
        below = _in_full(fight, value)
    return tile(measure.label, show(measure, value), below, measure.side)


def _headlines(fight: Fight, pinned: Fight | None, measure: Measure) -> Markup:
    tiles = [_tile(fight, pinned, shown) for shown in (*_WINS, _ROUNDS, measure)]
    return tag("div.rx-headlines", tiles, data_key="headlines", role="status")


def _mean_left(endings: Chance[Ending], result: str, side: str) -> str:
    """What a side has left on average, given one result."""
    left = 0
    weights = 0
    for ending, weight in endings.weights.items():
        if ending.result == result:
            amount = getattr(ending, f"{side}_left")
            if amount is None:
                return "never settles"
            left += amount * weight
            weights += weight
    return f"{left / weights:.2f}"


def _results_table(fight: Fight) -> Markup:
    endings = fight.ended.settled()
    shares = endings.map(lambda ending: ending.result).fractions()
    rows = []
    for result, words in RESULTS.items():
        if result in shares:
            left = _mean_left(endings, result, ATTACKER), _mean_left(endings, result, DEFENDER)
            rows.append((words, percent(shares[result]), _in_full(fight, shares[result]), *left))
    headings = ["Result", "Chance", "In full", f"Attacker {fight.unit} left", f"Defender {fight.unit} left"]
    note = (
        "Here a side wins when it is still there and the other is gone or gives way, whoever the table names "
        "as a round's winner. What is left is the mean, given that result."
    )
    return card(
        "How it ends", study.listing(headings, rows, "endings"), tag("p.rx-note", note), key="endings"
    )


def _split_headings(rounds: int) -> tuple[str, str]:
    length = {0: "to the finish", 1: "for one round"}.get(rounds, f"for up to {rounds} rounds")
    return (
        f"One attack, {length}",
        f"Two in turn, each {length}; the second goes in even if the first retreats",
    )


def _sharing_note(procedure: Procedure, split: Split) -> Markup:
    first, second = split.waves
    shares = []
    for name, amount in first.items():
        if amount:
            label = bare(procedure.inputs[name].label).lower()
            shares.append(f"{label} {amount} then {second[name]}")
    note = (
        f"Shared out: {'; '.join(shares)}. Both parts have every other setting. The second attack is "
        "made only if the defender still holds. A defender who gives way counts even if the attacker is "
        "destroyed."
    )
    return tag("p.rx-note", note)


def _split(page: Page, setup: Setup, measure: Measure) -> Child:
    if not (setup.stops.rounds or page.option(_TO_FINISH)):
        setup = setup._replace(stops=setup.stops._replace(rounds=1))
    share = Fraction(page.option(_SHARE), 100)
    split = page.run(("split", setup, share), partial(splitting, setup, share))
    measures = dict(LOSSES)
    if all(measure.label != loss.label for loss in LOSSES.values()):
        measures[measure.label] = measure
    headings = _split_headings(setup.stops.rounds)
    page.exports.sheets["One attack or two"] = lambda: split.sheet(measures).with_column("plan", headings)

    rows = []
    figures = split.figures(measures).values()
    for shown, (one, two) in zip((_BEATEN, *measures.values()), figures, strict=True):
        rows.append((shown.label, show(shown, one), show(shown, two), show_change(shown, two - one)))
    return study.listing(["", *headings, "Difference"], rows, "split"), _sharing_note(setup.procedure, split)


def _split_card(page: Page, setup: Setup, measure: Measure) -> Markup:
    if reason := why_not_split(setup):
        return card(
            "",
            fold("Why this attack cannot be split in two", tag("p.rx-note", reason), key="unsplit"),
            key="split",
        )
    # A link that sets one of the comparison's settings asks for it.
    is_set = _SHARE.name in page.session.options or _TO_FINISH.name in page.session.options
    asked = replace(_SPLIT, default=is_set)
    body: list[Child] = [option(page, asked)]
    if page.option(asked):
        body += [guarded(lambda: _split(page, setup, measure)), option(page, _SHARE)]
        if not setup.stops.rounds:
            body.append(option(page, _TO_FINISH))
    return card("One big attack, or two in turn?", body, key="split")


def _ruling_card(setup: Setup, fight: Fight) -> Markup:
    ruling = carry_over_of(setup.procedure).ruling
    says = tag("span", ruling.says, " ", tag("span.rx-why", ruling.why))
    lines = [tag("p", tag("span.rx-chip.rx-ruled", "Ruling"), " ", says)]
    if setup.stops.retreat_ends and setup.stops.rounds != 1 and fight.mean_rounds == 1:
        press_on = button("Press on after a retreat", "option", _RETREAT_ENDS, "false")
        lines.append(tag("p.rx-note", "It is always over in one round. ", press_on))
    return card("", lines, key="carry-over")


def _results(page: Page, setup: Setup, measure: Measure) -> Child:
    fight = page.run(("fight", setup), partial(fighting, setup, QUICK, with_rounds=True))
    pinned = _pinned(page, setup)
    page.exports.sheets["Endings"] = fight.sheet
    page.exports.sheets["Round by round"] = fight.rounds_sheet
    plots = [
        page.plot("rounds", fight.title, fight.plot(), height=280),
        page.plot("left", "What each side has left", fight.left_plot(), height=280),
        _results_table(fight),
        _split_card(page, setup, measure),
    ]
    return join(
        alert(fight.why_no_round, "No round is fought.") if fight.why_no_round else None,
        _headlines(fight, pinned, measure),
        _ruling_card(setup, fight),
        tag("div.rx-plots", plots, data_key="plots"),
    )


def _fight_tab(page: Page) -> Markup:
    about = study.subject(page, lambda procedure: procedure.carry_over)
    _open_on_a_fight_that_lasts(page.session)
    procedure = page.session.procedure
    carry_over = carry_over_of(procedure)
    measure, _, picker = pick_measure(page, "fight", Ending, first={"defender_loss": LOSSES["defender_loss"]})
    terms, term_controls = _settings(page, carry_over.inputs)
    stops, stop_controls = _settings(page, STOPS)
    setup = Setup(procedure, page.session.situation, terms, Stops._make(stops))

    breaking = fold(f"Breaking off ({carry_over.unit} left)", stop_controls[2:], key="breaking")
    controls = study.question(about, term_controls, stop_controls[:2], breaking, picker)
    return with_situation(page, controls, partial(_results, page, setup, measure), key="fight")


FIGHT = Feature(
    key="fight",
    title="Fight on",
    tab=_fight_tab,
    fits=lambda procedure: procedure.carry_over,
)
