// Compiles each module in a zip file with Pyodide itself, since only the same Python can read the result.
// Arguments: the folder that holds Pyodide, the zip file to read, and the zip file to write.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [folder, source, target] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")).href);
// The columns that a traceback would underline are left out, to keep the page small.
const pyodide = await loadPyodide({ indexURL: folder, env: { PYTHONNODEBUGRANGES: "1" } });

pyodide.FS.writeFile("/source.zip", new Uint8Array(readFileSync(source)));
pyodide.runPython(`
import marshal
from importlib.util import MAGIC_NUMBER
from zipfile import ZipFile

header = MAGIC_NUMBER + bytes(12)  # The rest would date a source, which the page does not hold.
with ZipFile("/source.zip") as sources, ZipFile("/compiled.zip", "w") as compiled:
    for name in sources.namelist():
        # Docstrings and assertions are kept only in our own code, which saves 2 MB.
        optimize = 0 if name.startswith("explorer/") else 2
        code = compile(sources.read(name), name, "exec", dont_inherit=True, optimize=optimize)
        compiled.writestr(name + "c", header + marshal.dumps(code))
`);
writeFileSync(target, pyodide.FS.readFile("/compiled.zip"));
