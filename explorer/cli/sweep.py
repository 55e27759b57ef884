"""`rule-explorer sweep`: a row of figures for each combination of some inputs."""

import re
import sys
from codecs import BOM_UTF8
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from explorer.cli.arguments import find_procedure, settings
from explorer.core.errors import InputError
from explorer.core.inputs import Input, Number, Path


def _values(each: Input, text: str) -> Any:
    """One value; or several, written `1..40`, `0..20..5`, `woods,clear` or `all`."""
    from explorer.analysis.sweeps import offered_values

    if isinstance(each, Path) or text in each.values():
        return each.parse(text)
    if text == "all":
        return offered_values(each)
    if isinstance(each, Number) and (run := re.fullmatch(r"([^.]+)\.\.([^.]+)(?:\.\.([1-9]\d{0,6}))?", text)):
        low, high = each.parse(run[1]), each.parse(run[2])
        if low > high:
            raise InputError(f"Write the lower end of {each.name} first: {high}..{low}.")
        return range(low, high + 1, int(run[3] or 1))
    values: Sequence[Any] = [each.parse(word) for word in text.split(",")]
    return values if len(values) > 1 else values[0]


def sweep(
    procedure: Annotated[str, typer.Argument(help="A game and procedure, such as galicia.combat.")],
    inputs: Annotated[
        list[str] | None, typer.Argument(help="Such as attack=1..40 flank=all hexside=none,river defense=6.")
    ] = None,
    measure: Annotated[
        list[str] | None, typer.Option(help="Add a column: loss_ratio, or an event like 'defender_loss>=2'.")
    ] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Print fractions, not decimals.")] = False,
) -> None:
    """Print each outcome's mean for every combination of the inputs that are given several values."""
    from explorer import analysis
    from explorer.files import export

    rule = find_procedure(procedure)
    given = {name: _values(rule.inputs[name], text) for name, text in settings(inputs or ()).items()}
    frame = analysis.sweep(rule, *measure or (), exact_=exact, **given)
    if as_csv:
        sys.stdout.buffer.write(export.as_csv(export.frame_rows(frame)).removeprefix(BOM_UTF8))
    else:
        frame["prohibited"] = frame["prohibited"].fillna("")
        shown = frame if frame["prohibited"].any() else frame.drop(columns="prohibited")
        print(shown.to_string(index=False, na_rep="-", float_format="{:.4f}".format))
