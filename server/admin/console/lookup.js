// The secret stays in its field: it is sent with each request and stored nowhere.
import { ask, askJson, byId, column, element, showTable } from "./dom.js";
import { number } from "./format.js";
import { say } from "./words.js";

// What is on show: {query, totals, records, next, trail}. The trail has the cursor of each page so
// far, and the count of records before it.
let answer = null;
let busy = false;

// A column for each name that some row has a value for. A row is a Map.
function namedColumns(rows, kind) {
  const names = new Set(rows.flatMap((row) => [...row.keys()]));
  return [...names].filter((name) => rows.some((row) => row.get(name)))
    .map((name) => ({ heading: name, cell: (row) => row.get(name), kind }));
}

function showTotals(totals) {
  if (totals instanceof Error) {
    byId("totals").replaceChildren(element("p", "error", totals.message));
    return;
  }
  const rows = totals.map(({ type, count, values }) => Object.assign(new Map(values), { type, count }));
  showTable("totals", [
    column("type", (row) => row.type || say("noType")),
    column("count", (row) => number(Number(row.count)), "number"),
    ...namedColumns(rows, "number"),
  ], rows);
}

function showAnswer() {
  for (const section of document.querySelectorAll(".answer")) section.hidden = !answer;
  if (!answer) return;
  showTotals(answer.totals);
  showTable("records", namedColumns(answer.records), answer.records);
  const { before } = answer.trail.at(-1);
  const count = answer.records.length;
  byId("records-range").textContent = count ? say("range", number(before + 1), number(before + count)) : "";
  byId("records-previous").disabled = answer.trail.length === 1;
  byId("records-next").disabled = !answer.next;
}

async function fetchPage(query, trail) {
  const page = await askJson("records", { ...query, cursor: trail.at(-1).cursor });
  return { query, trail, records: page.records.map((fields) => new Map(fields)), next: page.cursor };
}

async function search() {
  answer = null;
  const query = Object.fromEntries(new FormData(byId("lookup-form")));
  const page = await fetchPage(query, [{ cursor: "", before: 0 }]);
  answer = { ...page, totals: await askJson("totals", query).catch((error) => error) };
}

async function turnTo(trail) {
  Object.assign(answer, await fetchPage(answer.query, trail));
}

// An answer that breaks off fails here, so no short file is ever saved.
async function download() {
  const link = element("a");
  link.href = URL.createObjectURL(await (await ask("csv", answer.query)).blob());
  link.download = `${answer.query.subscriber.trim()}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function on(id, event, action) {
  byId(id).addEventListener(event, async (happened) => {
    happened.preventDefault();
    if (busy) return;
    busy = byId("search").disabled = true;
    const error = await action().then(() => null, (failure) => failure);
    busy = byId("search").disabled = false;
    byId("lookup-error").hidden = !error;
    byId("lookup-error").textContent = error?.message ?? "";
    showAnswer();
  });
}

export function showLookup(status) {
  for (const field of document.querySelectorAll(".login")) field.hidden = !status.needs_client;
  showAnswer();
}

export function setUpLookup() {
  on("lookup-form", "submit", search);
  on("download", "click", download);
  on("records-previous", "click", () => turnTo(answer.trail.slice(0, -1)));
  on("records-next", "click", () => turnTo([...answer.trail,
    { cursor: answer.next, before: answer.trail.at(-1).before + answer.records.length }]));
}
