"""Fetches the pinned packages through pip and npm, so that the user's own mirror settings hold."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from time import monotonic
from typing import NamedTuple

from platformdirs import user_cache_path

from explorer.model.errors import ExplorerError

CACHE_VARIABLE = "RULE_EXPLORER_CACHE"
HERE = Path(__file__).parent
WHEEL_PINS = HERE / "wheels.txt"
NPM_PINS = HERE / "npm.json"
DENO_PINS = HERE / "deno.txt"

OLDEST_NODE = 20
USUAL_SECONDS = 10  # For one command, whose progress can only be guessed.
_FOR_PYODIDE = ("--platform=pyemscripten_2026_0_wasm32", "--platform=win32", "--python-version=3.14")

Command = Sequence[str | Path]


class RuntimeUnavailableError(ExplorerError):
    """Python for the browser could not be fetched or prepared."""


class JavaScript(NamedTuple):
    """The commands that install the packages of a `package.json`, and that run a script."""

    install: Command
    run: Command


def cache_folder() -> Path:
    """Where all that is fetched and compiled is kept. It can be deleted at any time."""
    chosen = os.environ.get(CACHE_VARIABLE)
    if chosen:
        return Path(chosen).expanduser().absolute()
    return user_cache_path("rule-explorer", appauthor=False)


def cached(kind: str, *basis: bytes) -> Path:
    """The cache's folder for one kind of thing, named after all that it is made from."""
    digest = sha256()
    for content in basis:
        digest.update(sha256(content).digest())
    return cache_folder() / f"{kind}-{digest.hexdigest()[:16]}"


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Yields a draft that becomes `folder` only once it is whole."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".draft-", dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            yield draft
            draft.rename(folder)
    except OSError as error:
        if folder.is_dir():
            return  # Another process has made the same meanwhile.
        raise RuntimeUnavailableError(
            f"Cannot write to the cache in {folder.parent}: {error.strerror}. "
            f"Set {CACHE_VARIABLE} to another folder."
        ) from None


def run(command: Command, folder: Path, failure: str) -> Generator[float, None, None]:
    """Runs a command as a job. If it fails, the error says `failure` and quotes its last lines."""
    deno_settings = {"DENO_DIR": str(folder / ".deno"), "DENO_TLS_CA_STORE": "system,mozilla"}
    environment = {**deno_settings, "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1", **os.environ}
    began = monotonic()
    with TemporaryFile() as log:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        try:
            while process.poll() is None:
                seconds = monotonic() - began
                yield seconds / (seconds + USUAL_SECONDS)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.1)
        finally:
            process.kill()
            process.wait()
        if process.returncode != 0:
            log.seek(0)
            last_lines = log.read().decode(errors="replace").strip().splitlines()[-4:]
            raise RuntimeUnavailableError("\n".join([failure, *last_lines]))


def _could_not_fetch(client: str) -> str:
    return (
        "The first full page needs the network, to fetch Python for the browser. "
        f"The small page that --vary makes needs none. {client} could not fetch it, and said:"
    )


def _pip_install(pins: Path, target: Path, *options: str) -> Generator[float, None, None]:
    pinned = ("--require-hashes", "--no-deps", "--only-binary=:all:", f"--requirement={pins}")
    plain = (
        "--quiet",
        "--no-compile",
        "--no-user",
        "--no-input",
        "--disable-pip-version-check",
        "--retries=2",
    )
    command = (sys.executable, "-m", "pip", "install", *pinned, *plain, f"--target={target}", *options)
    yield from run(command, target.parent, _could_not_fetch("pip"))


def _installed_node() -> JavaScript | None:
    node = shutil.which("node")
    npm = shutil.which("npm")
    if not node or not npm:
        return None
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
    major = version.removeprefix("v").partition(".")[0]
    if not major.isdecimal() or int(major) < OLDEST_NODE:
        return None
    return JavaScript([npm, "install", "--ignore-scripts", "--no-audit", "--fetch-retries=1"], [node])


def javascript() -> Generator[float, None, JavaScript]:
    """Node.js and npm if the machine has them. If not, Deno, which its makers publish as a wheel."""
    node = _installed_node()
    if node:
        return node
    folder = cached("deno", DENO_PINS.read_bytes())
    if not folder.is_dir():
        with filling(folder) as draft:
            yield from _pip_install(DENO_PINS, draft)
    deno = next(folder.glob("*/deno*.exe"), folder / "bin" / "deno")
    return JavaScript([deno, "install"], [deno, "run", "--no-config", "--allow-all"])


def wheels() -> Generator[float, None, Path]:
    """A folder of the Python packages, as they would be installed in a browser."""
    folder = cached("wheels", WHEEL_PINS.read_bytes())
    if not folder.is_dir():
        with filling(folder) as draft:
            yield from _pip_install(WHEEL_PINS, draft, *_FOR_PYODIDE)
    return folder


def npm_packages() -> Generator[float, None, Path]:
    """A folder that holds `pyodide` and `highs`, each with its pinned files and no others."""
    folder = cached("npm", NPM_PINS.read_bytes())
    if folder.is_dir():
        return folder
    tools = yield from javascript()
    pins = json.loads(NPM_PINS.read_bytes())
    versions = {package: pin["version"] for package, pin in pins.items()}
    with filling(folder) as draft:
        project = draft.parent
        (project / "package.json").write_text(json.dumps({"dependencies": versions}), encoding="utf-8")
        yield from run(tools.install, project, _could_not_fetch(Path(tools.install[0]).stem))
        for package, pin in pins.items():
            for name, digest in pin["sha256"].items():
                _copy_checked(project / "node_modules" / package / name, draft / package, digest)
    return folder


def _copy_checked(file: Path, folder: Path, digest: str) -> None:
    if not file.is_file() or sha256(file.read_bytes()).hexdigest() != digest:
        raise RuntimeUnavailableError(
            f"The {file.name} that was fetched for {folder.name} does not have the pinned hash, "
            "so it was not used."
        )
    folder.mkdir(exist_ok=True)
    shutil.copyfile(file, folder / file.name)
