// Asks for whatever the view needs, and again when what it rests on changes.

/** @import {Answers} from "./types.js" */
import { ask, latestOnly, refusal } from "./api.js";
import { app, shown, update, watch } from "./app.js";
import { make, part } from "./dom.js";
import { Task } from "./tasks.js";

/**
 * @template {keyof Answers} K
 * @param {object} load
 * @param {K} load.question
 * @param {string} load.title Shown beside its progress.
 * @param {string} load.problem The id of the element that tells of a failure.
 * @param {() => boolean} load.isNeeded
 * @param {() => object} [load.details]
 * @param {() => unknown} load.restsOn Besides the details.
 * @param {(answer: Answers[K] | null) => void} load.take
 */
function keepLoaded({ question, title, problem, isNeeded, details = () => ({}), restsOn, take }) {
  const task = new Task(title);
  const key = () => JSON.stringify([details(), restsOn()]);
  let asked = "";
  const load = async () => {
    asked = key();
    part(problem).replaceChildren();
    try {
      const answer = await task.run(question, details());
      if (answer) take(answer);
    } catch (error) {
      const { kind, message } = refusal(error);
      if (kind === "absent") return;
      take(null);
      const again = make("button", { onclick: load }, "Start again");
      part(problem).append(
        make(
          "span",
          {},
          ...(kind === "cancelled" ? [`${title} was cancelled. `, again] : [message]),
        ),
      );
    }
  };
  watch(
    () => [isNeeded(), key()],
    () => {
      if (key() === asked) return;
      if (isNeeded()) return void load();
      asked = "";
      task.drop();
      part(problem).replaceChildren();
    },
  );
}

const settings = () => app.state.settings;
const search = () => [
  settings().channel,
  settings().min_score,
  settings().calibration,
  settings().units,
];
const layout = () => [
  settings().channel,
  settings().line_spacing_m,
  settings().is_zigzag,
  settings().left_out,
];
const isPlaced = () => app.view === "plan" && app.plan?.problem === null;

keepLoaded({
  question: "section",
  title: "Reading",
  problem: "line-problem",
  isNeeded: () => app.view === "line",
  details: () => ({ line: app.line, steps: [] }),
  restsOn: () => [settings().channel, app.reloads],
  take: (recorded) => update(recorded ? { recorded } : { recorded, processed: null, found: null }),
});

let processedLine = -1;

keepLoaded({
  question: "section",
  title: "Processing",
  problem: "recipe-problem",
  isNeeded: () => app.recorded !== null,
  details: () => ({ line: app.line, steps: app.preview ?? settings().steps }),
  restsOn: () => [app.recorded?.id, app.reloads],
  take: (processed) => {
    processedLine = app.line;
    update({ processed });
  },
});

keepLoaded({
  question: "targets",
  title: "Locating",
  problem: "targets-problem",
  // The picture has the processors first.
  isNeeded: () => app.recorded !== null && processedLine === app.line,
  details: () => ({ line: app.line }),
  restsOn: () => [search(), app.state.lines[app.line], app.recorded !== null],
  take: (found) => update({ found }),
});

/** Counts the plans, since what is computed for one is not drawn on another. */
let plans = 0;

keepLoaded({
  question: "plan",
  title: "Placing lines",
  problem: "plan-problem",
  isNeeded: () => app.view === "plan" || app.state.lines.length > 1,
  restsOn: layout,
  take: (plan) => {
    plans += 1;
    update({ plan, pipes: null, slices: null });
    if (plan?.problem)
      part("plan-problem").textContent = `The lines cannot be placed: ${plan.problem}.`;
  },
});

keepLoaded({
  question: "pipes",
  title: "Linking",
  problem: "pipes-problem",
  isNeeded: isPlaced,
  restsOn: () => [plans, search(), app.state.lines],
  take: (pipes) => update({ pipes }),
});

keepLoaded({
  question: "slices",
  title: "Slicing",
  problem: "slices-problem",
  // The slices take their velocity from the pipes.
  isNeeded: () =>
    isPlaced() && app.showsSlices && (app.pipes !== null || part("pipes-problem").hasChildNodes()),
  restsOn: () => [
    [plans, app.reloads, settings().calibration ?? app.pipes?.velocity_m_per_ns],
    [settings().migrates, settings().destripes, settings().slice_thickness],
  ],
  take: (slices) =>
    update({ slices, slice: Math.min(app.slice, (slices?.slices.length ?? 1) - 1) }),
});

/**
 * Asks for the pictures again if the server no longer has the one that failed.
 * @param {unknown} error
 */
export function recover(error) {
  if (refusal(error).kind === "gone" && document.body.ariaBusy !== "true")
    update({ reloads: app.reloads + 1 });
}

const slicing = latestOnly();
watch(
  () => [app.slices, app.slice],
  () =>
    slicing(async () => {
      const [of, index] = [app.slices, app.slice];
      const values = of && (await ask("slice", { slices: of.id, index }).catch(recover));
      if (of && values) update({ sliceValues: { of, index, values } });
    }),
);

const probing = latestOnly();
watch(
  () => [shown(), app.pointer && Math.round(app.pointer[0])],
  () =>
    probing(async () => {
      const section = shown();
      if (!section) return;
      const at = app.pointer?.[0] ?? app.trace?.trace ?? section.traces / 2;
      const trace = await ask("trace", { section: section.id, trace: Math.max(0, Math.round(at)) });
      if (section === shown()) update({ trace });
    }),
);
