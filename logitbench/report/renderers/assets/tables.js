// Tables that can be sorted, copied and saved.

const styleOf = new Map(index.styles);

function shownRows(table) {
  const all = table.columns[0]?.cells.map((_, row) => row) ?? [];
  const rows = all.filter((row) => table.solvers.length === 0 || isShown(table.solvers[row]));
  if (table.groups.length === 0) return rows;
  return rows.filter((row, position) => table.groups[row] !== table.groups[rows[position - 1]]);
}

// A run that ties with the first run in a place shares that place.
function places(table, rows) {
  const cells = [];
  let first = null;
  rows.filter((row) => table.ties[row]).forEach((row, position) => {
    if (first !== null && table.ties[first].includes(row)) {
      cells[row] = cells[first] = `=${cells[first].replace("=", "")}`;
    } else {
      [first, cells[row]] = [row, String(position + 1)];
    }
  });
  return cells;
}

function sorted(table, rows) {
  const sign = chosen.sort.startsWith("-") ? -1 : 1;
  const column = table.columns.find(({ title }) => title && title === chosen.sort.replace(/^-/, ""));
  if (!column) return rows;
  const { ranks, cells } = column;
  const order = ranks.length
    ? (a, b) => (ranks[a] < 0) - (ranks[b] < 0) || sign * (ranks[a] - ranks[b])
    : (a, b) => sign * cells[a].localeCompare(cells[b], "en", { numeric: true });
  return [...rows].sort(order);
}

function tableCell(table, column, row, text) {
  const failed = column.title === "status" && text !== "converged";
  const cell = html("td", { class: failed ? "failed" : column.look, "data-title": column.title });
  const problem = ["problem", "first on"].includes(column.title) ? index.problems.indexOf(text) : -1;
  if (column.title === "solver") cell.append(swatch(styleOf.get(table.solvers[row])));
  if (text) cell.append(problem < 0 ? text : problemLink(problem, text));
  return cell;
}

function tableHeading({ title, look }) {
  const sort = chosen.sort === title ? `-${title}` : title;
  const heading = html("th", { scope: "col", class: look }, button(title, () => choose({ sort })));
  if (chosen.sort.replace(/^-/, "") === title) heading.setAttribute("aria-sort", chosen.sort === title ? "ascending" : "descending");
  return heading;
}

function tableBlock(table) {
  const rows = shownRows(table);
  if (rows.length === 0) return "";
  const cells = table.columns.map((column) => (column.title === "place" ? places(table, rows) : column.cells));
  const lines = sorted(table, rows).map((row) =>
    html("tr", {}, ...table.columns.map((column, position) => tableCell(table, column, row, cells[position][row]))));
  const head = table.columns.some((column) => column.title) ? [html("thead", {}, html("tr", {}, ...table.columns.map(tableHeading)))] : [];
  return captioned(table, html("table", { class: "figures" }, ...head, html("tbody", {}, ...lines)));
}

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
function delimited(table, delimiter) {
  const field = ({ textContent }) => {
    const text = /^\s*[=+\-@]/.test(textContent) ? `'${textContent}` : textContent;
    return text.includes(delimiter) || text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return [...table.rows].map((row) => `${[...row.cells].map(field).join(delimiter)}\r\n`).join("");
}

function captioned(block, table) {
  const asCsv = () => save(block.title || "table", "csv", "text/csv", `\ufeff${delimited(table, ",")}`);
  return html(
    "section", {},
    ...(block.title ? [html("h3", {}, block.title)] : []),
    html("div", { class: "scroll", tabindex: 0 }, table),
    tools(copyButton(() => delimited(table, "\t")), button("Save CSV", asCsv)),
    html("p", { class: "caption" }, block.caption),
  );
}
