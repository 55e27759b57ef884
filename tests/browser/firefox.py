"""Drives an installed Firefox by WebDriver BiDi. Playwright can drive only a build of its own."""

import json
import re
import shutil
import subprocess
import tempfile
from base64 import b64decode
from contextlib import closing, contextmanager
from pathlib import Path

from websocket import create_connection

from tests.browser.driver import PATIENCE_SECONDS, wait_until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


class FirefoxTab:
    def __init__(self, socket):
        self._socket = socket
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]
        self._call(
            "browsingContext.setViewport", context=self._context, viewport={"width": 1440, "height": 900}
        )

    def _call(self, method, **parameters):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        reply = json.loads(self._socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        """The value of an expression, which must be a text, a number or a truth value."""
        target = {"context": self._context}
        done = self._call("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert done["type"] == "success", done
        return done["result"].get("value")

    def wait_for(self, selector):
        wait_until(lambda: self.evaluate(f"!!document.querySelector({selector!r})"), f"{selector} shows")

    def text(self, selector):
        return self.evaluate(f"document.querySelector({selector!r}).textContent")

    def click(self, selector):
        self.evaluate(f"document.querySelector({selector!r}).click()")

    def pdf(self):
        """The page as it is printed on A4, at 100%."""
        paper = {"page": {"width": 21, "height": 29.7}, "shrinkToFit": False}
        return b64decode(self._call("browsingContext.print", context=self._context, **paper)["data"])

    def screenshot(self):
        return b64decode(self._call("browsingContext.captureScreenshot", context=self._context)["data"])


@contextmanager
def firefox(downloads):
    """One tab of a headless Firefox, which saves what it downloads in the given folder."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        preferences = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
        lines = [
            f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()
        ]
        Path(profile, "user.js").write_text("\n".join(lines))
        log = Path(profile, "log")
        command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
            try:
                wait_until(lambda: re.search(r"ws://\S+\n", log.read_text()), "Firefox listens")
                address = re.search(r"ws://\S+", log.read_text())[0]
                socket = create_connection(f"{address}/session", PATIENCE_SECONDS, suppress_origin=True)
                with closing(socket):
                    yield FirefoxTab(socket)
            finally:
                process.terminate()
