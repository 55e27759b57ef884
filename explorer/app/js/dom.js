// Finding elements and hearing their events, with the types that the checker needs.

/** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
export const findAll = (root, selector) => [
  .../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector)),
];

/** @type {(root: ParentNode, selector: string) => HTMLElement | null} */
export const find = (root, selector) => root.querySelector(selector);

/** @type {(element: Element, selector: string) => HTMLElement | null} */
export const closest = (element, selector) => element.closest(selector);

/**
 * @template {keyof HTMLElementEventMap} K
 * @param {HTMLElement} root
 * @param {K} kind
 * @param {(target: HTMLElement, event: HTMLElementEventMap[K]) => void} listener
 */
export function listen(root, kind, listener) {
  root.addEventListener(kind, (event) => listener(/** @type {HTMLElement} */ (event.target), event));
}

/** @type {(filename: string | undefined, content: BlobPart) => void} */
export function download(filename, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
