// @ts-check
// Builds elements. A string only ever becomes a text node, so nothing that an agent wrote can be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Writes out the characters that could hide or reorder what is read.
 * @param {string} text
 * @returns {string}
 */
function visible(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0)?.toString(16)}}`);
}

/**
 * @param {Element} parent
 * @param {...Child} children
 * @returns {void}
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [typeof child === "string" ? visible(child) : child] : [])));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  fill(element, ...children);
  return element;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
