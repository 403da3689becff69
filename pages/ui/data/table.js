// A table of plain text that wraps.

const SHORT = 10; // A cell this short, such as a number, must not wrap.

export default live.following(({ data, parentElement }) => {
  const row = (cells, tag) => {
    const line = html("tr", "");
    line.append(...cells.map((cell) => html(tag, String(cell).length <= SHORT ? "short" : "", cell)));
    return line;
  };
  const table = html("table", "");
  table.append(row(data.headings, "th"), ...data.rows.map((cells) => row(cells, "td")));
  parentElement.querySelector(".root").replaceChildren(table);
});
