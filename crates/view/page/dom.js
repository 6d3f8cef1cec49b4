// Elements. Every string becomes a text node, so names and labels stay text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page lacks #${id}`);
  return element;
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);
/** @param {string} id */
export const input = (id) => find(id, HTMLInputElement);
/** @param {string} id */
export const button = (id) => find(id, HTMLButtonElement);
/** @param {string} id */
export const select = (id) => find(id, HTMLSelectElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<Omit<HTMLInputElement, "type"> & {type: string}>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(/** @type {HTMLElement} */ (element), properties).append(...children);
  return element;
}

/**
 * @param {string} id
 * @param {string[]} items
 */
export function list(id, items) {
  part(id).replaceChildren(...[...new Set(items)].map((item) => make("li", {}, item)));
}

/**
 * Gives the cells of a table's rows, in the columns whose headings begin with these words and that hold anything.
 * @param {string[][]} table Its headings come first.
 * @param {string[]} wanted
 * @returns {(tag: "th" | "td", row: string[]) => HTMLElement[]}
 */
export function cellsOf([headings = [], ...rows], wanted) {
  const columns = wanted
    .map((word) => headings.findIndex((heading) => heading.startsWith(word)))
    .filter((column) => rows.some((row) => row[column] && row[column] !== "-"));
  return (tag, row) =>
    columns.map((column) => {
      const [title = "", className] = [row[column], headings[column] === "label" ? "text" : ""];
      return make(tag, { className, title }, title);
    });
}

let noticeTimer = 0;

/**
 * Tells the user something, for a while or until the next notice.
 * @param {string} text
 */
export function say(text, stays = false) {
  part("notice").textContent = text;
  clearTimeout(noticeTimer);
  if (text && !stays) noticeTimer = setTimeout(say, 7000, "");
}

/**
 * Calls `take` with the number that is typed into a field, or with null when it is emptied.
 * @param {string} id
 * @param {(value: number | null) => void} take
 */
export function onNumber(id, take) {
  input(id).onchange = () => {
    const text = input(id).value.trim();
    const value = Number(text.replace(",", "."));
    if (Number.isFinite(value)) take(text ? value : null);
    else say(`"${text}" is not a number.`);
  };
}
