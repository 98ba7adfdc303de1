// @ts-check
// Keeps the page in step with the server, and passes on what the person does.

import { byId, fill } from "./dom.js";
import * as views from "./views.js";

/**
 * @typedef {{version: string, machine: string, newest: number, panic: views.Panic | null,
 *   requests: views.Request[]}} State
 * @typedef {{records: views.Entry[], next: number | null}} Page
 */

const ROWS_KEPT = 500;
/** Buttons that have just appeared or moved ignore a click that was meant for something else. */
const ARMING_MS = 600;
const CHART_AGE_MS = 30_000;

const feed = byId("feed");
const search = /** @type {HTMLInputElement} */ (byId("search"));
/** @type {Map<string, HTMLElement>} */
const cards = new Map();
/** The feed and the charts change one step at a time, so that a late answer never undoes a newer one. */
let steps = Promise.resolve();
let chartsDrawn = 0;
let noticeTimer = 0;
let armingTimer = 0;
let searchTimer = 0;

class Locked extends Error {}

/**
 * @param {string} path
 * @param {string} [method]
 * @param {string | null} [token]
 * @returns {Promise<any>}
 */
async function api(path, method = "GET", token = sessionStorage.getItem("token")) {
  const response = await fetch(path, { method, headers: { Authorization: `Bearer ${token}` } });
  const body = await response.json();
  if (!response.ok) throw response.status === 401 ? new Locked(body.error) : new Error(body.error);
  return body;
}

/** @type {(text: string) => void} */
function notify(text) {
  fill(byId("notice"), text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(byId("notice")), 5000);
}

/** @type {(step: () => Promise<void>) => Promise<void>} */
function enqueue(step) {
  return (steps = steps.then(step).catch((error) => notify(error.message)));
}

/** @type {(group: string) => string} */
function chosen(group) {
  return /** @type {HTMLInputElement} */ (byId(group).querySelector(":checked")).value;
}

/** @type {() => HTMLElement[]} */
const rows = () => Array.from(feed.querySelectorAll(".row"));

/** @type {(place: Record<string, string>) => Promise<Page>} */
function fetchPage(place) {
  const show = chosen("show");
  const verdict = show === "auth" || show === "block" ? show : "";
  const query = new URLSearchParams({ grep: search.value.trim(), verdict, ...place });
  return api(`${show === "notable" ? "/agent-blunders" : "/api/records"}?${query}`);
}

/** @type {(page: Page) => void} */
function replaceFeed(page) {
  const isFiltered = search.value || chosen("show") !== "all";
  const nothing = views.empty(isFiltered ? "No record matches." : "Nothing is on record yet. Calls appear here as agents make them.");
  fill(feed, ...page.records.map(views.feedRow), !page.records.length && nothing);
  byId("older").hidden = page.next === null;
}

/** @type {() => Promise<void>} */
async function loadFeed() {
  replaceFeed(await fetchPage({}));
}

/** @type {(seen: number) => Promise<void>} */
async function addNewer(seen) {
  const top = Number(rows()[0]?.dataset.seq ?? 0);
  const page = await fetchPage({ after: String(Math.max(seen, top)) });
  if (!page.records.length) return;
  if (!top || page.next !== null) return replaceFeed(page);
  const added = page.records.map(views.feedRow);
  for (const row of added) row.classList.add("fresh");
  feed.prepend(...added);
  // Someone who has scrolled down is reading the older rows.
  for (const row of scrollY < innerHeight ? rows().slice(ROWS_KEPT) : []) {
    row.remove();
    byId("older").hidden = false;
  }
}

/** @type {() => Promise<void>} */
async function addOlder() {
  const page = await fetchPage({ before: rows().at(-1)?.dataset.seq ?? "" });
  feed.append(...page.records.map(views.feedRow));
  byId("older").hidden = page.next === null;
}

/** @type {() => Promise<void>} */
async function drawCharts() {
  /** @type {views.Stats} */
  const stats = await api(`/api/stats?range=${chosen("range")}`);
  chartsDrawn = Date.now();
  fill(byId("tiles"), ...views.tiles(stats));
  fill(byId("timeline"), ...views.timeline(stats));
  // Drawing again takes the focus and folds an open hint, so it waits for a change.
  const rules = JSON.stringify(stats.rules);
  if (byId("rules").dataset.shown === rules) return;
  byId("rules").dataset.shown = rules;
  fill(byId("rules"), ...views.noisyRules(stats, (code) => {
    search.value = code;
    enqueue(loadFeed);
  }));
}

/** @type {(request: views.Request, choice: string) => Promise<void>} */
async function answer(request, choice) {
  try {
    const result = await api(`/api/requests/${request.id}/${choice}`, "POST");
    const retry = !request.held && choice !== "deny" ? " Tell the agent to try again." : "";
    notify(`Request ${result.id} was ${result.answer}.${retry}`);
  } catch (error) {
    notify(/** @type {Error} */ (error).message);
  }
}

/** @type {(requests: views.Request[]) => void} */
function showRequests(requests) {
  const wanted = new Map(requests.map((request) => [JSON.stringify(request), request]));
  const gone = [...cards.keys()].filter((key) => !wanted.has(key));
  const added = [...wanted].filter(([key]) => !cards.has(key));
  for (const key of gone) {
    cards.get(key)?.remove();
    cards.delete(key);
  }
  for (const [key, request] of added) {
    const card = views.requestCard(request, (choice) => answer(request, choice));
    cards.set(key, card);
    byId(request.held ? "held" : "refused").append(card);
  }
  const refused = requests.filter((request) => !request.held).length;
  byId("waiting").hidden = refused === requests.length;
  byId("earlier").hidden = !refused;
  fill(byId("earlier-title"), `Refused while nobody answered, and can still be allowed: ${refused}`);
  if (gone.length || added.length) disarmBriefly();
}

/** @type {() => void} */
function disarmBriefly() {
  /** @type {(disabled: boolean) => void} */
  const set = (disabled) => document.querySelectorAll(".actions button").forEach((it) => (it.ariaDisabled = String(disabled)));
  set(true);
  clearTimeout(armingTimer);
  armingTimer = setTimeout(() => set(false), ARMING_MS);
}

/** @type {(state: State) => void} */
function showState(state) {
  fill(byId("machine"), state.machine);
  const panic = JSON.stringify(state.panic);
  if (byId("panic").dataset.shown !== panic) {
    byId("panic").dataset.shown = panic;
    byId("panic").hidden = !state.panic;
    fill(byId("panic"), ...(state.panic ? views.panicBanner(state.panic) : []));
    disarmBriefly();
  }
  showRequests(state.requests);
  const waiting = state.requests.filter((request) => request.held).length;
  document.title = `${state.panic ? "PANIC · " : ""}${waiting ? `(${waiting}) Waiting · ` : ""}Shutgate`;
}

/** @type {(text: string, tone: string) => void} */
function showConnection(text, tone) {
  if (byId("connection").textContent !== text) fill(byId("connection"), text);
  byId("connection").className = tone;
}

/** @type {() => Promise<void>} */
async function follow() {
  /** @type {State | undefined} */
  let last;
  for (;;) {
    try {
      /** @type {State} */
      const state = await api(`/api/state?version=${last?.version ?? ""}`);
      byId("main").hidden = false;
      showConnection("Live", "pass");
      showState(state);
      const seen = last?.newest;
      if (seen !== state.newest) enqueue(() => (seen === undefined || seen > state.newest ? loadFeed() : addNewer(seen)));
      if (seen !== state.newest || Date.now() - chartsDrawn > CHART_AGE_MS) enqueue(drawCharts);
      last = state;
    } catch (error) {
      if (error instanceof Locked) return showLocked();
      showConnection("Offline", "block");
      document.title = "Offline · Shutgate";
      last = undefined;
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

/** @type {() => void} */
function showLocked() {
  showConnection("Locked", "auth");
  byId("main").hidden = byId("panic").hidden = true;
  byId("locked").hidden = false;
  document.title = "Locked · Shutgate";
}

/** @type {(event: KeyboardEvent) => void} */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === search) return void (event.key === "Escape" && search.blur());
  if (event.key === "/") {
    event.preventDefault();
    search.focus();
  } else if (event.key === "w") {
    /** @type {HTMLElement | null} */ (byId("held").firstElementChild)?.focus();
  } else if (event.key === "j" || event.key === "k") {
    const at = rows().findIndex((row) => row.contains(document.activeElement));
    rows()[Math.max(0, at + (event.key === "j" ? 1 : -1))]?.querySelector("summary")?.focus();
  }
}

/** @type {() => void} */
function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.dataset.theme = isDark ? "light" : "dark"));
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
document.addEventListener("keydown", onKey);
addEventListener("hashchange", () => location.reload());
byId("theme").addEventListener("click", switchTheme);
byId("range").addEventListener("change", () => enqueue(drawCharts));
byId("show").addEventListener("change", () => enqueue(loadFeed));
byId("older").addEventListener("click", () => enqueue(addOlder));
search.addEventListener("input", () => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => enqueue(loadFeed), 200);
});

const code = location.hash.slice(1);
if (code) {
  history.replaceState(null, "", "/");
  // A link that is used up leaves this tab with the token that it has, or locked.
  await api("/api/login", "POST", code).then(({ token }) => sessionStorage.setItem("token", token), () => {});
}
follow();
