// A view describes its elements, and `patch` changes only what differs. Text stays text.

/**
 * @typedef {Record<string, string | number | boolean>} Attributes
 * @typedef {string | {name: string, attributes: Attributes, children: Spec[]}} Spec
 */

/**
 * A node with what it was made from, since reading the document back is slow.
 * @typedef {{spec: Spec, node: Element | Text, children: Drawn[]}} Drawn
 */

/** @type {WeakMap<Element, Drawn[]>} */
const drawn = new WeakMap();

/** @param {string} name @param {Attributes} attributes @param {Spec[]} children @returns {Spec} */
export function h(name, attributes = {}, ...children) {
  return { name, attributes, children };
}

/** @param {string | number} value @param {string} text */
export function option(value, text) {
  return h("option", { value }, text);
}

/**
 * Make these the children of an element.
 * @param {Element} parent
 * @param {Spec[]} specs
 */
export function patch(parent, specs) {
  if (!drawn.has(parent)) parent.replaceChildren();
  drawn.set(parent, redrawn(parent, drawn.get(parent) ?? [], specs));
}

/** @param {string} id @param {Spec[]} specs */
export function fill(id, ...specs) {
  patch(byId(id), specs);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * An input, a list to choose from or a text area.
 * @param {string} id
 */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Only where they differ, since setting even an equal value can cost a new layout.
 * @template {object} T
 * @param {T} element
 * @param {Partial<T>} properties
 */
export function assign(element, properties) {
  for (const key in properties) {
    if (element[key] !== properties[key]) Object.assign(element, { [key]: properties[key] });
  }
}

/**
 * What Python put in the page.
 * @param {string} id
 */
export function embedded(id) {
  return JSON.parse(byId(id).textContent);
}

/**
 * Whether an event came from an element of this kind.
 * @param {Event} event
 * @param {string} selector
 */
export function isFrom(event, selector) {
  return event.target instanceof Element && event.target.matches(selector);
}

/**
 * Keep the room that an element has needed, so that what is below it stays still.
 * @param {HTMLElement} element
 */
export function keepHeight(element) {
  element.style.minHeight = `${element.getBoundingClientRect().height}px`;
}

/**
 * Set a table in smaller type, as far as that stays legible, before it has to scroll sideways.
 * @param {Element} box
 */
export function shrinkToFit(box) {
  const { style } = /** @type {HTMLElement} */ (box);
  style.removeProperty("--fit");
  if (box.scrollWidth <= box.clientWidth) return;
  style.setProperty("--fit", String(Math.max(0.7, box.clientWidth / box.scrollWidth - 0.02)));
}

/** @param {Element} parent @param {Drawn[]} children @param {Spec[]} specs */
function redrawn(parent, children, specs) {
  while (children.length > specs.length) children.pop()?.node.remove();
  specs.forEach((spec, i) => {
    const old = children[i];
    if (!old || nameOf(old.spec) !== nameOf(spec)) {
      children[i] = blank(spec, parent);
      if (old) old.node.replaceWith(children[i].node);
      else parent.append(children[i].node);
    }
    if (children[i].spec !== spec) update(children[i], spec);
  });
  return children;
}

/** @param {Spec} spec @param {Element} parent @returns {Drawn} */
function blank(spec, parent) {
  if (typeof spec === "string") return { spec: "", node: new Text(), children: [] };
  const node = document.createElementNS(parent.namespaceURI, spec.name);
  return { spec: h(spec.name), node, children: [] };
}

/** @param {Drawn} part @param {Spec} spec of the same kind */
function update(part, spec) {
  const before = part.spec;
  part.spec = spec;
  if (typeof spec === "string" || typeof before === "string") {
    part.node.nodeValue = String(spec);
    return;
  }
  const element = /** @type {Element} */ (part.node);
  for (const key in spec.attributes) {
    const [value, old] = [spec.attributes[key], before.attributes[key]];
    if (value !== old) element.setAttribute(key, String(value));
  }
  for (const key in before.attributes) if (!(key in spec.attributes)) element.removeAttribute(key);
  redrawn(element, part.children, spec.children);
}

/** @param {Spec} spec */
function nameOf(spec) {
  return typeof spec === "string" ? "" : spec.name;
}
