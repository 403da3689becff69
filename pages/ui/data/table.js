// A table of plain text that wraps.

export default function ({ data, parentElement }) {
  const row = (cells, tag) => {
    const line = html("tr", "");
    line.append(...cells.map((cell) => html(tag, typeof cell === "number" ? "number" : "", cell)));
    return line;
  };
  const table = html("table", "");
  table.append(row(data.headings, "th"), ...data.rows.map((cells) => row(cells, "td")));
  parentElement.querySelector(".root").replaceChildren(table);
}
