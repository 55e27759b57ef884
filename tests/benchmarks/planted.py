"""How many planted faults the table check finds: `python -m tests.benchmarks.planted`.

Each cell of a table is overwritten in turn. A far fault copies the farther end of its column, a
near one the cell three rolls away. A fault is found if a new warning points at that cell alone.
"""

from collections import Counter
from itertools import product

from explorer.analysis.checks import check_order, survey, usual_measures
from explorer.analysis.study import finish
from explorer.gamefile.files import open_game
from explorer.gamefile.shipped import examples
from explorer.games import custoza, galicia, korsun

TABLES = {
    "Galicia, combat": (galicia.combat, "crt"),
    "Korsun, combat": (korsun.combat, "crt"),
    "Korsun, armor": (korsun.combat, "armor"),
    "Custoza, assault": (custoza.assault, "assault"),
    "Custoza, fire": (custoza.fire, "fire"),
}
PARTS = ("First roll", "Middle", "Last roll")


def blamed(procedure, key, witness):
    report = finish(check_order(procedure, procedure.tables[key], witness, usual_measures(procedure)))
    return {each.cells[0] for each in report.findings if len(each.cells) == 1}


def planted(procedure, key, far):
    """For each fault: its part of the table, whether it was found, and whether a sound cell was blamed."""
    table = procedure.tables[key]
    witness = finish(survey(procedure, procedure.inputs.defaults))[key].witness
    before, places, last = blamed(procedure, key, witness), table.bands.rising, len(table.lines) - 1
    for line, (at, place) in product(range(last + 1), enumerate(places)):
        cell, low = table.cell(line, place), 2 * at < len(places)
        if far:
            source = table.cell(line, places[-1 if low else 0])
        else:
            source = table.cell(line, places[min(at + 3, len(places) - 1) if low else max(at - 3, 0)])
        if cell in before or table.value(*source) == table.value(*cell):
            continue
        faulty = procedure.with_tables({key: table.edited({cell: table.cells[source[0]][source[1]]})})
        new = blamed(faulty, key, witness) - before
        yield PARTS[(at > 0) + (at == len(places) - 1)], cell in new, bool(new - {cell})


def main():
    own = {name: open_game(path).procedures[0] for name, path in examples().items()}
    tables = TABLES | {name: (each, each.column.table) for name, each in own.items()}
    print(f"| Table | Fault | {' | '.join(PARTS)} | A sound cell blamed |\n|---|---|--:|--:|--:|--:|")
    for (name, (procedure, key)), far in product(tables.items(), (True, False)):
        faults = list(planted(procedure, key, far))
        every, found = Counter(each[0] for each in faults), Counter(each[0] for each in faults if each[1])
        shares = " | ".join(f"{found[part]} of {every[part]}" for part in PARTS)
        wrong = sum(each[2] for each in faults)
        print(f"| {name} | {'far' if far else 'near'} | {shares} | {wrong} |", flush=True)


if __name__ == "__main__":
    main()
