// The table of targets, the selected one, and the velocity that their depths rest on.

import { app, selected, update, watch } from "./app.js";
import { button, cellsOf, find, input, list, make, onNumber, part, select } from "./dom.js";
import { calibrate, correct, removeSelected, set } from "./edits.js";

const COLUMNS = ["#", "x", "top depth", "diameter", "score", "label"];
/** Only the rows near those in sight are made, since a long line has thousands. */
const ROW_PIXELS = 22;
const ROWS = 80;

const [table, scroller] = [find("targets", HTMLTableElement), part("table-scroll")];
let firstRow = 0;

/** @param {number} index */
export function choose(index) {
  const place = app.found?.targets[index]?.place;
  if (place) update({ chosen: place, sought: place });
}

function render() {
  const [[headings = [], ...rows], chosen] = [app.found?.cells ?? [], selected()];
  const cells = cellsOf(app.found?.cells ?? [], COLUMNS);
  /** @param {number} count */
  const spacer = (count) => {
    const row = make("tr", { ariaHidden: "true" });
    row.style.height = `${Math.max(0, count) * ROW_PIXELS}px`;
    return row;
  };
  const inSight = rows.slice(firstRow, firstRow + ROWS).map((texts, offset) => {
    const index = firstRow + offset;
    const className = app.found?.targets[index]?.is_kept ? "kept" : "";
    const properties = {
      className,
      ariaSelected: String(index === chosen),
      onclick: () => choose(index),
    };
    return make("tr", properties, ...cells("td", texts));
  });
  table.tHead?.replaceChildren(make("tr", {}, ...cells("th", headings)));
  table.tBodies[0]?.replaceChildren(
    spacer(firstRow),
    ...inSight,
    spacer(rows.length - firstRow - ROWS),
  );
}

function follow() {
  const first = Math.max(0, Math.floor(scroller.scrollTop / ROW_PIXELS / 20 - 1) * 20);
  if (first === firstRow) return;
  firstRow = first;
  render();
}

scroller.onscroll = follow;

watch(
  () => [app.found, app.chosen],
  () => {
    render();
    const [index, head] = [selected(), table.tHead?.offsetHeight ?? 0];
    const target = app.found?.targets[index];
    if (target) {
      const lowest = head + (index + 1) * ROW_PIXELS - scroller.clientHeight;
      scroller.scrollTop = Math.min(index * ROW_PIXELS, Math.max(lowest, scroller.scrollTop));
    }
    follow();
    find("selection", HTMLFieldSetElement).disabled = !target;
    button("remove").disabled = !target;
    part("count").textContent = app.found ? String(app.found.targets.length) : "";
  },
);

/** The target that the label field belongs to. A click on another one ends the typing first. */
let labelled = app.found?.targets[0];

watch(
  () => [app.found, app.chosen, app.state],
  () => {
    const [target, { calibration }] = [app.found?.targets[selected()], app.state.settings];
    const core = calibration && "known_depth" in calibration ? calibration.known_depth : null;
    const isCored =
      core &&
      core.line === app.state.lines[app.line]?.name &&
      Math.abs(core.x_m - (target?.x_m ?? Number.NaN)) < 0.01;
    const isSame = target && labelled && Math.abs(target.place[0] - labelled.place[0]) < 1;
    labelled = target;
    for (const [id, text] of Object.entries({
      label: target?.label ?? "",
      "known-depth": isCored ? String(core.depth_m) : "",
    })) {
      if (!isSame || document.activeElement !== input(id)) input(id).value = text;
    }
  },
);

watch(
  () => [app.state, app.line, app.found, app.recorded],
  () => {
    const [{ settings, lines }, { found }] = [app.state, app];
    input("threshold").value = String(settings.min_score);
    part("threshold-value").textContent = settings.min_score.toFixed(2);
    select("units").value = settings.units;
    button("reset").disabled = !lines[app.line]?.corrections;
    button("fit-velocity").disabled = !settings.calibration;
    const texts = {
      velocity: found?.velocity_m_per_ns?.toFixed(4),
      permittivity: found?.permittivity?.toFixed(1),
    };
    for (const [id, text] of Object.entries(texts)) {
      if (document.activeElement !== input(id)) input(id).value = text ?? "";
    }
    part("basis").textContent = found?.basis ?? "";
    list("warnings", found?.warnings ?? app.recorded?.warnings ?? []);
  },
);

input("threshold").oninput = () => {
  part("threshold-value").textContent = input("threshold").valueAsNumber.toFixed(2);
};
input("threshold").onchange = () => set({ min_score: input("threshold").valueAsNumber });
select("units").onchange = () => set({ units: select("units").value });
input("label").onchange = () =>
  labelled && correct({ label: [labelled.place, input("label").value] });
button("remove").onclick = removeSelected;
button("reset").onclick = () => correct(null);
button("fit-velocity").onclick = () => set({ calibration: null });
onNumber("known-depth", (metres) =>
  metres === null ? set({ calibration: null }) : calibrate(metres),
);
onNumber("velocity", (velocity) => set({ calibration: velocity === null ? null : { velocity } }));
onNumber("permittivity", (permittivity) =>
  set({ calibration: permittivity === null ? null : { permittivity } }),
);
