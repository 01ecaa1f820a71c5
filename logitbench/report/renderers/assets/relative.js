// The heat map and the profiles, in units of the best solver that is shown. A ratio of 0 is a failure.

function rebased({ solvers, ratios }) {
  return ratios.map((row) => {
    const best = Math.min(...row.filter((ratio, column) => ratio && isShown(solvers[column])));
    return row.map((ratio) => (ratio ? ratio / best : ratio));
  });
}

function profileChart(relative) {
  const ratios = rebased(relative);
  const series = relative.of.series.filter((each) => isShown(each.solver)).map((each) => {
    const own = ratios.map((row) => row[relative.solvers.indexOf(each.solver)]).filter((ratio) => ratio !== null);
    const solved = own.filter(Boolean).sort((a, b) => a - b);
    const corners = solved.flatMap((ratio, below) => [[ratio, below], [ratio, below + 1]]);
    const points = [[1, 0], ...corners, [each.x.at(-1), solved.length]];
    const marks = [...new Set([1, 2, 3].map((third) => 2 * Math.ceil((third * solved.length) / 3))), points.length - 1];
    return { ...each, x: points.map(([x]) => x), y: points.map(([, count]) => count / own.length), marks };
  });
  return { ...relative.of, series };
}

function heatMapBlock(relative) {
  const heat = relative.of;
  const columns = heat.columns.map((_, column) => column).filter((column) => isShown(heat.solvers[column]));
  const head = html("tr", {}, html("td"), ...columns.map((column) => html("th", { scope: "col" }, heat.columns[column])));
  const rows = rebased(relative).map((ratios, row) => {
    const name = html("th", { scope: "row" }, problemLink(index.problems.indexOf(heat.rows[row]), heat.rows[row]));
    return html("tr", {}, name, ...columns.map((column) => {
      const ratio = ratios[column];
      if (ratio === null) return html("td", { class: "untried" }, heat.cells[row][column]);
      const shade = ratio ? index.shadeLimits.filter((limit) => limit < ratio).length : heat.shades[row][column];
      const [background, ink] = heat.palette[shade];
      const text = ratio ? ratio.toFixed(ratio < 9.95 ? 1 : 0) : heat.cells[row][column];
      return html("td", { style: `background:${background};color:${ink}` }, text);
    }));
  });
  const table = html("table", { class: columns.length > 12 ? "heat crowded" : "heat" }, html("thead", {}, head), html("tbody", {}, ...rows));
  return captioned(heat, table);
}
