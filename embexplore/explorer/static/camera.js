// Which part of a plane is in view. A camera has one scale, so angles and distances are drawn true.

const MARGIN = 0.13; // Of the frame, on each side: room for labels.
const REACH = 1.6; // A close-up widens this many times at most, to keep in sight the words that have left.

const SMALLEST_DISC = 0.12; // Its radius, as a share of the frame's shorter side.

const MEMBERS = ["cosine", "euclidean", "both"];
const isMember = (mark) => MEMBERS.includes(mark.kind);

/** A camera is its centre (x, y) and its `scale`, in pixels to a unit. A frame is a box in pixels. */
export const toScreen = (camera, frame, x, y) => [
  frame.left + frame.width / 2 + (x - camera.x) * camera.scale,
  frame.top + frame.height / 2 - (y - camera.y) * camera.scale,
];

/** What a camera shows, in the plane's units. */
export function extentOf(camera, frame) {
  const [across, up] = [frame.width, frame.height].map((side) => side / 2 / camera.scale);
  return { left: camera.x - across, right: camera.x + across, bottom: camera.y - up, top: camera.y + up };
}

/** The origin, the query, its neighbours, and any `further` points. */
export function wholeCamera(plane, frame, further = []) {
  const [x, y] = plane.query_xy;
  const r = plane.radius ?? 0;
  const disc = [
    { x: x - r, y: y + r },
    { x: x + r / 3, y: plane.own_coordinates ? y - r : y },
  ];
  const named = plane.marks.filter((mark) => mark.kind !== "elsewhere");
  const camera = fit([{ x: 0, y: 0 }, { x, y }, ...disc, ...named, ...further], frame, MARGIN * 0.8, 0);
  return grounded(camera, plane, frame);
}

export function closeCamera(plane, frame, { followsStrays }) {
  const [x, y] = plane.query_xy;
  const members = [...plane.marks.filter(isMember), ...(plane.own_coordinates ? [{ x, y }] : [])];
  const reach = plane.radius ?? Math.hypot(members[0].x - x, members[0].y - y);
  // Where the neighbours are the query's twins, only rounding lies between them, and there is nothing to enlarge.
  const length = Math.hypot(x, y);
  const areTwins = reach <= length * 1e-7;
  const least = areTwins ? length : reach / 4;
  const tightest = fit(members, frame, MARGIN, least);
  // In very few dimensions the wedge is a long needle, and the disc a dot on it. Then the disc is what is enlarged.
  const smallest = SMALLEST_DISC * Math.min(frame.width, frame.height);
  const hidesDisc = ({ scale }) => !areTwins && plane.radius !== null && plane.radius * scale < smallest;
  if (hidesDisc(tightest)) return fit([{ x, y }], frame, MARGIN, 2.4 * plane.radius);

  const gap = (mark) => Math.hypot(mark.x - tightest.x, mark.y - tightest.y);
  const strays = plane.marks.filter((mark) => mark.kind === "elsewhere").sort((a, b) => gap(a) - gap(b));
  let camera = tightest;
  for (const stray of followsStrays ? strays : []) {
    const wider = fit([...members, stray], frame, MARGIN * 0.6, least);
    if (wider.scale * REACH < tightest.scale || hidesDisc(wider)) continue;
    members.push(stray);
    camera = { ...wider, scale: Math.min(wider.scale, tightest.scale) };
  }
  return grounded(camera, plane, frame);
}

/** The camera that shows all `points` and at least `leastSpan` units, with a `margin` that is a share of the frame. */
export function fit(points, frame, margin, leastSpan) {
  const [[left, right], [bottom, top]] = ["x", "y"].map((axis) => {
    const values = points.map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const scale = Math.min(
    frame.width / Math.max(right - left, leastSpan),
    frame.height / Math.max(top - bottom, leastSpan),
  );
  return { x: (left + right) / 2, y: (bottom + top) / 2, scale: scale * (1 - 2 * margin) };
}

/** No word lies below the query's axis, so spare height goes above. */
function grounded(camera, plane, frame) {
  if (plane.own_coordinates) return camera;
  return { ...camera, y: Math.max(camera.y, (frame.height * (0.5 - MARGIN / 2)) / camera.scale) };
}

/** Round values from `low` to `high`, at multiples of `step`, with their texts. */
export function ticks(low, high, step) {
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.max(0, Math.floor(high / step) - first + 1) }, (_, index) => {
    const value = (first + index) * step;
    const isPlain = decimals < 8 && Math.abs(value) < 1e8;
    return { value, text: (isPlain ? value.toFixed(decimals) : value.toExponential(1)).replaceAll("-", "−") };
  });
}

/** The smallest of 1, 2 and 5 times a power of ten that reaches `least`. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least);
}

/** Numbers part of the way from `a` to `b`. Anything else is `b`'s. */
export function between(a, b, share) {
  const mix = (name, value) =>
    share < 1 && typeof value === "number" && typeof a[name] === "number"
      ? a[name] + (value - a[name]) * share
      : value;
  return Object.fromEntries(Object.entries(b).map(([name, value]) => [name, mix(name, value)]));
}

/** Mixes the units that a pixel covers, so that the frame's edges move evenly and nothing swings out of view. */
export const cameraBetween = (a, b, share) => ({
  ...between(a, b, share),
  scale: 1 / ((1 - share) / a.scale + share / b.scale),
});
