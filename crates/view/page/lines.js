// The list of lines.

import { app, openLine, watch } from "./app.js";
import { make, part, select } from "./dom.js";
import { set } from "./edits.js";

/**
 * @param {{name: string, corrections: string | null}} line
 * @param {number} index
 */
function row({ name, corrections }, index) {
  const { problem, length_m, traces, track } = app.plan?.lines[index] ?? {};
  const isWanted = !app.state.settings.left_out.includes(name);
  const isUnplaced = app.view === "plan" && app.plan?.problem === null && isWanted && !track;
  const size = length_m ? `${length_m.toFixed(1)} m` : traces ? `${traces} traces` : "";
  const note = problem ? "unreadable" : isUnplaced ? "no coordinates" : size;
  const open = make(
    "button",
    {
      id: `line-${index}`,
      title: problem ?? name,
      className: corrections ? "edited" : "",
      onclick: () => openLine(index),
    },
    make("span", { className: "name" }, name),
    make("span", { className: problem || isUnplaced ? "problem" : "quiet" }, note),
  );
  open.ariaCurrent = String(index === app.line);
  // The list is one stop of the Tab key, and the brackets step through it.
  open.tabIndex = index === app.line ? 0 : -1;
  const use = make("input", {
    id: `use-${index}`,
    type: "checkbox",
    className: "of-plan",
    checked: isWanted,
    tabIndex: open.tabIndex,
  });
  use.title = `${name} is part of the site`;
  use.onchange = () =>
    set(({ left_out }) => ({
      left_out: use.checked ? left_out.filter((other) => other !== name) : [...left_out, name],
    }));
  return make("li", {}, open, use);
}

watch(
  () => [app.state, app.plan, app.line, app.view],
  () => {
    const focus = document.activeElement?.id ?? "";
    part("lines").replaceChildren(...app.state.lines.map(row));
    if (/^(line|use)-\d/.test(focus)) part(focus).focus();
  },
);
watch(
  () => [app.line],
  () => part(`line-${app.line}`).scrollIntoView({ block: "nearest" }),
);

select("channel").onchange = () => set({ channel: select("channel").selectedIndex });
watch(
  () => [app.recorded?.channels, app.state.settings.channel],
  () => {
    const { channel } = app.state.settings;
    const length = Math.max(app.recorded?.channels ?? 1, channel + 1);
    select("channel").replaceChildren(
      ...Array.from({ length }, (_, index) => new Option(`Channel ${index}`)),
    );
    Object.assign(select("channel"), { selectedIndex: channel, hidden: length === 1 });
  },
);
