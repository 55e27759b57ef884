"""The fight tab: round after round to the finish, and one attack against two."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import Any

from markupsafe import Markup

from explorer.analysis.fight_chain import RESULTS, STOPS, Chain, Ending, Setup, Stops, carry_over_of
from explorer.analysis.fights import (
    LOSSES,
    Finish,
    Round,
    endings_sheet,
    finishing,
    left_plot,
    rounds_plot,
    rounds_sheet,
    split_sheet,
    splitting,
    stepping,
    why_not_split,
)
from explorer.analysis.measuring import Amount, show, show_change
from explorer.analysis.study import Job, finish
from explorer.app.controls import control, fold, option
from explorer.app.page import Feature, Page, Unfinished, guarded
from explorer.app.procedure_tab import with_situation
from explorer.app.session import Session, opening
from explorer.app.tabs import study
from explorer.app.tabs.study import pick_measure
from explorer.model.errors import ExplorerError, Prohibited
from explorer.model.inputs import Flag, Form, Number
from explorer.model.measures import Measure, chance_of, exact, percent
from explorer.model.notation import bare
from explorer.model.procedure import Procedure
from explorer.model.sides import ATTACKER, DEFENDER
from explorer.render.html import Child, alert, button, card, join, tag
from explorer.render.summary import tile

QUICK_STATES = 1000
_SHARE = Number("Share in the first attack, in percent", 10, 90, capped=True, name="fight.share", default=50)
_SPLIT = Flag("Compare them", name="fight.split", default=False)
_TO_FINISH = Flag("Fight each attack to the finish", name="fight.split_finish", default=False)
_RETREAT_ENDS = "fight.retreat_ends"
_BEATEN = chance_of(bool, "Defender gone or gives way")
_ROUNDS = _BEATEN._replace(label="Rounds, mean", style="mean")
_WINS = (
    chance_of(lambda end: end.result == ATTACKER, RESULTS[ATTACKER], ATTACKER),
    chance_of(lambda end: end.result == DEFENDER, RESULTS[DEFENDER], DEFENDER),
)


def _settings(page: Page, form: Form) -> tuple[Any, list[Markup]]:
    """A form's inputs as settings of this tab: their values, and their controls."""
    declared = {name: replace(each, name=f"fight.{name}") for name, each in form.items()}
    values = form.fill({name: page.option(each) for name, each in declared.items()})
    return values, [
        control(each, getattr(values, name), act="option", off=each.why_off(values))
        for name, each in declared.items()
    ]


@lru_cache(maxsize=16)
def _opens_on_one_round(procedure: Procedure) -> bool:
    """Whether a retreat always settles the first example at once."""
    setup = Setup(procedure, opening(procedure), carry_over_of(procedure).inputs.defaults, Stops(rounds=1))
    try:
        results = [
            finish(finishing(Chain(setup._replace(stops=Stops(1, ends))))).endings.weights
            for ends in (True, False)
        ]
    except ExplorerError:
        return False
    ended, pressed = (any(each.result == "undecided" for each in endings) for endings in results)
    return pressed and not ended


def _open_on_a_fight_that_lasts(session: Session) -> None:
    """Only on the untouched example, so that a link to any other situation means what it says."""
    if _RETREAT_ENDS not in session.options and _opens_on_one_round(session.procedure):
        untouched = session.situation == opening(session.procedure)
        session.options[_RETREAT_ENDS] = "false" if untouched else "true"


def _fighting(setup: Setup) -> Job[tuple[list[Round] | None, Finish]]:
    """A large fight takes far longer round by round than to its end, so its rounds are left for later."""
    chain = Chain(setup)
    if setup.stops.rounds:
        return (yield from stepping(chain))
    ended = yield from finishing(chain)
    at_once = len(chain.fought) <= QUICK_STATES or chain.stalemates  # Only this chain knows its stalemates.
    return (yield from stepping(chain))[0] if at_once else None, ended


def _rounds(page: Page, known: list[Round] | None, setup: Setup) -> Markup:
    if page.busy and not known:  # Two jobs at once would each drop the other.
        raise Unfinished(0)
    rounds = known or page.run(("rounds", setup), lambda: stepping(Chain(setup)))[0]
    page.exports.sheets["Round by round"] = lambda: rounds_sheet(rounds)
    return page.plot("rounds", "Round by round", rounds_plot(rounds), height=280)


def _pinned(page: Page, setup: Setup) -> Finish | None:
    pinned = page.session.pinned()
    if not pinned or not pinned[0].carry_over or pinned[0].carry_over.terms._fields != setup.terms._fields:
        return None
    before = Setup(*pinned, setup.terms, setup.stops)
    try:
        return page.run(("pinned fight", before), lambda: finishing(Chain(before)))
    except Prohibited:
        return None


def _headlines(ended: Finish, pinned: Finish | None, measure: Measure) -> Markup:
    def read(fight: Finish, each: Measure) -> Amount | None:
        if each is _ROUNDS:
            return None if fight.mean_rounds == inf else fight.mean_rounds
        return fight.measure(each)

    def figure(each: Measure) -> Markup:
        value, before = read(ended, each), read(pinned, each) if pinned else None
        if value is None:
            return tile(each.label, "No figure", "a stalemate never ends", each.side)
        below = exact(value) if isinstance(value, Fraction) else None
        if before is not None:
            below = f"{show_change(each, value - before)} against pinned {show(each, before)}"
        return tile(each.label, show(each, value), below, each.side)

    return tag(
        "div.rx-headlines", map(figure, (*_WINS, _ROUNDS, measure)), data_key="headlines", role="status"
    )


def _results_table(ended: Finish, unit: str) -> Markup:
    settled = ended.settled()

    def row(result: str, share: Fraction) -> tuple[str, ...]:
        def left(side: str) -> str:
            mean = settled.map(lambda end: getattr(end, f"{side}_left") if end.result == result else 0)
            return "never settles" if None in mean.weights else f"{float(mean.mean(int) / share):.2f}"

        return RESULTS[result], percent(share), exact(share), left(ATTACKER), left(DEFENDER)

    shares = settled.map(lambda end: end.result).fractions()
    headings = ["Result", "Chance", "In full", f"Attacker {unit} left", f"Defender {unit} left"]
    table = study.listing(
        headings, (row(each, shares[each]) for each in RESULTS if each in shares), "endings"
    )
    note = (
        "Here a side wins when it is still there and the other is gone or gives way, whoever the table names "
        "as a round's winner. What is left is the mean, given that result."
    )
    return card("How it ends", table, tag("p.rx-note", note), key="endings")


def _split_headings(rounds: int) -> tuple[str, str]:
    length = {0: "to the finish", 1: "for one round"}.get(rounds, f"for up to {rounds} rounds")
    return (
        f"One attack, {length}",
        f"Two in turn, each {length}; the second goes in even if the first retreats",
    )


def _split(page: Page, setup: Setup, measure: Measure) -> Child:
    rounds = setup.stops.rounds or int(not page.option(_TO_FINISH))
    setup = setup._replace(stops=setup.stops._replace(rounds=rounds))
    share = Fraction(page.option(_SHARE), 100)
    split = page.run(("split", setup, share), lambda: splitting(setup, share))
    measures = dict(LOSSES)
    if all(measure.label != loss.label for loss in LOSSES.values()):
        measures[measure.label] = measure
    figures = split.figures(measures)
    headings = _split_headings(rounds)
    page.exports.sheets["One attack or two"] = lambda: split_sheet(figures).with_column("plan", headings)
    rows = (
        (shown.label, show(shown, one), show(shown, two), show_change(shown, two - one))
        for shown, (one, two) in zip((_BEATEN, *measures.values()), figures.values(), strict=True)
    )
    first, second = split.waves
    shares = "; ".join(
        f"{bare(setup.procedure.inputs[name].label).lower()} {first[name]} then {second[name]}"
        for name in first
        if first[name]
    )
    note = (
        f"Shared out: {shares}. Both parts have every other setting. The second attack is made only if the "
        "defender still holds. A defender who gives way counts even if the attacker is destroyed."
    )
    return study.listing(["", *headings, "Difference"], rows, "split"), tag("p.rx-note", note)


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


def _fight_tab(page: Page) -> Markup:
    about = study.subject(page, lambda each: each.carry_over)
    _open_on_a_fight_that_lasts(page.session)
    procedure = page.session.procedure
    carry_over = carry_over_of(procedure)
    measure, _, picker = pick_measure(page, "fight", Ending, first={"defender_loss": LOSSES["defender_loss"]})
    terms, term_controls = _settings(page, carry_over.inputs)
    stops, stop_controls = _settings(page, STOPS)
    setup = Setup(procedure, page.session.situation, terms, stops)

    def results() -> Child:
        rounds, ended = page.run(("fight", setup), lambda: _fighting(setup))
        endings, pinned, ruling = ended.settled(), _pinned(page, setup), carry_over.ruling
        page.exports.sheets["Endings"] = lambda: endings_sheet(endings)
        says = tag("span", ruling.says, " ", tag("span.rx-why", ruling.why))
        press_on = button("Press on after a retreat", "option", _RETREAT_ENDS, "false")
        brief = stops.retreat_ends and ended.mean_rounds == 1 != stops.rounds
        return join(
            alert(ended.why_no_round, "No round is fought.") if ended.why_no_round else None,
            _headlines(ended, pinned, measure),
            card(
                "",
                tag("p", tag("span.rx-chip.rx-ruled", "Ruling"), " ", says),
                tag("p.rx-note", "It is always over in one round. ", press_on) if brief else None,
                key="carry-over",
            ),
            tag(
                "div.rx-plots",
                guarded(lambda: _rounds(page, rounds, setup)),
                page.plot("left", "What each side has left", left_plot(endings, carry_over.unit), height=280),
                _results_table(ended, carry_over.unit),
                _split_card(page, setup, measure),
                data_key="plots",
            ),
        )

    breaking = fold(f"Breaking off ({carry_over.unit} left)", stop_controls[2:], key="breaking")
    controls = study.question(about, term_controls, stop_controls[:2], breaking, picker)
    return with_situation(page, controls, results, key="fight")


FIGHT = Feature(
    key="fight",
    title="Fight on",
    tab=_fight_tab,
    fits=lambda procedure: procedure.carry_over,
)
