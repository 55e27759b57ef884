// Brings the page into line with new HTML while keeping its elements, so that a slider
// stays under the pointer, focus stays put, folds stay open and charts are not rebuilt.

function parseHtml(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

function morph(root, fresh, holdValues) {
  morphChildren(root, fresh);
  if (!holdValues) root.querySelectorAll("input:not([type=file]), select, textarea").forEach(resetField);
}

// What the user left in a field gives way to what the HTML says, unless they are still typing.
function resetField(field) {
  if (field.typed && field === document.activeElement) return;
  if (field.type === "checkbox") field.checked = field.defaultChecked;
  else if (field.options) field.selectedIndex = Math.max([...field.options].findIndex((each) => each.defaultSelected), 0);
  else if (field.value !== field.defaultValue) field.value = field.defaultValue;
}

function morphChildren(old, fresh) {
  const keyOf = (node) => node.getAttribute?.("data-key") ?? null;
  const wanted = new Set([...fresh.childNodes].map(keyOf));
  for (const node of [...old.childNodes]) if (keyOf(node) && !wanted.has(keyOf(node))) node.remove();
  let next = old.firstChild;
  for (const node of [...fresh.childNodes]) {
    let match = next;
    if (keyOf(node)) while (match && keyOf(match) !== keyOf(node)) match = match.nextSibling;
    if (!match || match.nodeName !== node.nodeName || keyOf(match) !== keyOf(node) || match.type !== node.type) {
      old.insertBefore(node, next);
      // An unkeyed stranger in this place is replaced, so that its neighbours still line up.
      if (next && !keyOf(node) && !keyOf(next)) next = dropNode(next);
      continue;
    }
    while (next !== match) next = dropNode(next);
    morphNode(match, node);
    next = match.nextSibling;
  }
  while (next) next = dropNode(next);
}

function dropNode(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function morphNode(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.dataset.figure) {
    old.style.height = fresh.style.height;
    old.ariaLabel = fresh.ariaLabel;
    return;
  }
  if (old.isEqualNode(fresh)) return;
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const name of fresh.getAttributeNames()) {
    const value = fresh.getAttribute(name);
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, fresh);
}
