"""The `rule-explorer` command. Each subcommand imports the heavy libraries only when it runs."""

import sys
from io import TextIOWrapper

import typer

from explorer.cli.lab import lab
from explorer.cli.odds import odds
from explorer.cli.publish import publish
from explorer.cli.serve import gallery, serve
from explorer.cli.sweep import sweep
from explorer.cli.table import table
from explorer.core.errors import ExplorerError, Prohibited

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(gallery)
app.command()(serve)
app.command()(odds)
app.command()(table)
app.command()(sweep)
app.command()(publish)
app.command()(lab)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A Windows pipe has no arrow and no ≤.
    try:
        app(prog_name="rule-explorer")
    except ExplorerError as error:
        print(f"{'Prohibited' if isinstance(error, Prohibited) else 'Error'}: {error}", file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        sys.exit(f"Error: {error.filename or ''}: {error.strerror}.")
