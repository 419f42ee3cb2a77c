// The outlines of the wedge, the disc and the arrow, as SVG paths.

import { toScreen } from "./camera.js";

const ARC_STEPS = 12;

const polyline = (points) => `M${points.map(([x, y]) => `${x.toFixed(2)} ${y.toFixed(2)}`).join("L")}`;

/** A pose has the query's (x, y), the disc's `radius`, the wedge's half `angle` in degrees, and `isWhole`. */
export function wedgePaths(pose, camera, frame) {
  if (pose.angle === null) return { area: "", edge: "" };
  const heading = Math.atan2(pose.y, pose.x);
  const half = (pose.angle * Math.PI) / 180;
  const [first, last] = [heading + half, pose.isWhole ? heading - half : heading];
  // Only the stretch that passes the frame: browsers misplace points that lie millions of pixels away.
  const [middle, around] = [Math.hypot(camera.x, camera.y), (frame.width + frame.height) / camera.scale];
  const step = (last - first) / ARC_STEPS;
  const [near, far] = [Math.max(0, middle - around), (middle + around) / Math.cos(step / 2)];
  const at = (r, angle) => toScreen(camera, frame, r * Math.cos(angle), r * Math.sin(angle));
  const arc = (r) => Array.from({ length: ARC_STEPS + 1 }, (_, index) => at(r, first + index * step));
  const ray = (angle) => polyline([at(near, angle), at(far, angle)]);
  return {
    area: `${polyline([...arc(far), ...arc(near).reverse()])}z`,
    edge: ray(first) + (pose.isWhole ? ray(last) : ""),
  };
}

export function discPath(pose, camera, frame) {
  if (pose.radius === null) return "";
  const [x, y] = toScreen(camera, frame, pose.x, pose.y);
  const r = pose.radius * camera.scale;
  const arc = (toX, toY) => `A${r} ${r} 0 0 1 ${toX} ${toY}`;
  return `M${x - r} ${y}${arc(x, y - r)}${arc(x + r, y)}${pose.isWhole ? arc(x, y + r) + arc(x - r, y) : ""}`;
}

/** From the origin to the rim of the query's marker, with a head of `size` pixels. */
export function arrowPath(pose, camera, frame, size) {
  const [x, y] = toScreen(camera, frame, pose.x, pose.y);
  const heading = Math.atan2(-pose.y, pose.x);
  const length = Math.min(Math.hypot(pose.x, pose.y) * camera.scale, 10 * (frame.width + frame.height));
  if (length < 2 * size) return "";
  const back = (by, aside = 0) => [
    x - by * Math.cos(heading) - aside * Math.sin(heading),
    y - by * Math.sin(heading) + aside * Math.cos(heading),
  ];
  return (
    polyline([back(length), back(size)]) +
    polyline([back(1.8 * size, size / 2), back(size), back(1.8 * size, -size / 2)])
  );
}
