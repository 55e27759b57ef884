"""nbval checks the lessons' cells. These check their prose and their folded solutions."""

import json
import re

import pytest

from explorer.publish.notebooks import copy_notebooks, shipped

LESSONS = sorted(shipped("notebooks").glob("*.ipynb"))
SOLUTION = re.compile(r"```python\n(.*?)```\n\n```text\n(.*?)```", re.DOTALL)
FOLDED = re.compile(r"<details><summary>.*?</details>", re.DOTALL)
FIGURE = re.compile(r"\d+\.\d+%|\b\d\.\d\d+\b")

pytestmark = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)


def sources(lesson, kind):
    cells = json.loads(lesson.read_text(encoding="utf-8"))["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == kind]


def test_solutions_print_what_they_say(lesson, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in sources(lesson, "code"):
        exec(code, names)
    solutions = SOLUTION.findall("\n".join(sources(lesson, "markdown")))
    assert solutions
    for code, printed in solutions:
        capsys.readouterr()
        exec(code, names)
        assert capsys.readouterr().out == printed


def test_figures_in_the_prose_are_printed_by_a_checked_cell(lesson):
    cells = json.loads(lesson.read_text(encoding="utf-8"))["cells"]
    printed = "".join("".join(output.get("text", "")) for cell in cells for output in cell.get("outputs", ()))
    prose = SOLUTION.sub("", "\n".join(sources(lesson, "markdown")))
    assert printed
    assert set(FIGURE.findall(prose)) <= set(FIGURE.findall(printed))


def test_answers_in_the_prose_are_folded_away(lesson):
    prose = "\n".join(sources(lesson, "markdown"))
    assert "## The answer\n\n<details>" in prose
    assert FIGURE.findall(FOLDED.sub("", prose)) == []
    assert SOLUTION.findall(FOLDED.sub("", prose)) == []


def test_the_learner_s_copy_shows_nothing_until_it_is_run(lesson, tmp_path):
    copy_notebooks(tmp_path)
    copy = tmp_path / lesson.name
    cells = json.loads(copy.read_text(encoding="utf-8"))["cells"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
    for kind in ("code", "markdown"):
        assert sources(copy, kind) == sources(lesson, kind)


def test_no_widget_state_is_stored(lesson):
    assert "jupyter.widget" not in lesson.read_text(encoding="utf-8")
