import { askJson, byId, element } from "./dom.js";
import { ago, number } from "./format.js";
import { setUpLedger, showLedger } from "./ledger.js";
import { setUpLookup, showLookup } from "./lookup.js";
import { setUpOverview, showOverview } from "./overview.js";
import { language, say, switchLanguage } from "./words.js";

const PAGES = new Map([["#overview", showOverview], ["#ledger", showLedger], ["#lookup", showLookup]]);
const REFRESH_MILLISECONDS = 2000;
const SLOW_BACKLOG_SECONDS = 600;
const SILENCE_SECONDS = 3600;

const currentPage = () => (PAGES.has(location.hash) ? location.hash : "#overview");

// Each is [tone, text].
function findProblems({ now, store_error, intake, server }) {
  const waited = intake.oldest_waiting_since && now - intake.oldest_waiting_since;
  return [
    store_error && ["bad", say("storeDown", store_error)],
    intake.paused && ["bad", say("paused", intake.paused)],
    waited > SLOW_BACKLOG_SECONDS && ["warn", say("slowBacklog", ago(intake.oldest_waiting_since, now))],
    server.audit_failures && ["warn", say("auditFailed", number(server.audit_failures))],
    server.reload_error && ["warn", say("reloadRefused", server.reload_error)],
    server.postgres?.error && ["warn", say("copyFailing", server.postgres.error)],
  ].filter(Boolean);
}

function showHealth(problems, silent) {
  const [tone, word] = [
    problems.some(([level]) => level === "bad") && ["bad", "trouble"],
    problems.length && ["warn", "attention"],
    silent && ["warn", "idle"],
    ["good", "flowing"],
  ].find(Boolean);
  byId("health").className = `pill ${tone}`;
  byId("health").textContent = say(word);
  byId("problems").replaceChildren(...problems.map(([level, text]) => element("li", level, text)));
}

async function refresh() {
  try {
    const status = await askJson("status");
    showHealth(findProblems(status), status.now - status.ledger.last_load_at > SILENCE_SECONDS);
    if (!status.store_error) await PAGES.get(currentPage())(status);
  } catch (error) {
    showHealth([["bad", say("unreachable", error.message)]]);
  }
}

function showFrame() {
  document.documentElement.lang = language();
  for (const node of document.querySelectorAll("[data-text]")) node.textContent = say(node.dataset.text);
  for (const node of document.querySelectorAll("[data-label]")) {
    node.ariaLabel = node.placeholder = say(node.dataset.label);
  }
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.hash === currentPage();
    link.ariaCurrent = current ? "page" : null;
    byId(`${link.hash.slice(1)}-page`).hidden = !current;
  }
  return refresh();
}

function refreshLater() {
  setTimeout(async () => {
    if (!document.hidden) await refresh();
    refreshLater();
  }, REFRESH_MILLISECONDS);
}

setUpOverview(refresh);
setUpLedger(refresh);
setUpLookup();
addEventListener("hashchange", showFrame);
byId("language").addEventListener("click", () => {
  switchLanguage();
  showFrame();
});
showFrame().then(refreshLater);
