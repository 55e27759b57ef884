// HiGHS in a full page, as `design/solver.py` calls it. Programs and answers are JSON.

import { filesIn, importFrom } from "./parcels.js";

const FEASIBLE = 2;

/**
 * @typedef {object} Program
 * @property {[most: number, whole: boolean][]} variables
 * @property {[variables: number[], coefficients: number[], least: number, most: number][]} rows
 * @property {number[]} costs
 * @property {number[]} start Values of the first variables in a known solution.
 * @property {Record<string, number | boolean>} options
 */

/** @param {Program} program */
function modelData({ variables, rows, costs }) {
  const size = { numCols: variables.length, numRows: rows.length };
  const starts = [0];
  for (const [indices] of rows) starts.push(starts[starts.length - 1] + indices.length);
  const indices = rows.flatMap((row) => row[0]);
  const values = rows.flatMap((row) => row[1]);
  const hasWholeVariables = variables.some(([, whole]) => whole);
  return {
    ...size,
    colCost: costs,
    colLower: variables.map(() => 0),
    colUpper: variables.map(([most]) => most),
    rowLower: rows.map((row) => row[2]),
    rowUpper: rows.map((row) => row[3]),
    matrix: { ...size, format: "csr", starts, indices, values },
    integrality: hasWholeVariables ? variables.map(([, whole]) => Number(whole)) : undefined,
  };
}

/** @type {(parcel: string) => Promise<(text: string, seconds: number) => string>} */
export async function loadSolver(parcel) {
  const files = await filesIn(parcel);
  const { default: load } = await importFrom(files, "highs.mjs");
  const compiled = await WebAssembly.compile(files.get("highs.wasm") ?? new Uint8Array());
  /** @type {(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) => void} */
  const instantiateWasm = (imports, done) => done(new WebAssembly.Instance(compiled, imports));
  const highs = await load({ instantiateWasm });
  const { optimal, infeasible, timeLimit } = highs.constants.modelStatus;

  return (text, seconds) => {
    /** @type {Program} */
    const program = JSON.parse(text);
    const model = highs.createModel(modelData(program));
    try {
      model.options.set({ ...program.options, time_limit: seconds });
      if (program.start.length) model.setSolution({ indices: [...program.start.keys()], values: program.start });
      const { modelStatus } = model.run();
      const timedOut = modelStatus === timeLimit;
      if (model.info.get("primal_solution_status") !== FEASIBLE) {
        return JSON.stringify({ values: null, proved: modelStatus === infeasible, timedOut });
      }
      const values = [...model.getSolution().colValue];
      return JSON.stringify({ values, cost: model.getObjectiveValue(), proved: modelStatus === optimal, timedOut });
    } finally {
      model.dispose();
    }
  };
}

/**
 * Solves in a new worker, which can be stopped at any moment.
 * @param {string} address Of a worker's script that answers a `SolverStart`.
 * @param {SolverStart} start
 */
export function solveAside(address, start) {
  const worker = new Worker(address, { type: "module" });
  const solving = { done: false, answer: "", callerPauses: false, stop: () => worker.terminate() };
  worker.addEventListener("message", ({ data }) => Object.assign(solving, { done: true, answer: data.answer ?? "" }));
  worker.addEventListener("error", () => Object.assign(solving, { done: true }));
  setTimeout(() => Object.assign(solving, { callerPauses: true }));
  worker.postMessage(start);
  return solving;
}
