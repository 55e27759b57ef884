"""Voila, with a front page of our own, a Host check, a cap on visitors and no kernel left behind."""

import os
import re
import webbrowser
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from threading import Thread
from typing import Any

from tornado.web import RedirectHandler
from traitlets.config import Config
from voila.app import Voila

from explorer.app.widget import GALLERY_VARIABLE
from explorer.model.errors import InputError
from explorer.publish.notebooks import (
    VOILA_SETTINGS,
    WHERE_TO_LOOK,
    ReportingConnection,
    Settings,
    tidy_cell_error,
)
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


@dataclass(frozen=True)
class Hosting:
    host: str
    port: int
    token: str
    public: bool
    base_url: str
    most_visitors: int
    open_browser: bool

    @property
    def local(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


class RuleExplorer(Voila):  # type: ignore[misc]
    """Its name heads each line of the log."""

    routes: Mapping[str, Path]
    most_visitors: int

    def init_settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = super().init_settings()
        return settings | {"seats": Seats(self.most_visitors, self.kernel_manager)}

    def init_handlers(self) -> list[Any]:
        base = self.base_url
        # Of Voila's own we keep those for kernels and scripts: not its files, its login or its one notebook.
        kept = (f"{base}api/", f"{base}voila/")
        handlers = [
            each for each in super().init_handlers() if each[0].startswith(kept) and "/files/(" not in each[0]
        ]
        for route, notebook in self.routes.items():
            options = {
                "notebook_path": notebook.name,
                "template_paths": [str(TEMPLATE.parent), *self.template_paths],
                "config": self.config,
                "voila_configuration": self.voila_configuration,
            }
            handlers.append((base + route, DashboardHandler, options))
        pictures = [(f"{base}(.+)", Picture, {"notebook": self.routes[""]})] if "" in self.routes else []
        # The first match wins, so a lone dashboard hides the gallery.
        return [
            (f"{base}voila/api/shutdown/(.*)", Goodbye),
            *handlers,
            (base, Gallery),
            (f"{base}login", Login),
            (rf"{base}{CLAIM_ROUTE}(\w+)", Claim),
            (rf"(?:/|{base})robots\.txt", Robots),
            (f"(?:{base.rstrip('/')}|/)", RedirectHandler, {"url": base, "permanent": False}),
            *pictures,
            (".*", NotFound),
        ]

    def _url(self, ip: str) -> str:
        return f"http://{f'[{ip}]' if ':' in ip else ip}:{self.port}{self.base_url}"

    def launch_browser(self) -> None:
        # Voila's own doubles the base URL, and goes through a file that a sandboxed browser cannot read.
        url = self._url("localhost" if self.ip in ("", "0.0.0.0", "::") else self.ip)
        Thread(target=webbrowser.open, args=(url, 2), daemon=True).start()


def serve(routes: Mapping[str, Path], hosting: Hosting, settings: Settings = VOILA_SETTINGS) -> None:
    """Serve notebooks of one folder until interrupted. With no route named "", the gallery is at the root."""
    if not (hosting.local or hosting.token or hosting.public):
        raise InputError(
            f"Anyone who can reach {hosting.host} could open this. Give a --token, or say --public."
        )
    base_url = re.sub("/+", "/", f"/{hosting.base_url}/")
    # It becomes part of each route's pattern, and a browser rewrites other characters.
    if (
        "://" in hosting.base_url
        or "/." in base_url
        or not re.fullmatch(r"[\w/.~%@:=,-]+", base_url, re.ASCII)
    ):
        raise InputError(f"--base-url takes a plain path, such as /rules, not {hosting.base_url!r}.")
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
    server.log.addFilter(tidy_cell_error)
    try:
        server.start()
    except OSError as error:
        raise InputError(f"Cannot listen on {hosting.host}, port {hosting.port}: {error.strerror}.") from None
