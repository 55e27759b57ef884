"""The tab that drafts a table, afresh with each change to its dice, columns, results or targets."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Literal, NamedTuple

from markupsafe import Markup

from explorer.analysis.study import Job, stage
from explorer.app.page import DESIGN, Feature, Page, Unfinished, guarded, in_place_of_results
from explorer.app.session import Action, Session
from explorer.app.tabs import target_grid
from explorer.app.workbench.forms import caution, labelled, picked, typed
from explorer.design.drafting import Account, Draft, drafting, outline
from explorer.design.targets import TargetedTable
from explorer.gamefile.document import Chart, Document, Meaning, Name, Prose, Targets
from explorer.gamefile.edits import with_procedure
from explorer.gamefile.files import document_of
from explorer.gamefile.game import Game, build
from explorer.gamefile.recipe.codes import suggest
from explorer.gamefile.recipe.translation import PROCEDURE, recipe_of, with_recipe
from explorer.gamefile.schema import Schema
from explorer.model.errors import ExplorerError, InputError
from explorer.model.inputs import Number
from explorer.model.notation import plural
from explorer.model.table import Badge
from explorer.render.html import Child, button, card, tag
from explorer.render.tables import Lighting, table_card

_ACT = "draft-aim"
_TYPED_FIELDS = ("title", "dice", "columns", "results")
_TONES: dict[str, Literal["attacker", "defender", "neutral"]] = {
    "attacker": "attacker",
    "defender": "defender",
    "neither": "neutral",
}
_STEPS = Number("Steps a side", 1, 20, name="Steps a side", default=4)
_TYPED, _TYPED_OVER = "draft", "draft over"
_ROLLS = {"high": "High rolls", "low": "Low rolls"}
_ADVICE = (
    "Usual codes such as AE, DR2 and A1/D1 have their usual meanings. For others, write like Rout = D1 DR2."
)


class _Form(Schema):
    """What the draft is to be, as it is typed."""

    title: Name = "My game"
    dice: Name = "2d6"
    columns: Prose = "1:2, 1:1, 2:1, 3:1, 4:1"
    results: Prose = "AE, AR, EX, DR, DE"
    targets: Targets = Targets(measures={"Attacker wins": {"1:1": "1/3", "3:1": "80%"}})


def drafted(session: Session) -> Game | None:
    """The game in hand, if its table began as a draft."""
    game = session.game
    is_plain = game.document and game.document.recipe
    if is_plain and game.targets(PROCEDURE).results and not session.work.unsound:
        return game
    return None


def _chart(game: Game) -> Chart:
    return recipe_of(document_of(game)).tables[0]


def _starting_form(session: Session) -> _Form:
    """That of the game in hand, if it was drafted."""
    game = drafted(session)
    if game is None:
        return _Form()
    chart = _chart(game)
    saved = game.targets(PROCEDURE)
    columns = _joined(chart.headings[0][1:])
    return _Form(
        title=game.title, dice=chart.dice, columns=columns, results=_joined(saved.results), targets=saved
    )


def _form(session: Session) -> _Form:
    """As it was typed, for as long as what it was typed over has not changed."""
    start = _starting_form(session)
    if session.unconfirmed.get(_TYPED_OVER) == start.model_dump_json():
        with suppress(ValueError):  # The browser keeps it, and may hand back anything.
            return _Form.model_validate_json(session.unconfirmed.get(_TYPED, ""))
    return start


def _change_form(session: Session, **changes: object) -> None:
    form = _form(session).but(**changes)
    over = _starting_form(session)
    session.unconfirmed = {
        **session.unconfirmed,
        _TYPED: form.model_dump_json(),
        _TYPED_OVER: over.model_dump_json(),
    }


def _joined(labels: Sequence[str]) -> str:
    if "," in "".join(labels):
        return "; ".join(labels)
    return ", ".join(labels)


def _listed(text: str) -> list[str]:
    """Parted by tabs, bars, semicolons or commas, whichever comes first in that list; or else by spaces."""
    marks = [mark for mark in "\t|;," if mark in text]
    if marks:
        parts = text.split(marks[0])
    elif "=" in text:
        parts = [text]  # One result with its meaning.
    else:
        parts = text.split()
    return [part.strip() for part in parts if part.strip()]


def _results_in(text: str, known: Mapping[str, Meaning]) -> tuple[list[str], dict[str, object]]:
    """The codes that are typed, and their meanings: as typed after `=`, as they were, or the usual ones."""
    codes = []
    meanings: dict[str, object] = {}
    for result in _listed(text):
        code, equals, meaning = map(str.strip, result.partition("="))
        codes.append(code)
        if equals:
            meanings[code] = meaning
        elif code in known:
            meanings[code] = known[code]
        elif suggest(code):
            # The key under the draft shows each usual meaning, so to use the draft is to confirm them.
            meanings[code] = code
    return codes, meanings


@lru_cache(maxsize=8)  # A job is known by its game, which must be the same at every drawing.
def _outlined(form_json: str, earlier: Game | None) -> Game:
    """The game to be drafted. Drafting one again keeps all of it but its first table's headings and rows."""
    form = _Form.model_validate_json(form_json)
    codes, meanings = _results_in(form.results, _chart(earlier).results if earlier else {})
    fresh_document = outline(form.dice, _listed(form.columns), codes, meanings)
    fresh = recipe_of(fresh_document)
    fresh_chart = fresh.tables[0]

    document = document_of(earlier) if earlier else fresh_document
    recipe = recipe_of(document)
    chart, *other_charts = recipe.tables
    if chart.headings[0][1:] != fresh_chart.headings[0][1:]:
        recipe = recipe.but(rules=recipe.rules.but(columns=fresh.rules.columns))
    results = chart.results | fresh_chart.results  # A locked cell may hold one that is not listed.
    chart = fresh_chart.but(title=chart.title, notes=chart.notes, across=chart.across, results=results)
    targets = form.targets.but(results=codes, locked=(), table="")
    document = _with_named(document.but(title=form.title, targets={PROCEDURE: targets}), {})
    return build(with_recipe(document, recipe.but(tables=[chart, *other_charts])))


def _with_named(document: Document, situations: Mapping[str, object]) -> Document:
    """Situations may name a column that is gone, so a draft has none until it is used."""
    return with_procedure(document, PROCEDURE, document.procedures[PROCEDURE].but(situations=situations))


def _about_locks(earlier: Game | None, draft: Game) -> Child:
    before = len(earlier.targets(PROCEDURE).locked) if earlier else 0
    after = len(draft.targets(PROCEDURE).locked)
    if after < before:
        lost = plural(before - after, "locked cell")
        return caution(f"This draft has no place for {lost}, since the dice or the columns have changed.")
    if after:
        return tag("p", f"It keeps {plural(after, 'locked cell')} in place, and the figures count them.")
    return None


def _outline_of(session: Session) -> Game:
    return _outlined(_form(session).model_dump_json(), drafted(session))


def _targeted(game: Game) -> TargetedTable:
    return TargetedTable(game.procedure(PROCEDURE), game.targets(PROCEDURE))


class _Drafted(NamedTuple):
    draft: Draft
    account: Account


def _drafting(game: Game, earlier: Game | None) -> Job[_Drafted]:
    targeted = _targeted(game)
    wanted = [target for target in targeted.sound_targets if target.place in targeted.table.lines]
    draft = yield from stage(drafting(document_of(game), wanted, earlier), 0, 0.6)
    account = yield from stage(draft.accounting(), 0.6, 1)
    return _Drafted(draft, account)


def _run(page: Page, game: Game) -> _Drafted:
    return page.run(("draft", game), lambda: _drafting(game, drafted(page.session)))


def _verdict(draft: Draft, account: Account, earlier: Game | None) -> Markup:
    verdict, *details = account.says
    use = button("Replace the table with this" if earlier else "Use this draft", "use-draft", data_main=True)
    other_dice = [button(f"Try {name}", "draft", "dice", name) for name in account.better_dice[:3]]
    return card(
        "The draft",
        tag("p.rx-verdict", verdict),
        _about_locks(earlier, draft),
        tag("ul.rx-account", [tag("li", detail) for detail in details]),
        tag("div.rx-row", use, other_dice),
        key="verdict",
    )


def _banded(draft: Draft, targeted: TargetedTable) -> Markup:
    """Each cell is tinted by who wins, which shows the bands, and the legend says what each result means."""
    table = targeted.table
    meanings = _chart(draft).results
    badges = {}
    for code in dict.fromkeys([*targeted.saved.results, *meanings]):  # The legend is in this order.
        for row, codes in enumerate(table.cells):
            for column in (column for column, held in enumerate(codes) if held == code):
                words = f"{code}: {table.meaning((row, column))}"
                badges[row, column] = Badge(words, "", _TONES[meanings[code].winner])
    return table_card(table, Lighting(badges=badges))


def _two_stacks(left: Child, right: Child) -> Markup:
    return tag(
        "div.rx-main.rx-design", tag("div.rx-stack", left), tag("div.rx-stack", right), data_key="drafted"
    )


def _results(page: Page) -> Child:
    game = _outline_of(page.session)
    page.exports.captions["Game"] = f"{game.title}, as drafted"
    try:
        draft, account = _run(page, game)
    except (ExplorerError, Unfinished) as stop:
        targets = target_grid.targets_card(_ACT, _targeted(game), {}, situations=False)
        return _two_stacks(targets, in_place_of_results(stop))
    targeted = _targeted(draft)
    shown = {target_grid.GIVES: targeted}
    targets = target_grid.targets_card(_ACT, targeted, shown, situations=False)
    verdict = _verdict(draft, account, drafted(page.session))
    return _two_stacks(
        (targets, _banded(draft, targeted)), (verdict, target_grid.plots(page, targeted, shown))
    )


def _box(label: str, name: str, value: object) -> Markup:
    return labelled(label, typed("draft", name, value, label))


def _draft_tab(page: Page) -> Markup:
    form = _form(page.session)
    good_rolls = "low" if form.targets.low_rolls_good else "high"
    fields = [
        _box("Name of the game", "title", form.title),
        _box("Dice", "dice", form.dice),
        labelled(
            "Good for the attacker", picked("draft", "rolls", good_rolls, "Good for the attacker", _ROLLS)
        ),
        _box(_STEPS.label, "steps", form.targets.situation.get("defender_steps", _STEPS.default)),
        _box("Columns, from the attacker's worst to best", "columns", form.columns),
        _box("Results, from the attacker's worst to best", "results", form.results),
    ]
    top = card(
        "Draft a table", tag("div.rx-fields.rx-outline", fields), tag("p.rx-note", _ADVICE), key="outline"
    )
    return tag("div.rx-stack", top, guarded(lambda: _results(page)), data_key="draft")


def _set(session: Session, action: Action) -> None:
    targets = _form(session).targets
    if action.name == "rolls":
        _change_form(session, targets=targets.but(low_rolls_good=action.value == "low"))
    elif action.name == "steps":
        steps = _STEPS.parse(action.value)
        situation = targets.situation | {"attacker_steps": steps, "defender_steps": steps}
        _change_form(session, targets=targets.but(situation=situation))
    elif action.name in _TYPED_FIELDS:
        _change_form(session, **{action.name: action.value})


def _save(session: Session, label: str, targets: Targets) -> None:
    _change_form(session, targets=targets)


def _use(page: Page, action: Action) -> None:
    session = page.session
    try:
        document = document_of(_run(page, _outline_of(session)).draft)
    except Unfinished:
        raise InputError("The draft is not ready yet.") from None
    if earlier := drafted(session):
        situations = document_of(earlier).procedures[PROCEDURE].situations
        session.revise("draft the table again", _with_named(document, situations))
    else:
        session.start("draft a table", document)
    session.show(session.own_key("targets"))


DRAFT = Feature(
    key="draft",
    title="Draft a table",
    group=DESIGN,
    tab=_draft_tab,
    listed=False,
    needs_game=False,
    applies=lambda session: session.is_workbench or bool(drafted(session)),
    actions={
        **target_grid.actions(_ACT, lambda session: _targeted(_outline_of(session)), _save),
        "draft": _set,
    },
    page_actions={"use-draft": _use},
)
