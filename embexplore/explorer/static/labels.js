// Places labels beside their points, so that none covers another label or a marker.

const DIRECTIONS = 16;

const overlap = (a, b) =>
  a.left < b.left + b.width &&
  b.left < a.left + a.width &&
  a.top < b.top + b.height &&
  b.top < a.top + a.height;

export const contains = (frame, box) =>
  box.left >= frame.left &&
  box.top >= frame.top &&
  box.left + box.width <= frame.left + frame.width &&
  box.top + box.height <= frame.top + frame.height;

export const boxAround = (x, y, width, height = width) => ({
  left: x - width / 2,
  top: y - height / 2,
  width,
  height,
});

/** The point of a box that is nearest to (x, y): where a leader line ends. */
export const nearestPoint = (box, x, y) => [
  Math.max(box.left, Math.min(x, box.left + box.width)),
  Math.max(box.top, Math.min(y, box.top + box.height)),
];

function crosses(line, box) {
  const [x, y, toX, toY] = line;
  let [enter, leave] = [0, 1];
  for (const [from, by, low, size] of [
    [x, toX - x, box.left, box.width],
    [y, toY - y, box.top, box.height],
  ]) {
    const [a, b] = [(low - from) / by, (low + size - from) / by];
    [enter, leave] = [Math.max(enter, Math.min(a, b)), Math.min(leave, Math.max(a, b))];
  }
  return enter < leave;
}

/**
 * `points` are in order of importance. Each has x, y, its label's width and height, how many `rings` of places to
 * try, and perhaps the place that it had `before`. Gives each a place: the offset (dx, dy) of its label's centre,
 * and whether that `isFree`.
 */
export function placeLabels(points, frame, obstacles, gap) {
  const markers = points.map(({ x, y }) => boxAround(x, y, 1.4 * gap));
  const cores = points.map(({ x, y }) => boxAround(x, y, gap));
  const labels = [...obstacles];
  const leaders = [];
  return points.map((point, index) => {
    let best = null;
    for (const place of candidates(point, gap)) {
      if (best && place.cost >= best.cost) break;
      const { box, leader } = place;
      const isBlocked = (other) => overlap(box, other);
      if (!contains(frame, box) || labels.some(isBlocked) || markers.some(isBlocked)) continue;
      if (leader) {
        place.cost += 3 * labels.filter((other) => crosses(leader, other)).length;
        place.cost += cores.filter((other, at) => at !== index && crosses(leader, other)).length;
      }
      place.cost += 3 * leaders.filter((other) => crosses(other, box)).length;
      // With no line to its own marker, a label is read as that of whichever it is nearest to.
      if (
        !leader &&
        points.some((other) => other !== point && gapTo(box, other) < gapTo(box, point) + gap / 3)
      )
        place.cost += 4;
      if (!best || place.cost < best.cost) best = place;
    }
    if (!best) {
      const side = point.x < frame.left + frame.width / 2 ? 1 : -1;
      return {
        dx: side * (point.width / 2 + 2 * gap),
        dy: point.y < frame.top + point.height ? gap / 2 : 0,
        isFree: false,
        hasLeader: false,
      };
    }
    labels.push(best.box);
    if (best.leader) leaders.push(best.leader);
    return { dx: best.dx, dy: best.dy, slot: best.slot, isFree: true, hasLeader: best.leader !== null };
  });
}

/** From a point to the nearest part of a box. */
export function gapTo(box, { x, y }) {
  const [nearX, nearY] = nearestPoint(box, x, y);
  return Math.hypot(nearX - x, nearY - y);
}

/** Cheapest first: near is better than far, level than slanting, and the last place than a new one. */
function candidates({ x, y, width, height, rings, before }, gap) {
  const places = [];
  for (let slot = 0; slot < rings * DIRECTIONS; slot++) {
    const ring = Math.floor(slot / DIRECTIONS);
    const angle = (2 * Math.PI * slot) / DIRECTIONS;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const away = gap * (1 + 1.5 * ring);
    const push = (share) => Math.max(-1, Math.min(1, 2 * share));
    const [dx, dy] = [away * cos + (push(cos) * width) / 2, 0.8 * away * sin + (push(sin) * height) / 2];
    const box = boxAround(x + dx, y + dy, width, height);
    const cost = ring + 0.5 * Math.abs(sin) - 0.1 * cos - (slot === before?.slot ? 0.8 : 0);
    places.push({ slot, dx, dy, box, cost, leader: ring ? [x, y, ...nearestPoint(box, x, y)] : null });
  }
  return places.sort((a, b) => a.cost - b.cost);
}
