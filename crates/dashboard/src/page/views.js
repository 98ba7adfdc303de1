// @ts-check
// Turns the API's answers into elements.

import { make } from "./dom.js";

/**
 * @typedef {{code: string, message: string, advice?: string}} Reason
 * @typedef {{seq: number, time: string, kind: string, subject: string, severity: string, verdict?: string,
 *   seat?: string, host?: string, session?: string, cwd?: string, reasons: Reason[], fault?: string,
 *   would_be?: string, details?: Record<string, unknown>}} Entry
 * @typedef {{code: string, message: string, losses: string[], loss_count: number}} Concern
 * @typedef {{id: string, time: string, held: boolean, host: string, seat: string, cwd: string, call: string,
 *   concerns: Concern[]}} Request
 * @typedef {{until: string | null, reason: string}} Panic
 * @typedef {{pass: number, auth: number, block: number}} Bar
 * @typedef {Record<string, number | undefined>} Outcomes
 * @typedef {{code: string, interruptions: number, outcomes: Outcomes, exception: string | null}} Rule
 * @typedef {{calls: number, interruptions_per_1000: number, outcomes: Outcomes, rules: Rule[], since: string,
 *   bar_seconds: number, bars: Bar[]}} Stats
 */

const RULES_SHOWN = 5;
const REASONS_SHOWN = 4;

/**
 * The time of day, with the date unless it is today.
 * @param {string | number} time
 * @param {boolean} [seconds]
 * @returns {string}
 */
function clock(time, seconds = false) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? "" : `${date.toLocaleDateString([], { month: "short", day: "numeric" })} `;
  return day + date.toLocaleTimeString([], { timeStyle: seconds && today ? "medium" : "short" });
}

/** @type {(outcomes: Outcomes, ...names: string[]) => number} */
const sum = (outcomes, ...names) => names.reduce((total, name) => total + (outcomes[name] ?? 0), 0);

/** @type {(...parts: (string | undefined)[]) => HTMLElement} */
const facts = (...parts) => make("p", "faint", parts.filter(Boolean).join(" · "));

/** @type {(reason: Reason) => HTMLElement} */
const reasonLine = (reason) => make("p", "reason", make("code", "", reason.code), " ", reason.message);

/** @type {(text: string) => HTMLElement} */
export const empty = (text) => make("p", "empty", text);

/**
 * @param {Panic} panic
 * @returns {(HTMLElement | string)[]}
 */
export function panicBanner(panic) {
  const end = panic.until ? ` Until ${clock(panic.until)}, or shutgate panic off.` : "";
  return [make("strong", "", "PANIC WINDOW OPEN: calls pass unchecked"), `Reason: ${panic.reason}.${end}`];
}

/**
 * @param {Request} request
 * @param {(choice: string) => void} answer
 * @returns {HTMLElement}
 */
export function requestCard(request, answer) {
  /** @type {(choice: string, className: string, label: string) => HTMLElement} */
  const button = (choice, className, label) => {
    const element = make("button", className, label);
    element.addEventListener("click", () => element.ariaDisabled === "true" || answer(choice));
    return element;
  };
  const concerns = request.concerns.map((concern) => {
    const more = concern.loss_count - concern.losses.length;
    const list = make("pre", "", [...concern.losses, ...(more ? [`and ${more} more`] : [])].join("\n"));
    const summary = make("summary", "faint", `What would be lost (${concern.loss_count})`);
    return [reasonLine(concern), concern.loss_count > 0 && make("details", "", summary, list)];
  });
  const others = concerns.slice(REASONS_SHOWN);
  const card = make(
    "article",
    "card request",
    facts(request.seat, request.host, request.cwd, clock(request.time, true), `request ${request.id}`),
    make("pre", "", request.call),
    ...concerns.slice(0, REASONS_SHOWN).flat(),
    others.length > 0 && make("details", "", make("summary", "", `More reasons (${others.length})`), ...others.flat()),
    make(
      "div",
      "actions",
      button("deny", "deny", "Deny"),
      button("once", "allow", "Allow once"),
      button("session", "", "Allow for this session"),
    ),
  );
  card.tabIndex = -1;
  return card;
}

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
export function feedRow(entry) {
  const tone = entry.severity === "error" ? "block" : (entry.verdict ?? (entry.severity === "warning" ? "auth" : "info"));
  const end = [entry.reasons[0]?.code, entry.kind !== "passed" && entry.kind.replaceAll("_", " ")];
  const summary = make(
    "summary",
    "",
    make("time", "", clock(entry.time, true)),
    make("span", "badge", (entry.verdict ?? "event").toUpperCase()),
    make("span", "seat", entry.seat),
    make("code", "subject", entry.subject.slice(0, 300)),
    make("span", "end", end.filter(Boolean).join(" · ")),
  );
  const row = make("details", `row ${tone}`, summary);
  row.dataset.seq = String(entry.seq);
  row.addEventListener("toggle", () => row.append(why(entry)), { once: true });
  return row;
}

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
function why(entry) {
  const details = Object.entries(entry.details ?? {});
  return make(
    "div",
    "why",
    make("pre", "", entry.subject),
    entry.kind === "passed" && make("p", "", "No rule objected."),
    ...entry.reasons.flatMap((reason) => [reasonLine(reason), reason.advice && make("p", "", `Instead: ${reason.advice}`)]),
    entry.fault && make("p", "", `Fault: ${entry.fault}`),
    entry.would_be && make("p", "", `Without the panic window: ${entry.would_be.toUpperCase()}`),
    facts(
      `record ${entry.seq}`,
      entry.host,
      entry.session && `session ${entry.session}`,
      entry.cwd,
      ...details.map(([name, value]) => `${name} ${typeof value === "string" ? value : JSON.stringify(value)}`),
    ),
  );
}

/**
 * @param {Stats} stats
 * @returns {HTMLElement[]}
 */
export function tiles(stats) {
  /** @type {(label: string, value: number, tone?: string) => HTMLElement} */
  const tile = (label, value, tone = "") => {
    const number = make("dd", value ? tone : "", value.toLocaleString([], { maximumFractionDigits: 1 }));
    return make("div", "card", make("dt", "", label), number);
  };
  return [
    tile("Calls", stats.calls),
    tile("Interruptions per 1,000", stats.interruptions_per_1000),
    tile("Needed a person", sum(stats.outcomes, "asked", "approved", "denied", "timeout"), "auth"),
    tile("Blocked", sum(stats.outcomes, "blocked", "fail_closed"), "block"),
  ];
}

/**
 * The coloured parts of one bar.
 * @param {Bar} bar
 * @param {number} full
 * @param {"width" | "height"} side
 * @returns {HTMLElement[]}
 */
function segments(bar, full, side) {
  return Object.entries(bar).flatMap(([tone, count]) => {
    const segment = make("i", tone);
    segment.style[side] = `${(100 * count) / full}%`;
    return count ? [segment] : [];
  });
}

/**
 * @param {Stats} stats
 * @returns {HTMLElement[]}
 */
export function timeline(stats) {
  const peak = Math.max(...stats.bars.map((bar) => bar.pass + bar.auth + bar.block));
  /** @type {(index: number) => string} */
  const startOf = (index) => clock(Date.parse(stats.since) + index * stats.bar_seconds * 1000);
  const columns = stats.bars.map((bar, index) => {
    const column = make("div", "", ...segments(bar, peak, "height"));
    column.title = `${startOf(index)}: ${bar.pass} pass, ${bar.auth} auth, ${bar.block} block`;
    return column;
  });
  const minutes = stats.bar_seconds / 60;
  const scale = `peak ${peak.toLocaleString()} calls in ${minutes < 60 ? `${minutes} min` : `${minutes / 60} h`}`;
  const bars = make("div", "bars", ...columns);
  bars.role = "img";
  bars.ariaLabel = `${stats.calls} calls since ${startOf(0)}, ${scale}`;
  return [bars, make("div", "axis", ...[startOf(0), scale, "now"].map((label) => make("span", "", label)))];
}

/**
 * @param {Stats} stats
 * @param {(code: string) => void} pick
 * @returns {HTMLElement[]}
 */
export function noisyRules(stats, pick) {
  const rules = stats.rules.filter((rule) => rule.interruptions).slice(0, RULES_SHOWN);
  const rows = rules.flatMap(({ code, outcomes, interruptions, exception }) => {
    const bar = {
      pass: sum(outcomes, "approved"),
      auth: sum(outcomes, "asked", "timeout"),
      block: sum(outcomes, "denied", "blocked", "fail_closed"),
    };
    const parts = make("span", "", ...segments(bar, rules[0].interruptions, "width"));
    const row = make("button", "rule", make("code", "", code), parts, make("div", "", String(interruptions)));
    row.title = Object.entries(outcomes).map(([name, count]) => `${count} ${name}`).join(", ");
    row.dataset.rule = code;
    row.addEventListener("click", () => pick(code));
    const hint = make("summary", "", "One target is always allowed. An exception would quiet it");
    return exception ? [row, make("details", "hint", hint, make("pre", "", exception))] : [row];
  });
  return rows.length ? rows : [empty("Nothing was interrupted.")];
}
