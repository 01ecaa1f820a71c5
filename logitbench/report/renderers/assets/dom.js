// Elements, the embedded data, and saving. Text is only ever added as text nodes.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const byId = (id) => document.getElementById(id);
const part = (name) => JSON.parse(byId(`part-${name}`).textContent);
const index = part("index");

function button(label, action) {
  const node = html("button", { type: "button" }, label);
  node.onclick = () => action(node);
  return node;
}

const tools = (...buttons) => html("div", { class: "tools" }, ...buttons);

function copyButton(textOf) {
  return button("Copy", async (node) => {
    node.textContent = await navigator.clipboard.writeText(textOf()).then(() => "Copied", () => "Copying was refused");
    setTimeout(() => (node.textContent = "Copy"), 1500);
  });
}

function save(title, ending, type, content) {
  const name = title.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? "logitbench";
  const link = html("a", { download: `${name}.${ending}`, href: URL.createObjectURL(new Blob([content], { type })) });
  link.click();
  URL.revokeObjectURL(link.href);
}
