"""Writes the reference half of each page in docs/games: `python -m tests.games.pages`."""

from pathlib import Path

from explorer.gamefile.shipped import BUILT_IN, built_in
from explorer.model import inputs

FOLDER = Path(__file__).resolve().parents[2] / "docs" / "games"
MARK = "<!-- The rest is generated from the game's declarations: python -m tests.games.pages -->"
KINDS = {"repaired": "Repairs", "ruling": "Rulings", "printed": "As printed"}


def _table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("*", r"\*") for cell in line) + " |" for line in lines)


def _values(declared):
    if isinstance(declared, inputs.Number):
        return f"{declared.low} to {declared.high}"
    if isinstance(declared, inputs.Choice):
        return ", ".join(f"`{option}`" for option in declared.options)
    return "a list of dictionaries" if isinstance(declared, inputs.PathInput) else "flag"


def _input_rows(form, prefix=""):
    for name, declared in form.items():
        meaning = declared.title + (f". Can be greyed: {declared.needs.reason}" if declared.needs else "")
        is_path = isinstance(declared, inputs.PathInput)
        default = "one, all at defaults" if is_path else f"`{declared.default}`"
        yield [f"`{prefix}{name}`", meaning, _values(declared), default]
        if is_path:
            yield from _input_rows(declared.form, f"{name}[].")


def _ruling_row(game, ruling):
    alternatives = {
        f"`{each.name}={option}`: {words}": None
        for procedure in game.procedures
        for each in procedure.inputs.values()
        if each.ruling == ruling
        for option, words in each.options.items()
        if option != each.default
    }
    return [ruling.title, ruling.says, ruling.why, "; ".join(alternatives)]


def reference(game):
    def readers(key):
        names = [f"`{each.key}`" for each in game.procedures if key in each.tables]
        return f"Live in {', '.join(names)}" if names else "Reference"

    tables = [[table.title, f"`{key}`", readers(key)] for key, table in game.tables.items()]
    parts = ["## Tables", _table(["Table", "Key", "Use"], tables)]
    for procedure in game.procedures:
        outcomes = ", ".join(f"`{name}`" for name in procedure.outcomes)
        parts += [
            f"## `{game.key}.{procedure.key}`",
            _table(["Input", "Meaning", "The control's values", "Default"], _input_rows(procedure.inputs)),
            f"Outcomes: {outcomes}.",
        ]
    for kind, title in KINDS.items():
        if rows := [_ruling_row(game, ruling) for ruling in game.rulings if ruling.kind == kind]:
            parts.append(f"## {title}")
            if kind == "ruling":
                parts.append(
                    "These are model-made readings, not checked against the rulebook unless they say so."
                )
            width = 4 if any(row[3] for row in rows) else 3
            parts.append(
                _table(["Point", "Reading", "Why", "Alternative"][:width], [row[:width] for row in rows])
            )
    return "\n\n".join(parts)


def page(key):
    """The page as it should stand: its written opening, then the reference."""
    opening, _, _ = (FOLDER / f"{key}.md").read_text(encoding="utf-8").partition(MARK)
    return f"{opening.rstrip()}\n\n{MARK}\n\n{reference(built_in(key))}\n"


if __name__ == "__main__":
    for key in BUILT_IN:
        (FOLDER / f"{key}.md").write_text(page(key), encoding="utf-8")
