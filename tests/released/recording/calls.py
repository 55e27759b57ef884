"""The Python calls and the commands that the release's manual names."""

from tests.released import manual

STUDIED = "galicia.combat, 'Defender retreats'"
CALLS = (
    "galicia.combat(attack=12, defense=6).mean('defender_loss')",
    "galicia.combat(attack=12, defense=6).distribution('attacker_retreat', 'defender_retreat')",
    "galicia.combat(attack=numpy.int64(12), defense=6.0, flank=numpy.True_).frame()",
    "galicia.combat(attack=1_000_000, defense=999_999).next_column()",
    "galicia.movement(path=[{'terrain': 'woods'}, {'hexside': 'bridge'}]).mean('cost')",
    "galicia.victory_points(lublin_captured=True).distribution()",
    "[galicia.GAME.tables['crt'].find('7', '1:1'), galicia.GAME.procedure('combat')().mean('attacker_loss')]",
    "[custoza.assault().distribution('winner'), custoza.fire(strength=8).frame()]",
    "custoza.cohesion_check(cohesion=8, reason='form_square').mean('passed')",
    "custoza.movement(road_movement=True, path=[{'road': 'major'}, {'terrain': 'village'}]).mean('cost')",
    "sorted(custoza.fire(strength=8).chance.then(lambda hit: custoza.assault(defender_strength=5 - "
    "hit.target_loss).chance.map(lambda end: end.winner)).fractions().items())",
    "close_combat.assault(attacker_steps=2, defender_steps=2).distribution('rounds')",
    "close_combat.assault(attacker_steps=1, defender_steps=1, dice='1d10').distribution('winner')",
    "[korsun.combat(column='8:1', quality=2).mean('uncertain'), korsun.air_supply().mean('armor_ap')]",
    "[korsun.movement().mean('cost'), korsun.actions().mean('cost')]",
    "korsun.GAME.edited({'crt': {korsun.GAME.tables['crt'].find('6', '6:1'): '-/3*B'}})"
    ".procedure('combat')(column='6:1').mean('breakthrough')",
    "galicia.combat(atack=3)",
    "galicia.combat(attack=1_000_001)",
    "galicia.combat(terrain='swamp')",
    "galicia.GAME.edited({'crt': {(0, 0): 'nonsense'}})",
    "issubclass(explorer.Prohibited, explorer.ExplorerError)",
    "sorted(explorer.combine(max, explorer.dice('d6').roll(), "
    "explorer.dice('2d6').roll(-3)).fractions().items())",
    "sorted(explorer.dice('2d6').pool(name='Ours').map(lambda faces: faces[0]).fractions().items())",
    "sorted(explorer.dice('d6').roll().then(lambda n: explorer.dice('d66').roll() if n == 6 "
    "else explorer.certain(0)).fractions().items())",
    "isinstance(explorer.certain(1), explorer.Chance)",
    "[risk(attackers=3, defenders=2).distribution(), risk(attackers=1).mean('attacker_loss')]",
    "explorer.fight(risk, attackers=5, defenders=5).frame()",
    "explorer.fight(duel, ours=3, theirs=2, drm=-1, ground='woods').distribution('result', 'attacker_left')",
    "duel(night=True)",
    "explorer.sweep(galicia.combat, attack=range(9, 14), defense=6, wasted='attack', exact=True)"
    "[['attack', 'defender_loss', 'wasted']]",
    "explorer.sweep(galicia.combat, 'loss_ratio', 'Defender retreats', "
    "'defender_loss >= 2 and attacker_loss = 0', "
    "attack=[4, 20], terrain=['clear', 'swamp']).drop(columns='prohibited')",
    "analysis.sweep(galicia.combat, attack=[6, 12], baseline=galicia.combat(flank=True), exact=True)"
    "['defender_loss']",
    "analysis.sweep(custoza.assault, 'defender_final_status >= disordered', "
    "lambda end: end.attacker_loss > 0, "
    "rear=[False, True], exact=True).drop(columns='prohibited').values.tolist()",
    f"analysis.shift_worth({STUDIED})['modifier']",
    "analysis.shift_worth(korsun.combat, 'defender_loss', exact=True)['modifier']",
    "analysis.shift_worth(custoza.assault, 'defender_loss', exact=True)['modifier']",
    f"sorted(analysis.what_matters({STUDIED}, step=2, attack=11, exact=True)[['input', "
    "'value']].values.tolist())",
    f"analysis.least({STUDIED}, '70%', attack=range(1, 41), exact=True)",
    "analysis.least(galicia.combat, 'attacker_loss', 1.4, at_most=True, attack=range(1, 41))",
    f"analysis.what_it_takes({STUDIED}, '70%', ['attack', 'flank'], attack=9)[['changes', 'reached']]",
    f"analysis.what_it_takes({STUDIED}, '99%', {{'attack': [9, 12]}})[['changes', 'reached']]",
    "(lambda fight: [fight.chance('attacker'), fight.mean_rounds, fight.measure('defender_left >= 1'), "
    "fight.by_round(exact=True)])(analysis.fight(galicia.combat, attacker_steps=3, "
    "defender_steps=3, rounds=3))",
    "explorer.fight(korsun.combat, retreat_ends=False, until=lambda ours, theirs: ours < theirs)"
    ".distribution('result')",
    "analysis.split_attack(galicia.combat, 'defender_left', first_share=0.25, attack=24, attacker_steps=20, "
    "exact=True)['defender_left']",
    "'column' in set(analysis.check_tables(galicia.combat)['kind'])",
    f"[type(each).__name__ for each in (analysis.sweep_figure({STUDIED}, attack=range(1, 5)), "
    f"analysis.what_matters_figure({STUDIED}), analysis.shift_worth_figure({STUDIED}), "
    f"analysis.what_it_takes_figure({STUDIED}, '70%', ['attack']), "
    "explorer.fight(risk).figure(), analysis.check_tables_figure(explorer.open_game('river-crossing')"
    ".procedure('combat')))]",
    "explorer.read_table('Die,1:1,2:1\\n1-2,AE,AR\\n3-4,AR,DR\\n5-6,DR,DE').game(dice='1d6')"
    ".procedure('combat')(attack=9, defense=4).distribution()",
    "(lambda widget: [widget.update(hexside='river', flank=True), widget.situation['attack'], widget.tab, "
    "widget.result.distribution('defender_retreat')])(explorer.explore(galicia.combat, attack=17))",
    "(lambda widget: [widget.update(attack=30), widget.situation['column']])"
    "(explorer.explore(galicia, column='1:1'))",
    "[explorer.explore('musket-volley').result.mean('defender_loss'), explorer.workbench().tab]",
    "[explorer.publish_page(galicia, folder / 'page.html', vary=['flank'], attack=9) and None, "
    "(folder / 'page.html').is_file()]",
)
COMMANDS = (
    "odds galicia.combat attack=17 defense=6 hexside=river flank=true --json",
    "odds galicia.movement allowance=6 'path=terrain:woods,hexside:river;terrain:clear' --json",
    "odds custoza.assault rear=true attacker_status=shaken --json",
    "odds custoza.cohesion_check cohesion=8 --json",
    "odds close_combat.assault attacker_steps=2 defender_steps=1 dice=1d10 --json",
    "odds korsun.combat infantry_attack=18 attacker_armor=2 --json",
    "odds river-crossing attack=12 defense=4 --json",
    "odds {data}/files/odds-04.toml attack=12 defense=4 heading=Clear --json",
    "odds galicia.combat attack=17 defense=6 flank=true",
    "odds galicia.combat terrain=swamp",
    "odds galicia.combat atack=3",
    "sweep galicia.combat attack=1..8 flank=all hexside=none,river defense=6 --csv",
    "sweep korsun.combat infantry_attack=4..40..12 --measure 'defender_loss>=2' --exact --csv",
    "table {data}/crt.csv --dice 2d6 --column 3:1 --drm -1 --json",
    "table {data}/crt.csv --dice 2d6 --column 1-1 --down --table 1 --json",
    "table {data}/crt.csv --dice 2d6 --column 1:2",
    "table {data}/crt.csv --column 3:1",
    "table {data}/files/odds-04.toml --header-row 'Low hill' --column 1:3 --drm 1 --json",
    "table {data}/files/odds-04.toml --header-row 1 --column 4:1 --dice d0-9 --json",
    "table {data}/files/odds-04.toml --table 2 --column Green --drm 2 --json",
    "table {data}/files/variant-01.toml --column 1:1 --json",
    "publish custoza {folder}/fire.html --static --procedure fire --vary distance firer_type=artillery",
    "publish {data}/files/odds-01.toml {folder}/dashboard",
)


def recorded():
    yield "calls", [{"ask": call, "gives": manual.called(call)} for call in CALLS]
    yield "commands", [{"ask": command, "gives": manual.run(command)} for command in COMMANDS]
