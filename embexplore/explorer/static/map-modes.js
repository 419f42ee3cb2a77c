// What the colours can show, and how a word's counts become its colour and the legend.

import { $, fill, html } from "./dom.js";
import { count, number } from "./format.js";
import { colorOf, css, ramp } from "./map-palette.js";
import { bytesOf } from "./map-words.js";

const fromNoneToAll = (k) => ({ least: 0, most: k, ends: ["0", `${k} of ${k}`] });

// Few words lead by more than a quarter of their list, so the strongest colours start there.
function eitherWay(k) {
  const most = Math.ceil(k / 4);
  return { least: -most, most, ends: [`Euclidean by ${most}+`, `cosine by ${most}+`] };
}

/** A `value` comes from a word's three counts. `colors` names five stops in map.css. */
export const MODES = {
  cosine: {
    button: "Cosine keeps",
    title: "Cosine neighbours kept",
    colors: "kept",
    range: fromNoneToAll,
    value: ({ cosine }) => cosine,
  },
  euclidean: {
    button: "Euclidean keeps",
    title: "Euclidean neighbours kept",
    colors: "kept",
    range: fromNoneToAll,
    value: ({ euclidean }) => euclidean,
  },
  lead: {
    button: "Cosine's lead",
    title: "How many more neighbours cosine keeps",
    colors: "lead",
    range: eitherWay,
    value: ({ cosine, euclidean }) => cosine - euclidean,
  },
  agreement: {
    button: "Metrics agree",
    title: "Neighbours that both metrics pick",
    colors: "kept",
    range: fromNoneToAll,
    value: ({ agreed }) => agreed,
  },
};

/** The counts of each word that the server has measured so far. */
export function countsOf(status) {
  const bytes = bytesOf(status.counts);
  const words = bytes.length / 3;
  return Array.from({ length: words }, (_, index) => ({
    cosine: bytes[index],
    euclidean: bytes[words + index],
    agreed: bytes[2 * words + index],
  }));
}

function paletteOf(mode, k) {
  const { least, most } = mode.range(k);
  const stops = [0, 1, 2, 3, 4].map((step) => `--${mode.colors}-${step}`);
  return ramp(stops, most - least + 1);
}

/** Red, green and blue for each of `total` words. `measured` has `k` and the first words' `counts`, or is null. */
export function dotColors(mode, measured, total) {
  const colors = new Uint8Array(3 * total);
  const unmeasured = colorOf("--unmeasured");
  for (let index = 0; index < total; index++) colors.set(unmeasured, 3 * index);
  if (!measured) return colors;
  const [palette, { least, most }] = [paletteOf(mode, measured.k), mode.range(measured.k)];
  measured.counts.forEach((counts, index) => {
    colors.set(palette[Math.max(least, Math.min(most, mode.value(counts))) - least], 3 * index);
  });
  return colors;
}

export function showLegend(mode, measured) {
  $("#map-legend-title").textContent = measured ? `${mode.title} ${measured.where}` : "No colours yet";
  if (!measured) return fill($("#map-legend"));
  const swatches = paletteOf(mode, measured.k).map((color) => {
    const swatch = html("span");
    swatch.style.background = css(color);
    return swatch;
  });
  const [low, high] = mode.range(measured.k).ends;
  fill(
    $("#map-legend"),
    html("div", { class: "swatches" }, swatches),
    html("p", {}, html("span", {}, low), html("span", {}, high)),
  );
}

export function meanText(mode, { counts }) {
  const mean = counts.reduce((sum, one) => sum + mode.value(one), 0) / counts.length;
  return `Mean of these ${count(counts.length)} words: ${number(mean)}`;
}
