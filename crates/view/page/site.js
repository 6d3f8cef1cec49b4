// The panels beside the plan: the layout, the pipes and the slices.

import { app, catalogue, update, watch } from "./app.js";
import { button, cellsOf, find, input, list, make, onNumber, part, select } from "./dom.js";
import { set } from "./edits.js";
import { fitPlan } from "./plan.js";

const COLUMNS = ["pipe", "length", "top depth", "diameter", "label"];

onNumber("spacing", (line_spacing_m) => set({ line_spacing_m }));
onNumber("thickness", (slice_thickness) => set({ slice_thickness }));
input("zigzag").onchange = () => set({ is_zigzag: input("zigzag").checked });
input("migrate").onchange = () => set({ migrates: input("migrate").checked });
input("destripe").onchange = () => set({ destripes: input("destripe").checked });
input("show-slices").onchange = () => update({ showsSlices: input("show-slices").checked });
input("slice").oninput = () => update({ slice: input("slice").valueAsNumber });
select("slice-colormap").append(...catalogue.colormaps.map(({ name }) => new Option(name)));
select("slice-colormap").value = app.sliceColormap;
select("slice-colormap").onchange = () => update({ sliceColormap: select("slice-colormap").value });
button("fit-plan").onclick = fitPlan;
button("use-site-velocity").onclick = () => {
  const velocity = app.pipes?.velocity_m_per_ns;
  if (velocity) set({ calibration: { velocity: Number(velocity.toFixed(4)) } });
};

watch(
  () => [app.state],
  () => {
    const { settings } = app.state;
    input("spacing").value = String(settings.line_spacing_m ?? "");
    input("thickness").value = String(settings.slice_thickness ?? "");
    Object.assign(input("zigzag"), {
      checked: settings.is_zigzag,
      disabled: settings.line_spacing_m === null,
    });
    input("migrate").checked = settings.migrates;
    input("destripe").checked = settings.destripes;
  },
);

watch(
  () => [app.pipes, app.slices, app.state],
  () => {
    const [table, [headings = [], ...rows]] = [
      find("pipes", HTMLTableElement),
      app.pipes?.cells ?? [],
    ];
    const cells = cellsOf(app.pipes?.cells ?? [], COLUMNS);
    table.tHead?.replaceChildren(make("tr", {}, ...cells("th", headings)));
    table.tBodies[0]?.replaceChildren(...rows.map((row) => make("tr", {}, ...cells("td", row))));
    part("pipe-count").textContent = app.pipes
      ? `${rows.length}, from ${app.pipes.targets.length} targets`
      : "";
    const [velocity, { calibration }] = [app.pipes?.velocity_m_per_ns, app.state.settings];
    part("site-velocity").textContent = velocity
      ? `${velocity.toFixed(4)} m/ns, ${calibration ? "as set" : "fitted to the site"}`
      : "";
    button("use-site-velocity").hidden = !velocity || calibration !== null;
    list("site-warnings", [...(app.pipes?.warnings ?? []), ...(app.slices?.warnings ?? [])]);
  },
);

watch(
  () => [app.slices, app.slice, app.showsSlices],
  () => {
    const slices = app.showsSlices ? (app.slices?.slices ?? []) : [];
    input("show-slices").checked = app.showsSlices;
    Object.assign(input("slice"), {
      max: Math.max(0, slices.length - 1),
      value: app.slice,
      disabled: slices.length === 0,
    });
    part("slice-title").textContent = slices[app.slice]?.title ?? "";
    part("thickness-name").textContent =
      app.slices?.is_depth === false ? "Thickness (ns)" : "Thickness (m)";
  },
);
