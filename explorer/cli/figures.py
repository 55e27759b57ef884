"""`rule-explorer odds`: one situation's exact chances."""

import json
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from explorer.cli.arguments import find_procedure, settings
from explorer.model.errors import InputError, NoMeaningError
from explorer.model.inputs import Input, Number, PathInput
from explorer.model.measures import exact, percent
from explorer.model.result import Result


def _as_json(result: Result) -> str:
    procedure = result.procedure
    inputs = {
        name: value if isinstance(value, int | str) else procedure.inputs[name].write(value)
        for name, value in result.situation._asdict().items()
    }
    texts = [each.fractions for each in procedure.outcomes.values()]
    report = {
        "inputs": inputs,
        "working": list(map(str, result.lines)),
        "distributions": {
            name: {str(value): share for value, share in result.distribution(name).items()}
            for name in procedure.outcomes
        },
        "fields": list(procedure.outcomes),
        "outcomes": [
            ([str(value) if as_text else value for value, as_text in zip(end, texts, strict=True)], share)
            for end, share in result.chance.fractions().items()
        ],
    }
    return json.dumps(report, default=str)


def _as_text(result: Result) -> str:
    lines = [repr(result)]
    varies = result.withheld or len(result.chance.weights) > 1
    for name, outcome in result.procedure.outcomes.items() if varies else ():
        try:
            shares = {outcome.show(value): share for value, share in result.distribution(name).items()}
        except NoMeaningError:
            lines += ["", f"{outcome.label}: withheld"]
            continue
        width = max(map(len, shares))
        lines += ["", outcome.label]
        lines += [
            f"  {value:<{width}}  {percent(share):>6}  {exact(share)}" for value, share in shares.items()
        ]
    return "\n".join(lines)


def odds(
    procedure: Annotated[str, typer.Argument(help="Such as galicia.combat, or a game file.")],
    inputs: Annotated[list[str] | None, typer.Argument(help="Such as attack=17 flank=true.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with exact fractions.")] = False,
) -> None:
    """Print the working and the exact chances of one situation."""
    rule = find_procedure(procedure)
    result = rule(**rule.inputs.parse(settings(inputs or ())))
    print(_as_json(result) if as_json else _as_text(result))
    for notice in result.meaningless if as_json else ():
        print(f"Warning: {notice}", file=sys.stderr)


def _values(each: Input, text: str) -> Any:
    """One value; or several, written `1..40`, `0..20..5`, `woods,clear` or `all`."""
    from explorer.analysis.study import offered_values

    if isinstance(each, PathInput) or text in each.values():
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
    from explorer.render import sheets

    rule = find_procedure(procedure)
    given = {name: _values(rule.inputs[name], text) for name, text in settings(inputs or ()).items()}
    frame = analysis.sweep(rule, *measure or (), exact_=exact, **given)
    if as_csv:
        cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        rows = sheets.Sheet(list(frame.columns), cells).file_rows()
        sys.stdout.buffer.write(sheets.as_csv(rows).removeprefix(BOM_UTF8))
    else:
        frame["prohibited"] = frame["prohibited"].fillna("")
        shown = frame if frame["prohibited"].any() else frame.drop(columns="prohibited")
        print(shown.to_string(index=False, na_rep="-", float_format="{:.4f}".format))
