"""Voila, with a front page of our own, a Host check, a cap on visitors and no kernel left behind."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from tornado.web import RedirectHandler, authenticated
from traitlets.config import Config
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler

from explorer.core.errors import InputError
from explorer.publish.gallery import full_page, gallery_page
from explorer.publish.settings import VOILA_SETTINGS
from explorer.ui.widget import GALLERY_VARIABLE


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


class _Gallery(JupyterHandler):
    @authenticated
    def get(self) -> None:
        self.write(gallery_page())


class _Dashboard(TornadoVoilaHandler):  # type: ignore[misc]
    seated: bool = False

    async def prepare(self) -> None:
        await super().prepare()
        # Sets the cookie without which the page's request to stop its kernel is refused.
        self.xsrf_token  # noqa: B018

    @authenticated
    async def get(self) -> None:
        # A visitor whose kernel is yet to start has a seat too.
        arriving: set[_Dashboard] = self.settings["arriving"]
        seated = len(self.kernel_manager.list_kernel_ids()) + sum(not each.seated for each in arriving)
        if seated >= self.settings["most_visitors"]:
            self.set_status(503)
            self.set_header("Retry-After", "60")
            self.write(full_page())
            return
        arriving.add(self)
        try:
            async for html in self.get_generator():
                self.seated = True
                self.write(html)
                self.flush()
        finally:
            arriving.discard(self)


class RuleExplorer(Voila):  # type: ignore[misc]
    """Its name heads each line of the log."""

    routes: Mapping[str, Path]

    def init_handlers(self) -> list[Any]:
        # Voila's own last handlers, for files and for its one notebook, give way to our routes.
        handlers = [each for each in super().init_handlers()[:-1] if "/voila/files/" not in each[0]]
        for route, notebook in self.routes.items():
            options = {
                "notebook_path": notebook.name,
                "template_paths": self.template_paths,
                "config": self.config,
                "voila_configuration": self.voila_configuration,
            }
            handlers.append((self.base_url + route, _Dashboard, options))
        if "" not in self.routes:
            handlers.append((self.base_url, _Gallery))
        if self.base_url != "/":
            handlers.append((self.base_url.rstrip("/"), RedirectHandler, {"url": self.base_url}))
        return handlers


def serve(routes: Mapping[str, Path], hosting: Hosting) -> None:
    """Serve notebooks of one folder until interrupted. With no route named "", the gallery is at the root."""
    if not (hosting.local or hosting.token or hosting.public):
        raise InputError(
            f"Anyone who can reach {hosting.host} could open this. Give a --token, or say --public."
        )
    base_url = f"/{hosting.base_url.strip('/')}/".replace("//", "/")
    if "" not in routes:
        os.environ[GALLERY_VARIABLE] = base_url
    first = next(iter(routes.values()))
    server = RuleExplorer(
        config=Config(VOILA_SETTINGS),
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
            "most_visitors": hosting.most_visitors,
            "arriving": set(),
        },
    )
    server.routes = routes
    server.initialize([])
    try:
        server.start()
    except OSError as error:
        raise InputError(f"Cannot listen on {hosting.host}, port {hosting.port}: {error.strerror}.") from None
