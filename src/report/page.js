// Shows the data that page.h describes. The user's text only ever becomes text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const BINS = data.bins.length;
const PAGE = 20; // pairs shown at a time
const MOST_WIDE_COLUMNS = 8; // more, or long values, are shown one column to a line
const LONGEST_WIDE_VALUE = 48;

const byId = (id) => document.getElementById(id);
const grouped = (number) => Math.round(number).toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const scoreText = (share, digits) =>
  data.scale === 1 ? share.toFixed(digits) : String(Math.round(share * data.scale));

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function bits(value) {
  const rounded = Math.round(value * 10) / 10;
  if (rounded === 0) return element("td", "", "0");
  const text = (rounded > 0 ? "+" : "\u2212") + Math.abs(rounded).toFixed(1);
  return element("td", rounded > 0 ? "for" : "against", text);
}

// ---- Differences ----

const lettersOf = (text) => text.match(/\P{M}\p{M}*|\p{M}+/gu);
const wordsOf = (text) => text.split(/([\p{L}\p{N}\p{M}]+)/u); // at the odd places

// For each piece of both lists, whether it is in their longest common subsequence.
function common(a, b) {
  const [x, y] = [a, b].map((list) => list.map((piece) => piece.toLowerCase()));
  const lengths = Array.from({ length: x.length + 1 }, () => new Uint16Array(y.length + 1));
  for (let i = x.length - 1; i >= 0; i--)
    for (let j = y.length - 1; j >= 0; j--)
      lengths[i][j] =
        x[i] === y[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
  const shared = [x.map(() => false), y.map(() => false)];
  for (let i = 0, j = 0; i < x.length && j < y.length; ) {
    if (x[i] === y[j]) shared[0][i++] = shared[1][j++] = true;
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return { shared, share: (2 * lengths[0][0]) / (x.length + y.length) };
}

function markedCell(list, shared) {
  const cell = element("td", "");
  list.forEach((piece, i) => {
    if (shared[i]) cell.append(piece);
    else if (i > 0 && !shared[i - 1]) cell.lastChild.append(piece);
    else cell.append(element("mark", "", piece));
  });
  return cell;
}

// Two cells. A typo is marked by letters. Those that unlike values share by chance would only
// distract, so there each word is marked that the other lacks.
function comparedCells(texts) {
  if (texts.includes("")) return texts.map((text) => element("td", text ? "" : "missing", text));
  const letters = texts.map(lettersOf);
  const found = letters.every((list) => list.length <= LONGEST_WIDE_VALUE) && common(...letters);
  if (found && found.share >= 0.7)
    return letters.map((list, side) => markedCell(list, found.shared[side]));
  return texts.map((text, side) => {
    const others = new Set(wordsOf(texts[1 - side].toLowerCase()));
    const words = wordsOf(text);
    const shared = words.map((word, i) => i % 2 === 0 || others.has(word.toLowerCase()));
    return markedCell(words, shared);
  });
}

// ---- Marks ----

const keyOf = (ids) => JSON.stringify(data.is_one_table ? [...ids].sort() : ids);
const marks = new Map(data.labels.map((label) => [keyOf(label.ids), label]));
let unsaved = false;

// A spreadsheet would run a cell that starts like a formula. The reader of labels takes the quote
// off again.
function csvCell(text) {
  const guarded = /^'*[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return `"${guarded.replaceAll('"', '""')}"`;
}

function save() {
  const rows = [...marks.values()].map(({ ids, is_match }) => [...ids.map(csvCell), +is_match]);
  const text = [[...data.id_names, "match"], ...rows].map((row) => `${row.join(",")}\r\n`).join("");
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  link.download = "labels.csv";
  link.click();
  unsaved = false;
}

// ---- Pairs ----

const widths = data.columns.map(({ name }, column) =>
  Math.max(name.length, ...data.pairs.flatMap((pair) => pair.values.map((row) => row[column].length))),
);
const isWide = widths.length <= MOST_WIDE_COLUMNS && Math.max(...widths) <= LONGEST_WIDE_VALUE;
let cut = data.cut;
let order = [];
let cards = [];
let current = 0;

function pairTable(pair) {
  const lines = data.columns.map((column, i) => [
    element("th", "", column.name),
    ...comparedCells(pair.values.map((row) => row[i])),
    ...(pair.evidence ? [bits(pair.evidence[i])] : []),
  ]);
  const heads = ["", ...pair.ids, ...(pair.evidence ? ["evidence"] : [])];
  const grid = [heads.map((text) => element("th", "", text)), ...lines];
  const rows = isWide ? grid[0].map((_, i) => grid.map((line) => line[i])) : grid;
  if (isWide) {
    // The same widths in every pair, so that the eye finds a column.
    const shares = ["evidence".length, ...widths].map((width) => width + 6);
    const all = shares.reduce((total, share) => total + share, 0);
    rows[0].forEach((cell, i) => (cell.style.width = `${(100 * shares[i]) / all}%`));
  }
  return element("table", "", ...rows.map((cells) => element("tr", "", ...cells)));
}

function pairCard(pair, place) {
  const buttons = [true, false].map((isMatch) => {
    const button = element("button", isMatch ? "yes" : "no", isMatch ? "right" : "wrong");
    button.type = "button";
    button.onclick = () => {
      select(place);
      mark(marks.get(keyOf(pair.ids))?.is_match === isMatch ? null : isMatch);
    };
    return button;
  });
  const verdict = element("div", "verdict", element("b", "", scoreText(pair.score, 3)), ...buttons);
  const card = element("article", `pair ${isWide ? "wide" : "tall"}`, verdict, pairTable(pair));
  card.classList.toggle("kept", pair.score >= cut);
  return card;
}

function showMarks() {
  cards.forEach((card, place) => {
    const isMatch = marks.get(keyOf(order[place].ids))?.is_match;
    card.querySelector(".yes").setAttribute("aria-pressed", isMatch === true);
    card.querySelector(".no").setAttribute("aria-pressed", isMatch === false);
    card.classList.toggle("current", place === current);
  });
  byId("save").textContent = `Save ${counted(marks.size, "mark")} as labels.csv`;
}

function showMore() {
  const more = order.slice(cards.length, cards.length + PAGE);
  const made = more.map((pair, i) => pairCard(pair, cards.length + i));
  cards.push(...made);
  byId("pairs").append(...made);
  byId("more").hidden = cards.length === order.length;
  showMarks();
}

function select(place) {
  current = Math.max(0, Math.min(place, order.length - 1));
  if (current >= cards.length) showMore();
  showMarks();
  cards[current]?.scrollIntoView({ block: "nearest" });
}

function mark(isMatch) {
  if (order.length === 0) return;
  const { ids } = order[current];
  if (isMatch === null) marks.delete(keyOf(ids));
  else marks.set(keyOf(ids), { ids, is_match: isMatch });
  unsaved = true;
  select(current + (isMatch !== null));
}

// ---- The cut ----

function showCut() {
  const first = Math.min(Math.floor(cut * BINS + 1e-9), BINS - 1);
  const sum = (list) => list.reduce((total, x) => total + x, 0);
  [...byId("histogram").children].forEach((bar, i) => bar.classList.toggle("kept", i >= first));
  const wrong = data.is_link ? `, of which about ${grouped(sum(data.wrong.slice(first)))} are wrong` : "";
  byId("at-cut").replaceChildren(
    `A cut of ${scoreText(cut, 2)} keeps ${counted(sum(data.bins.slice(first)), "pair")}${wrong}. `,
    "To use it, give ",
    element("code", "", data.threshold_option + scoreText(cut, 2)),
  );
  order = [...data.pairs].sort((a, b) => Math.abs(a.score - cut) - Math.abs(b.score - cut));
  cards = [];
  current = 0;
  byId("pairs").replaceChildren(order.length ? "" : "There are none.");
  showMore();
}

function showOverview() {
  document.title = byId("title").textContent = data.title;
  byId("summary").textContent = data.summary;
  byId("score-name").textContent = data.is_link ? "probability" : "similarity";
  const highest = Math.log1p(Math.max(1, ...data.bins));
  data.bins.forEach((pairs, i) => {
    const bar = element("div", "");
    bar.style.height = `${(100 * Math.log1p(pairs)) / highest}%`;
    bar.title = `from ${scoreText(i / BINS, 2)}: ${counted(pairs, "pair")}`;
    byId("histogram").append(bar);
  });
  byId("axis").append(
    ...[scoreText(0, 0), "heights are logarithmic", scoreText(1, 0)].map((t) => element("span", "", t)),
  );
  byId("columns").hidden = !data.is_link;
  for (const { name, weight } of data.is_link ? data.columns : [])
    byId("weights").append(element("tr", "", element("td", "", name), ...weight.map(bits)));
}

function showClusters() {
  byId("largest").hidden = data.clusters.length === 0;
  for (const { size, rows } of data.clusters) {
    const line = (tag, texts) => element("tr", "", ...texts.map((text) => element(tag, "", text)));
    const table = element("table", "", line("th", ["", ...data.columns.map(({ name }) => name)]));
    table.append(...rows.map(({ id, values }) => line("td", [id, ...values])));
    const head = `${counted(size, "row")}: ${rows[0].values.filter(Boolean).join(", ")}`;
    const rest = size > rows.length ? `and ${grouped(size - rows.length)} more` : "";
    byId("clusters").append(element("details", "", element("summary", "", head), table, rest));
  }
}

const KEYS = new Map([
  ["y", () => mark(true)],
  ["n", () => mark(false)],
  ["u", () => mark(null)],
  ["j", () => select(current + 1)],
  ["k", () => select(current - 1)],
  ["s", save],
]);

document.onkeydown = (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey) KEYS.get(event.key.toLowerCase())?.();
};
window.onbeforeunload = (event) => {
  if (unsaved) event.preventDefault();
};
byId("save").onclick = save;
byId("more").onclick = showMore;
byId("cut").value = Math.round(cut * BINS);
byId("cut").oninput = ({ target }) => {
  // A plain join has found nothing below its threshold.
  const least = data.is_link ? 0 : Math.ceil(data.cut * BINS - 1e-9);
  target.value = Math.max(target.value, least);
  cut = target.value / BINS;
  showCut();
};
showOverview();
showCut();
showClusters();
