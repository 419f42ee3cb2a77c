// Makes elements. Words only ever become text nodes or attribute values, never markup.

const SVG = "http://www.w3.org/2000/svg";

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  fill(set(document.createElement(tag), attributes), children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(set(document.createElementNS(SVG, tag), attributes), children);

/** An element that the server laid out, as [tag, attributes, children], or its text. */
export function build(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, children] = node;
  return html(tag, attributes, children.map(build));
}

/** One rem, in pixels. Drawings grow with the text, so that a projector's back row can read both. */
export const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/** How long a movement lasts, in milliseconds. */
export const motionTime = () => (matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 380);
