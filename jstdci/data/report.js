// Shows the rows that a count stands for. Their text reaches the page only as text nodes.
"use strict";

const PAGE = 100; // rows that are shown at first
const byId = id => document.getElementById(id);
const number = n => n.toLocaleString("en");

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

async function unpacked() {
  const binary = atob(byId("data").textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

// A menu for each part of a query. `test` turns a choice into a test of a row.
function filtersFor(data) {
  const filters = [
    { id: "label", name: "Label", options: data.classes, test: k => row => data.labels[row].includes(k) },
    ...data.keys.map((key, n) => (
      { id: `key${n}`, name: key.name, options: key.groups, test: code => row => key.codes[row] === code }
    )),
    {
      id: "set",
      name: "Selection",
      options: data.sets.map(set => set.title),
      test: n => {
        const numbers = new Set(data.sets[n].numbers);
        return row => numbers.has(data.numbers[row]);
      },
    },
  ].filter(filter => filter.options.length);
  for (const filter of filters) {
    filter.menu = element("select", "", new Option("any", ""));
    filter.menu.id = filter.id;
    filter.options.forEach((option, n) => filter.menu.add(new Option(option, n)));
    byId("filters").append(element("label", "", filter.name, " ", filter.menu));
  }
  return filters;
}

// A pattern for each word of a search, and for each phrase in quotation marks.
function patternsOf(search) {
  const parts = search.match(/["“][^"”]+["”]|[^\s"“”]+/g) ?? [];
  return parts
    .map(part => part.replace(/["“”]/g, "").trim())
    .filter(Boolean)
    .map(part => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]"))
    .map(source => new RegExp(source, "giu"));
}

// A text in pieces, with its passages and its matches marked. Spans count code points.
function marked(text, spans, patterns) {
  const PASSAGE = 1;
  const MATCH = 2;
  const kinds = new Uint8Array(text.length);
  const characters = Array.from(text);
  const offset = n => characters.slice(0, n).join("").length;
  for (const [, start, stop] of spans) kinds.fill(PASSAGE, offset(start), offset(stop));
  for (const match of patterns.flatMap(pattern => [...text.matchAll(pattern)])) {
    kinds.fill(MATCH, match.index, match.index + match[0].length);
  }
  const quotation = element("blockquote", "");
  quotation.dir = "auto";
  let start = 0;
  for (let stop = 1; stop <= text.length; stop++) {
    if (kinds[stop] === kinds[start]) continue;
    const piece = text.slice(start, stop);
    quotation.append(kinds[start] ? element("mark", kinds[start] === MATCH ? "match" : "passage", piece) : piece);
    start = stop;
  }
  return quotation;
}

// A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first.
function cell(value) {
  const text = String(value).replace(/^(?=[\t\r]|\s*[=+\-@＝＋－＠])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

class Browser {
  constructor(data) {
    this.data = data;
    this.filters = filtersFor(data);
    byId("filters").addEventListener("input", () => this.select());
    byId("more").addEventListener("click", () => this.showMore());
    byId("save").addEventListener("click", () => this.save());
  }

  open(query) {
    const wanted = new URLSearchParams(query);
    for (const filter of this.filters) filter.menu.value = wanted.get(filter.id) ?? "";
    byId("search").value = "";
    this.select();
  }

  select() {
    const chosen = this.filters.filter(filter => filter.menu.value);
    const tests = chosen.map(filter => filter.test(Number(filter.menu.value)));
    const search = byId("search").value.trim();
    const texts = this.data.texts;
    this.patterns = patternsOf(search);
    tests.push(...this.patterns.map(pattern => row => texts[row].search(pattern) >= 0));
    this.rows = [...texts.keys()].filter(row => tests.every(test => test(row)));

    const terms = chosen.map(filter => `${filter.name}: ${filter.options[filter.menu.value]}`);
    if (search) terms.push(`Search: ${search}`);
    const count = `${number(this.rows.length)} ${this.rows.length === 1 ? "row" : "rows"}`;
    byId("found").textContent = [count, ...terms].join(" · ");
    byId("list").replaceChildren();
    this.showMore();
  }

  groups(row) {
    return this.data.keys.map(key => key.groups[key.codes[row]]);
  }

  labels(row) {
    return this.data.labels[row].map(k => this.data.classes[k]).join("; ");
  }

  item(row) {
    const { numbers, texts, spans, answered } = this.data;
    const label = byId("label").value;
    const triples = spans[row].flatMap((_, at, own) => at % 3 ? [] : [own.slice(at, at + 3)]);
    const passages = triples.filter(([k]) => String(k) === label);
    const facts = [`row ${number(numbers[row])}`, ...this.groups(row), this.labels(row) || "no label"];
    if (answered[row]) facts.push("answered");
    return element("li", "", marked(texts[row], passages, this.patterns), element("p", "quiet", facts.join(" · ")));
  }

  showMore() {
    const list = byId("list");
    const shown = list.children.length;
    list.append(...this.rows.slice(shown, 2 * shown + PAGE).map(row => this.item(row)));
    byId("rest").hidden = list.children.length === this.rows.length;
    byId("rest").firstChild.textContent = `These are the first ${number(list.children.length)}.`;
  }

  save() {
    const { keys, numbers, texts } = this.data;
    const lines = [
      ["row", ...keys.map(key => key.name), "labels", "text"],
      ...this.rows.map(row => [numbers[row], ...this.groups(row), this.labels(row), texts[row]]),
    ];
    const csv = lines.map(line => line.map(cell).join(",") + "\r\n");
    const link = element("a", "");
    link.href = URL.createObjectURL(new Blob(["\ufeff", ...csv], { type: "text/csv" }));
    link.download = "rows.csv";
    link.click();
  }
}

const dialog = document.querySelector("dialog");
let browser; // made when it is first wanted, so that the page opens at once

document.addEventListener("click", async event => {
  const query = event.target.closest("[data-query]")?.dataset.query;
  if (query === undefined) return;
  browser ??= unpacked().then(data => new Browser(data));
  (await browser).open(query);
  dialog.showModal();
  dialog.scrollTop = 0;
  byId(query ? "close" : "search").focus();
});
byId("close").addEventListener("click", () => dialog.close());
