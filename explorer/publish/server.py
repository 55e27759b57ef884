"""Voila, with a front page of our own, a Host check, a cap on visitors and no kernel left behind."""

import logging
import os
import re
import webbrowser
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from threading import Thread

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from nbconvert.filters.ansi import strip_ansi
from tornado.web import RedirectHandler
from traitlets.config import Config
from voila.app import Voila

from explorer.app.widget import GALLERY_VARIABLE
from explorer.model.errors import InputError
from explorer.publish.folder import VOILA_SETTINGS, Settings
from explorer.publish.routes import (
    CLAIM_ROUTE,
    Claim,
    DashboardHandler,
    Gallery,
    Goodbye,
    Login,
    NotFound,
    Picture,
    Robots,
    Seats,
)

TEMPLATE = Path(__file__).with_name("dashboard.html.j2")
WHERE_TO_LOOK = "The error is printed in the terminal where rule-explorer is running."

Route = tuple[object, ...]  # A pattern, a handler, and perhaps its options.


def _tidy_cell_error(record: logging.LogRecord) -> bool:
    """A log filter. Voila logs a failed cell as raw data, under the server's own traceback."""
    if not record.exc_info:
        return True
    _, error, _ = record.exc_info
    cell_traceback = getattr(error, "traceback", None)
    if isinstance(cell_traceback, str):
        record.msg = "The notebook stopped. %s"
        record.args = (strip_ansi(cell_traceback),)
        record.exc_info = None
    return True


class ReportingConnection(ZMQChannelsWebsocketConnection):
    """Logs the errors that come once the page is open, as from a button's or a slider's callback."""

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[bytes]) -> None:
        _identities, parts = self.session.feed_identities(outgoing_msg)
        _signature, header, _parent, _metadata, content, *_buffers = parts
        if self.session.unpack(header)["msg_type"] == "error":
            traceback = "\n".join(self.session.unpack(content)["traceback"])
            self.log.error("A callback in the notebook failed.\n%s", strip_ansi(traceback))
        super().handle_outgoing_message(stream, outgoing_msg)


@dataclass(frozen=True)
class Hosting:
    """Where the server listens, and whom it lets in."""

    host: str
    port: int
    token: str
    public: bool
    base_url: str
    most_visitors: int
    open_browser: bool

    @property
    def local(self) -> bool:
        """Whether only this machine can reach it."""
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


class RuleExplorer(Voila):  # type: ignore[misc]
    """Its name heads each line of the log."""

    routes: Mapping[str, Path]
    most_visitors: int

    def init_settings(self) -> dict[str, object]:
        settings: dict[str, object] = super().init_settings()
        return settings | {"seats": Seats(self.most_visitors, self.kernel_manager)}

    def init_handlers(self) -> list[Route]:
        base = self.base_url
        # The first match wins, so a lone dashboard hides the gallery.
        handlers: list[Route] = [
            (f"{base}voila/api/shutdown/(.*)", Goodbye),
            *self._voila_routes(),
            *self._dashboard_routes(),
            (base, Gallery),
            (f"{base}login", Login),
            (rf"{base}{CLAIM_ROUTE}(\w+)", Claim),
            (rf"(?:/|{base})robots\.txt", Robots),
            (f"(?:{base.rstrip('/')}|/)", RedirectHandler, {"url": base, "permanent": False}),
        ]
        if "" in self.routes:
            handlers.append((f"{base}(.+)", Picture, {"notebook": self.routes[""]}))
        handlers.append((".*", NotFound))
        return handlers

    def _voila_routes(self) -> list[Route]:
        """Those for kernels and scripts: not its files, its login or its one notebook."""
        kept = (f"{self.base_url}api/", f"{self.base_url}voila/")
        routes = []
        for route in super().init_handlers():
            pattern = route[0]
            if pattern.startswith(kept) and "/files/(" not in pattern:
                routes.append(route)
        return routes

    def _dashboard_routes(self) -> list[Route]:
        routes: list[Route] = []
        for name, notebook in self.routes.items():
            options = {
                "notebook_path": notebook.name,
                "template_paths": [str(TEMPLATE.parent), *self.template_paths],
                "config": self.config,
                "voila_configuration": self.voila_configuration,
            }
            routes.append((self.base_url + name, DashboardHandler, options))
        return routes

    def _url(self, ip: str) -> str:
        if ":" in ip:
            ip = f"[{ip}]"
        return f"http://{ip}:{self.port}{self.base_url}"

    def launch_browser(self) -> None:
        # Voila's own doubles the base URL, and goes through a file that a sandboxed browser cannot read.
        listens_everywhere = self.ip in ("", "0.0.0.0", "::")
        url = self._url("localhost" if listens_everywhere else self.ip)
        Thread(target=webbrowser.open, args=(url, 2), daemon=True).start()


def _checked_base_url(given: str) -> str:
    """It becomes part of each route's pattern, and a browser rewrites other characters than these."""
    path = re.sub("/+", "/", f"/{given}/")
    is_plain = re.fullmatch(r"[\w/.~%@:=,-]+", path, re.ASCII)
    if not is_plain or "://" in given or "/." in path:
        raise InputError(f"--base-url takes a plain path, such as /rules, not {given!r}.")
    return path


def serve(routes: Mapping[str, Path], hosting: Hosting, settings: Settings = VOILA_SETTINGS) -> None:
    """Serve notebooks of one folder until interrupted. With no route named "", the gallery is at the root."""
    if not (hosting.local or hosting.token or hosting.public):
        raise InputError(
            f"Anyone who can reach {hosting.host} could open this. Give a --token, or say --public."
        )
    base_url = _checked_base_url(hosting.base_url)
    if "" not in routes:
        os.environ[GALLERY_VARIABLE] = base_url
    first = next(iter(routes.values()))
    our_page: Settings = {
        "VoilaExporter": {"template_file": TEMPLATE.name},
        "VoilaExecutor": {"cell_error_instruction": WHERE_TO_LOOK},
    }
    # Voila's parts log through the one `instance`. Without it, they log nothing.
    server = RuleExplorer.instance(
        config=Config(settings | our_page),
        kernel_websocket_connection_class=ReportingConnection,
        # Voila would read a voila.json or voila.py last, and let it override the token, port and address.
        config_file_paths=[],
        notebook_path=str(first),
        root_dir=str(first.parent),
        ip=hosting.host,
        port=hosting.port,
        base_url=base_url,
        token=hosting.token or None,
        open_browser=hosting.open_browser,
        tornado_settings={
            # On localhost, a foreign Host header means that another site's page is knocking.
            "allow_remote_access": not hosting.local or hosting.public or bool(hosting.token),
        },
    )
    server.routes = routes
    server.most_visitors = hosting.most_visitors
    server.initialize([])
    server.log.addFilter(_tidy_cell_error)
    try:
        server.start()
    except OSError as error:
        raise InputError(f"Cannot listen on {hosting.host}, port {hosting.port}: {error.strerror}.") from None
