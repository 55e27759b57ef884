// Brings the page into line with new HTML while keeping its elements, so that a slider
// stays under the pointer, focus stays put, folds stay open and charts are not rebuilt.

function morph(root, html, holdValues) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(root, template.content, holdValues);
}

function morphChildren(old, fresh, holdValues) {
  const keyOf = (node) => node.dataset?.key;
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
    morphNode(match, node, holdValues);
    next = match.nextSibling;
  }
  while (next) next = dropNode(next);
}

function dropNode(node) {
  const following = node.nextSibling;
  node.remove();
  return following;
}

function morphNode(old, fresh, holdValues) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.dataset.figure) return;
  const isField = old.matches("input, select, textarea");
  const value = fresh.value;
  const typing = isField && old === document.activeElement && old.dataset.typed;
  for (const { name } of [...old.attributes]) {
    if (name !== "open" && !(typing && name === "data-typed") && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morphChildren(old, fresh, holdValues);
  if (!isField || holdValues || typing || old.type === "file") return;
  if (old.type === "checkbox") old.checked = fresh.checked;
  else if (old.value !== value) old.value = value;
}
