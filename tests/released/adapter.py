"""All that these tests need from behind the documented calls. When internals change, change only this."""

from collections import Counter, defaultdict
from types import SimpleNamespace

from lxml import html

import explorer
from explorer.app.connection import empty_session
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Action, Session
from explorer.model.inputs import Choice, ColumnChoice, Number, PathInput


def lit(result):
    """The chance that a roll reaches each cell: {table: {(row, column): chance}}, summed over the rolls."""
    tables = defaultdict(Counter)
    for light in result.lights:
        tables[light.table].update(light.cells)
    return tables


def used(result):
    """The cells that are read whatever the dice show: {table: {(row, column), ...}}."""
    return result.working.used


def tables(game):
    """The release lettered the columns under several rows of headings, and kept those as a table apart."""
    found = dict(game.tables)
    for key, table in game.tables.items():
        if table.headings:
            letters = list(table.column_axis.lettered)
            found[key] = SimpleNamespace(columns=letters, rows=table.rows, cells=table.cells)
            found["headings"] = SimpleNamespace(
                columns=letters, rows=table.headings, cells=table.headings.values()
            )
    return found


def played(result, faces):
    """The outcome's values when these dice are typed in, and how many of the dice were needed."""
    traced = result.trace(faces)
    return tuple(traced.outcome), len(traced.faces)


def procedure_keys(game):
    return [procedure.key for procedure in game.procedures]


def _inputs(form):
    described = {}
    for name, each in form.items():
        if isinstance(each, PathInput):
            default = [step._asdict() for step in each.default]
            described[name] = {"default": default, "step": _inputs(each.form)}
        elif isinstance(each, Number):
            described[name] = {"default": each.default, "from": each.low, "to": each.high, "most": each.most}
        elif isinstance(each, ColumnChoice) and each.lettered:
            described[name] = {"default": each.default, "options": [each.default, *each.lettered]}
        elif isinstance(each, Choice):
            described[name] = {"default": each.default, "options": list(each.options)}
        else:
            described[name] = {"default": each.default}
        if each.ruling:
            described[name]["ruling"] = each.ruling.title
    return described


def inputs(procedure):
    """Each input's default, its range, options or steps, and the title of any ruling that it switches."""
    return _inputs(procedure.inputs)


def terms(procedure):
    """The same for what a fight asks besides; None if the procedure cannot be fought on."""
    return procedure.carry_over and _inputs(procedure.carry_over.inputs)


def outcomes(procedure):
    """Each outcome in order, with its values in order if they are text."""
    return [
        [name, *(value for value in each.names or () if isinstance(value, str))]
        for name, each in procedure.outcomes.items()
    ]


def examples(procedure):
    """Each example's name in order, with its inputs that are off their defaults, as a link writes them."""
    form = procedure.inputs
    return [
        [title, {name: form[name].write(value) for name, value in form.changes(form.fill(values)).items()}]
        for title, values in procedure.examples.items()
    ]


def headlines(result):
    """Each headline figure's exact value, by its label, in order."""
    return {each.label: each.of(result.chance) for each in result.procedure.headlines}


def headline_labels(procedure):
    return [each.label for each in procedure.headlines]


def ruling_titles(procedure):
    return [each.title for each in procedure.rulings]


def open_link(page, link):
    """The dashboard at `page`, a built-in game or the workbench, once it has followed `?query#fragment`."""
    board = Dashboard(empty_session() if page == "workbench" else Session(explorer.open_game(page)), FEATURES)
    board.act(Action("open", value=link))
    return board


def shown(board):
    """The tab, its headline figures each with the note below it, the page's notices, and its address."""
    while (view := board.view())["wants"] == "continue":
        board.act(Action("continue"))
    tiles = html.fromstring(view["html"]).find_class("rx-headline")
    figures = [(tile.find("b").text_content(), tile.find("small").text_content()) for tile in tiles]
    return {
        "tab": board.session.tab,
        "figures": figures,
        "notices": board.session.notices,
        "link": view["link"],
    }


def results(board):
    """The result on show and the pinned one; None for one that is absent or prohibited."""
    try:
        return board.session.result(), board.session.pinned_result()
    except explorer.Prohibited:
        return None, board.session.pinned_result()


def upload(path):
    """The Workbench, once a game file has been opened in it."""
    board = open_link("workbench", "")
    board.act(Action("open-game", value=path.name, data=path.read_bytes()))
    return board


def game(board):
    return board.session.game


def problem(board):
    """Why the work does not make a game, as the page says it."""
    page = html.fromstring(board.view()["html"])
    return " ".join(alert.text_content() for alert in page.xpath("//*[@role='alert' or @class='rx-problem']"))


def saved(board):
    """The text that Save game file gives."""
    board.act(Action("save-game"))
    return board.session.downloads[-1].content.decode()
