// What the reader has chosen. The address holds all of it, so that a colleague who is sent it sees the same.

const familyOf = new Map(index.familyOf);

function readAddress() {
  const [wanted, query] = location.hash.slice(1).split(/\?(.*)/s);
  const keys = new URLSearchParams(query);
  const view = wanted === "trends" ? "trend-0" : wanted;
  return {
    view: /^(problem-\d+|trend-\d+|method)$/.test(view) && byId(`part-${view}`) ? view : "summary",
    level: Math.max(0, index.targets.findIndex((target) => target.key === keys.get("gap"))),
    hidden: keys.getAll("without"),
    sort: keys.get("sort") ?? "", // a column's title, after a minus sign if the order is descending
  };
}

let chosen = readAddress();

function address(changes) {
  const { view, level, hidden, sort } = { ...chosen, ...changes };
  const keys = new URLSearchParams(hidden.map((name) => ["without", name]));
  if (level) keys.set("gap", index.targets[level].key);
  if (sort) keys.set("sort", sort);
  return keys.size ? `#${view}?${keys}` : `#${view}`;
}

const isShown = (name) => !chosen.hidden.includes(familyOf.get(name));

// Makes each of the choices that content/blocks.py describes.
function settled(blocks) {
  return blocks.flatMap((block) => {
    if (block.kind !== "choice") return [block];
    const offered = block.options.filter((option) => option.solvers.every(isShown));
    if (offered.length === 0) return settled(block.otherwise);
    const taken = offered.slice(0, block.most).flatMap((option) => option.blocks);
    return settled(offered.length > block.most ? [...taken, ...block.more] : taken);
  });
}

const problemLink = (number, text) => html("a", { href: address({ view: `problem-${number}` }) }, text);

// A sentence, with a link on each problem that it names.
function linked(sentence) {
  const number = index.quotedProblems.findIndex((name) => sentence.includes(name));
  if (number < 0) return [sentence];
  const name = index.quotedProblems[number];
  const start = sentence.indexOf(name);
  return [...linked(sentence.slice(0, start)), problemLink(number, name), ...linked(sentence.slice(start + name.length))];
}
