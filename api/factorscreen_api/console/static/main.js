// The shell: who is signed in, and which page the address names.
import { get, Outage, request, session } from "./lib/api.js";
import { button, fill, h, heading, link, note, notice, refusal } from "./lib/dom.js";

// An address mirrors the API's path, so a job's `result_url` is also the address of its page.
// A page is `pages/NAME.js`: its default export takes the `*` parts and the query, and gives nodes.
const PAGES = {
  "/screen": "screen",
  "/collect": "collect",
  "/cases": "cases",
  "/screenings": "history",
  "/screenings/*": "screening",
  "/screenings/*/person": "person",
  "/models": "models",
  "/models/*": "model",
  "/models/*/versions": "versions",
  "/models/*/versions/*": "model",
  "/models/*/performance": "performance",
  "/models/*/people": "people",
  "/models/*/drift": "drift",
  "/models/*/baselines": "baselines",
  "/fit": "fit",
  "/evaluations/*": "evaluation",
  "/datasets": "datasets",
  "/datasets/*": "dataset",
  "/analyses": "analyses",
  "/analyses/*": "analyse",
  "/analyses/*/*": "analysis",
  "/jobs": "jobs",
  "/admin": "admin",
  "/webhooks": "webhooks",
  "/webhooks/*": "webhook",
  "/audit": "audit",
};

// Each entry of the menu, with the first parts of the addresses under it.
const SCREENING = { Screen: ["screen"], History: ["screenings"] };
const ANALYST = {
  Models: ["models", "fit", "evaluations"],
  Datasets: ["datasets", "collect"],
  Analyses: ["analyses"],
  ...SCREENING,
  Jobs: ["jobs"],
};
const MENUS = {
  station: { ...SCREENING, Collect: ["collect"] },
  supervisor: { Cases: ["cases"], History: ANALYST.History, Models: ANALYST.Models },
  analyst: ANALYST,
  admin: { ...ANALYST, Cases: ["cases"], Admin: ["admin", "webhooks", "audit"] },
};

// Between the tries at a page during an outage, in milliseconds.
const [FIRST_PAUSE, LONGEST_PAUSE] = [2000, 30_000];

const main = document.querySelector("main");
let latest = 0;
let mustReload = false;

async function show(pause = FIRST_PAUSE) {
  const turn = ++latest;
  main.ariaBusy = "true";
  const content = await currentPage().catch((error) => {
    if (error instanceof Outage)
      setTimeout(() => turn === latest && show(Math.min(2 * pause, LONGEST_PAUSE)), pause);
    return failure(error);
  });
  if (turn !== latest) return;
  fill(main, content);
  main.ariaBusy = "false";
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

const failure = (error) => [
  heading("This page cannot be shown", null, button("Try again", show)),
  refusal(error),
  error instanceof Outage && note("It is tried again by itself."),
];

async function currentPage() {
  // Only once the service answers, or the browser's own error page would take this one's place.
  if (mustReload) return request("GET", "/").then(() => new Promise(() => location.reload()));
  if (!session.key) return open("sign-in");
  session.caller ??= await get("/v1/caller");
  const menu = MENUS[session.caller.role];
  const [address, query] = location.hash.slice(1).split("?");
  const path = address.length > 1 ? address : `/${Object.values(menu)[0][0]}`;
  showBar(menu, path.split("/")[1]);
  for (const [pattern, name] of Object.entries(PAGES)) {
    const parts = path.match(`^${pattern.replaceAll("*", "([^/]+)")}$`)?.slice(1);
    if (parts) return open(name, parts.map(decodeURIComponent), new URLSearchParams(query));
  }
  throw new Error("There is no page at this address.");
}

async function open(name, ...parameters) {
  const page = await import(`./pages/${name}.js`).catch((error) => {
    if (!(error instanceof TypeError || error instanceof Outage)) throw error;
    mustReload = true; // a browser does not fetch or run a failed module again
    throw new Outage("This page could not be loaded. Check the connection, then try again.");
  });
  return page.default(...parameters);
}

function showBar(menu, section) {
  const entry = ([name, sections]) =>
    link(`/${sections[0]}`, name, { ariaCurrent: sections.includes(section) ? "page" : null });
  const { role, station } = session.caller;
  fill(document.querySelector(".bar nav"), Object.entries(menu).map(entry));
  fill(document.querySelector(".caller"), [
    h("span", station ? `${role} · ${station}` : role),
    button("Sign out", () => session.end()),
  ]);
}

/** Plotly's script is fetched with the first chart, and only once. */
function offerCharts({ target }) {
  if (!(target instanceof HTMLScriptElement)) return;
  mustReload = true;
  main.prepend(
    notice("The charts could not be loaded. Check the connection. ", button("Try again", show)),
  );
}

addEventListener("error", offerCharts, true);
addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
addEventListener("refresh", () => show());
show();
