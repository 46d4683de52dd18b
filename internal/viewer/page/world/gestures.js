/** @import { Pane } from "./pane.js" */

/** A press that moves fewer pixels than this is a click. */
const CLICK_SLOP = 5;

/**
 * Lets a mouse, a pen or fingers move a pane's camera. Dragging orbits a 3D world and pans a flat
 * one; Shift, another button or two fingers always pan; the wheel and a pinch zoom.
 * @param {Pane} pane
 * @param {{click: (event: PointerEvent) => void, hover: (event: PointerEvent | null) => void}} listeners
 */
export function addGestures(pane, { click, hover }) {
  const { element, camera, view } = pane;
  /** @type {Map<number, {x: number, y: number}>} */
  const pressed = new Map();
  let travelled = 0;
  const side = () => Math.min(element.clientWidth, element.clientHeight);

  /** @param {MouseEvent} event */
  function spotOf(event) {
    const x = event.offsetX - element.clientWidth / 2;
    const y = event.offsetY - element.clientHeight / 2;
    return { x: x / side(), y: y / side() };
  }

  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    travelled = pressed.size || event.button ? Infinity : 0;
    pressed.set(event.pointerId, spotOf(event));
  };
  element.onpointermove = (event) => {
    const from = pressed.get(event.pointerId);
    if (!from) return hover(event);
    const to = spotOf(event);
    const [x, y] = [to.x - from.x, to.y - from.y];
    pressed.set(event.pointerId, to);
    travelled += Math.hypot(x, y) * side();
    if (travelled < CLICK_SLOP) return;
    const other = [...pressed.values()].find((spot) => spot !== to);
    if (other) {
      const apart = Math.hypot(from.x - other.x, from.y - other.y);
      if (apart > 0) camera.zoomBy(Math.hypot(to.x - other.x, to.y - other.y) / apart, other.x, other.y);
      camera.pan(x / 2, y / 2);
    } else if (pane.projection?.solid && event.buttons === 1 && !event.shiftKey) {
      camera.orbit(x, y);
    } else {
      camera.pan(x, y);
    }
    view.changed();
  };
  element.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && travelled < CLICK_SLOP) click(event);
  };
  element.onpointercancel = (event) => pressed.delete(event.pointerId);
  element.onpointerleave = () => hover(null);
  element.oncontextmenu = (event) => event.preventDefault();
  element.onwheel = (event) => {
    event.preventDefault();
    // A pinch on a trackpad comes as small wheel turns with Ctrl held.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    const { x, y } = spotOf(event);
    camera.zoomBy(Math.exp(-pixels / 500), x, y);
    view.changed();
  };
}
