// A result's own paragraphs and tables, as the command line lays them out.

import { html } from "./dom.js";

const spans = (line) => line.map(([text, style]) => (style ? html("span", { class: style }, text) : text));

export const blocks = (records) =>
  records.map((block) => (block.line ? paragraph(block.line) : table(block)));

function paragraph(line) {
  const isHeading = line.length === 1 && line[0][1] === "strong";
  return isHeading ? html("h2", {}, line[0][0]) : html("p", {}, spans(line));
}

function table({ groups, headers, rows, align }) {
  const cells = (tag, lines) => lines.map((line, at) => html(tag, { class: align[at] }, spans(line)));
  const group = ([title, colspan]) => html("th", { class: "group", colspan }, spans(title));
  const subheading = ([title]) => html("th", { class: "subheading", colspan: align.length }, spans(title));
  return html(
    "div",
    { class: "table" },
    html(
      "table",
      {},
      html(
        "thead",
        {},
        groups.map((titles) => html("tr", {}, titles.map(group))),
        html("tr", {}, cells("th", headers)),
      ),
      html(
        "tbody",
        {},
        rows.map((row) => html("tr", {}, row.length < align.length ? subheading(row) : cells("td", row))),
      ),
    ),
  );
}
