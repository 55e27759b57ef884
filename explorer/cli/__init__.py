"""The `rule-explorer` command. Each subcommand imports the heavy libraries only when it runs."""

import os
import sys
from io import TextIOWrapper

import typer

from explorer.cli.figures import odds, sweep
from explorer.cli.publish import publish
from explorer.cli.serve import gallery, lab, serve
from explorer.cli.table import table
from explorer.model.errors import ExplorerError, Prohibited

CLOSED_PIPE_STATUS = 141  # What a shell reports for any other program whose pipe closes.

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(gallery)
app.command()(serve)
app.command()(odds)
app.command()(table)
app.command()(sweep)
app.command()(publish)
app.command()(lab)


def _run() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A Windows pipe has no arrow and no ≤.
    try:
        app(prog_name="rule-explorer")
    except SystemExit as ending:
        # Typer and rich catch a closed pipe, and leave with the status of an error.
        if isinstance(ending.__context__, BrokenPipeError):
            raise ending.__context__ from None
        print(end="", flush=True)  # Now, while a failure can still be put in words.
        raise


def _in_words(error: OSError) -> str:
    cause = error.strerror or str(error)
    if error.filename:
        return f"{error.filename}: {cause}"
    return cause


def main() -> None:
    """Runs the command, and turns what a user can put right into one line and a status."""
    try:
        _run()
    except Prohibited as reason:
        sys.exit(f"Prohibited: {reason}")
    except ExplorerError as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: There is not enough memory for this. Try a smaller job.")
    except OSError as error:
        # Python would try the unwritten output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            sys.exit(CLOSED_PIPE_STATUS)  # The reader, such as `head`, has all that it wants.
        sys.exit(f"Error: {_in_words(error)}.")
