// Numbers as text.

export const METRIC_TITLES = { cosine: "Cosine", euclidean: "Euclidean" };
export const METRICS = Object.keys(METRIC_TITLES);

export const count = (value) => (value == null ? "none" : value.toLocaleString("en-GB"));

export const compact = (value) => (value >= 10_000 ? `${Math.floor(value / 1000)}k` : count(value));

export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** "a, b and c". */
export const listing = (names) => new Intl.ListFormat("en-GB").format(names);

export function number(value, decimals = 2) {
  if (value == null) return "none";
  const size = Math.abs(value);
  const text =
    size && (size < 10 ** -decimals || size >= 1e6) ? value.toExponential(0) : value.toFixed(decimals);
  return text.replaceAll("-", "−");
}

export const degrees = (value) => (value == null ? "none" : `${number(value, value < 1 ? 3 : 1)}°`);

export const shortened = (text, most) => {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
};
