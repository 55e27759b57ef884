"""`rule-explorer odds` and `rule-explorer sweep`: the exact chances of one situation, or of many."""

import json
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Annotated

import typer

from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.model.errors import InputError, NoMeaningError
from explorer.model.inputs import Input, Number
from explorer.model.measures import exact, percent
from explorer.model.procedure import Procedure
from explorer.model.result import Result

_RANGE = re.compile(r"(?P<low>[^.]+)\.\.(?P<high>[^.]+)(?:\.\.(?P<step>[1-9]\d{0,6}))?")


def _find_procedure(name: str) -> Procedure:
    """`galicia.combat`; or `galicia` alone, for its first procedure. A game file can stand for `galicia`."""
    source, dot, key = name.rpartition(".")
    if not dot or key.lower() == "toml":
        source, key = name, ""
    if source in BUILT_IN:
        game = built_in(source)
    else:
        from explorer.gamefile.files import open_game

        game = open_game(source)
    if key:
        return game.procedure(key)
    return game.procedures[0]


def settings(words: Iterable[str]) -> dict[str, str]:
    """`name=value` words, by name."""
    found: dict[str, str] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"Write each input as name=value, such as attack=17, not {word!r}.")
        if name in found:
            raise InputError(f"{name} is given twice.")
        found[name] = value
    return found


def _json_inputs(result: Result) -> dict[str, object]:
    inputs: dict[str, object] = {}
    for name, value in result.situation._asdict().items():
        if isinstance(value, int | str):
            inputs[name] = value
        else:
            inputs[name] = result.procedure.inputs[name].write(value)
    return inputs


def _json_outcomes(result: Result) -> list[object]:
    """Each way that it can end, with its chance. An outcome that may be a fraction is always text."""
    outcomes = result.procedure.outcomes.values()
    rows: list[object] = []
    for ending, share in result.chance.fractions().items():
        pairs = zip(ending, outcomes, strict=True)
        values = [str(value) if outcome.fractions else value for value, outcome in pairs]
        rows.append((values, float(share) if result.rounded else share))
    return rows


def _as_json(result: Result) -> str:
    fields = list(result.procedure.outcomes)
    distributions = {}
    for name in fields:
        shares = result.distribution(name)
        distributions[name] = {str(value): share for value, share in shares.items()}
    report: dict[str, object] = {
        "inputs": _json_inputs(result),
        "working": [str(line) for line in result.lines],
        "distributions": distributions,
        "fields": fields,
        "outcomes": _json_outcomes(result),
    }
    if result.rounded:
        report["rounded"] = True
    return json.dumps(report, default=str)


def _outcome_text(result: Result, name: str) -> str:
    outcome = result.procedure.outcomes[name]
    try:
        distribution = result.in_table_order(name)
    except NoMeaningError:
        return f"{outcome.label}: withheld"
    shares = {outcome.show(value): share for value, share in distribution.items()}
    return "\n".join([outcome.label, *chance_lines(shares)])


def chance_lines(shares: Mapping[str, Fraction | float]) -> list[str]:
    """A line for each result, with its percentage and its fraction in columns."""
    width = max(map(len, shares))
    return [f"  {words:<{width}}  {percent(share):>6}  {exact(share)}" for words, share in shares.items()]


def _as_text(result: Result) -> str:
    paragraphs = [repr(result)]
    is_certain = not result.withheld and len(result.chance.weights) <= 1
    if not is_certain:
        paragraphs += [_outcome_text(result, name) for name in result.procedure.outcomes]
    return "\n\n".join(paragraphs)


def odds(
    procedure: Annotated[str, typer.Argument(help="Such as galicia.combat, or a game file.")],
    inputs: Annotated[list[str] | None, typer.Argument(help="Such as attack=17 flank=true.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with exact fractions.")] = False,
) -> None:
    """Print the working and the exact chances of one situation."""
    rule = _find_procedure(procedure)
    situation = rule.inputs.parse(settings(inputs or ()))
    result = rule(**situation)
    if not as_json:
        print(_as_text(result))
        return
    print(_as_json(result))
    for notice in result.meaningless:
        print(f"Warning: {notice}", file=sys.stderr)


def _range(number: Number, written: re.Match[str]) -> range:
    low = number.parse(written["low"])
    high = number.parse(written["high"])
    if low > high:
        raise InputError(f"Write the lower end of {number.name} first: {high}..{low}.")
    return range(low, high + 1, int(written["step"] or 1))


def _values(declared: Input, text: str) -> object:
    """One value; or several, written `1..40`, `0..20..5`, `woods,clear` or `all`."""
    from explorer.analysis.study import offered_values

    if not declared.values() or text in declared.values():  # A path or a force has commas of its own.
        return declared.parse(text)
    if text == "all":
        return offered_values(declared)
    written_range = _RANGE.fullmatch(text)
    if written_range and isinstance(declared, Number):
        return _range(declared, written_range)
    if "," in text:
        return [declared.parse(word) for word in text.split(",")]
    return declared.parse(text)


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

    rule = _find_procedure(procedure)
    texts = settings(inputs or ())
    given = {name: _values(rule.inputs[name], text) for name, text in texts.items()}
    frame = analysis.sweep(rule, *measure or (), exact_=exact, **given)
    if as_csv:
        with_blanks = frame.astype(object).where(frame.notna(), None)
        sheet = sheets.Sheet(list(frame.columns), with_blanks.to_numpy().tolist())
        content = sheets.as_csv(sheet.file_rows())
        sys.stdout.buffer.write(content.removeprefix(BOM_UTF8))
        return
    frame["prohibited"] = frame["prohibited"].fillna("")
    if not frame["prohibited"].any():
        frame = frame.drop(columns="prohibited")
    print(frame.to_string(index=False, na_rep="-", float_format="{:.4f}".format))
