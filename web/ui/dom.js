// Describes elements as plain values, and brings the page into line with them. Text is only ever set as text.

/** @typedef {Record<string, unknown>} Props */
/** @typedef {{ tag: string, props: Props, children: Child[] }} Tree */
/** @typedef {Tree | string | number | boolean | null | undefined | Children} Child */
/** @typedef {{ [index: number]: Child, length: number }} Children */

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "checked", "props"]);

/** @type {WeakMap<Node, { key: string, props: Props }>} */
const drawn = new WeakMap();

/**
 * @param {string} selector A tag and its classes, such as `p.hint.small`.
 * @param {Props | null} [props] Attributes and `on…` handlers, and `key`, `ref` and `style` as an object.
 * @param {Child[]} children
 * @returns {Tree}
 */
export function h(selector, props, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  return { tag, props: { ...props, class: [...classes, props?.class].filter(Boolean).join(" ") || null }, children };
}

/**
 * A child that is left out keeps its place, so that its neighbours keep their elements, focus and scroll.
 * @param {Child} child
 * @param {string} path
 * @returns {[string, Tree | string][]}
 */
function flatten(child, path) {
  if (Array.isArray(child)) return child.flatMap((one, index) => flatten(one, `${path}/${one?.props?.key ?? index}`));
  if (typeof child === "number" || (typeof child === "string" && child)) return [[path, String(child)]];
  return child && typeof child === "object" && "tag" in child ? [[`${path} ${child.tag}`, child]] : [];
}

/**
 * @param {Element | ShadowRoot} parent
 * @param {Child} children
 */
export function render(parent, children) {
  const wanted = new Map(flatten([children], ""));
  /** @type {Map<string, ChildNode>} */
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = drawn.get(node)?.key ?? "";
    if (wanted.has(key)) kept.set(key, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, tree] of wanted) {
    const node = kept.get(key) ?? create(tree, parent);
    if (typeof tree !== "string") patch(/** @type {HTMLElement} */ (node), tree);
    else if (node.nodeValue !== tree) node.nodeValue = tree;
    drawn.set(node, { key, props: typeof tree === "string" ? {} : tree.props });
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Tree | string} tree
 * @param {Node} parent
 */
function create(tree, parent) {
  if (typeof tree === "string") return new Text();
  return tree.tag === "svg" || parent instanceof SVGElement
    ? document.createElementNS(SVG, tree.tag)
    : document.createElement(tree.tag);
}

/**
 * @param {HTMLElement} element
 * @param {Tree} tree
 */
function patch(element, { tag, props, children }) {
  const before = drawn.get(element)?.props ?? {};
  // A custom element draws its own.
  if (!tag.includes("-")) render(element, children);
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "ref" && typeof value === "function") value(element);
    else if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("on") || PROPERTIES.has(name)) {
      if (Reflect.get(element, name) !== value) Reflect.set(element, name, value ?? null);
    } else if (name === "key" || value === before[name]) continue;
    else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : String(value));
  }
}
