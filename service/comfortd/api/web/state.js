// The conditions being looked at, and their form in a link.

import { convert } from "./format.js";
import { catalog } from "./service.js";

/** Each input, with the fields of the API that it can stand for. */
export const SLOTS = {
  tdb: ["tdb"], tr: ["tr"], humidity: ["rh", "dew_point", "wet_bulb"], speed: ["v", "vr"],
  pressure: ["pressure"], met: ["met"], clo: ["clo"],
};
export const OPTIONAL = { tr: "as air", pressure: "101325" };
export const NAMED = { met: catalog.activities, clo: catalog.ensembles };
export const ROOMS = {
  "Office in summer": { tdb: 24.5, rh: 50, v: 0.1, met: "typing", clo: "trousers_long_sleeves" },
  "Office in winter": { tdb: 22, rh: 35, v: 0.1, met: "typing", clo: "winter" },
  "Overcooled office": { tdb: 21, rh: 55, v: 0.15, met: "typing", clo: "summer" },
  "Desk by a cold window": { tdb: 21, tr: 17, rh: 35, v: 0.15, met: "typing", clo: "winter" },
  "Humid room with a fan": { tdb: 28, rh: 70, v: 0.8, met: "seated", clo: "summer" },
  "Workshop": { tdb: 18, rh: 50, v: 0.2, met: "light_machine_work", clo: "sweatsuit" },
};

export const settings = { units: "si", standard: "iso" };
// A value stays in the units that it was entered in, so switching back and forth cannot drift.
const entries = {};

export const slotOf = (name) => Object.keys(SLOTS).find((slot) => SLOTS[slot].includes(name));
export const nameOf = (slot) => entries[slot].name;

export function enter(name, value, units = settings.units) {
  const text = String(value).trim();
  const named = Object.hasOwn(NAMED[name] ?? {}, text);
  entries[slotOf(name)] = { name, text: named ? String(NAMED[name][text]) : text, units };
}

export function textOf(slot) {
  const { name, text, units } = entries[slot];
  if (units === settings.units || text === "" || !Number.isFinite(+text)) return text;
  const value = convert(name, +text, units, settings.units);
  if (value === +text) return text;
  return String(+value.toFixed(slot === "speed" && settings.units === "ip" ? 1 : 2));
}

export function enterRoom(room) {
  for (const [name, value] of Object.entries({ tr: "", pressure: "", ...room })) enter(name, value, "si");
}

/** What is shown is what is sent, and what the link and the curl line hold. */
export function conditions() {
  const given = Object.keys(SLOTS).filter((slot) => textOf(slot) !== "" || !OPTIONAL[slot]);
  return { ...Object.fromEntries(given.map((slot) => [nameOf(slot), textOf(slot)])), ...settings };
}

export function readLink(search) {
  const query = new URLSearchParams(search);
  if (query.get("units")?.toLowerCase() === "ip") settings.units = "ip";
  if (query.get("standard")?.toLowerCase() === "ashrae") settings.standard = "ashrae";
  enterRoom(Object.values(ROOMS)[0]);
  for (const [name, value] of query) if (slotOf(name)) enter(name, value);
}
