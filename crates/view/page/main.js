// The bar at the top, and the start of every other part.

import { app, update, watch } from "./app.js";
import { button, part } from "./dom.js";
import { redo, undo } from "./edits.js";
import "./keys.js";
import "./lines.js";
import "./load.js";
import "./site.js";
import "./steps.js";

const VIEWS = ["line", "plan"];

for (const view of VIEWS) button(`show-${view}`).onclick = () => update({ view });
button("undo").onclick = undo;
button("redo").onclick = redo;
button("theme").onclick = () => {
  const isDark = app.theme
    ? app.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  update({ theme: isDark ? "light" : "dark" });
  localStorage.setItem("theme", app.theme);
};

watch(
  () => [app.state, app.view, app.theme, app.line],
  () => {
    const { name, lines, can_undo, can_redo } = app.state;
    document.title = `${lines[app.line]?.name} – Echolith`;
    Object.assign(part("title"), { textContent: name, title: name });
    document.documentElement.dataset.theme = app.theme;
    document.body.dataset.view = app.view;
    for (const view of VIEWS) button(`show-${view}`).ariaPressed = String(view === app.view);
    button("undo").disabled = !can_undo;
    button("redo").disabled = !can_redo;
  },
);
