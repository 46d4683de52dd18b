/** @import { Agent } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make, onSubmit, release, setText, setValue, typedById } from "../dom.js";
import { formatCell, formatNumber, parseCount } from "../format.js";
import { notify } from "../notice.js";

/** The columns whose cells are other agents' IDs. */
const PEERS = ["peer", "sender"];

/**
 * The selected agent: its behaviour, its fields, and what it believes about its peers.
 * @param {View} view
 * @param {Driver} driver
 */
export function mountInspector(view, driver) {
  const id = typedById("agent-id", HTMLInputElement);
  const [selectionChanged, framesChanged] = [changeDetector(), changeDetector()];
  byId("deselect").onclick = () => driver.show({ agent: null });
  onSubmit("pick", () => {
    const agent = parseCount(id.value);
    if (agent === null && id.value) return notify(`“${id.value}” is not an agent's ID.`, { error: true, stay: false });
    release(id);
    id.blur();
    driver.show({ agent });
  });
  // The rows are replaced at every step, so a press acts at once and does not wait for its release.
  byId("agent-panels").onpointerdown = ({ target }) => {
    if (target instanceof HTMLElement && target.className === "peer")
      driver.show({ agent: Number(target.textContent) });
  };

  view.watch(() => {
    if (selectionChanged(view.agent)) {
      setValue(id, String(view.agent ?? ""));
      byId("deselect").hidden = byId("track").hidden = view.agent === null;
      if (view.agent !== null) document.body.dataset.tab = "agent";
      else if (document.body.dataset.tab === "agent") document.body.dataset.tab = "metrics";
    }
    if (!framesChanged(view.frames, view.busy, view.mode)) return;
    id.hidden = view.mode === "thin" || (view.agent === null && !view.frames.at(0)?.selectable);
    setText(byId("agent-hint"), hintOf(view));
    drawFields(view);
    drawPanels(view.frames.at(0)?.agent ?? null);
  });
}

/** @param {View} view */
function hintOf({ frames: [frame], mode, agent, busy }) {
  if (mode === "thin") return "Thin mode gets only a picture. Choose another mode to inspect agents.";
  if (agent === null) return frame?.selectable ? "Click an agent to see its fields." : "No agents are drawn here.";
  return frame?.agent || busy ? (frame?.agent?.note ?? "") : `There is no agent ${agent} at this step.`;
}

/**
 * Gathers columns such as position_x and position_y under one name.
 * @param {string[]} names
 * @returns {Map<string, number[]>} The columns of each name.
 */
function groupVectors(names) {
  const stemOf = (/** @type {string} */ name) => {
    const stem = name.replace(/_[xyz]$/, "");
    return names.includes(`${stem}_x`) && !names.includes(stem) ? stem : name;
  };
  return Map.groupBy(names.keys(), (i) => stemOf(names[i]));
}

/**
 * @param {Agent | null | undefined} agent
 * @param {string} name
 */
function termOf(agent, name) {
  const { unit = "", help = "" } = (agent && Object.hasOwn(agent.terms, name) && agent.terms[name]) || {};
  return { label: [name, ...(unit ? [make("small", {}, `(${unit})`)] : [])], help };
}

/** @param {View} view */
function drawFields(view) {
  const [agent, other] = view.comparable.map((frame) => frame.agent);
  const fields = agent?.fields ?? [];
  const others = new Map(other?.fields);
  const behaviour = fields.find(([name]) => /(^|_)behaviou?r$/.test(name));
  byId("behaviour").hidden = !behaviour;
  setText(byId("behaviour"), behaviour?.[1] ?? "");
  const rows = [...groupVectors(fields.map(([name]) => name))].flatMap(([name, columns]) => {
    const own = columns.map((i) => fields[i][1]);
    // Null is an agent that the compared branch lacks, and undefined no comparison.
    const theirs = other === null ? ["–"] : columns.map((i) => others.get(fields[i][0]) ?? fields[i][1]);
    const value = make("dd", { title: own.join(", ") }, own.map(formatCell).join(",  "));
    if (String(theirs) !== String(own)) {
      const second = make("div", { title: theirs.join(", ") }, theirs.map(formatCell).join(",  "));
      value.style.color = view.colorOf(view.branch);
      second.style.color = view.colorOf(view.compare);
      value.append(second);
    }
    const { label, help } = termOf(agent, name);
    const explained = help && columns.length === 1 ? [make("dd", { className: "help" }, help)] : [];
    return [make("dt", { title: help || name }, ...label), value, ...explained];
  });
  byId("fields").replaceChildren(...rows);
}

/**
 * Each panel keeps its elements from step to step, and so the place to which it is scrolled.
 * @param {Agent | null} agent
 */
function drawPanels(agent) {
  const list = byId("agent-panels");
  const panels = agent?.panels ?? [];
  while (list.children.length > panels.length) list.lastElementChild?.remove();
  panels.forEach(({ title, names, rows, count }, i) => {
    const scroll = () => make("div", { className: "scroll", tabIndex: 0, role: "region" }, make("table"));
    const [heading, region] = (list.children[i] ?? list.appendChild(make("section", {}, make("h3"), scroll())))
      .children;
    setText(heading, `${title}: ${formatNumber(count)}${count > rows.length ? `, the first ${rows.length}` : ""}`);
    region.ariaLabel = title;
    const groups = [...groupVectors(names)];
    const head = groups.map(([name]) => {
      const { label, help } = termOf(agent, name);
      return make("th", { scope: "col", title: help }, ...label);
    });
    const body = rows.map((cells) =>
      groups.map(([name, columns]) =>
        make(
          "td",
          { className: PEERS.includes(name) ? "peer" : "" },
          columns.map((k) => formatCell(cells[k])).join(", "),
        ),
      ),
    );
    region.children[0].replaceChildren(...(count ? [head, ...body] : []).map((cells) => make("tr", {}, ...cells)));
  });
}
