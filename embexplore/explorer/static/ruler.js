// Measures text without laying out the page.

const context = document.createElement("canvas").getContext("2d");

/** In pixels. `font` is as in CSS. */
export function textWidth(text, font) {
  context.font = font;
  return context.measureText(text).width;
}
