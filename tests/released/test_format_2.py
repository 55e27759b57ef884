"""Files and links of format 2, as release 01b1b6c wrote them, open whole in each of their three layouts."""

import tomllib

import pytest

import explorer
from tests.released import adapter, answers
from tests.released.records import DATA, brief, read

FOLDER = DATA / "format2"


def records(name):
    return pytest.mark.parametrize(
        "record", read(f"format2/{name}"), ids=lambda it: it["ask"].get("file", "link")
    )


def holds(game):
    examples = {procedure.key: brief(adapter.examples(procedure)) for procedure in game.procedures}
    return {"title": game.title, "grids": brief(answers.grids(game)), "examples": examples}


def plans(text):
    """The targets, locks and versions in a game file."""
    data = tomllib.loads(text)
    versions = [[version["name"], version.get("note", ""), version["date"]] for version in data["versions"]]
    return {"targets": data.get("targets", {}), "versions": versions}


def check_whole(game, record):
    assert holds(game) == record["holds"]
    for figure in record["figures"]:
        result = answers.resolved(game.procedure(figure["procedure"]), figure["inputs"])
        assert brief(answers.chances(result)) == figure["chances"], figure
    for name, held in record["versions"].items():
        assert holds(explorer.open_version(game, name)) == held, name
    if record["aimed"]:
        assert [str(figure.actual) for figure in explorer.check_targets(game)] == record["aimed"]


@records("files")
def test_a_file_opens_whole_and_saves_whole(record, tmp_path):
    game = explorer.open_game(FOLDER / record["ask"]["file"])
    check_whole(game, record)

    saved = tmp_path / "saved.toml"
    explorer.save_game(game, saved)
    assert plans(saved.read_text(encoding="utf-8")) == record["plans"]
    check_whole(explorer.open_game(saved), record)


@records("links")
def test_a_link_opens_whole(record):
    board = adapter.open_link(**record["ask"])
    shown = adapter.shown(board)
    result, pinned = adapter.results(board)
    assert (shown["tab"], shown["notices"]) == (record["tab"], [])
    assert brief(answers.chances(result)) == record["chances"]
    assert (pinned and brief(answers.chances(pinned))) == record.get("pinned")
    assert brief(answers.grids(adapter.game(board))) == record["grids"]
    assert plans(adapter.saved(board)) == record["plans"]


@records("unfinished")
def test_unfinished_work_opens_whole_with_its_cause(record):
    uploaded = adapter.upload(FOLDER / record["ask"]["file"])
    linked = adapter.open_link("workbench", record["ask"]["link"])
    for board in (uploaded, linked):
        assert record["mistake"] in adapter.problem(board)
        assert plans(adapter.saved(board)) == record["plans"]
