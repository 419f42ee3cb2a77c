// The theme's colours as numbers, which a canvas needs. map.css names them.

import { $, html } from "./dom.js";

/** Red, green and blue of a custom property, such as "--cosine". */
export function colorOf(property) {
  const probe = $("#map").appendChild(html("span"));
  probe.style.color = `var(${property})`;
  const channels = getComputedStyle(probe).color.match(/[\d.]+/g);
  probe.remove();
  return channels.slice(0, 3).map(Number);
}

export const css = (channels) => `rgb(${channels.join(" ")})`;

/** `count` colours, evenly spread along the line through these properties' colours. */
export function ramp(properties, count) {
  const stops = properties.map(colorOf);
  return Array.from({ length: count }, (_, step) => {
    const place = (step / (count - 1)) * (stops.length - 1);
    const [from, to] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
    return from.map((channel, at) => Math.round(channel + (to[at] - channel) * (place % 1)));
  });
}

/** Calls `listener` when the system or the page's button changes the theme. */
export function watchTheme(listener) {
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener);
  new MutationObserver(listener).observe(document.documentElement, { attributeFilter: ["style"] });
}
