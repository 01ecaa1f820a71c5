// Draws the charts that charts/chart.py describes, as SVG. Whatever is drawn in ink follows the colour scheme.

const GRID = { stroke: "currentColor", "stroke-opacity": 0.12 };
const FRAME = { stroke: "currentColor", "stroke-opacity": 0.65 };
const CHARACTER = 6.6; // the width of one, in pixels
const ROW = 24;

const paint = (colour) => (["#000000", "#222222"].includes(colour) ? "currentColor" : colour);

function marker([colour, shape, isFilled], x, y) {
  if (!shape) return "";
  const look = { fill: isFilled ? paint(colour) : "none", stroke: paint(colour), "stroke-width": 1.2 };
  return svg("path", { d: index.markers[shape], transform: `translate(${x},${y})`, ...look });
}

function stroke([colour, , , dashes], points) {
  const pattern = dashes.map((length) => 1.8 * length).join(" ");
  return svg("polyline", { points, fill: "none", stroke: paint(colour), "stroke-width": 1.8, "stroke-dasharray": pattern, "stroke-linejoin": "round" });
}

function swatch(style, hasLine = true, hasMarker = true) {
  const size = { class: "swatch", width: 30, height: 14, "aria-hidden": true };
  return svg("svg", size, hasLine ? stroke(style, "0,7 30,7") : "", hasMarker ? marker(style, 15, 7) : "");
}

const rule = (x1, y1, x2, y2, look) => svg("line", { x1, y1, x2, y2, ...look });
const words = (text, x, y, anchor, more = {}) =>
  svg("text", { x, y, "text-anchor": anchor, "dominant-baseline": "central", ...more }, text);

function scale(axis, from, to) {
  const [warp, unwarp] = axis.log ? [Math.log, Math.exp] : [Number, Number];
  const [low, high] = [warp(axis.low), warp(axis.high)];
  // Far enough outside any picture, and still within what a browser draws.
  const toPixel = (value) => Math.max(-1e6, Math.min(1e6, from + ((warp(value) - low) / (high - low)) * (to - from)));
  toPixel.inverse = (pixel) => unwarp(low + ((pixel - from) / (to - from)) * (high - low));
  return toPixel;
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

function leftAxis(axis, y, box, withGrid) {
  return [
    ...axis.ticks.flatMap(([value, label]) => [
      rule(box.left, y(value), withGrid ? box.right : box.left, y(value), GRID),
      rule(box.left - 4, y(value), box.left, y(value), FRAME),
      words(label, box.left - 7, y(value), "end"),
    ]),
    words(axis.label, 0, 0, "middle", { transform: `translate(7,${(box.top + box.bottom) / 2}) rotate(-90)` }),
  ];
}

function labelledRule({ axis, value, label }, position, x, y, box) {
  const dotted = { ...FRAME, "stroke-dasharray": "1.5 3", class: label === "target" ? "target" : "" };
  if (axis === "y") return [rule(box.left, y(value), box.right, y(value), dotted), words(label, box.left + 5, y(value) + 8, "start")];
  return [rule(x(value), box.top, x(value), box.bottom, dotted), words(label, x(value) - 3, box.top + 8 + 16 * position, "end")];
}

function lineChart(chart, width) {
  const [left, right, top] = [64, width - 22, 8];
  const height = Math.round(chart.aspect ? top + chart.aspect * (right - left) + 44 : Math.min(330, 0.85 * width));
  const box = { left, right, top, bottom: height - 44 };
  const [x, y] = [scale(chart.x, box.left, box.right), scale(chart.y, box.bottom, box.top)];
  const joined = (xs, ys) => xs.map((value, i) => `${x(value).toFixed(1)},${y(ys[i]).toFixed(1)}`);
  const area = { x: box.left, y: box.top, width: box.right - box.left, height: box.bottom - box.top };
  const inside = svg("svg", { ...area, viewBox: Object.values(area).join(" ") }); // a nested svg clips

  for (const [xs, ys] of chart.contours) {
    inside.append(svg("polyline", { points: joined(xs, ys).join(" "), fill: "none", stroke: "currentColor", "stroke-opacity": 0.22 }));
  }
  inside.append(...chart.rules.flatMap((each, position) => labelledRule(each, position, x, y, box)));
  for (const each of [...chart.series].reverse()) {
    const group = svg("g", { class: "line", "aria-label": each.label });
    if (each.x_range || each.y_range) {
      const [low, high] = [0, 1].map((end) => joined(each.x_range?.[end] ?? each.x, each.y_range?.[end] ?? each.y));
      group.append(svg("polygon", { points: [...low, ...high.reverse()].join(" "), fill: paint(each.style[0]), opacity: 0.2 }));
    }
    if (each.joined) group.append(stroke(each.style, joined(each.x, each.y).join(" ")));
    group.append(...each.marks.map((i) => marker(each.style, x(each.x[i]), y(each.y[i]))));
    inside.append(group);
  }
  if (chart.optimum) {
    const cross = `M${x(chart.optimum[0])},${y(chart.optimum[1])}m-12,0h24m-12,-12v24`;
    inside.append(svg("path", { d: cross, stroke: "currentColor", "stroke-width": 1.8, "aria-label": "optimum" }));
  }
  const withGrid = chart.contours.length === 0;
  const marks = [...leftAxis(chart.y, y, box, withGrid), ...bottomAxis(chart.x, x, box, withGrid), inside];
  return { height, marks, box, x, y };
}

function rankingChart(chart, width) {
  const fits = Math.floor((0.45 * width) / CHARACTER);
  const cut = (label) => (label.length <= fits ? label : `${label.slice(0, fits / 2)}…${label.slice(1 - fits / 2)}`);
  const left = 12 + CHARACTER * Math.max(0, ...chart.series.map((each) => cut(each.label).length));
  const box = { left, right: width - 68, top: 8, bottom: 8 + ROW * chart.series.length };
  const x = scale(chart.x, box.left, box.right);
  const middle = (position) => box.top + ROW * (position + 0.5);
  const rows = chart.series.map((each, position) => {
    const y = middle(position);
    const group = svg("g", { class: "row", "aria-label": each.label }, rule(box.left, y, box.right, y, GRID));
    group.append(words(cut(each.label), box.left - 7, y, "end"), words(each.note, box.right + 7, y, "start", { class: each.x_range ? "" : "failed" }));
    if (each.x_range) {
      const [low, high] = each.x_range.map(([end]) => x(end));
      const bar = `M${low},${y - 4}v8m0,-4H${high}m0,-4v8`;
      group.append(svg("path", { d: bar, stroke: paint(each.style[0]), "stroke-width": 1.5, fill: "none" }), marker(each.style, x(each.x[0]), y));
    }
    return group;
  });
  return { height: box.bottom + 44, marks: [...bottomAxis(chart.x, x, box, true), ...rows], box, x, y: (_, position) => middle(position) };
}
