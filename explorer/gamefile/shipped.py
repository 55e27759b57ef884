"""The games that come with the library, and variants of the built-in ones."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

from explorer.gamefile.document import Document, InputEntry, Original, ProcedureEntry, TableEntry
from explorer.gamefile.edits import Edits, Values, with_procedure, without
from explorer.gamefile.game import Game, build
from explorer.gamefile.tables import laid_out
from explorer.gamefile.toml_text import comments_in
from explorer.model.errors import unknown
from explorer.model.notation import identifier

FOLDER = Path(__file__).parents[1] / "games"
BUILT_IN = ("galicia", "custoza", "close_combat", "korsun")
# Small invented games to copy and change, one for each common way of settling a fight.
_NAMES = (
    "odds_table",
    "two_tables",
    "return_fire",
    "surprise",
    "fire_and_morale",
    "opposed",
    "buckets",
    "blocks",
    "symbols_and_cards",
    "land_battle",
    "fleets",
    "block_battle",
    "counters",
)
STARTERS = {name: FOLDER / "starters" / f"{name}.toml" for name in _NAMES}


def examples() -> dict[str, Path]:
    """The plain tables that come with the library, by name."""
    return {path.stem: path for path in sorted((FOLDER / "examples").glob("*.toml"))}


def _text(key: str) -> str:
    if key not in BUILT_IN:
        raise unknown("game", key, BUILT_IN)
    return (FOLDER / f"{key}.toml").read_text(encoding="utf-8")


@cache
def printed_document(key: str) -> Document:
    """A built-in game's document: the variant of it that changes nothing."""
    data = tomllib.loads(_text(key))
    return Document.checked({**without(data, "format"), "variant_of": key})


@cache
def built_in(key: str) -> Game:
    """A built-in game, as printed."""
    return build(printed_document(key))


def printed_game(game: Game) -> Game | None:
    """The built-in game that this is, or is a variant of."""
    if game.document and game.document.variant_of:
        return built_in(game.document.variant_of)
    return None


def game_from(document: Document) -> Game:
    """The game of any document. A variant's changed cells are read as edits of the printed tables are."""
    if not document.variant_of:
        return build(document)
    unedited, edits = apart_from_edits(document)
    if not edits:
        return unedited
    return unedited.edited(edits)


def apart_from_edits(variant: Document) -> tuple[Game, Edits]:
    """A variant with its cells as printed, and the edits that make it what it is."""
    printed = built_in(variant.variant_of)
    tables = printed_document(variant.variant_of).tables
    return printed.revised(variant.but(tables=tables)), printed.edits_to(variant)


def with_rulings(variant: Document, key: str, rulings: Mapping[str, object]) -> Document:
    """A variant in which some rulings of a procedure start switched another way."""
    form = built_in(variant.variant_of).procedure(key).inputs
    switches = form.rulings(form.defaults)
    for name in rulings:
        if name not in switches:
            raise unknown("ruling", name, switches)
    printed_inputs = printed_document(variant.variant_of).procedures[key].inputs
    inputs = dict(variant.procedures[key].inputs)
    usual = form.written(switches)
    for name, value in form.written(form.read(rulings)).items():
        entry = printed_inputs[name]
        if isinstance(entry, InputEntry) and value != usual[name]:
            entry = entry.but(default=value)
        inputs[name] = entry
    return with_procedure(variant, key, variant.procedures[key].but(inputs=inputs))


def own_situations(document: Document, key: str) -> dict[str, Values]:
    """A procedure's named situations, less those that came with a built-in game."""
    situations = document.procedures[key].situations
    if not document.variant_of:
        return dict(situations)
    given = printed_document(document.variant_of).procedures[key].situations
    return {name: values for name, values in situations.items() if given.get(name) != values}


def without_situation(document: Document, key: str, name: str) -> Document:
    """A named situation forgotten. A built-in game's own of that name comes back."""
    situations = without(own_situations(document, key), name)
    if document.variant_of:
        for given, values in printed_document(document.variant_of).procedures[key].situations.items():
            situations.setdefault(given, values)
    return with_procedure(document, key, document.procedures[key].but(situations=situations))


def copied(variant: Document) -> Document:
    """A built-in game, or a variant of one, as the user's own. It keeps the comments of both files."""
    title = f"{variant.title[:180]} (my copy)"
    own_comments = "".join(f"{comment}\n" for comment in comments_in(variant.original.text))
    original = Original(own_comments + _text(variant.variant_of))
    return variant.but(title=title, variant_of="", original=original)


_PRICE = re.compile(r"\d+(\.\d+)?")
_PLAIN_BATTLE = """\
# A first guess at the rules. Change any line.
attacker_left, defender_left = attackers, defenders
while attacker_left and defender_left:
    attacker_hits = hits(attacker_left, "{die}", at_most="{attack}")  # [to_hit]
    defender_hits = hits(defender_left, "{die}", at_most="{defence}")  # [to_hit]
    attacker_left = lose(attacker_left, defender_hits, order=attacker_order)
    defender_left = lose(defender_left, attacker_hits, order=defender_order)
    if not total(attacker_left, "{attack}") and not total(defender_left, "{defence}"):
        break  # nobody who is left can hit.

winner = "neither"
if attacker_left and not defender_left:
    winner = "attacker"
elif defender_left and not attacker_left:
    winner = "defender"
attacker_{lost} = total(attackers, "{cost}") - total(attacker_left, "{cost}")
defender_{lost} = total(defenders, "{cost}") - total(defender_left, "{cost}")
"""


def _column_like(columns: Collection[str], *starts: str) -> str | None:
    return next((column for column in columns if column.startswith(starts)), None)


def battle_of(roster: Sequence[Sequence[str]]) -> Document:
    """A first game for a roster: both sides fire until one is gone. How a unit hits is a ruling."""
    headings, *rows = roster
    titles = {identifier(heading): heading for heading in headings[1:]}
    columns = {identifier(heading): cells for heading, *cells in list(zip(*roster, strict=True))[1:]}
    numbers = {column: cells for column, cells in columns.items() if all(map(str.isdecimal, cells))}
    prices = [column for column, cells in columns.items() if all(map(_PRICE.fullmatch, cells))]
    cost = _column_like(prices, "cost", "price", "points")
    factors = [column for column in numbers if column not in (cost, "steps")] or list(numbers)
    attack = _column_like(factors, "att", "off", "fire") or factors[0]
    defence = _column_like(factors, "def") or attack
    highest = max(int(cell[:9]) for cell in numbers[attack] + numbers[defence])
    die = next((f"d{sides}" for sides in (6, 10, 20) if highest <= sides), "d100")

    lost = "cost" if cost else "loss"
    rules = _PLAIN_BATTLE.format(die=die, attack=attack, defence=defence, cost=cost or "steps", lost=lost)
    force = InputEntry(force="units", default=", ".join(row[0] for row in rows[:5]))
    order = InputEntry(order="units")
    battle = ProcedureEntry(
        outcomes=("winner", f"attacker_{lost}", f"defender_{lost}", "attacker_left", "defender_left"),
        rules=rules,
        inputs={"attackers": force, "attacker_order": order, "defenders": force, "defender_order": order},
    )
    to_hit = f"Each unit throws a {die}. It hits on its {titles[attack]} or less when attacking, "
    to_hit += f"and on its {titles[defence]} or less when defending."
    tables = {"units": TableEntry(grid=laid_out(roster))}
    return Document(
        title="My battle", procedures={"battle": battle}, tables=tables, rulings={"to_hit": to_hit}
    )
