// Shows one view at a time, as the reader has chosen it.

const TAGS = { heading: "h2", subheading: "h3" };

function textBlock({ text, look }) {
  if (look === "code") return html("div", { class: "code" }, html("pre", {}, text), tools(copyButton(() => text)));
  return html(TAGS[look] ?? "p", { class: look }, ...linked(text));
}

function barsBlock(bars) {
  const longest = Math.max(...bars.map((bar) => bar.value));
  return html("div", { class: "bars" }, ...bars.flatMap(({ label, value, note }) => [
    html("span", {}, label),
    html("span", {}, html("i", { style: `width:${(55 * value) / longest}%` }), note),
  ]));
}

// A curve is the same at every target, but for the line that marks the target.
function atChosenTarget(chart) {
  const value = Number(index.targets[chosen.level].key);
  return { ...chart, rules: chart.rules.map((each) => (chosen.level && each.label === "target" ? { ...each, value } : each)) };
}

const galleryBlock = (charts) =>
  html("div", { class: "gallery" }, ...charts.filter((chart) => chart.series.length).map(atChosenTarget).map(figureBlock));

// Each of these takes all the blocks of its kind that follow each other.
const BUILDERS = {
  text: (blocks) => blocks.map(textBlock),
  table: (blocks) => blocks.map(tableBlock),
  slider: (blocks) => blocks.map(sliderBlock),
  relative: (blocks) => blocks.map(heatMapBlock),
  answer: (blocks) => blocks.map((answer) => html("div", { class: "answer" }, ...built(answer.blocks))),
  bar: (blocks) => [barsBlock(blocks)],
  chart: (blocks) => [galleryBlock(blocks)],
};

function built(blocks) {
  const runs = [];
  for (const given of settled(blocks)) {
    const block = given.kind === "relative" && given.of.kind === "chart" ? profileChart(given) : given;
    if (runs.at(-1)?.[0].kind === block.kind) runs.at(-1).push(block);
    else runs.push([block]);
  }
  return runs.flatMap((run) => BUILDERS[run[0].kind](run));
}

const lastViewed = { summary: "summary", problem: "problem-0", trend: "trend-0", method: "method" };

function showControls() {
  const [section, number] = chosen.view.split("-");
  lastViewed[section] = chosen.view;
  for (const link of document.querySelectorAll("nav a")) {
    link.href = address({ view: lastViewed[link.dataset.section] });
    link.setAttribute("aria-current", link.dataset.section === section);
  }
  for (const picker of ["problem", "trend"]) byId(`${picker}-control`).hidden = section !== picker;
  if (number) byId(section).selectedIndex = Number(number);
  byId("target").selectedIndex = chosen.level;
  for (const box of byId("solvers").querySelectorAll("input")) box.checked = !chosen.hidden.includes(box.value);

  const hidden = index.families.filter(({ name }) => chosen.hidden.includes(name)).map(({ label }) => label);
  const solvers = hidden.length ? `Left out: ${hidden.join(", ")}.` : "Every solver is shown.";
  byId("chosen").textContent = `Target gap ${index.targets[chosen.level].label}${chosen.level ? ", looser than the run's" : ""}. ${solvers}`;
  byId("chosen").classList.toggle("as-run", !chosen.level && !hidden.length);
}

function show() {
  const before = chosen.view;
  const height = scrollY;
  chosen = readAddress();
  showControls();
  const { levels, shared } = part(chosen.view);
  const blocks = [...(levels?.[chosen.level] ?? []), ...(shared ?? [])];
  const isEmpty = index.families.length > 0 && index.families.every(({ name }) => chosen.hidden.includes(name));
  document.querySelector("main").replaceChildren(...(isEmpty ? [html("p", {}, "No solver is ticked.")] : built(blocks)));
  drawFigures();
  scrollTo(0, chosen.view === before ? height : 0);
}

function choose(changes) {
  history[changes.view ? "pushState" : "replaceState"](null, "", address(changes));
  show();
}

for (const [picker, titles] of [["problem", index.problems], ["trend", index.trends]]) {
  byId(picker).append(...titles.map((title) => html("option", {}, title)));
  byId(picker).onchange = (event) => choose({ view: `${picker}-${event.target.selectedIndex}` });
}
byId("target").append(...index.targets.map(({ label }, level) => html("option", {}, level ? label : `${label} (as run)`)));
byId("target").onchange = (event) => choose({ level: event.target.selectedIndex });
byId("solvers").append(...index.families.map(({ name, label }) =>
  html("label", {}, html("input", { type: "checkbox", value: name }), swatch(styleOf.get(name)), label)));
byId("solvers").onchange = () => choose({ hidden: [...byId("solvers").querySelectorAll("input:not(:checked)")].map((box) => box.value) });

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
addEventListener("keydown", (event) => event.key === "Escape" && closeEnlarged());
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== drawnWidth && !document.querySelector(".enlarged")) show();
  drawnWidth = innerWidth;
});
show();
