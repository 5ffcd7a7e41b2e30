import { askJson, byId, column, element, showTable } from "./dom.js";
import { dateTime, number } from "./format.js";
import { say } from "./words.js";

let skip = 0;
let pageSize = 0;

function reasons(file) {
  const lines = Object.entries(file.reasons).map(([reason, count]) => `${number(count)} × ${reason}`);
  return [file.note, ...lines].filter(Boolean).join("\n");
}

const stateColumn = () => column("state", (file) => element("span", `pill ${file.state}`, say(file.state)));
const countColumn = (key) => column(key, (row) => number(row[key]), "number");
const filter = () => ({ name: byId("file-name").value, state: byId("file-state").value, skip: String(skip) });

async function showFiles(zone) {
  const asked = filter();
  const { files, total, page_size } = await askJson("files", asked);
  if (JSON.stringify(asked) !== JSON.stringify(filter())) return;
  pageSize = page_size;
  showTable("files", [
    column("id", (file) => file.id),
    column("file", (file) => file.name, "prose"),
    stateColumn(),
    column("time", (file) => dateTime(file.committed_at, zone)),
    column("layout", (file) => file.layout),
    ...["stored", "duplicate", "rejected"].map(countColumn),
    column("reason", reasons, "prose"),
  ], files);
  byId("files-range").textContent =
    files.length ? say("rangeOf", number(skip + 1), number(skip + files.length), number(total)) : "";
  byId("files-previous").disabled = skip === 0;
  byId("files-next").disabled = skip + files.length >= total;
}

export async function showLedger(status) {
  showTable("gaps", [
    column("stream", (gap) => `${gap.layout} ${gap.stream}`),
    column("numbers", (gap) => (gap.missing === 1 ? gap.first : `${gap.first}–${gap.last}`)),
    countColumn("missing"),
    column("after", (gap) => gap.after, "prose"),
  ], status.ledger.gaps);
  await showFiles(status.time_zone);
  showTable("rejects",
    [column("file", (file) => file.name, "prose"), stateColumn(), column("reason", reasons, "prose")],
    (await askJson("rejects")).reverse());
}

export function setUpLedger(refresh) {
  const goTo = (id, event, place) => byId(id).addEventListener(event, () => {
    skip = Math.max(0, place());
    refresh();
  });
  goTo("file-name", "input", () => 0);
  goTo("file-state", "change", () => 0);
  goTo("files-previous", "click", () => skip - pageSize);
  goTo("files-next", "click", () => skip + pageSize);
}
