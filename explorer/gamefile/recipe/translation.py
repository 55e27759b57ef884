"""A plain table's document: the procedure, tables and rulings that are written from its recipe."""

from collections.abc import Collection, Iterator

from explorer.gamefile.document import (
    Document,
    FightEntry,
    HeadlineEntry,
    LuckEntry,
    OutcomeEntry,
    PlotEntry,
    ProcedureEntry,
    Recipe,
    SideEntry,
    TableEntry,
)
from explorer.gamefile.recipe.aid_steps import aid_steps
from explorer.gamefile.recipe.formula_text import FormulaWriter
from explorer.gamefile.recipe.plain_inputs import OUTCOMES, inputs_of
from explorer.gamefile.recipe.tables import EFFECTS, MODIFIERS, completed, table_entries
from explorer.model.errors import ExplorerError, InputError
from explorer.model.sides import ATTACKER, DEFENDER, SIDES

PROCEDURE = "combat"
WINNERS = {"attacker": "Attacker", "neither": "Neither", "defender": "Defender"}
_STRENGTHS = {ATTACKER: "attack", DEFENDER: "defense"}
_RULINGS = {
    "suggested": {
        "title": "Suggested meanings",
        "says": "A result that nobody has described takes the meaning that its code usually has.",
        "why": "A table does not say what its codes mean. Confirm or change them in the Workbench.",
    },
    "wear": {
        "title": "Losses between rounds",
        "says": "In a fight of several rounds, lost steps stay lost, and a side's strength falls in "
        "proportion to its steps, rounding up.",
        "why": "A table does not say what a loss does to the next round.",
    },
}
_LUCK_TERMS = {
    "defender_loss": "+ defender_loss",
    "defender_retreat": "+ defender_retreat",
    "attacker_loss": "- attacker_loss",
    "attacker_retreat": "- attacker_retreat",
    "winner": '+ (winner == "attacker") - (winner == "defender")',
}


def _wins(recipe: Recipe) -> list[HeadlineEntry]:
    """A side that no result lets win has no figure stuck at 0%. Stored links and targets may yet name it."""
    winners = {meaning.winner for meaning in recipe.meanings} - {"neither"}
    sides = [side for side in SIDES if side in winners or (winners and not recipe.tailored)]
    figures = []
    for side in sides:
        figure = HeadlineEntry(label=f"{side.title()} wins", chance=f'winner == "{side}"')
        figures.append(figure if side in winners else figure.but(shown=False))
    return figures


def _means(kind: str, outcomes: Collection[str]) -> list[HeadlineEntry]:
    names = [f"{side}_{kind}" for side in SIDES]
    return [HeadlineEntry(label=f"{OUTCOMES[name]}, mean", mean=name) for name in names if name in outcomes]


def _headlines(recipe: Recipe, outcomes: Collection[str]) -> list[HeadlineEntry]:
    chances = _wins(recipe)
    if not chances and "defender_loss" in outcomes:
        chances = [HeadlineEntry(label="Defender loses a step or more", chance="defender_loss > 0")]
    means = _means("loss", outcomes) or _means("retreat", outcomes)
    live = [mean for mean in means if any(getattr(meaning, mean.mean) for meaning in recipe.meanings)]
    # As with a side that cannot win, a mean that is stuck at 0 is not shown, unless all of them are.
    return chances + [mean.but(shown=False) if live and mean not in live else mean for mean in means]


def _plots(recipe: Recipe, writer: FormulaWriter) -> Iterator[PlotEntry]:
    losses, retreats = _means("loss", writer.outcomes), _means("retreat", writer.outcomes)

    def curve(title: str, along: str, figures: list[HeadlineEntry]) -> Iterator[PlotEntry]:
        if figures and along in writer.inputs:
            yield PlotEntry(title=title, curve=along, of=tuple(figure.label for figure in figures))

    yield PlotEntry(title="Results", axis="Result", bars=("result",))
    if recipe.tailored:
        for at in writer.called:
            yield PlotEntry(title=recipe.tables[at].title, axis="Result", bars=(writer.names.results[at],))
    yield from curve("Mean steps lost in each column", "column", losses)
    if losses:
        yield PlotEntry(title="Losses", axis="Steps lost", bars=tuple(figure.mean for figure in losses))
    wins = [figure for figure in _wins(recipe) if figure.shown]
    yield from curve("Chance of winning in each column", "column", wins)
    if any(meaning.attacker_retreat or meaning.defender_retreat for meaning in recipe.meanings):
        yield PlotEntry(title="Retreats", axis="Hexes", bars=tuple(figure.mean for figure in retreats))
    yield from curve("Mean steps lost as attack strength grows", "attack", losses)
    if len(losses) == 2:
        yield PlotEntry(title="Both sides' losses together", joint=("attacker_loss", "defender_loss"))


def _outcomes(recipe: Recipe, writer: FormulaWriter) -> dict[str, str | OutcomeEntry]:
    outcomes: dict[str, str | OutcomeEntry] = {name: OUTCOMES[name] for name in writer.outcomes}
    if "winner" in outcomes:
        outcomes["winner"] = OutcomeEntry(label=OUTCOMES["winner"], values=WINNERS)
    if recipe.tailored:
        for at in writer.called:
            outcomes[writer.names.results[at]] = recipe.tables[at].title
    return outcomes


def _luck(outcomes: Collection[str]) -> LuckEntry | None:
    score = " ".join(term for name, term in _LUCK_TERMS.items() if name in outcomes)
    if not score:
        return None
    by = "steps and hexes lost, the defender's less the attacker's, and one for a win"
    return LuckEntry(by=by, score=score.removeprefix("+ "))


def _fight(inputs: Collection[str]) -> FightEntry | None:
    if not any(f"{side}_steps" in inputs for side in SIDES):
        return None
    sides = {}
    for side, strength in _STRENGTHS.items():
        sides[side] = SideEntry(size="1", loss="0")
        if f"{side}_steps" in inputs:
            sides[side] = SideEntry(size=f"{side}_steps", wears=(strength,) * (strength in inputs))
    return FightEntry(ruling="wear", attacker=sides[ATTACKER], defender=sides[DEFENDER])


def _with_idle_columns_for_reference(modifiers: TableEntry, inputs: Collection[str]) -> TableEntry:
    """An effect on a strength or a shift that the game lacks cannot be edited, since nothing would follow."""
    if not isinstance(modifiers.cells, dict):
        return modifiers
    read = [EFFECTS[effect] for effect in EFFECTS if effect in inputs]
    if "column" in inputs:  # An attack multiplied by 0 is prohibited, whatever sets the column.
        read.append(EFFECTS["attack"])
    return modifiers.but(cells={column: cells for column, cells in modifiers.cells.items() if column in read})


def _written(recipe: Recipe, *, every_cell: bool = False) -> Document:
    tables = table_entries(recipe)
    inputs = inputs_of(recipe)
    writer = FormulaWriter(recipe, tables, inputs, every_cell=every_cell)
    if every_cell and MODIFIERS in tables:
        tables[MODIFIERS] = _with_idle_columns_for_reference(tables[MODIFIERS], inputs)
    outcomes = _outcomes(recipe, writer)
    procedure = ProcedureEntry.checked(
        {
            "tables": list(tables),
            "outcomes": outcomes,
            "rules": writer.text(),
            "aid": aid_steps(recipe, inputs),
            "inputs": inputs,
            "headlines": _headlines(recipe, outcomes),
            "plots": list(_plots(recipe, writer)),
            "luck": _luck(outcomes),
            "fight": _fight(inputs),
        }
    )
    is_cited = {"suggested": any("suggested" in fields for fields in writer.fields), "wear": procedure.fight}
    rulings = {key: ruling for key, ruling in _RULINGS.items() if is_cited[key]}
    return Document.checked({"procedures": {PROCEDURE: procedure}, "tables": tables, "rulings": rulings})


def _unwritten() -> Document:
    """What stands in for the formulas of a recipe that is unsound."""
    return Document.checked({"procedures": {PROCEDURE: {"outcomes": ["result"], "rules": ""}}})


def with_recipe(document: Document, recipe: Recipe) -> Document:
    """The document with this recipe, and with the procedure, tables and rulings written afresh from it."""
    spare = [code for targets in document.targets.values() for code in targets.results]
    recipe = completed(recipe, spare)
    try:
        written = _written(recipe)
    except ExplorerError:
        written = _unwritten()
    return _with_written(document, written).but(recipe=recipe)


def _with_written(document: Document, written: Document) -> Document:
    procedure = written.procedures[PROCEDURE].but(situations=document.procedures[PROCEDURE].situations)
    return document.but(procedures={PROCEDURE: procedure}, tables=written.tables, rulings=written.rulings)


def plain_document(recipe: Recipe, title: str = "My game", **settings: object) -> Document:
    """A new game of a plain table. `settings` are the document's other ones, such as `targets`."""
    return with_recipe(_unwritten().but(title=title, **settings), recipe)


def recipe_of(document: Document) -> Recipe:
    """The recipe of a document that must be a plain table."""
    if document.recipe is None:
        raise InputError(f"{document.title} is not a plain table.")
    return document.recipe


def check_written(document: Document) -> None:
    """Raise whatever kept a recipe's formulas from being written."""
    if document.recipe and not document.tables:
        _written(document.recipe)


def taken_over(document: Document) -> Document:
    """The same game with no recipe, so that its formulas are the user's. They read every modifier's cell."""
    return _with_written(document, _written(recipe_of(document), every_cell=True)).but(recipe=None)
