// The dashboard's totals, tables and categories.

import { $, counted, html, write } from "../dom.js";

export const PAGE = 25;
export const NONE = "–";
export const number = (count) => count.toLocaleString("en");
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const drawn = new Map();

export const nameOf = (game) => game.player || `Game ${game.id.slice(0, 8)}`;

/** Redraws only what has changed, and keeps the keyboard's place. */
export function redraw(id, data, draw) {
  const key = JSON.stringify(data);
  const focused = document.activeElement.id;
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  $(id).replaceChildren(...data.map(draw));
  $(focused)?.focus({ preventScroll: true });
}

export function ago(time) {
  const seconds = Date.now() / 1000 - time;
  const [unit, size] = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, size]) => seconds >= size) ?? [];
  return !time ? NONE : unit ? relative.format(-Math.floor(seconds / size), unit) : "now";
}

const bar = (share, text) =>
  html("span", { class: "gauge" }, html("progress", { value: share, "aria-hidden": "true" }), text);

const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** On a phone each cell shows its column's title. */
export function row(id, head, ...cells) {
  const titles = $(id).parentElement.tHead.rows[0].cells;
  const cell = (content, at) => html("td", { "data-title": titles[at + 1].textContent }, content);
  return html("tr", {}, html("th", { scope: "row" }, head), cells.map(cell));
}

const conditionRow = ({ study, condition, games, finished, spam, turns, accuracy, scrolls }) =>
  row(
    "conditions",
    [html("bdi", {}, condition), " ", html("small", {}, study)],
    ...[games, finished, spam, turns].map(number),
    turns ? bar(accuracy, percent(accuracy)) : NONE,
    turns ? scrolls.toFixed(2) : NONE,
  );

const playerRow = (game, open) =>
  row(
    "players",
    [
      html("button", { id: `open-${game.id}`, class: "name", click: () => open(game) }, html("bdi", {}, nameOf(game))),
      game.spam && html("span", { class: "flag", title: `This player ${game.spam}` }, "likely spam"),
    ],
    html("bdi", {}, game.condition),
    game.tasks ? bar(game.passed / game.tasks, `${game.passed}/${game.tasks}`) : NONE,
    number(game.turns),
    game.turns ? percent(game.correct / game.turns) : NONE,
    game.turns ? (game.scrolls / game.turns).toFixed(2) : NONE,
    game.active,
  );

export const totalCard = ([title, value, note]) =>
  html("div", { class: "card" }, html("dt", {}, title), html("dd", {}, value, note && html("small", {}, note)));

export function drawOverview({ conditions, games, matches, partial }, offset, open) {
  const sum = (field) => number(conditions.reduce((total, condition) => total + condition[field], 0));
  const totals = { Games: "games", "Games ended": "finished", Turns: "turns", "Likely spam": "spam" };
  redraw(
    "totals",
    Object.entries(totals).map(([title, field]) => [title, sum(field)]),
    totalCard,
  );
  redraw("conditions", conditions, conditionRow);
  const listed = games.map((game) => ({ ...game, active: ago(game.active) }));
  redraw("players", listed, (game) => playerRow(game, open));
  const shown = matches ? `${offset + 1} to ${offset + games.length} of ${number(matches)}` : "No games here";
  write("shown", `${shown}. ${partial ? "Still reading the log…" : "This list keeps itself up to date."}`);
  $("newer").hidden = $("older").hidden = matches <= PAGE;
  $("newer").disabled = !offset;
  $("older").disabled = offset + games.length >= matches;
}

const categoryItem = ({ tokens, words, contexts }) =>
  html(
    "li",
    {},
    html("p", {}, words.map(({ text, count }) => html("bdi", { title: counted(Number(count), "use") }, text))),
    html("small", {}, counted(Number(tokens), "use"), contexts.map(({ text }) => html("code", { dir: "auto" }, text))),
  );

export function drawCategories(reply) {
  if (!reply) return write("categories-note", "The categories service is out of reach.");
  const learned = `From all games’ ${counted(Number(reply.model.sentences), "utterance")}. In a context, _ is the word and # an end.`;
  write("categories-note", reply.categories.length ? learned : "Nothing has been said yet.");
  redraw("categories", reply.categories, categoryItem);
}
