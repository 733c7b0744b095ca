// The zones view: the list, and what stands in for it when there is none.

import { byId, element, note } from "./dom.js";
import { difference, temperature } from "./format.js";
import { ask, curlLine } from "./service.js";
import { badge, button, card, releasePlots, zoneDetail, zoneName } from "./zone.js";

const PAGE_SIZE = 25;
const starts = [""]; // where each page up to the present one begins
let latest = 0;

function message(title, ...content) {
  return element("section", { class: "card narrow" }, element("h2", { tabindex: -1 }, title), ...content);
}

function empty() {
  const lines = [
    curlLine("zones/study", ` -X PUT -d '{"name": "Study", "clo": 0.6}'`),
    curlLine("zones/study/readings", " -d 'tdb=24&rh=50'"),
  ];
  return message("No zones yet",
    element("p", {}, "A zone remembers a room's readings and its occupants' votes. Make one, and send it a reading:"),
    element("pre", { class: "code" }, lines.join("\n")), button("Refresh", () => showZones()));
}

function trouble(error, id) {
  const forbidden = error.code === "forbidden";
  const help = "Start the service with COMFORTD_API_KEYS set, and this page will ask for a key. The comfort chart works without.";
  return message(forbidden ? "Zones are closed from here" : "Could not load this",
    element("p", {}, error.message), forbidden ? note(help) : null,
    element("div", { class: "row" }, button("Try again", () => showZones(id)), id ? element("a", { href: "#zones" }, "All zones") : null));
}

function zoneRow(zone) {
  const { now, units } = zone;
  const cell = (...content) => element("td", {}, ...content);
  const wide = (text) => element("td", { class: "wide-only" }, text);
  return element("tr", {},
    cell(element("a", { href: `#zones/${zone.id}` }, zoneName(zone)), zone.profile.name ? element("small", {}, zone.id) : null),
    cell(badge(now.status)), wide(now.action ?? ""), wide(String(zone.vote_count)), wide(difference(now.vote_offset, units)),
    cell(`${temperature(now.heating_setpoint, units)} to ${temperature(now.cooling_setpoint, units)}`.replaceAll(" °", "\u00a0°")));
}

async function list() {
  const after = starts.at(-1);
  const page = await ask(`zones?${new URLSearchParams({ limit: PAGE_SIZE, ...(after && { after }) })}`);
  if (!page.count) return [empty()];
  const before = (starts.length - 1) * PAGE_SIZE;
  const turn = (text, possible, move) => Object.assign(button(text, () => (move(), showZones())), { disabled: !possible });
  const headings = ["Zone", "Status", "Action", "Votes", "Learned offset", "Setpoints"]
    .map((text, i) => element("th", { scope: "col", class: i > 1 && i < 5 && "wide-only" }, text));
  return [card("Zones",
    element("table", { class: "list" },
      element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...page.zones.map(zoneRow))),
    element("div", { class: "row actions" },
      turn("Previous", after, () => starts.pop()),
      turn("Next", page.next && before + PAGE_SIZE < page.count, () => starts.push(page.next)),
      button("Refresh", () => showZones()),
      note(`${before + 1}–${before + page.zones.length} of ${page.count}, as of ${new Date().toLocaleTimeString()}`)))];
}

export async function showZones(id = "") {
  const turn = ++latest;
  const content = await (id ? zoneDetail(id, () => showZones(id)) : list()).catch((error) => [trouble(error, id)]);
  if (turn !== latest) return;
  byId("zones-view").replaceChildren(...content);
  releasePlots();
  byId("zones-view").querySelector("h2").focus();
}
