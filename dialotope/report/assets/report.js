// Log text only ever enters the page as text nodes.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const $ = (selector) => document.querySelector(selector);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const slotName = (slot) => (slot < 0 ? "" : data.slots[slot].name);
const colour = (slot) => `--hue:${(220 + slot * 137.5) % 360};--chroma:${slot < 0 ? 0 : 70}%`;

function make(tag, attributes, ...children) {
  const drawn = ["svg", "g", "circle", "text", "path", "title"].includes(tag);
  const node = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat());
  return node;
}

const marked = (parts) =>
  parts.map((part) => (typeof part === "string" ? part : make("mark", { style: colour(part[1]), title: slotName(part[1]) }, part[0])));

// Shows `items` a page at a time.
function paged(section, target, items, size, render) {
  const button = $(`${section} .more`);
  let shown = 0;
  target.replaceChildren();
  button.onclick = () => {
    target.append(...items.slice(shown, (shown += size)).map(render));
    button.hidden = shown >= items.length;
  };
  button.onclick();
}

function showSlots() {
  $("#slots .note").textContent = data.slots.length
    ? "Groups of terms that play the same part. To rename, merge or delete them, edit ontology.json."
    : "No terms were said often enough, in like ways, to form a slot.";
  const domains = new Map();
  data.slots.forEach((slot, number) => {
    if (!domains.has(slot.domain)) domains.set(slot.domain, make("div", { class: "grid" }));
    const chips = slot.values.map(([text, n]) => make("span", { class: "chip" }, text, make("small", {}, String(n))));
    const rest = slot.distinct - slot.values.length;
    domains.get(slot.domain).append(
      make("div", { class: "card slot", style: colour(number) },
        make("h4", {}, slot.name),
        make("small", {}, `${slot.kind} · ${count(slot.mentions, "mention")} · ${count(slot.distinct, "value")}`),
        make("div", { class: "chips" }, chips, rest ? make("small", {}, `and ${rest} more`) : []),
        slot.examples.map((parts) => make("p", { class: "quote" }, marked(parts)))));
  });
  for (const [domain, grid] of domains) $("#slots .body").append(make("h3", {}, domain), grid);
}

function showDialogues(term) {
  const has = (dialogue) => dialogue.turns.some(([, parts]) => parts.some((part) => Array.isArray(part) && part[2] === term));
  const found = term === undefined ? data.dialogues : data.dialogues.filter(has);
  const all = data.dialogues.length === data.totals.dialogues;
  const pool = all ? `all ${count(data.totals.dialogues, "dialogue")}` : `a sample of ${data.dialogues.length} of the ${count(data.totals.dialogues, "dialogue")}, chosen to show the leading terms`;
  const note = $("#dialogues .note");
  if (term === undefined) note.textContent = `This page holds ${pool}.`;
  else note.replaceChildren(`“${data.terms[term][0]}” is in ${found.length} of ${pool}. `, make("a", { href: "#dialogues", onclick: () => showDialogues() }, "Show all"));
  paged("#dialogues", $("#dialogues .body"), found, 6, (dialogue) =>
    make("div", { class: "card talk" }, make("h4", {}, dialogue.id),
      dialogue.turns.map(([speaker, parts]) => make("p", { class: `turn ${speaker}` }, marked(parts))),
      dialogue.more ? make("small", {}, `and ${count(dialogue.more, "more turn")}`) : []));
}

function showTerms() {
  const rows = data.terms.map((term, number) => ({ number, slot: term[4], cells: [...term.slice(0, 4), slotName(term[4]), term[5]] }));
  let column = 1, sign = -1;
  const pick = (number) => { showDialogues(number); $("#dialogues").scrollIntoView(); };
  function draw() {
    const query = $("#terms input").value.trim().toLowerCase();
    const found = rows.filter(({ cells }) => `${cells[0]}\n${cells[4]}`.toLowerCase().includes(query));
    found.sort(({ cells: { [column]: a } }, { cells: { [column]: b } }) => sign * (typeof a === "string" ? a.localeCompare(b) : a - b));
    $("#terms thead tr").replaceChildren(...["Term", "Count", "Dialogues", "Score", "Slot", "Example"].map((name, at) =>
      make("th", at === column ? { "aria-sort": sign > 0 ? "ascending" : "descending" } : {},
        make("button", { onclick: () => { sign = at === column ? -sign : at > 0 && at < 4 ? -1 : 1; column = at; draw(); } }, name))));
    paged("#terms", $("#terms tbody"), found, 20, ({ number, slot, cells }) =>
      make("tr", {}, [make("button", { onclick: () => pick(number) }, cells[0]), String(cells[1]), String(cells[2]), cells[3].toFixed(2),
        slot < 0 ? "" : make("span", { class: "chip", style: colour(slot) }, cells[4]), cells[5]].map((cell) => make("td", {}, cell))));
  }
  const sample = rows.length < data.totals.terms ? `The ${rows.length.toLocaleString("en")} most frequent; terms.csv has all. ` : "";
  $("#terms .note").textContent = rows.length ? `${sample}Choose a term to see it in its dialogues.` : "No terms were found.";
  $("#terms input").oninput = draw;
  draw();
}

function showMap() {
  $("#map").hidden = !data.map.length;
  $("#map .note").textContent = `The ${count(data.map.length, "leading term")}. Terms that are used alike lie close, and each slot has its colour.`;
  const taken = [];
  const points = data.map.map(([x, y], number) => {
    const [text, n, , , slot] = data.terms[number];
    const [left, top, label] = [30 + x * 960, 24 + y * 512, Array.from(text).slice(0, 20).join("")];
    const box = [left + 7, top - 7, left + 7 + label.length * 6.6, top + 7];
    const free = taken.every((other) => box[0] > other[2] || box[2] < other[0] || box[1] > other[3] || box[3] < other[1]);
    if (free) taken.push(box);
    return make("g", { style: colour(slot) }, make("title", {}, `${text} (${n}) ${slotName(slot)}`),
      make("circle", { cx: left, cy: top, r: 3 + 3 * Math.sqrt(n / data.terms[0][1]) }),
      free ? make("text", { x: left + 8, y: top + 4 }, label) : []);
  });
  $("#map .body").append(make("svg", { viewBox: "0 0 1130 560", role: "img", "aria-label": "Map of the terms" }, points.reverse()));
}

function showWords() {
  $("#topology").hidden = !data.words.length;
  for (const { word, neighbours, bars } of data.words) {
    const most = Math.ceil(10 * Math.max(0.1, ...bars.flat(2))) / 10;
    const dots = bars.flatMap((found, dimension) => found.map(([birth, death]) =>
      make("circle", { cx: 22 + (120 * birth) / most, cy: 128 - (120 * death) / most, r: 2.2, fill: ["#3b7ddd", "#e8862d"][dimension] })));
    const axes = [make("path", { d: "M22 8V128H142M22 128L142 8" }), make("text", { x: 34, y: 144 }, `birth, 0 to ${most}`),
      make("text", { transform: "translate(12 86) rotate(-90)" }, "death")];
    $("#topology .body").append(make("div", { class: "card word" },
      make("div", {}, make("h4", {}, word), make("p", {}, neighbours.map(([text]) => text).join(", "))),
      make("svg", { viewBox: "0 0 150 150", role: "img", "aria-label": "Persistence diagram" }, axes, dots)));
  }
}

const { totals } = data;
$("#summary").textContent =
  `${count(totals.terms, "term")} in ${count(data.slots.length, "slot")}, found by a model in ${count(totals.turns, "user turn")} of ${count(totals.dialogues, "dialogue")}. ` +
  (totals.masked ? "E-mail addresses and phone, card and account numbers are masked." : "Nothing is masked.");
showSlots();
showTerms();
showDialogues();
showMap();
showWords();
for (const link of document.querySelectorAll("nav a")) link.hidden = $(link.getAttribute("href")).hidden;
