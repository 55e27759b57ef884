"""Game files of format 1 give what they gave in the release, and still do once saved and opened again."""

import json
from functools import cache

import pytest

import explorer
from tests.language.meanings import with_no_effect_confirmed
from tests.released import adapter, answers
from tests.released.records import compare, names, read

KINDS = names("files")
# These spell one result as both `AE` and `Ae`, which the release counted apart. Their other figures hold.
RESPELT = {"odds-04.toml", "odds-11.toml", "odds-31.toml", "odds-35.toml", "percent-10.toml"}


def records_of(kind, aspect):
    records = read(f"files/{kind}")
    return [record for record in records if aspect != "chances" or record["ask"]["file"] not in RESPELT]


@cache
def game_of(name):
    return with_no_effect_confirmed(answers.game_of(name))


def procedure_of(ask, opened=game_of):
    game = answers.edited(opened(ask["file"]), ask.get("edits", ()))
    return game.procedure(ask.get("procedure", "combat"))


@cache
def result_of(text):
    ask = json.loads(text)
    return answers.resolved(procedure_of(ask), ask["inputs"])


@pytest.mark.parametrize("aspect", answers.OF_A_RESULT)
@pytest.mark.parametrize("kind", KINDS)
def test_situations(kind, aspect):
    answer = answers.OF_A_RESULT[aspect]
    compare(records_of(kind, aspect), aspect, lambda each: answer(result_of(json.dumps(each["ask"]))))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "variant"])
def test_the_same_cells_light(kind):
    def lit(record):
        tables = adapter.lit(result_of(json.dumps(record["ask"])))
        return {key: answers.shares(+cells) for key, cells in tables.items()}

    compare(read(f"files/{kind}"), "lit", lit)


@pytest.mark.parametrize("kind", KINDS)
def test_declared(kind):
    records = read(f"files/{kind}")
    compare(records, "grids", lambda each: answers.grids(game_of(each["ask"]["file"])))
    compare(records, "names", lambda each: " ".join(sorted(adapter.inputs(procedure_of(each["ask"])))))
    for fact in answers.OF_A_FILE:
        answer = answers.OF_A_PROCEDURE[fact]
        compare(records, fact, lambda each, answer=answer: answer(procedure_of(each["ask"])))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "variant"])
def test_fights(kind):
    def endings(record):
        return answers.fought(procedure_of(record["ask"]), record["ask"]["inputs"])

    compare(read(f"files/{kind}"), "endings", endings)


@pytest.mark.parametrize("kind", KINDS)
def test_saved_and_opened_again(kind, tmp_path):
    @cache
    def reopened(name, edits):
        explorer.save_game(answers.edited(game_of(name), json.loads(edits)), tmp_path / "saved.toml")
        return explorer.open_game(tmp_path / "saved.toml")

    def procedure(record):
        ask = record["ask"]
        return reopened(ask["file"], json.dumps(ask.get("edits", []))).procedure(
            ask.get("procedure", "combat")
        )

    def chances(record):
        return answers.chances(answers.resolved(procedure(record), record["ask"]["inputs"]))

    compare(records_of(kind, "chances"), "chances", chances)
    compare(read(f"files/{kind}"), "examples", lambda each: adapter.examples(procedure(each)))
