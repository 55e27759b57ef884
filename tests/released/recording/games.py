"""The built-in games: what they declare, and seeded situations with and without edited cells."""

from collections import Counter, defaultdict
from itertools import cycle, product
from random import Random

import explorer
from explorer.core.trace import trace
from tests.released import adapter, answers
from tests.released.records import brief

GAMES = ("galicia", "custoza", "close_combat", "korsun")
KEYS = [f"{game}.{key}" for game in GAMES for key in adapter.procedure_keys(explorer.open_game(game))]
MOST_EDITS_A_TABLE = 30
# Between them these give every kind of cell something new to say.
REWRITES = (
    *("7", "0", "-", "+3", "-3", "3 right", "2 left", "×3", "×1/3", "1/2", "AL2", "DL2, DR3, DD", "2S1"),
    *("2S1 / 2S1", "cc2 / cc2", "+3 / R5", "+2.R1 / -2", "2/3", "Prohibited", "Halved", "Yes", "No"),
    *("Open", "Blocked", "Optional", "Mandatory"),
)


def draw(inputs, random, highest=None):
    """Some inputs at random, so that plain and crowded situations both turn up. Defaults are left out."""
    crowding = random.choice((0.15, 0.3, 0.5, 0.8))
    values = {}
    for name, each in inputs.items():
        if "step" in each:
            values[name] = [draw(each["step"], random) for _ in range(random.randint(1, 4))]
        elif random.random() > (0.12 if name == "column" else crowding):
            continue
        elif "from" in each:
            top = random.choice([each["to"]] * 6 + [each["from"] + 5] * 3 + [each["to"] * 4])
            values[name] = random.randint(each["from"], min(top, each["most"], highest or top))
        else:
            values[name] = random.choice(each["options"]) if "options" in each else not each["default"]
    return {name: value for name, value in values.items() if value != inputs[name]["default"]}


def _under_every_ruling(inputs, random, count):
    rulings = {name: each for name, each in inputs.items() if "ruling" in each}
    others = {name: each for name, each in inputs.items() if name not in rulings}
    choices = cycle(product(*(each["options"] for each in rulings.values())))
    for _ in range(count):
        ruled = zip(rulings.items(), next(choices), strict=True)
        yield draw(others, random) | {name: it for (name, each), it in ruled if it != each["default"]}


def answered(ask, result):
    aspects = answers.OF_A_RESULT if result else {"chances": answers.chances}
    lighting = {name: answer(result) for name, answer in answers.LIGHTING.items() if result}
    return {"ask": ask} | {name: brief(answer(result)) for name, answer in aspects.items()} | lighting


def walks_on_routed(result):
    """The release wrongly let a unit that was certain to rout finish its march, so that is not recorded."""
    marches = result and {"steps_made", "final_status"} <= set(result.procedure.outcomes)
    return marches and list(result.distribution("final_status")) == ["routed"]


def _situations(procedure, pool, plain):
    """About `plain` of the pool, few of them prohibited; then each that shows a cell or setting anew."""
    declared, seen = adapter.inputs(procedure), Counter()
    for inputs, result in pool:
        shown = [cell for cell in answers.cells_read(result) if seen[cell] < 2]
        for name, value in inputs.items():
            setting = name, value if "options" in declared[name] else None, bool(result)
            if seen[setting] < (20 if "ruling" in declared[name] else 5):
                without = answers.resolved(procedure, {key: it for key, it in inputs.items() if key != name})
                shown += [setting] * (answers.chances(without) != answers.chances(result))
        if shown or seen[bool(result)] < (plain if result else plain // 12):
            seen.update([*shown, bool(result)])
            yield answered(inputs, result)


def _telling_edit(key, cell, trials, random):
    """An edit to the cell, with a situation whose chances it changes."""
    table, row, column = cell
    cells = explorer.open_game(key.split(".")[0]).tables[table].cells
    neighbours = sorted({*(each[column] for each in cells), *cells[row]} - {cells[row][column]})
    texts = [*random.sample(neighbours, min(len(neighbours), 4)), *REWRITES]
    for text in random.sample(texts, len(texts)):
        try:
            procedure = answers.procedure_of(key, [[*cell, text]])
        except explorer.ExplorerError:
            continue
        for inputs, before in trials:
            after = answers.resolved(procedure, inputs)
            if answers.chances(after) != answers.chances(before) and not walks_on_routed(after):
                return {"ask": {"edits": [[*cell, text]], **inputs}, "chances": brief(answers.chances(after))}
    return None


def _edits(key, pool, random):
    reading = defaultdict(list)
    for inputs, result in pool:
        for cell in answers.cells_read(result):
            reading[cell].append((inputs, result))
    forbidden = [each for each in pool if not each[1]][:150]
    for name, table in answers.procedure_of(key).tables.items():
        cells = [(name, *cell) for cell in product(range(len(table.rows)), range(len(table.columns)))]
        lit = [cell for cell in cells if cell in reading]
        for cell in (
            sorted(random.sample(lit, MOST_EDITS_A_TABLE)) if table.dice and lit[MOST_EDITS_A_TABLE:] else lit
        ):
            yield _telling_edit(key, cell, reading[cell][:25], random)
        for cell in cells:
            if table.cells[cell[1]][cell[2]] in ("Prohibited", "Blocked") and cell not in reading:
                yield _telling_edit(key, cell, forbidden, random)


def _dice(pool, random):
    """A link can carry typed dice, so the order in which a rule reads them is part of the release."""
    for inputs, result in [each for each in pool if each[1]][:60]:
        if faces := trace(result.chance, random=random).faces:
            yield {"ask": {"faces": faces, **inputs}, "outcome": answers.played(result, faces)}


def recorded():
    for name in GAMES:
        game = explorer.open_game(name)
        yield f"tables/{name}", [{"ask": key, "grid": answers.grid(it)} for key, it in game.tables.items()]
    for key in KEYS:
        procedure, random = answers.procedure_of(key), Random(key)
        facts = answers.OF_A_PROCEDURE.items()
        yield f"declared/{key}", [{"ask": key, name: answer(procedure)} for name, answer in facts]
        declared = adapter.inputs(procedure)
        drawn = [{}, *_under_every_ruling(declared, random, 2500)]
        distinct = {repr(inputs): inputs for inputs in drawn}.values()
        pool = [(inputs, answers.resolved(procedure, inputs)) for inputs in distinct]
        pool = [each for each in pool if not walks_on_routed(each[1])]
        plain = 300 if procedure.carry_over or key == "custoza.fire" else 90
        yield f"situations/{key}", _situations(procedure, pool, plain)
        yield f"edits/{key}", filter(None, _edits(key, pool, random))
        if procedure.favour:
            yield f"dice/{key}", _dice(pool, random)
