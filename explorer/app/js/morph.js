// Brings the page into line with new HTML while keeping its elements, so that a slider
// stays under the pointer, focus stays put, folds stay open and plots are not rebuilt.

/** @param {string} html */
export function parseHtml(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * A button is known by its action, so that the focused Undo never turns into Reset.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof Element)) return null;
  const key = node.getAttribute("data-key");
  if (key === null && node.nodeName === "BUTTON") return node.getAttribute("data-act");
  return key;
}

/** @type {(node: Node) => string} */
const kindOf = (node) => (node instanceof HTMLInputElement ? node.type : node.nodeName);

/**
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
  const wanted = new Set([...fresh.childNodes].map(keyOf));
  for (const node of [...old.childNodes]) {
    const key = keyOf(node);
    if (key && !wanted.has(key)) node.remove();
  }
  let next = old.firstChild;
  for (const node of [...fresh.childNodes]) {
    const match = counterpart(node, next);
    if (!match) {
      old.insertBefore(node, next);
      // An unkeyed stranger in this place is replaced, so that its neighbours still line up.
      if (next && !keyOf(node) && !keyOf(next)) next = dropNode(next);
      continue;
    }
    while (next && next !== match) next = dropNode(next);
    morphNode(match, node);
    next = match.nextSibling;
  }
  while (next) next = dropNode(next);
}

/**
 * The old node that a fresh one stands for: the next with its key, or else the very next, if it is alike.
 * @param {Node} node
 * @param {ChildNode | null} next
 */
function counterpart(node, next) {
  const key = keyOf(node);
  let match = next;
  while (key && match && keyOf(match) !== key) match = match.nextSibling;
  if (match && keyOf(match) === key && kindOf(match) === kindOf(node)) return match;
  return null;
}

/** @param {ChildNode} node */
function dropNode(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function morphNode(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old instanceof HTMLElement && fresh instanceof HTMLElement && old.dataset.figure) {
    old.style.height = fresh.style.height;
    old.ariaLabel = fresh.ariaLabel;
    return;
  }
  if (old instanceof HTMLElement && fresh instanceof HTMLElement && old.dataset.editor) {
    old.dataset.editor = fresh.dataset.editor;
    return;
  }
  if (old.isEqualNode(fresh)) return;
  for (const name of old.getAttributeNames()) {
    // Without the tabindex that it was given to take the focus, a card would drop it.
    const kept = name === "open" || (name === "tabindex" && old === document.activeElement);
    if (!kept && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morph(old, fresh);
}
