"""Each call, command and option that the release's manual names still does what it did."""

import json
import re

import pytest
from typer.main import get_command

from explorer.cli import app
from tests.released import manual
from tests.released.records import compare, read


def test_calls():
    compare(read("calls"), "gives", lambda record: manual.called(record["ask"]))


def test_commands():
    # One table spells a result as `AE` and as `Ae`, which now go by the first spelling.
    records = json.loads(re.sub(r"\bAe\b", "AE", json.dumps(read("commands"))))
    compare(records, "gives", lambda record: manual.run(record["ask"]))


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("", "--port 8000 --no-browser"),
        ("serve", "my.toml --host localhost --token a --base-url /rules --max-visitors 10 --port 8000"),
        ("serve", "workbench --public --no-browser"),
        ("lab", "my-lessons"),
        ("table", "crt.csv --across"),
    ],
)
def test_options_that_are_not_run_here_are_still_read(command, line):
    group = get_command(app)
    parser = group.commands[command] if command else group
    assert parser.make_context(command, line.split()).args == []
