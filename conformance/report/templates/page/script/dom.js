// Small helpers for building the page.

export const $ = (selector) => document.querySelector(selector);

export const range = (start, stop) =>
  Array.from({ length: Math.max(0, stop - start) }, (_, n) => start + n);

export const spaced = (word) => word.replaceAll("_", " ");

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Children are appended as nodes or as text, never parsed as HTML.
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const badge = (tone, text = spaced(tone)) =>
  element("span", { class: `badge ${tone}` }, text);

export const joined = (nodes, separator) =>
  nodes.flatMap((node, n) => (n ? [separator, node] : [node]));

// A count that opens exactly the results that it counts.
export function countLink(count, filters, text, attributes = {}) {
  const href = `?${new URLSearchParams({ show: "all", ...filters })}#results`;
  return element("a", { href, "data-count": count, ...attributes }, text);
}

export function addOne(counts, key) {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
