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
 * The cells of a table's row, in the columns whose headings begin with these words.
 * @param {"th" | "td"} tag
 * @param {string[]} row
 * @param {string[]} headings
 * @param {string[]} wanted
 */
export function cells(tag, row, headings, wanted) {
  return wanted.flatMap((word) => {
    const text = row[headings.findIndex((heading) => heading.startsWith(word))];
    return text === undefined
      ? []
      : make(tag, { className: word === "label" ? "text" : "", title: text }, text);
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
