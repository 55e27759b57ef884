"""Uses a dashboard as the browser does, without one."""

import json
import re
from html import unescape

from lxml import html

import explorer
from explorer.app.connection import empty_session
from explorer.app.dashboard import FEATURES, Dashboard
from explorer.app.session import Action, Session

TABLE = "Die\t1:1\t2:1\n1-2\tAE\tAR\n3-4\tAR\tDR\n5-6\tDR\tDE"


class User:
    def __init__(self, game=None):
        self.game, self.history = game, ""
        self.board = Dashboard(Session(explorer.open_game(game)) if game else empty_session(), FEATURES)
        self.session = self.board.session
        self.do("continue")

    def do(self, act, name="", value="", data=b""):
        self.board.act(Action(act, name, str(value), data))
        while True:
            view = self.board.view()
            self.history = view["history"] or self.history
            if view["wants"] != "continue":
                break
        self.html, self.link = view["html"], view["link"]
        self.text = unescape(re.sub("<[^>]*>", " ", self.html))
        assert "Something went wrong" not in self.text
        return self

    def change(self, tab, name, value=""):
        """Type in a field of a tab's forms, or press one of their buttons."""
        if self.session.tab != tab:
            self.do("tab", value=tab)
        assert self.find(f'//*[@data-act="change-{tab}"][@data-name="{name}"]'), name
        return self.do(f"change-{tab}", name, value)

    def describe(self, name, value=""):
        return self.change("describe", name, value)

    def write(self, rules, procedure="combat"):
        return self.do("tab", value="rules").do("write", procedure, rules)

    def paste(self, table=TABLE, use="new"):
        return self.do("paste", value=table).do("use-table", use)

    def find(self, path):
        return html.fromstring(self.html).xpath(path)

    def sheet(self):
        """What the Rules editor is given."""
        return json.loads(self.find("//@data-editor")[0])

    def reloaded(self):
        again = User(self.game).do("open", value=self.link)
        assert again.session.notices == []
        return again.do("resume", value=self.history) if self.history else again

    def figures(self):
        """The headline figures, each with any difference from the baseline."""
        self.do("tab", value=self.session.focus)
        cards = re.findall(r'class="[^"]*rx-headline\b[^"]*".*?</div>', self.html)
        assert cards
        return [" ".join(re.sub("<[^>]*>|^[^>]*>", " ", card).split()) for card in cards]

    def chances(self, outcome):
        return self.session.result().distribution(outcome)

    def wins(self):
        return self.chances("winner").get("attacker", 0) * 36

    def saved(self):
        self.do("save-game")
        return self.session.downloads.pop().content
