"""The server's routes that need no kernel."""

from pathlib import Path
from typing import Any

from jupyter_server.auth.login import LoginFormHandler
from jupyter_server.base.handlers import JupyterHandler
from tornado.web import HTTPError, RequestHandler, authenticated

from explorer.publish.gallery import error_page, gallery_page, login_page
from explorer.publish.needs import picture_type, pictures


class OwnErrors(JupyterHandler):
    """Voila's error pages wait for a stylesheet from another host."""

    def write_error(self, status_code: int, **_: Any) -> None:
        self.write(error_page(status_code, home=self.base_url))


class Gallery(OwnErrors):
    @authenticated
    def get(self) -> None:
        self.write(gallery_page())


class Picture(OwnErrors):
    """A picture that the notebook shows. No other file is served."""

    def initialize(self, notebook: Path) -> None:
        self.notebook = notebook

    @authenticated
    def get(self, name: str) -> None:
        if not picture_type(name) or name not in pictures(self.notebook):
            raise HTTPError(404)
        self.set_header("Content-Type", picture_type(name))
        self.write((self.notebook.parent / name).read_bytes())


class NotFound(OwnErrors):
    async def prepare(self, **options: Any) -> None:
        await super().prepare(**options)
        raise HTTPError(404)


class Login(OwnErrors, LoginFormHandler):
    def _render(self, message: object = None) -> None:
        self.write(login_page(self.xsrf_token.decode(), refused=bool(message)))

    def _redirect_safe(self, url: str, default: str | None = None) -> None:
        # Jupyter takes any colon for the end of a scheme, which would spoil a link's `edit=crt:6:7:…`.
        super()._redirect_safe(url.replace(":", "%3A"), default)  # type: ignore[no-untyped-call]


class Robots(RequestHandler):
    def get(self) -> None:
        self.set_header("Content-Type", "text/plain")
        self.write("User-agent: *\nDisallow: /\n")
