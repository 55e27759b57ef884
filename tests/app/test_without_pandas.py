"""The app must run in a browser, where pandas, lxml and plotly are not to be had."""

import subprocess
import sys

EVERY_TAB_AND_EXPORT = """
import sys
sys.modules.update(pandas=None, lxml=None, plotly=None)  # Importing any of them now fails.

import re
import explorer
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Action, Session
from explorer.gamefile.versions import name_version

# But for the page with Python in it, which is packed from installed files.
EXPORT = re.compile(r'<button[^>]* data-act="export-(?!page)[^>]*>')


def attribute(button, name):
    found = re.search(f' {name}="([^"]*)"', button)
    return found[1] if found else ""


def drawn(board, *action):
    board.act(Action(*action))
    while (view := board.view())["wants"]:
        pass
    assert "went wrong" not in view["html"] and not board.session.notices, (action, board.session.notices)
    return view["html"]


game = explorer.draft_table("1d6", ["1:1", "2:1"], ["AE", "DR", "DE"], {"Attacker wins": [0.5, 0.8]})
game = name_version(game, "First").edited({next(iter(game.tables)): {(0, 0): "DE"}})
board = Dashboard(Session(game), FEATURES)
board.session.is_workbench = True
board.session.options["fight.split"] = "true"
board.act(Action("pin"))
done = set()
for tab in board.tabs():
    print("tab", tab)
    for button in set(EXPORT.findall(drawn(board, "tab", "", tab))) - done:
        done.add(button)
        action = [attribute(button, name) for name in ("data-act", "data-name", "value")]
        drawn(board, *action)
        filename, content = board.session.downloads.pop()
        assert content
        print("export", filename)
"""


def test_every_tab_is_drawn_and_every_export_is_made():
    run = subprocess.run([sys.executable, "-c", EVERY_TAB_AND_EXPORT], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for tab in ("sweep", "card", "matters", "takes", "fight", "check", "targets", "versions"):
        assert f"tab {tab}\n" in run.stdout
    sheets = (
        "results sweep odds-card what-matters worth-of-a-shift the-least what-it-takes table-check endings"
    )
    for name in f"{sheets} round-by-round one-attack-or-two targets comparison".split():
        assert f"-{name}.csv\n" in run.stdout
        assert f"-{name}.xlsx\n" in run.stdout
    assert "-player-aid.html\n" in run.stdout
