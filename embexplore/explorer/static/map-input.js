// Turns the mouse, fingers and keys into moves of the camera, and into pointing at a word.

import { $ } from "./dom.js";

const MOUSE_REACH = 12; // Pixels from a dot.
const FINGER_REACH = 24;
const LEAST_DRAG = 5; // A press that moves less is a click.
const KEY_STEP = 40;
const ZOOM_STEP = 1.5;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };

export function setUpInput(picture, pointing) {
  const { camera } = picture;
  const surface = $("#map-surface");
  setUpPointers(surface, picture, pointing);
  setUpKeys(surface, picture, pointing);
  $("#map-in").onclick = () => camera.zoomBy(2);
  $("#map-out").onclick = () => camera.zoomBy(1 / 2);
  $("#map-whole").onclick = () => camera.flyTo(camera.whole);
}

/** The middle of the pressed pointers, and how far the first is from it. */
function grip(places) {
  const mean = (axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length;
  const [x, y] = [mean(0), mean(1)];
  return { x, y, spread: Math.hypot(places[0][0] - x, places[0][1] - y) };
}

function setUpPointers(surface, picture, pointing) {
  const { camera } = picture;
  const pressed = new Map(); // Each pointer's last place.
  let travelled = 0;

  function placeOf({ clientX, clientY }) {
    const { left, top } = surface.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  function drag(event) {
    const from = grip([...pressed.values()]);
    pressed.set(event.pointerId, placeOf(event));
    const to = grip([...pressed.values()]);
    travelled += Math.hypot(to.x - from.x, to.y - from.y);
    camera.pan(to.x - from.x, to.y - from.y);
    if (from.spread && to.spread) camera.zoomBy(to.spread / from.spread, to.x, to.y);
    if (travelled >= LEAST_DRAG && event.pointerType !== "touch") pointing.point(null);
  }

  // A finger cannot hover, so its first tap on a word points at it, and its second opens it.
  function click(event) {
    const isFinger = event.pointerType === "touch";
    const index = isFinger ? picture.wordAt(...placeOf(event), FINGER_REACH) : hovered(event);
    if (index !== null && (!isFinger || index === pointing.index)) pointing.open(index);
    else pointing.point(index);
  }

  // Pointing moves the labels about. So the word stays until the pointer has really left the spot.
  let spot = null;
  function hovered(event) {
    const [x, y] = placeOf(event);
    if (pointing.index !== null && spot && Math.hypot(x - spot[0], y - spot[1]) < 3) return pointing.index;
    spot = [x, y];
    return picture.wordAt(x, y, MOUSE_REACH);
  }

  surface.onpointerdown = (event) => {
    if (event.button !== 0) return;
    travelled = pressed.size ? Infinity : 0; // A pinch is no click.
    pressed.set(event.pointerId, placeOf(event));
    surface.setPointerCapture(event.pointerId);
  };
  surface.onpointermove = (event) => {
    if (pressed.has(event.pointerId)) drag(event);
    else pointing.point(hovered(event));
  };
  surface.onpointerup = (event) => {
    if (pressed.delete(event.pointerId) && travelled < LEAST_DRAG) click(event);
  };
  surface.onpointercancel = (event) => pressed.delete(event.pointerId);
  surface.onpointerleave = (event) => {
    if (event.pointerType !== "touch") pointing.point(null);
  };
  surface.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    // A touchpad's pinch arrives as small turns of the wheel, with Ctrl.
    camera.zoomBy(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), ...placeOf(event));
  };
}

function setUpKeys(surface, { camera }, pointing) {
  surface.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { key } = event;
    if (key in ARROWS) {
      camera.pan(...ARROWS[key].map((sign) => sign * KEY_STEP));
      pointing.pointAtCentre();
    } else if (key in ZOOMS) camera.zoomBy(ZOOMS[key]);
    else if (key === "0") camera.flyTo(camera.whole);
    else if (key === "Enter") pointing.open(pointing.index);
    else if (key === "Escape") pointing.point(null);
    else return;
    event.preventDefault();
  };
}
