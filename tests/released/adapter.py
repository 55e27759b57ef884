"""All that these tests need from behind the documented calls. When internals change, change only this."""

from collections import Counter, defaultdict

from explorer.core.inputs import Choice, Number, Path


def lit(result):
    """The chance that a roll reaches each cell: {table: {(row, column): chance}}, summed over the rolls."""
    tables = defaultdict(Counter)
    for light in result.lights:
        tables[light.table].update(light.cells)
    return tables


def used(result):
    """The cells that are read whatever the dice show: {table: {(row, column), ...}}."""
    return result.working.used


def procedure_keys(game):
    return [procedure.key for procedure in game.procedures]


def _inputs(form):
    described = {}
    for name, each in form.items():
        if isinstance(each, Path):
            default = [step._asdict() for step in each.default]
            described[name] = {"default": default, "step": _inputs(each.form)}
        elif isinstance(each, Number):
            described[name] = {"default": each.default, "from": each.low, "to": each.high, "most": each.most}
        elif isinstance(each, Choice):
            described[name] = {"default": each.default, "options": list(each.options)}
        else:
            described[name] = {"default": each.default}
        if each.ruling:
            described[name]["ruling"] = each.ruling.title
    return described


def inputs(procedure):
    """Each input's default, its range, options or steps, and the title of any ruling that it switches."""
    return _inputs(procedure.inputs)


def terms(procedure):
    """The same for what a fight asks besides; None if the procedure cannot be fought on."""
    return procedure.carry_over and _inputs(procedure.carry_over.inputs)


def outcomes(procedure):
    """Each outcome in order, with its values in order if they are text."""
    return [
        [name, *(value for value in each.names or () if isinstance(value, str))]
        for name, each in procedure.outcomes.items()
    ]


def examples(procedure):
    """Each example's name in order, with its inputs that are off their defaults, as a link writes them."""
    form = procedure.inputs
    return [
        [title, {name: form[name].write(value) for name, value in form.changes(form.fill(values)).items()}]
        for title, values in procedure.examples.items()
    ]


def headlines(result):
    """Each headline figure's exact value, by its label, in order."""
    return {each.label: each.of(result.chance) for each in result.procedure.headlines}


def headline_labels(procedure):
    return [each.label for each in procedure.headlines]


def ruling_titles(procedure):
    return [each.title for each in procedure.rulings]
