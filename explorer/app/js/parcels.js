// Opens the parcels of a page with no server. `explorer/runtime/parcels.py` packs them.

import { unzipped } from "./packed.js";

const BLOCK = 512;

/** @typedef {Map<string, Uint8Array<ArrayBuffer>>} Files By path. */

/** @type {(text: string) => Uint8Array<ArrayBuffer>} */
export function fromBase64(text) {
  const builtIn = Reflect.get(Uint8Array, "fromBase64");
  if (builtIn) return builtIn(text);
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = characters.charCodeAt(at);
  return bytes;
}

/** @type {(header: Uint8Array, start: number, length: number) => string} */
function tarField(header, start, length) {
  const [text] = new TextDecoder().decode(header.subarray(start, start + length)).split("\0", 1);
  return text;
}

/** @type {(parcel: string) => Promise<Files>} The files of a gzipped tar file in base64. */
export async function filesIn(parcel) {
  const tar = new Uint8Array(await unzipped(fromBase64(parcel)).arrayBuffer());
  const files = new Map();
  let at = 0;
  while (tar[at]) {
    const header = tar.subarray(at, at + BLOCK);
    const path = [tarField(header, 345, 155), tarField(header, 0, 100)].filter(Boolean).join("/");
    const size = Number.parseInt(tarField(header, 124, 12), 8);
    files.set(path, tar.subarray(at + BLOCK, at + BLOCK + size));
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return files;
}

/** @type {(files: Files, path: string) => Promise<any>} */
export function importFrom(files, path) {
  const source = new Blob([files.get(path) ?? ""], { type: "text/javascript" });
  return import(URL.createObjectURL(source));
}

/** @type {(source: string) => Worker} Chromium refuses a module worker at a `blob:` address in a page from disk. */
export function startWorker(source) {
  return new Worker(`data:text/javascript;charset=utf-8,${encodeURIComponent(source)}`, { type: "module" });
}
