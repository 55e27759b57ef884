"""The tab that drafts a table, afresh with each change to its dice, columns, results or targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from markupsafe import Markup

from explorer.analysis.study import Job, stage
from explorer.app.page import DESIGN, Feature, Page, guarded
from explorer.app.session import Action, Session
from explorer.app.tabs import target_grid
from explorer.app.workbench.forms import caution, labelled, picked, typed
from explorer.design.draft import Account, Draft, Kept, drafting, locked_rolls, outline
from explorer.design.targets import Brief
from explorer.gamefile.document import Chart, Document, Name, Prose, Targets
from explorer.gamefile.edits import with_procedure
from explorer.gamefile.files import document_of
from explorer.gamefile.game import Game, build
from explorer.gamefile.recipe.codes import suggest
from explorer.gamefile.recipe.translation import PROCEDURE, recipe_of, with_recipe
from explorer.gamefile.schema import Record
from explorer.model.dice import dice
from explorer.model.errors import InputError
from explorer.model.inputs import Number
from explorer.model.notation import plural
from explorer.model.table import Badge
from explorer.render.html import Child, button, card, tag
from explorer.render.tables import Lighting, table_card

_ACT = "draft-aim"
_FIELDS = {
    "title": "Name of the game",
    "dice": "Dice",
    "columns": "Columns, from the attacker's worst to best",
    "results": "Results, from the attacker's worst to best",
}
_TONES: dict[str, Literal["attacker", "defender", "neutral"]] = {
    "attacker": "attacker",
    "defender": "defender",
    "neither": "neutral",
}
_STEPS = Number("Steps a side", 1, 20, name="Steps a side", default=4)
_ROLLS = {"high": "High rolls", "low": "Low rolls"}
_ADVICE = (
    "Usual codes such as AE, DR2 and A1/D1 have their usual meanings. For others, write like Rout = D1 DR2."
)


class _Form(Record):
    title: Name = "My game"
    dice: Name = "2d6"
    columns: Prose = "1:2, 1:1, 2:1, 3:1, 4:1"
    results: Prose = "AE, AR, EX, DR, DE"
    targets: Targets = Targets(measures={"Attacker wins": {"1:1": "1/3", "3:1": "80%"}})


@dataclass
class _Desk:
    form: _Form = field(default_factory=_Form)
    read_from: Game | None = None
    draft: Draft | None = None  # As it is on show.


def drafted(session: Session) -> Game | None:
    """The game in hand, if its table began as a draft."""
    game = session.game
    is_plain = game.document and game.document.recipe
    if is_plain and game.targets(PROCEDURE).results and not session.work.unsound:
        return game
    return None


def _chart(game: Game) -> Chart:
    return recipe_of(document_of(game)).tables[0]


def _desk(session: Session) -> _Desk:
    desk, game = session.state(_Desk), drafted(session)
    if game and desk.read_from is not game:
        chart, saved = _chart(game), game.targets(PROCEDURE)
        columns, results = _joined(chart.headings[0][1:]), _joined(saved.results)
        desk.form = _Form(title=game.title, dice=chart.dice, columns=columns, results=results, targets=saved)
        desk.read_from = game
    return desk


def _joined(labels: Sequence[str]) -> str:
    return ("; " if "," in "".join(labels) else ", ").join(labels)


def _listed(text: str) -> list[str]:
    """Parted by tabs, bars, semicolons or commas, whichever comes first in that list; or else by spaces."""
    mark = next((each for each in "\t|;," if each in text), "," if "=" in text else None)
    return [part.strip() for part in text.split(mark) if part.strip()]


@lru_cache(maxsize=8)
def _outlined(form_json: str, earlier: Game | None) -> Game:
    """The game to be drafted. Drafting one again keeps all of it but its first table's headings and rows."""
    form = _Form.model_validate_json(form_json)
    pairs = [[part.strip() for part in each.split("=", 1)] for each in _listed(form.results)]
    codes, known = [pair[0] for pair in pairs], _chart(earlier).results if earlier else {}
    # The key under the draft shows each usual meaning, so to use the draft is to confirm them.
    meanings: dict[str, object] = {code: code for code in codes if suggest(code)}
    meanings |= {code: known[code] for code in codes if code in known}
    meanings |= {pair[0]: pair[1] for pair in pairs if pair[1:]}
    new = outline(form.dice, _listed(form.columns), codes, meanings)
    document = document_of(earlier) if earlier else new
    recipe, fresh = recipe_of(document), recipe_of(new)
    chart, *others = recipe.tables
    if chart.headings[0][1:] != fresh.tables[0].headings[0][1:]:
        recipe = recipe.but(rules=recipe.rules.but(columns=fresh.rules.columns))
    results = chart.results | fresh.tables[0].results  # A locked cell may hold one that is not listed.
    chart = fresh.tables[0].but(title=chart.title, notes=chart.notes, across=chart.across, results=results)
    targets = form.targets.but(results=codes, locked=(), table="")
    document = _with_named(document.but(title=form.title, targets={PROCEDURE: targets}), {})
    return build(with_recipe(document, recipe.but(tables=[chart, *others])))


def _with_named(document: Document, situations: Mapping[str, object]) -> Document:
    """Situations may name a column that is gone, so a draft has none until it is used."""
    return with_procedure(document, PROCEDURE, document.procedures[PROCEDURE].but(situations=situations))


def _kept(earlier: Game | None, game: Game) -> Kept:
    """The locked cells, unless the dice have changed, and their rolls with them."""
    if earlier is None or dice(_chart(earlier).dice).totals != dice(_chart(game).dice).totals:
        return {}
    return locked_rolls(earlier)


def _about_locks(earlier: Game | None, draft: Game) -> Child:
    before = len(earlier.targets(PROCEDURE).locked) if earlier else 0
    after = len(draft.targets(PROCEDURE).locked)
    if after < before:
        lost = plural(before - after, "locked cell")
        return caution(f"This draft has no place for {lost}, since the dice or the columns have changed.")
    if after:
        return tag("p", f"It keeps {plural(after, 'locked cell')} in place, and the figures count them.")
    return None


def _game(session: Session) -> Game:
    return _outlined(_desk(session).form.model_dump_json(), drafted(session))


def _brief(game: Game) -> Brief:
    return Brief(game.procedure(PROCEDURE), game.targets(PROCEDURE))


def _drafting(game: Game, kept: Kept) -> Job[tuple[Draft, Account]]:
    brief = _brief(game)
    wanted = [each for each in target_grid.split(brief)[0] if each.place in brief.table.lines]
    draft = yield from stage(drafting(document_of(game), wanted, kept), 0, 0.6)
    return draft, (yield from stage(draft.accounting(), 0.6, 1))


def _verdict(page: Page, game: Game) -> Markup:
    again = drafted(page.session)
    draft, account = page.run(("draft", game), lambda: _drafting(game, _kept(again, game)))
    _desk(page.session).draft = draft
    return card(
        "The draft",
        tag("p.rx-verdict", account.says[0]),
        _about_locks(again, draft),
        tag("ul.rx-account", (tag("li", each) for each in account.says[1:])),
        tag(
            "div.rx-row",
            button("Replace the table with this" if again else "Use this draft", "use-draft", data_main=True),
            (button(f"Try {name}", "draft", "dice", name) for name in account.better_dice[:3]),
        ),
        key="verdict",
    )


def _banded(draft: Draft, brief: Brief) -> Markup:
    """Each cell is tinted by who wins, which shows the bands, and the legend says what each result means."""
    table, meanings = brief.table, _chart(draft).results
    cells = {(row, at): code for row, codes in enumerate(table.cells) for at, code in enumerate(codes)}
    order = [*brief.saved.results, *meanings]
    badges = {
        cell: Badge(f"{code}: {table.meaning(cell)}", "", _TONES[meanings[code].winner])
        for cell, code in sorted(cells.items(), key=lambda each: order.index(each[1]))
    }
    return table_card(table, Lighting(badges=badges))


def _results(page: Page) -> Child:
    desk, game = _desk(page.session), _game(page.session)
    verdict = guarded(lambda: _verdict(page, game))
    brief = _brief(desk.draft or game)
    page.exports.captions["Game"] = f"{game.title}, as drafted"
    tables = {target_grid.GIVES: brief} if desk.draft else {}
    targets = target_grid.targets_card(_ACT, brief, tables, situations=False)
    return tag(
        "div.rx-main.rx-design",
        tag("div.rx-stack", targets, _banded(desk.draft, brief) if desk.draft else None),
        tag("div.rx-stack", verdict, target_grid.plots(page, brief, tables) if desk.draft else None),
        data_key="drafted",
    )


def _draft_tab(page: Page) -> Markup:
    desk = _desk(page.session)
    desk.draft, form = None, desk.form
    fields = [
        labelled(words, typed("draft", name, getattr(form, name), words)) for name, words in _FIELDS.items()
    ]
    good = picked(
        "draft", "rolls", "low" if form.targets.low_rolls_good else "high", "Good for the attacker", _ROLLS
    )
    steps = typed(
        "draft", "steps", form.targets.situation.get("defender_steps", _STEPS.default), _STEPS.label
    )
    fields[2:2] = labelled("Good for the attacker", good), labelled(_STEPS.label, steps)
    top = card(
        "Draft a table", tag("div.rx-fields.rx-outline", fields), tag("p.rx-note", _ADVICE), key="outline"
    )
    return tag("div.rx-stack", top, guarded(lambda: _results(page)), data_key="draft")


def _set(session: Session, action: Action) -> None:
    desk = _desk(session)
    if action.name == "rolls":
        desk.form = desk.form.but(targets=desk.form.targets.but(low_rolls_good=action.value == "low"))
    elif action.name == "steps":
        steps = dict.fromkeys(("attacker_steps", "defender_steps"), _STEPS.parse(action.value))
        desk.form = desk.form.but(
            targets=desk.form.targets.but(situation=desk.form.targets.situation | steps)
        )
    elif action.name in _FIELDS:
        desk.form = desk.form.but(**{action.name: action.value})


def _save(session: Session, label: str, targets: Targets) -> None:
    desk = _desk(session)
    desk.form = desk.form.but(targets=targets)


def _use(session: Session, action: Action) -> None:
    draft = _desk(session).draft
    if not draft:
        raise InputError("The draft is not ready yet.")
    if earlier := drafted(session):
        situations = document_of(earlier).procedures[PROCEDURE].situations
        session.revise("draft the table again", _with_named(document_of(draft), situations))
    else:
        session.start("draft a table", document_of(draft))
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
        **target_grid.actions(_ACT, lambda session: _brief(_game(session)), _save),
        "draft": _set,
        "use-draft": _use,
    },
)
