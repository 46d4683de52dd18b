/** @import { Agent } from "../link/types.js" */
/** @import { Driver, View } from "../view.js" */
import { byId, changeDetector, make, onSubmit, release, setText, setValue, typedById } from "../dom.js";
import { formatCell, formatNumber, parseCount } from "../format.js";
import { notify } from "../notice.js";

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
    driver.show({ agent });
  });
  // The rows are replaced at every step, so a press acts at once and does not wait for its release.
  byId("peers").onpointerdown = ({ target }) => {
    if (target instanceof HTMLElement && target.className === "peer")
      driver.show({ agent: Number(target.textContent) });
  };

  view.watch(() => {
    if (selectionChanged(view.agent)) {
      setValue(id, String(view.agent ?? ""));
      byId("deselect").hidden = view.agent === null;
      if (view.agent !== null) document.body.dataset.tab = "agent";
      else if (document.body.dataset.tab === "agent") document.body.dataset.tab = "metrics";
    }
    if (!framesChanged(view.frames, view.busy)) return;
    const agent = view.frames.at(0)?.agent ?? null;
    if (view.agent === null) setText(byId("agent-hint"), "Click an agent to see its fields.");
    else setText(byId("agent-hint"), agent || view.busy ? "" : `There is no agent ${view.agent} at this step.`);
    drawFields(view);
    drawPeers(agent);
  });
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

/** @param {View} view */
function drawFields(view) {
  const [fields = [], otherFields] = view.frames.map((frame) => frame.agent?.fields);
  const others = new Map(otherFields);
  const behaviour = fields.find(([name]) => /(^|_)behaviou?r$/.test(name));
  byId("behaviour").hidden = !behaviour;
  setText(byId("behaviour"), behaviour?.[1] ?? "");
  const rows = [...groupVectors(fields.map(([name]) => name))].flatMap(([name, columns]) => {
    const own = columns.map((i) => fields[i][1]);
    const other = columns.map((i) => others.get(fields[i][0]) ?? fields[i][1]);
    const value = make("dd", { title: own.join(", ") }, own.map(formatCell).join(",  "));
    if (other.some((cell, i) => cell !== own[i])) {
      const second = make("div", { title: other.join(", ") }, other.map(formatCell).join(",  "));
      value.style.color = view.colorOf(view.branch);
      second.style.color = view.colorOf(view.compare);
      value.append(second);
    }
    return [make("dt", { title: name }, name), value];
  });
  byId("fields").replaceChildren(...rows);
}

/** @param {Agent | null} agent */
function drawPeers(agent) {
  byId("beliefs").hidden = !agent?.peer_names.length;
  if (!agent) return;
  const { peers, peer_count: count } = agent;
  const listed = count > peers.length ? `, the first ${peers.length}` : "";
  setText(byId("peer-count"), `Beliefs about ${formatNumber(count)} ${count === 1 ? "peer" : "peers"}${listed}`);
  const groups = [...groupVectors(agent.peer_names)];
  const rows = peers.map((cells) =>
    groups.map(([name, columns]) =>
      make("td", { className: name === "sender" ? "peer" : "" }, columns.map((i) => formatCell(cells[i])).join(", ")),
    ),
  );
  const head = groups.map(([name]) => make("th", { scope: "col" }, name));
  byId("peers").replaceChildren(...(count ? [head, ...rows] : []).map((cells) => make("tr", {}, ...cells)));
}
