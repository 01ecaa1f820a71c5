// Draws the charts that chart.py describes, as SVG. Text is only ever added as text nodes.

const GRID = "#e8e8e8";
const FRAME = "#555555";
const CHARACTER = 6.6; // the width of one, in pixels
const ROW = 24;

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const part = (name) => JSON.parse(document.getElementById(`part-${name}`).textContent);
const index = part("index");

function marker([colour, shape, isFilled], x, y) {
  const fill = isFilled ? colour : "#fff";
  return svg("path", { d: index.markers[shape], transform: `translate(${x},${y})`, fill, stroke: colour, "stroke-width": 1.2 });
}

function stroke([colour, , , dashes], points) {
  const pattern = dashes.map((length) => 1.8 * length).join(" ");
  return svg("polyline", { points, fill: "none", stroke: colour, "stroke-width": 1.8, "stroke-dasharray": pattern, "stroke-linejoin": "round" });
}

function swatch(style) {
  return svg("svg", { class: "swatch", width: 30, height: 14, "aria-hidden": true }, stroke(style, "0,7 30,7"), marker(style, 15, 7));
}

const rule = (x1, y1, x2, y2, colour, more = {}) => svg("line", { x1, y1, x2, y2, stroke: colour, ...more });
const words = (text, x, y, anchor, more = {}) =>
  svg("text", { x, y, "text-anchor": anchor, "dominant-baseline": "central", ...more }, text);

function scale(axis, from, to) {
  const warp = axis.log ? Math.log : (value) => value;
  const [low, high] = [warp(axis.low), warp(axis.high)];
  // Far enough outside any picture, and still within what a browser draws.
  return (value) => Math.max(-1e6, Math.min(1e6, from + ((warp(value) - low) / (high - low)) * (to - from)));
}

function bottomAxis(axis, x, box, withGrid) {
  const crowded = (box.right - box.left) / axis.ticks.length < 46;
  return [
    ...axis.ticks.flatMap(([value, label], position) => [
      rule(x(value), withGrid ? box.top : box.bottom, x(value), box.bottom, GRID),
      rule(x(value), box.bottom, x(value), box.bottom + 4, FRAME),
      words(crowded && position % 2 ? "" : label, x(value), box.bottom + 14, "middle"),
    ]),
    rule(box.left, box.bottom, box.right, box.bottom, FRAME),
    rule(box.left, box.top, box.left, box.bottom, FRAME),
    words(axis.label, (box.left + box.right) / 2, box.bottom + 33, "middle"),
  ];
}

function lineChart(chart, series, width) {
  const [left, right, top] = [64, width - 22, 8];
  const height = Math.round(chart.aspect ? top + chart.aspect * (right - left) + 44 : Math.min(330, 0.85 * width));
  const box = { left, right, top, bottom: height - 44 };
  const [x, y] = [scale(chart.x, box.left, box.right), scale(chart.y, box.bottom, box.top)];
  const joined = (xs, ys) => xs.map((value, i) => `${x(value).toFixed(1)},${y(ys[i]).toFixed(1)}`);
  const area = { x: box.left, y: box.top, width: box.right - box.left, height: box.bottom - box.top };
  const inside = svg("svg", { ...area, viewBox: Object.values(area).join(" ") }); // a nested svg clips

  for (const [xs, ys] of chart.contours) inside.append(svg("polyline", { points: joined(xs, ys).join(" "), fill: "none", stroke: "#cccccc" }));
  if (chart.target !== null) {
    const level = y(chart.target);
    inside.append(
      rule(box.left, level, box.right, level, FRAME, { "stroke-dasharray": "1.5 3", class: "target" }),
      words("target", box.left + 5, level - 8, "start", { fill: FRAME }),
    );
  }
  for (const each of [...series].reverse()) {
    const group = svg("g", { class: "line" }, svg("title", {}, each.label));
    if (each.x_range) {
      const outline = [...joined(each.x_range[0], each.y), ...joined(each.x_range[1], each.y).reverse()];
      group.append(svg("polygon", { points: outline.join(" "), fill: each.style[0], opacity: 0.2 }));
    }
    group.append(stroke(each.style, joined(each.x, each.y).join(" ")), ...each.marks.map((i) => marker(each.style, x(each.x[i]), y(each.y[i]))));
    inside.append(group);
  }
  if (chart.optimum) {
    const cross = `M${x(chart.optimum[0])},${y(chart.optimum[1])}m-12,0h24m-12,-12v24`;
    inside.append(svg("path", { d: cross, stroke: "#000", "stroke-width": 1.8 }, svg("title", {}, "optimum")));
  }
  const withGrid = chart.contours.length === 0;
  const leftAxis = chart.y.ticks.flatMap(([value, label]) => [
    rule(box.left, y(value), withGrid ? box.right : box.left, y(value), GRID),
    rule(box.left - 4, y(value), box.left, y(value), FRAME),
    words(label, box.left - 7, y(value), "end"),
  ]);
  const title = words(chart.y.label, 0, 0, "middle", { transform: `translate(7,${(box.top + box.bottom) / 2}) rotate(-90)` });
  return [height, ...leftAxis, title, ...bottomAxis(chart.x, x, box, withGrid), inside];
}

function rankingChart(chart, series, width) {
  const fits = Math.floor((0.45 * width) / CHARACTER);
  const cut = (label) => (label.length <= fits ? label : `${label.slice(0, fits / 2)}…${label.slice(1 - fits / 2)}`);
  const left = 12 + CHARACTER * Math.max(0, ...series.map((each) => cut(each.label).length));
  const box = { left, right: width - 68, top: 8, bottom: 8 + ROW * series.length };
  const x = scale(chart.x, box.left, box.right);
  const rows = series.map((each, position) => {
    const y = box.top + ROW * (position + 0.5);
    const group = svg("g", { class: "row" }, svg("title", {}, each.label), rule(box.left, y, box.right, y, GRID));
    group.append(words(cut(each.label), box.left - 7, y, "end"), words(each.note, box.right + 7, y, "start", each.x_range ? {} : { fill: "#8a3500" }));
    if (each.x_range) {
      const [low, high] = each.x_range.map(([end]) => x(end));
      const bar = `M${low},${y - 4}v8m0,-4H${high}m0,-4v8`;
      group.append(svg("path", { d: bar, stroke: each.style[0], "stroke-width": 1.5, fill: "none" }), marker(each.style, x(each.x[0]), y));
    }
    return group;
  });
  return [box.bottom + 44, ...bottomAxis(chart.x, x, box, true), ...rows];
}

// Drawn at the width that it will have, so that its text is the same size on every screen.
function drawChart(figure, chart, series, width) {
  const [height, ...marks] = (chart.y ? lineChart : rankingChart)(chart, series, width);
  const keys = chart.y ? series.map((each) => html("span", {}, swatch(each.style), each.label)) : [];
  figure.append(
    html("h3", {}, chart.title),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": chart.title }, ...marks),
    html("div", { class: "legend" }, ...keys),
    html("figcaption", { class: "caption" }, chart.caption),
  );
}
