// Light or dark: the system's choice, until the button overrides it.

import { $ } from "./dom.js";

export function setUpTheme() {
  const { style } = document.documentElement;
  // A browser that blocks storage throws on touching it. The choice then lasts until a reload.
  try {
    style.colorScheme = localStorage.getItem("theme") ?? "";
  } catch {}
  $("#theme").onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme =
      style.colorScheme && style.colorScheme !== system ? "" : { dark: "light", light: "dark" }[system];
    try {
      localStorage.setItem("theme", style.colorScheme);
    } catch {}
  };
}
