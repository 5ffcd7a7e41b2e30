import { barChart, lineChart } from "./charts.js";
import { askJson, byId, column, element, showTable } from "./dom.js";
import { ago, bytes, clock, compact, milliseconds, monthName, number, percent } from "./format.js";
import { say } from "./words.js";

const COLOURS = 8;

function showFigures({ now, months, ledger, intake }) {
  const total = (key) => months.reduce((sum, month) => sum + month[key], 0);
  const figure = (word, value, detail, warn) => element("div", warn ? "figure warn" : "figure",
    element("span", "", say(word)), element("strong", "", value), element("span", "", detail));
  const [records, size] = [total("records"), total("disk_bytes")];
  byId("figures").replaceChildren(
    figure("records", records < 1e9 ? number(records) : compact(records), say("inMonths", months.length)),
    figure("onDisk", size ? bytes(size) : "–", size && records ? say("bytesEach", number(size / records, 1)) : ""),
    figure("lastLoad", ago(ledger.last_load_at, now), say("filesLoaded", number(ledger.files.loaded ?? 0))),
    figure("backlog", number(intake.backlog_files), say("waiting", bytes(intake.backlog_bytes))),
    figure("openRejects", number(ledger.open_rejected_lines), say("andRefused", number(ledger.open_refused_files)),
      ledger.open_rejected_lines + ledger.open_refused_files),
    figure("gaps", number(ledger.missing_files), say("neverCame"), ledger.missing_files));
}

function showHistory(history, zone) {
  const times = history.map((sample) => sample.time);
  const series = (word, colour, key, scale = 1) =>
    ({ name: say(word), colour, values: history.map((sample) => sample[key] * scale) });
  const options = { format: compact, formatTime: (time) => clock(time, zone), finest: 1 };
  lineChart(byId("load-chart"), times, [series("recordsPerSecond", 0, "records")], options);
  lineChart(byId("backlog-chart"), times, [series("filesWaiting", 2, "backlog")], options);
  lineChart(byId("latency-chart"), times,
    [series("p99", 3, "p99", 1000), series("median", 1, "median", 1000)],
    { ...options, format: milliseconds, finest: 0.1 });
}

function showMonths(months) {
  const sized = (show) => (month) => (month.disk_bytes && month.text_bytes ? show(month) : "–");
  showTable("months", [
    column("month", (month) => monthName(month.month)),
    column("records", (month) => number(month.records), "number"),
    column("onDisk", sized((month) => bytes(month.disk_bytes)), "number"),
    column("compression", sized((month) => `${number(month.text_bytes / month.disk_bytes, 1)}×`), "number"),
  ], months);

  const choice = byId("month");
  const values = months.map((month) => String(month.month));
  if (values.join() === [...choice.options].map((option) => option.value).join()) return;
  const chosen = choice.value;
  choice.replaceChildren(...values.map((value) => new Option(monthName(value), value, false, value === chosen)));
}

// Folders on disks of the same size and, give or take what was just written, the same free space
// share a line.
function showDisks(disks) {
  const alike = (one, other) => one.size_bytes === other.size_bytes &&
    Math.abs(one.free_bytes - other.free_bytes) <= one.size_bytes / 1000;
  const distinct = disks.filter((disk) => disks.find((other) => alike(disk, other)) === disk);
  byId("disks").replaceChildren(...distinct.map((disk) => {
    const names = disks.filter((other) => alike(disk, other)).map(({ folder }) => say(`${folder}Disk`));
    const share = 1 - disk.free_bytes / disk.size_bytes;
    const used = element("div", share > 0.9 ? "used warn" : "used");
    used.style.width = `${100 * share}%`;
    return element("div", "disk note", element("span", "", names.join(" · ")),
      element("span", "", say("free", bytes(disk.free_bytes))), element("div", "track", used));
  }));
}

// The largest types each get a colour, and the rest share the last.
function seriesByType(groups, days) {
  const sizes = new Map();
  for (const { type, records } of groups) sizes.set(type, (sizes.get(type) ?? 0) + records);
  const types = [...sizes.keys()].sort((one, other) => sizes.get(other) - sizes.get(one));
  const series = types.slice(0, COLOURS)
    .map((type, colour) => ({ name: type || say("noType"), colour, values: Array(days).fill(0) }));
  if (types.length > COLOURS) series.at(-1).name = say("otherTypes");
  const places = new Map(types.map((type, place) => [type, Math.min(place, COLOURS - 1)]));
  for (const { type, day, records } of groups) series[places.get(type)].values[day - 1] += records;
  return series;
}

async function showDays(zone) {
  const month = byId("month").value;
  const counts = month ? await askJson("days", { month }) : { groups: [] };
  if (month !== byId("month").value) return;
  byId("days-note").textContent = counts.error ||
    (counts.groups ? month && say("countedAt", clock(counts.counted_at, zone)) : say("counting", percent(counts.counting ?? 0)));
  if (!counts.groups?.length) {
    byId("days-chart").replaceChildren(element("p", "empty", counts.groups ? say("nothing") : "…"));
    return;
  }
  const days = new Date(Date.UTC(month.slice(0, -2), month.slice(-2), 0)).getUTCDate();
  barChart(byId("days-chart"), Array.from({ length: days }, (_, i) => String(i + 1)),
    seriesByType(counts.groups, days), { format: compact, formatExactly: number });
}

export async function showOverview(status) {
  showFigures(status);
  showMonths([...status.months].reverse());
  showDisks(status.disks);
  showHistory(await askJson("history"), status.time_zone);
  await showDays(status.time_zone);
}

export function setUpOverview(refresh) {
  byId("month").addEventListener("change", refresh);
}
