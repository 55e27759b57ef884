"""Compiles Python, the packages and this library, and packs them as the parcels that a page holds.

A parcel is a gzipped tar file in base64. Modules go in compiled, since compiling them would take a browser
several times as long as all the rest of its start.
"""

import gzip
import tarfile
from base64 import b64encode
from collections.abc import Generator, Mapping
from io import BytesIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

from explorer.analysis.study import stage
from explorer.runtime import packages
from explorer.runtime.packages import HERE, cached, filling

LIBRARY = HERE.parent
COMPILER = HERE / "compile.mjs"
NOTICES = HERE / "LICENSES.txt"

_UNUSED_IN_LIBRARY = {"__pycache__", "cli", "publish", "runtime", "dashboards", "notebooks", "vendor"}
_UNUSED_IN_PACKAGES = {"bin", "tests", "_examples", "_pyinstaller"}
# A page must stay under 22 MB.
UNUSED_SUBPACKAGES = (
    "numpy.f2py",
    "numpy.fft",
    "numpy.polynomial",
    "numpy.random",
    "numpy.testing",
    "pydantic.v1",
)
_USED_SUFFIXES = (".py", ".so")
_UNUSED_IN_STANDARD_LIBRARY = {
    "_pyrepl",
    "multiprocessing",
    "unittest",
    "wsgiref",
    "xmlrpc",
    "pdb.py",
    "doctest.py",
}

Files = Mapping[str, bytes]  # By path.


def _files_in(folder: Path, left_out: set[str]) -> dict[str, bytes]:
    files = {}
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder)
        if file.is_file() and left_out.isdisjoint(path.parts):
            files[path.as_posix()] = file.read_bytes()
    return files


def _zipped(files: Files) -> bytes:
    """Not compressed, as gzip does better on the whole parcel."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name), content)
    return buffer.getvalue()


def _unzipped(content: bytes) -> dict[str, bytes]:
    with ZipFile(BytesIO(content)) as archive:
        return {entry.filename: archive.read(entry) for entry in archive.infolist() if not entry.is_dir()}


def _parcel(files: Files) -> bytes:
    buffer = BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, BytesIO(content))
    return b64encode(gzip.compress(buffer.getvalue(), compresslevel=8, mtime=0))


def _compiled(files: Files, pyodide: Path) -> Generator[float, None, Files]:
    """The same files, with a `.pyc` in place of each `.py`."""
    sources = {name: content for name, content in files.items() if name.endswith(".py")}
    others = {name: content for name, content in files.items() if name not in sources}
    tools = yield from packages.javascript()
    with TemporaryDirectory() as scratch:
        source_zip = Path(scratch, "source.zip")
        compiled_zip = Path(scratch, "compiled.zip")
        source_zip.write_bytes(_zipped(sources))
        command = [*tools.run, COMPILER, pyodide, source_zip, compiled_zip]
        yield from packages.run(command, Path(scratch), "Python for the browser could not be compiled:")
        return _unzipped(compiled_zip.read_bytes()) | others


def _standard_library(pyodide: Path) -> Files:
    files = _unzipped((pyodide / "python_stdlib.zip").read_bytes())
    return {
        name: content
        for name, content in files.items()
        if _UNUSED_IN_STANDARD_LIBRARY.isdisjoint(PurePosixPath(name).parts)
    }


def _is_used(path: str) -> bool:
    subpackage = ".".join(PurePosixPath(path).parts[:2])
    return path.endswith(_USED_SUFFIXES) and subpackage not in UNUSED_SUBPACKAGES


def _licences(wheels: Path, npm: Path) -> str:
    texts = {"Rule Explorer, Pyodide, plotly.js and HiGHS": NOTICES.read_text(encoding="utf-8")}
    texts["highs-js"] = (npm / "highs" / "LICENSE").read_text(encoding="utf-8")
    texts["CodeMirror"] = (LIBRARY / "app" / "vendor" / "LICENSES.txt").read_text(encoding="utf-8")
    for record in sorted(wheels.glob("*.dist-info")):
        files = [file for file in sorted(record.rglob("*")) if file.is_file() and _is_licence(file, record)]
        texts[record.stem] = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return "\n\n".join(f"{name}\n{'=' * len(name)}\n\n{text}" for name, text in texts.items())


def _is_licence(file: Path, record: Path) -> bool:
    return file.relative_to(record).parts[0].lower().startswith(("licen", "authors"))


def _pack_python(draft: Path) -> Generator[float, None, None]:
    wheels = yield from stage(packages.wheels(), 0, 0.15)
    npm = yield from stage(packages.npm_packages(), 0.15, 0.3)
    pyodide = npm / "pyodide"

    standard_library = yield from stage(_compiled(_standard_library(pyodide), pyodide), 0.3, 0.65)
    python = _files_in(pyodide, set()) | {"python_stdlib.zip": _zipped(standard_library)}
    (draft / "python").write_bytes(_parcel(python))

    installed = _files_in(wheels, _UNUSED_IN_PACKAGES)
    used = {name: content for name, content in installed.items() if _is_used(name)}
    compiled = yield from stage(_compiled(used, pyodide), 0.65, 1)
    (draft / "packages").write_bytes(_parcel(compiled))

    (draft / "highs").write_bytes(_parcel(_files_in(npm / "highs", {"LICENSE"})))
    (draft / "licences").write_text(_licences(wheels, npm), encoding="utf-8")


def _pack_library(draft: Path, files: Files) -> Generator[float, None, None]:
    npm = yield from packages.npm_packages()
    package = {f"explorer/{name}": content for name, content in files.items()}
    compiled = yield from _compiled(package, npm / "pyodide")
    (draft / "library").write_bytes(_parcel(compiled))


def _cache_folders(library: Files) -> tuple[Path, Path]:
    """Python and the packages are kept apart from this library, which changes more often."""
    recipe = _files_in(HERE, {"__pycache__"}).values()
    names = "\n".join(library).encode()
    return cached("python", *recipe), cached("library", *recipe, names, *library.values())


def is_cached() -> bool:
    """Whether `runtime_parcels` will end at once."""
    library = _files_in(LIBRARY, _UNUSED_IN_LIBRARY)
    return all(folder.is_dir() for folder in _cache_folders(library))


def runtime_parcels() -> Generator[float, None, dict[str, str]]:
    """The parcels `python`, `packages`, `highs` and `library`, and the plain text of their `licences`."""
    library = _files_in(LIBRARY, _UNUSED_IN_LIBRARY)
    python_folder, library_folder = _cache_folders(library)
    if not python_folder.is_dir():
        with filling(python_folder) as draft:
            yield from stage(_pack_python(draft), 0, 0.8)
    if not library_folder.is_dir():
        with filling(library_folder) as draft:
            yield from stage(_pack_library(draft, library), 0.8, 1)
    files = [*python_folder.iterdir(), *library_folder.iterdir()]
    return {file.name: file.read_text(encoding="utf-8") for file in sorted(files)}
