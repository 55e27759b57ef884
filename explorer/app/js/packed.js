// Large parts reach the page gzipped, from the kernel or from the page's own file.

/** @param {BufferSource} gzipped */
export function unzipped(gzipped) {
  return new Response(new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** @param {BufferSource} gzipped */
async function runPackedScript(gzipped) {
  const source = new Blob([await unzipped(gzipped).arrayBuffer()], { type: "text/javascript" });
  const script = Object.assign(document.createElement("script"), { src: URL.createObjectURL(source) });
  await new Promise((resolve, reject) => {
    Object.assign(script, { onload: resolve, onerror: reject });
    document.head.append(script);
  });
  URL.revokeObjectURL(script.src);
}

/**
 * One copy serves every explorer on the page. It is shared only once it has come, since a host may never answer.
 * @param {string} name
 * @param {Host} host
 */
export async function loadScript(name, host) {
  window.ruleExplorerScripts ??= {};
  const scripts = window.ruleExplorerScripts;
  if (!Object.hasOwn(scripts, name)) {
    const packed = await host.fetchScript(name);
    scripts[name] ??= runPackedScript(packed);
  }
  await scripts[name];
}
