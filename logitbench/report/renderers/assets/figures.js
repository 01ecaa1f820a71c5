// A chart with its legend and tools: values under the pointer, zooming, enlarging and saving.

const NEAR = 30; // pixels within which the pointer finds a point
const SMALLEST_ZOOM = 12; // pixels; a shorter drag is a click
const WIDEST = 560; // pixels; a wider picture is scaled up, so that its text is still legible in print
const ZOOMED_TICKS = [0.1, 0.3, 0.5, 0.7, 0.9];

function valueText(axis, value, digits = 4) {
  const [factor, unit] = axis.unit !== "s" ? [1, ""] : value < 1e-3 ? [1e6, " µs"] : value < 1 ? [1e3, " ms"] : [1, " s"];
  const rounded = Number((value * factor).toPrecision(digits));
  return (rounded && Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded)) + unit;
}

function zoomedAxis(axis, toPixel, from, to) {
  const [low, high] = [from, to].map(toPixel.inverse);
  const values = ZOOMED_TICKS.map((share) => toPixel.inverse(from + share * (to - from)));
  const rounded = (digits) => values.map((value) => Number(value.toPrecision(digits)));
  const isInside = (value) => (value - low) * (high - value) >= 0;
  const digits = [1, 2, 3, 4, 5].find((each) => new Set(rounded(each).filter(isInside)).size === values.length) ?? 6;
  return { ...axis, low, high, ticks: rounded(digits).map((value) => [value, valueText(axis, value, digits)]) };
}

function nearestPoint(chart, drawn, pointer) {
  let nearest = { distance: NEAR };
  chart.series.forEach((each, position) => each.x.forEach((value, i) => {
    const [x, y] = [drawn.x(value), drawn.y(each.y[i], position)];
    const distance = Math.hypot(x - pointer.x, y - pointer.y);
    if (distance < nearest.distance) nearest = { distance, x, y, each, i };
  }));
  return nearest.each ? nearest : null;
}

function readout(chart, { each, i }) {
  const line = (axis, values, range) => {
    const ends = range ? ` (${range.map((end) => valueText(axis, end[i])).join(" to ")})` : "";
    return html("div", {}, `${axis.label}: ${valueText(axis, values[i])}${ends}`);
  };
  return [html("b", {}, each.label), line(chart.x, each.x, each.x_range), chart.y ? line(chart.y, each.y, each.y_range) : ""];
}

// Shows the nearest point's values, and calls `zoom` with the axes of a box that the mouse has dragged.
function followPointer(picture, chart, drawn, zoom) {
  const tip = byId("tip");
  const ring = svg("circle", { r: 0, fill: "none", stroke: "currentColor" });
  const box = svg("rect", { fill: "currentColor", opacity: 0.12 });
  picture.append(ring, box);
  const at = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
  const spanned = (a, b) => ({ x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y) });
  let corner = null;

  picture.onpointerdown = (event) => (corner = chart.y && event.pointerType === "mouse" ? at(event) : null);
  picture.onpointermove = picture.onclick = (event) => {
    const point = corner ? null : nearestPoint(chart, drawn, at(event));
    if (corner) filled(box, spanned(corner, at(event)), []);
    filled(ring, point ? { r: 7, cx: point.x, cy: point.y } : { r: 0 }, []);
    tip.hidden = !point;
    if (!point) return;
    tip.replaceChildren(...readout(chart, point));
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${event.clientY - tip.offsetHeight - 10}px`;
  };
  picture.onpointerleave = () => {
    [corner, tip.hidden] = [null, true];
    filled(ring, { r: 0 }, []);
    filled(box, { width: 0 }, []);
  };
  picture.onpointerup = (event) => {
    const area = corner && spanned(corner, at(event));
    picture.onpointerleave();
    if (!area || Math.min(area.width, area.height) < SMALLEST_ZOOM) return;
    zoom({ x: zoomedAxis(chart.x, drawn.x, area.x, area.x + area.width), y: zoomedAxis(chart.y, drawn.y, area.y + area.height, area.y) });
  };
}

const keyed = (chart) => (chart.y ? [...new Map(chart.series.filter((each) => each.label).map((each) => [each.label, each])).values()] : []);
const keyOf = (each) => swatch(each.style, each.joined, each.marks.length > 0);

// The picture with its title and legend, in black on white, as a file of its own.
function saveChart(chart, picture) {
  const { width, height } = picture.viewBox.baseVal;
  const keys = keyed(chart).flatMap((each, row) => {
    const y = ROW + height + 18 * row;
    return [filled(keyOf(each), { x: 10, y }, []), words(each.label, 46, y + 7, "start")];
  });
  const size = { width, height: ROW + height + 18 * keyed(chart).length + 6 };
  const file = svg(
    "svg", { ...size, color: "#000", fill: "currentColor", "font-family": "sans-serif", "font-size": 12 },
    svg("rect", { ...size, fill: "#fff" }),
    words(chart.title, 4, ROW / 2, "start", { "font-weight": "bold" }),
    filled(picture.cloneNode(true), { y: ROW, width, height }, []),
    ...keys,
  );
  save(chart.title, "svg", "image/svg+xml", new XMLSerializer().serializeToString(file));
}

const enlargeButton = (node) => filled(button("Enlarge", () => node().classList.add("enlarged")), { class: "enlarge" }, []);
const closeButton = () => filled(button("Close", closeEnlarged), { class: "close" }, []);
const closeEnlarged = () => document.querySelector(".enlarged")?.classList.remove("enlarged");

// Drawn at the width that it will have, so that its text is the same size on every screen.
function drawFigure(figure, whole, width, zoomed = null) {
  const chart = { ...whole, ...zoomed, series: whole.series.filter((each) => isShown(each.solver)) };
  const drawn = (chart.y ? lineChart : rankingChart)(chart, width);
  const picture = svg("svg", { viewBox: `0 0 ${width} ${drawn.height}`, role: "img", "aria-label": chart.title }, ...drawn.marks);
  followPointer(picture, chart, drawn, (axes) => drawFigure(figure, whole, width, axes));
  const zoomHint = chart.y ? html("span", { class: "hint" }, "Drag to zoom") : "";
  figure.replaceChildren(
    html("h3", {}, chart.title),
    picture,
    html("div", { class: "legend" }, ...keyed(chart).map((each) => html("span", {}, keyOf(each), each.label))),
    html("figcaption", { class: "caption" }, chart.caption),
    tools(
      enlargeButton(() => figure.closest(".slider") ?? figure),
      closeButton(),
      button("Save SVG", () => saveChart(chart, picture)),
      zoomed ? button("Reset zoom", () => drawFigure(figure, whole, width)) : zoomHint,
    ),
  );
}

// A figure can be drawn only once it is in the page and has a width. These wait for that.
const undrawn = [];

function figureBlock(chart) {
  const figure = html("figure");
  undrawn.push([figure, (width) => drawFigure(figure, chart, width)]);
  return figure;
}

function sliderBlock(slider) {
  const input = html("input", { type: "range", min: 0, max: slider.frames.length - 1, value: 0, "aria-label": slider.title });
  const output = html("output");
  const figures = slider.charts.map(() => html("figure"));
  undrawn.push([figures[0], (width) => {
    input.oninput = () => {
      const { label, additions } = slider.frames[input.valueAsNumber];
      output.textContent = label;
      slider.charts.forEach((chart, n) => drawFigure(figures[n], { ...chart, series: [...additions[n], ...chart.series] }, width));
    };
    input.oninput();
  }]);
  return html("section", { class: "slider" }, html("label", {}, html("b", {}, slider.title), input, output), html("div", { class: "gallery" }, ...figures));
}

function drawFigures() {
  const widths = undrawn.map(([figure]) => Math.min(figure.clientWidth, WIDEST)); // all at once: one layout
  undrawn.splice(0).forEach(([, draw], n) => draw(widths[n]));
}
