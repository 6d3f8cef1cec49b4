// The recipe: adding, ordering and tuning its steps.

/** @import {Draft} from "./types.js" */
import { app, catalogue, update, watch } from "./app.js";
import { make, part, select } from "./dom.js";
import { set } from "./edits.js";

/** The picture follows once typing has paused this long. */
const PAUSE_MS = 350;

/** @type {Draft[]} What the fields hold. */
let drafts = [];
let unsaved = 0;
let pause = 0;

/** @param {Draft[]} steps */
const spelt = (steps) =>
  JSON.stringify(
    steps.map(({ name, is_on, settings }) => [name, is_on, Object.entries(settings).sort()]),
  );

async function save() {
  clearTimeout(pause);
  const steps = structuredClone(drafts);
  unsaved += 1;
  update({ preview: steps });
  await set({ steps });
  unsaved -= 1;
  if (unsaved === 0) update({ preview: null, state: { ...app.state } });
}

/**
 * @param {() => void} reorder
 * @param {string} focus The id of what has the focus afterwards.
 */
function rearrange(reorder, focus) {
  reorder();
  render();
  (document.getElementById(focus) ?? part("add-step")).focus();
  save();
}

/**
 * @param {Draft} draft
 * @param {number} index
 */
function row(draft, index) {
  const entry = catalogue.steps.find(({ name }) => name === draft.name);
  const isOn = make("input", { id: `on-${index}`, type: "checkbox", checked: draft.is_on });
  isOn.onchange = () => {
    draft.is_on = isOn.checked;
    save();
  };
  /** @type {(id: string, sign: string, title: string, to: number | null) => HTMLElement} */
  const mover = (id, sign, title, to) => {
    const move = () => {
      drafts.splice(index, 1);
      if (to !== null) drafts.splice(to, 0, draft);
    };
    const disabled = to !== null && !drafts[to];
    const onclick = () =>
      rearrange(move, `${to === 0 || to === drafts.length - 1 ? "on" : id}-${to ?? index}`);
    return make(
      "button",
      {
        id: `${id}-${index}`,
        className: "bare",
        title,
        ariaLabel: `${title}: ${draft.name}`,
        disabled,
        onclick,
      },
      sign,
    );
  };
  const head = make(
    "div",
    { className: "row head" },
    make("label", { className: "check", title: entry?.summary ?? "" }, isOn, draft.name),
    mover("up", "↑", "Earlier", index - 1),
    mover("down", "↓", "Later", index + 1),
    mover("drop", "×", "Remove", null),
  );
  const fields = (entry?.settings ?? []).map(([key, usual]) => {
    const field = make("input", {
      id: `step-${index}-${key}`,
      value: draft.settings[key] ?? "",
      title: `Default: ${usual}`,
      onchange: save,
    });
    field.oninput = () => {
      draft.settings[key] = field.value;
      clearTimeout(pause);
      pause = setTimeout(() => update({ preview: structuredClone(drafts) }), PAUSE_MS);
    };
    // Typing that is taken back ends with no change, and must not leave its picture behind.
    field.onblur = () => app.preview && unsaved === 0 && save();
    return make("label", { className: "row setting" }, key, field);
  });
  return make("li", {}, head, ...fields);
}

function render() {
  part("steps").replaceChildren(...drafts.map(row));
  showDefaults();
}

/** An empty field shows the value that was used. */
function showDefaults() {
  const applied = [...(app.processed?.applied ?? [])];
  for (const [index, { name, is_on }] of drafts.entries()) {
    const used = is_on && applied[0]?.[0] === name ? applied.shift()?.[1] : undefined;
    for (const [key, usual] of catalogue.steps.find((step) => step.name === name)?.settings ?? []) {
      const value = used?.[key];
      part(`step-${index}-${key}`).setAttribute(
        "placeholder",
        typeof value === "number" ? String(Number(value.toPrecision(3))) : usual,
      );
    }
  }
}

const adder = select("add-step");
adder.append(
  new Option("Add a step…", ""),
  ...catalogue.steps.map(({ name, summary }) => make("option", { title: summary }, name)),
);

function add() {
  const { value: name } = adder;
  if (!name) return;
  const keys = catalogue.steps.find((step) => step.name === name)?.settings ?? [];
  const needsVelocity =
    keys.some(([key, usual]) => key === "velocity" && usual === "required") || name === "depth";
  const velocity = needsVelocity && app.found?.velocity_m_per_ns;
  adder.value = "";
  const focus = keys[0] ? `step-${drafts.length}-${keys[0][0]}` : "add-step";
  rearrange(
    () =>
      drafts.push({
        name,
        is_on: true,
        settings: velocity ? { velocity: velocity.toFixed(4) } : {},
      }),
    focus,
  );
}

// Keys walk through a closed list, and each step of that is a change. Only Enter chooses.
let isWalking = false;
adder.onkeydown = (event) => {
  isWalking = event.key !== "Enter" && event.key !== " ";
  if (event.key === "Enter") add();
};
for (const event of ["keyup", "pointerdown", "blur"]) {
  adder.addEventListener(event, () => {
    isWalking = false;
  });
}
adder.onchange = () => isWalking || add();

watch(
  () => [app.state],
  () => {
    const { steps } = app.state.settings;
    if (unsaved > 0 || (spelt(steps) === spelt(drafts) && drafts.length > 0)) return;
    drafts = structuredClone(steps);
    update({ preview: null });
    render();
  },
);
watch(() => [app.processed], showDefaults);
