// Shows one view at a time. The address holds the view; the controls hold the target and the hidden solvers.

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const hidden = new Set();
const runsOf = new Map(Object.entries(index.runsOf));
const styleOf = new Map(index.styles);

// In the summary a name is an entrant, which may stand for several runs.
let view = "summary";
const isShown = (name) => !((view === "summary" && runsOf.get(name)) || [name]).every((run) => hidden.has(run));

function tableBlock(table) {
  const all = table.columns[0].cells.map((_, row) => row);
  const rows = all.filter((row) => table.solvers.length === 0 || isShown(table.solvers[row]));
  const looks = table.columns.map((column) => column.look);
  const lines = new Map(rows.map((row) => [row, html("tr", {}, ...table.columns.map((column, position) => {
    const text = column.cells[row];
    const failed = column.title === "status" && text !== "converged";
    const key = column.title === "solver" ? [swatch(styleOf.get(table.solvers[row]))] : [];
    return html("td", { class: failed ? "failed" : looks[position] }, ...key, text);
  }))]));
  const body = html("tbody", {}, ...lines.values());

  const headings = table.columns.map((column, position) => {
    const button = html("button", { type: "button" }, column.title);
    const heading = html("th", { scope: "col", class: looks[position] }, button);
    button.onclick = () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const { ranks, cells } = column;
      const order = ranks.length
        ? (a, b) => (ranks[a] < 0) - (ranks[b] < 0) || sign * (ranks[a] - ranks[b])
        : (a, b) => sign * cells[a].localeCompare(cells[b], "en", { numeric: true });
      body.append(...[...rows].sort(order).map((row) => lines.get(row)));
    };
    return heading;
  });
  const head = table.columns.some((column) => column.title) ? [html("thead", {}, html("tr", {}, ...headings))] : [];
  return captioned(table, html("table", { class: "figures" }, ...head, body));
}

function heatMapBlock(heat) {
  const columns = heat.columns.map((_, column) => column).filter((column) => isShown(heat.solvers[column]));
  const head = html("tr", {}, html("td"), ...columns.map((column) => html("th", { scope: "col" }, heat.columns[column])));
  const rows = heat.rows.map((problem, row) => {
    const link = html("a", { href: `#problem-${index.problems.indexOf(problem)}` }, problem);
    return html("tr", {}, html("th", { scope: "row" }, link), ...columns.map((column) => {
      const [background, ink] = heat.palette[heat.shades[row][column]];
      return html("td", { style: `background:${background};color:${ink}` }, heat.cells[row][column]);
    }));
  });
  return captioned(heat, html("table", { class: columns.length > 12 ? "heat crowded" : "heat" }, html("thead", {}, head), html("tbody", {}, ...rows)));
}

function captioned(block, table) {
  const title = block.title ? [html("h2", {}, block.title)] : [];
  return html("section", {}, ...title, html("div", { class: "scroll", tabindex: 0 }, table), html("p", { class: "caption" }, block.caption));
}

function problemBlocks(level) {
  const { rankings, curves } = part(view);
  const { blocks, chart, target } = rankings[level];
  const retargeted = curves.map((curve) => (curve.target === null ? curve : { ...curve, target }));
  return [...blocks, { kind: "gallery", charts: [chart, ...retargeted] }];
}

function show() {
  const wanted = location.hash.slice(1);
  view = /^(problem-\d+|trends|method)$/.test(wanted) && byId(`part-${wanted}`) ? wanted : "summary";
  const [section, problem] = view.split("-");
  const level = byId("target").selectedIndex;
  if (problem) {
    byId("problem").selectedIndex = Number(problem);
    byId("problems-link").hash = view;
  }
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === `#${view}`);
  byId("problem-control").hidden = section !== "problem";
  byId("target-control").hidden = section !== "problem" && section !== "summary";
  byId("solver-control").hidden = section === "method";

  const blocks = section === "problem" ? problemBlocks(level) : part(section === "summary" ? `summary-${level}` : view);
  const figures = new Map();
  const builders = {
    text: (block) => html(block.tag, { class: block.look }, block.text),
    answer: (block) => html("div", { class: "answer" }, ...block.lines.map((line) => html("p", {}, line))),
    table: tableBlock,
    "heat map": heatMapBlock,
    gallery: (block) => html("div", { class: "gallery" }, ...block.charts.map((chart) => {
      figures.set(chart, html("figure"));
      return figures.get(chart);
    })),
  };
  main.replaceChildren(...blocks.map((block) => builders[block.kind](block)));
  const widths = [...figures.values()].map((figure) => figure.clientWidth); // all at once: one layout
  [...figures].forEach(([chart, figure], n) => drawChart(figure, chart, chart.series.filter((each) => isShown(each.solver)), widths[n]));
}

byId("problem").append(...index.problems.map((problem) => html("option", {}, problem)));
byId("target").append(...index.targets.map((target, n) => html("option", {}, n ? target : `${target} (as run)`)));
byId("solvers").append(...index.solvers.map(({ name, label }) => {
  const box = html("input", { type: "checkbox", checked: "" });
  box.onchange = () => {
    hidden[box.checked ? "delete" : "add"](name);
    show();
  };
  return html("label", {}, box, swatch(styleOf.get(name)), label);
}));
byId("problem").onchange = (event) => (location.hash = `problem-${event.target.selectedIndex}`);
byId("target").onchange = show;
addEventListener("hashchange", show);
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth) show();
  drawnWidth = innerWidth;
});
show();
