"""`rule-explorer odds`: one situation's exact chances."""

import json
import sys
from typing import Annotated

import typer

from explorer.cli.arguments import find_procedure, settings
from explorer.core.errors import NoMeaningError
from explorer.core.measures import exact, percent
from explorer.core.result import Result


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
