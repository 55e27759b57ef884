// Runs a full page's Python, away from the thread that draws, so that the page never hangs.
// A second worker with this same script solves a long program of HiGHS.

import { filesIn, importFrom } from "./parcels.js";
import { loadSolver, solveAside } from "./solver.js";

/**
 * @typedef {import("./parcels.js").Files} Files
 * @typedef {object} FileSystem The part of Emscripten's that is used here.
 * @property {(path: string) => void} mkdirTree
 * @property {(path: string, content: Uint8Array, options: object) => void} writeFile
 */

// Pyodide asks for its files at an address. None exists, and the page's policy would forbid it.
const NOWHERE = "parcel:/python/";

/** @type {(report: WorkerReport) => void} */
const tell = (report) => postMessage(report);

/** @param {unknown} error */
function fail(error) {
  console.error(error);
  tell({ failure: String(error) });
}

/** @param {Files} files */
function answerFetchesFrom(files) {
  const headers = { "Content-Type": "application/wasm" };
  globalThis.fetch = async (address) => new Response(files.get(String(address).slice(NOWHERE.length)), { headers });
  // Where a browser cannot compile it, Pyodide only logs a warning and waits for ever.
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (source, imports) => {
    const instance = instantiate(source, imports);
    instance.catch(fail);
    return instance;
  };
}

/** @param {Files} files */
async function loadPython(files) {
  answerFetchesFrom(files);
  const [loader, core] = await Promise.all([importFrom(files, "pyodide.mjs"), importFrom(files, "pyodide.asm.mjs")]);
  return loader.loadPyodide({
    indexURL: NOWHERE,
    createPyodideModule: core.default,
    lockFileContents: new TextDecoder().decode(files.get("pyodide-lock.json")),
    jsglobals: {},
  });
}

/** @type {(system: FileSystem, folder: string, files: Files) => void} */
function install(system, folder, files) {
  for (const [name, content] of files) {
    const path = `${folder}/${name}`;
    system.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    system.writeFile(path, content, { canOwn: true });
  }
}

/** @type {(start: WorkerStart) => Promise<(message: string, buffers: ArrayBuffer[]) => void>} */
async function start({ parcels, contents, item, link }) {
  const pythonFiles = await filesIn(parcels.python);
  tell({ progress: 0.25 });
  const packages = Promise.all([filesIn(parcels.library), filesIn(parcels.packages)]);
  const solve = loadSolver(parcels.highs);
  const python = await loadPython(pythonFiles);
  tell({ progress: 0.6 });

  // Starting makes little garbage, and looking for it is slow. `in_browser.py` turns the collector on again.
  python.runPython("import gc; gc.disable()");
  const folder = python.runPython("import site; site.getsitepackages()[0]");
  for (const files of await packages) install(python.FS, folder, files);
  python.registerJsModule("full_page_host", {
    parcel: (/** @type {string} */ name) => parcels[name],
    solver: {
      solve: await solve,
      solveAside: (/** @type {string} */ program, /** @type {number} */ seconds) =>
        solveAside(import.meta.url, { highs: parcels.highs, program, seconds }),
    },
    show: (/** @type {string} */ view) => tell({ view }),
    send: (/** @type {string} */ message, /** @type {Uint8Array<ArrayBuffer>[]} */ buffers) =>
      tell({ message, buffers }),
  });
  tell({ progress: 0.7 });
  return python.pyimport("explorer.app.in_browser").PageConnection(contents, item, link).receive;
}

/** @param {SolverStart} start */
async function solveOne({ highs, program, seconds }) {
  const solve = await loadSolver(highs);
  tell({ answer: solve(program, seconds) });
}

/** @type {ReturnType<typeof start>} */
let started;

addEventListener("message", async ({ data }) => {
  try {
    if (data.program) return await solveOne(data);
    if (data.parcels) started = start(data);
    const receive = await started;
    if (data.message) receive(data.message, data.buffers);
  } catch (error) {
    fail(error);
  }
});
