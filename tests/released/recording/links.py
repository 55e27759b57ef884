"""Links of version 1, written by the release's own dashboard or typed as its manual describes."""

from random import Random

from explorer.ui.workbench.bench import describe

from explorer.ui.session import Action
from tests.released import adapter, answers
from tests.released.recording.games import GAMES, KEYS, walks_on_routed
from tests.released.records import DATA, brief, read

# Study tabs appear only with figures that the release had right.
TYPED = {
    "galicia": (
        "",
        "attack=9",
        "v=1&attack=9",
        "v=1&game=galicia&tab=combat&attack=17&shift_order=hold_first&movement.allowance=6&theme=dark",
        "v=1&edit=crt:6:7:-/R2&attack=24&pin=1&pin.attack=12&pin.edit=crt:6:5:-/R3",
        "v=1&chart.combat-0=at_least&dice.combat=3+4+2+5&attack=12&hexside=River&flank=yes",
        "v=1&column=3:1&defender_steps=9",
        "v=1&tab=movement&allowance=6&path=terrain:woods,hexside:river;terrain:clear",
        "v=1&tab=fight&about=combat&attack=8&defense=4&defender_steps=3&fight.rounds=1"
        "&fight.retreat_ends=false&fight.defender_breaks_at=1",
        "v=1&tab=fight&attack=14&fight.levels_per_step=2&fight.level_cost=step&fight.attacker_breaks_at=2"
        "&fight.share=30&fight.measure=defender_left",
        "v=1&tab=sweep&about=combat&attack=13&sweep.across=attack&sweep.up=flank&sweep.style=lines"
        "&study.measure=event&study.1=defender_loss&study.1.is=>=&study.1.value=2",
        "v=1&tab=takes&attack=9&takes.percent=70&takes.least=attack&allow.flank=false&study.measure=event"
        "&study.1=defender_retreat&study.1.value=1",
        "v=1&tab=matters&attack=9&matters.step=2&study.measure=loss_ratio",
        "v=1&tab=charts&attack=9",
    ),
    "custoza": (
        "",
        "v=1&tab=fight&about=assault&fight.fire_strength=9&fight.firer=artillery&fight.fire_distance=2"
        "&fight.retreat_ends=false&attacker_strength=3&defender_strength=3",
        "v=1&tab=sweep&about=fire&strength=11&sweep.across=strength&study.measure=target_loss",
        "v=1&tab=fire&strength=12&assault.rear=true&dice.fire=5+6",
    ),
    "close_combat": (
        "",
        "v=1&dice=1d10&attacker_steps=3&dice.assault=7+2",
        "v=1&tab=fight&about=assault&attacker_steps=3&defender_steps=2&fight.retreat_ends=false",
    ),
    "korsun": (
        "",
        "v=1&tab=fight&about=combat&infantry_attack=20&attacker_steps=3&defender_steps=3&fight.rounds=2",
        "v=1&tab=sweep&about=combat&infantry_attack=14&sweep.show=wasted&study.measure=defender_loss",
    ),
}
FILES = ("odds-04", "odds-17", "percent-05", "difference-08", "firepower-03", "names-04")
VARIANTS = ("variant-02", "variant-04", "variant-06", "variant-08")


def _record(page, link):
    board = adapter.open_link(page, link)
    shown, (result, pinned) = adapter.shown(board), adapter.results(board)
    assert not shown["notices"], (link, shown["notices"])
    figures = [figure for figure, _ in shown["figures"]]
    notes = [note.split()[-1] for _, note in shown["figures"] if "against pinned" in note]
    record = {"ask": {"page": page, "link": link}, "tab": shown["tab"], "figures": figures}
    record |= {"chances": brief(answers.chances(result))}
    return record | ({"pinned": brief(answers.chances(pinned)), "pinned_figures": notes} if pinned else {})


def _written(page, key, random):
    """What the address bar holds after a user sets a situation, pins it, edits a cell and moves on."""
    name = key.split(".")[1]
    situations, edits = read(f"situations/{key}"), read(f"edits/{key}")
    for index in range(6):
        board = adapter.open_link(page, f"?v=1&tab={name}")
        session = board.session
        session.change(random.choice(situations)["ask"], afresh=True)
        if index % 3 == 1:
            session.pin()
        for _ in range(index // 2):
            inputs = dict(random.choice(edits)["ask"])
            [(table, row, column, text)] = inputs.pop("edits")
            session.edit({**session.edits, table: {(row, column): text}})
            session.change(inputs, afresh=True)
            if index == 5 and not session.baseline:
                session.pin()
        if not any(map(walks_on_routed, adapter.results(board))):
            yield adapter.shown(board)["link"]


def _own_games(page, name, random):
    """A game file opened on a dashboard rides in the fragment."""
    board = adapter.open_link(page, "")
    board.act(Action("open-game", value=name, data=(DATA / "files" / f"{name}.toml").read_bytes()))
    yield adapter.shown(board)["link"]
    if name in VARIANTS:
        return
    asks = [each["ask"] for each in read(f"files/{name.split('-')[0]}") if "lit" in each]
    first, second = random.sample([each["inputs"] for each in asks if each["file"] == f"{name}.toml"], 2)
    board.session.change(first, afresh=True)
    board.session.pin()
    board.session.edit({"crt": {(2, column): "DE" for column in range(5)}})
    board.session.change(second, afresh=True)
    yield adapter.shown(board)["link"]
    board.session.change({"attacker_steps": 3, "defender_steps": 3})
    board.act(Action("tab", value="fight"))
    yield adapter.shown(board)["link"]


def _redescribed():
    """The baseline is another game than the one on show, so the fragment holds both."""
    board = adapter.open_link("workbench", "")
    path = DATA / "files" / "odds-01.toml"
    board.act(Action("open-game", value=path.name, data=path.read_bytes()))
    board.session.pin()
    description = board.session.game.description
    describe(board.session, description.but(tables=[description.tables[0].but(dice="1d4")]))
    board.show("combat")
    return adapter.shown(board)["link"]


def recorded():
    random = Random("links")
    for page, variant in zip(GAMES, VARIANTS, strict=True):
        links = [f"?{query}" for query in TYPED[page]]
        links += [link for key in KEYS if key.startswith(f"{page}.") for link in _written(page, key, random)]
        links += _own_games(page, variant, random)
        yield f"links/{page}", [_record(page, link) for link in links]
    links = [link for name in (*FILES, VARIANTS[0]) for link in _own_games("workbench", name, random)]
    yield "links/workbench", [_record("workbench", link) for link in [*links, _redescribed()]]
