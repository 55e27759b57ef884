"""The fight tab: round after round to the finish, and one attack against two."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from operator import attrgetter
from typing import Any

from markupsafe import Markup

from explorer.analysis.fights.rounds import Finish, Round, finishing, stepping
from explorer.analysis.fights.splits import SPLIT_MEASURES, splitting
from explorer.analysis.fights.states import RESULTS, STOPS, Ending, Field, Stops, carry_over_of
from explorer.analysis.figures import left_chart, rounds_chart
from explorer.analysis.frames import endings_frame, rounds_frame
from explorer.analysis.measures import Value, show, show_change
from explorer.analysis.work import Work
from explorer.core.errors import Prohibited
from explorer.core.inputs import AUTO, Form, Number
from explorer.core.measures import Measure, chance_of, exact, percent
from explorer.core.notation import bare
from explorer.core.sides import ATTACKER, DEFENDER
from explorer.ui.controls import control, fold, option
from explorer.ui.html import Child, card, join, tag
from explorer.ui.layout import guarded
from explorer.ui.page import Feature, Page
from explorer.ui.procedure_tab import with_situation
from explorer.ui.summary import tile
from explorer.ui.tabs import study
from explorer.ui.tabs.measure_picker import pick_measure

QUICK_STATES = 1000
_SHARE = Number("Share in the first attack, in percent", 10, 90, capped=True, name="fight.share", default=50)
_BRIEF = "It is always over in one round. Untick “A retreat ends the fight” to press on."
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


def _fighting(field: Field) -> Work[tuple[list[Round] | None, Finish]]:
    """A large fight takes far longer round by round than to its end, so its rounds are left for later."""
    if field.stops.rounds:
        return (yield from stepping(field))
    finish = yield from finishing(field)
    return (yield from stepping(field))[0] if len(field.fought) <= QUICK_STATES else None, finish


def _rounds(page: Page, known: list[Round] | None, terms: Any, stops: Stops) -> Markup:
    fight = page.session.procedure, page.session.situation, terms, stops
    rounds = known or page.run(("rounds", *fight), lambda: stepping(Field(*fight)))[0]
    page.exports["Round by round"] = lambda: rounds_frame(rounds)
    return page.chart("rounds", "Round by round", rounds_chart(rounds), height=280)


def _pinned(page: Page, terms: Any, stops: Stops) -> Finish | None:
    pinned = page.session.pinned()
    if not pinned or not pinned[0].carry_over or pinned[0].carry_over.terms is not type(terms):
        return None
    try:
        return page.run(
            ("pinned fight", *pinned, terms, stops), lambda: finishing(Field(*pinned, terms, stops))
        )
    except Prohibited:
        return None


def _headlines(finish: Finish, pinned: Finish | None, measure: Measure) -> Markup:
    def figure(each: Measure, read: Callable[[Finish], Value]) -> Markup:
        value = read(finish)
        below = exact(value) if isinstance(value, Fraction) else None
        if pinned:
            below = f"{show_change(each, value - read(pinned))} against pinned {show(each, read(pinned))}"
        return tile(each.label, show(each, value), below, each.side)

    def ended(each: Measure) -> Markup:
        return figure(each, lambda fight: each.of(fight.endings))

    rounds = figure(
        measure._replace(label="Rounds, mean", style="mean", side=None), attrgetter("mean_rounds")
    )
    return tag(
        "div.rx-headlines", map(ended, _WINS), rounds, ended(measure), data_key="headlines", role="status"
    )


def _results_table(finish: Finish, unit: str) -> Markup:
    def row(result: str, share: Fraction) -> tuple[str, ...]:
        def left(side: str) -> str:
            total = finish.endings.mean(lambda end: getattr(end, f"{side}_left") * (end.result == result))
            return f"{float(total / share):.2f}"

        return RESULTS[result], percent(share), exact(share), left(ATTACKER), left(DEFENDER)

    shares = finish.endings.map(lambda end: end.result).fractions()
    headings = ["Result", "Chance", "In full", f"Attacker {unit} left", f"Defender {unit} left"]
    table = study.listing(
        headings, (row(each, shares[each]) for each in RESULTS if each in shares), "endings"
    )
    note = (
        "Here a side wins when the other is gone or gives way, whoever the table names as a round's winner. "
        "What is left is the mean, given that result."
    )
    return card("How it ends", table, tag("p.rx-note", note), key="endings")


def _split(page: Page, terms: Any, retreat_ends: bool, measure: Measure) -> Child:
    procedure, situation, share = (
        page.session.procedure,
        page.session.situation,
        Fraction(page.option(_SHARE), 100),
    )
    key = ("split", procedure, situation, terms, retreat_ends, share)
    split = page.run(key, lambda: splitting(procedure, situation, terms, share, retreat_ends))

    def row(each: Measure) -> tuple[str, ...]:
        one, two = each.of(split.together), each.of(split.in_turn)
        return each.label, show(each, one), show(each, two), show_change(each, two - one)

    measures = {each.label: each for each in (*SPLIT_MEASURES.values(), measure)}.values()
    first, second = split.waves
    shares = "; ".join(
        f"{bare(procedure.inputs[name].label).lower()} {first[name]} then {second[name]}"
        for name in first
        if first[name]
    )
    return (
        study.listing(["", "One attack", "Two in turn", "Difference"], map(row, measures), "split"),
        tag("p.rx-note", f"One round each: {shares}. The second is made only if the defender still stands."),
    )


def _fight_tab(page: Page) -> Markup:
    about = study.subject(page, lambda each: each.carry_over)
    procedure, situation = page.session.procedure, page.session.situation
    carry_over = carry_over_of(procedure)
    measure, _, picker = pick_measure(
        page, "fight", Ending, first={"defender_loss": SPLIT_MEASURES["defender_loss"]}
    )
    terms, term_controls = _settings(page, carry_over.inputs)
    stops, stop_controls = _settings(page, STOPS)

    def results() -> Child:
        key = ("fight", procedure, situation, terms, stops)
        rounds, finish = page.run(key, lambda: _fighting(Field(procedure, situation, terms, stops)))
        endings = finish.endings
        page.exports["Endings"] = lambda: endings_frame(endings).astype({"exact": str})
        ruling = carry_over.ruling
        fixed = procedure.column and getattr(situation, procedure.column.name) != AUTO
        says = tag("span", ruling.says, " ", tag("span.rx-why", ruling.why))
        split = guarded(lambda: _split(page, terms, stops.retreat_ends, measure))
        return join(
            _headlines(finish, _pinned(page, terms, stops), measure),
            card(
                "",
                tag("p", tag("span.rx-chip.rx-ruled", "Ruling"), " ", says),
                tag("p.rx-note", "The column is picked, so every round uses it.") if fixed else None,
                tag("p.rx-note", _BRIEF)
                if stops.retreat_ends and finish.mean_rounds == 1 != stops.rounds
                else None,
                key="carry-over",
            ),
            tag(
                "div.rx-charts",
                guarded(lambda: _rounds(page, rounds, terms, stops)),
                page.chart(
                    "left", "What each side has left", left_chart(endings, carry_over.unit), height=280
                ),
                _results_table(finish, carry_over.unit),
                card("One big attack, or two in turn?", split, option(page, _SHARE), key="split"),
                data_key="charts",
            ),
        )

    breaking = fold(f"Breaking off ({carry_over.unit} left)", stop_controls[2:], key="breaking")
    controls = study.question(about, term_controls, stop_controls[:2], breaking, picker)
    return with_situation(page, controls, results, key="fight")


FIGHT = Feature(
    key="fight",
    title="Fight on",
    tab=_fight_tab,
    applies=lambda session: any(each.carry_over for each in session.game.procedures),
)
