// The API's names and codes in plain words.

import { SETTINGS } from "./setting-list.js";

export const FLAGS = {
  too_warm: { label: "Too warm", tone: "warm" },
  too_cool: { label: "Too cool", tone: "cold" },
  sensor_trouble: { label: "Sensor trouble", tone: "warn" },
  overridden: { label: "Overridden", tone: "plain" },
  disconnected: { label: "Disconnected", tone: "bad" },
};

const FIELDS = {
  tdb: "Air temperature", tr: "Radiant temperature", tg: "Globe temperature", t_surface: "Coldest surface",
  rh: "Humidity", dew_point: "Dew point", wet_bulb: "Wet bulb", pressure: "Pressure",
  v: "Air speed", vr: "Relative air speed", t_out: "Outdoor temperature", t_running_mean: "Recent outdoor mean",
  occupied: "Occupancy", motion: "Motion", device_offset: "The thermostat's own dial", window_open: "Window open", demand_level: "Demand level", clo_dynamic: "Clothing in motion",
  heating_setpoint: "Heating setpoint", cooling_setpoint: "Cooling setpoint", pmv_now: "Comfort (PMV)",
  ...Object.fromEntries(SETTINGS.map(({ name, label }) => [name, label])),
};

// By cause, and then by its direction. Records from before directions were kept have `any`.
const drifted = (any, rose, fell) => ({ any, rose, fell });
const turned = (any, began, ended) => ({ any, began, ended });
const CAUSES = {
  schedule: turned("The schedule", "Occupied hours began", "Occupied hours ended"),
  start: turned("Early start for the occupied hours", null, "The early start was called off"),
  coast: turned("Coasting to the end of the day", null, "Coasting ended"),
  occupancy: turned("Occupancy", "People came", "People left"),
  window: turned("A window", "A window opened", "The window counts as closed again"),
  override: turned("An override", "An override began", "An override ended"),
  weather: drifted("Weather", "Warmer weather, so lighter clothes", "Colder weather, so warmer clothes"),
  humidity: drifted("Humidity", "The air became damper", "The air became drier"),
  radiant: drifted("Surface temperatures", "Surfaces became warmer", "Surfaces became cooler"),
  air_speed: drifted("Air speed", "The air moved faster", "The air moved more slowly"),
  margin: drifted("Margin", "More margin for what is not measured", "Less margin for what is not measured"),
  demand: drifted("The demand level changed", "The demand level rose", "The demand level fell"),
  dial: drifted("The dial was turned", "The dial was turned up", "The dial was turned down"),
  votes: drifted("Votes", "Votes ask for a warmer room", "Votes ask for a cooler room"),
  clothing: drifted("Clothing", "Warmer clothes", "Lighter clothes"),
  activity: drifted("Activity", "People are more active", "People are less active"),
  mode: { any: "Changeover", heat: "Changeover to heating", cool: "Changeover to cooling" },
  sensor: { any: "A sensor", lost: "A sensor was lost", found: "A sensor began to report" },
  device: { any: "The device takes other steps or limits" },
  edit: { any: "Settings were edited" },
  recalculation: { any: "comfortd or its models were replaced" },
};

const DETAILS = {
  warm_weather: "less heating in warm weather", demand_level: "widened to shed demand", standby: "the room is briefly empty",
  min_gap: "the least gap between heating and cooling", min_setpoint: "the lowest allowed setpoint", max_setpoint: "the highest allowed setpoint",
  max_heating_setpoint: "the ceiling on heating", min_cooling_setpoint: "the floor on cooling",
  device_min: "the lowest that the unit accepts", device_max: "the highest that the unit accepts",
  condensation: "the guard against condensation", hysteresis: "a drift too small to follow", max_rate: "following a drift gradually",
  max_changes: "a drift waits for the next of the day's changes", unoccupied: "set back, since nobody is there", window_open: "a window is open",
  override: "an override", start: "started early for the occupied hours",
  coast: "coasting to the end of the day", radiant_assumed: "narrowed, since no sensor measures the surfaces",
  radiant_estimated: "surfaces are estimated", bedding_assumed: "bedding is assumed",
};

const STATES = {
  ok: ["Working", "good"], connected: ["Connected", "good"], starting: ["Starting", "plain"], degraded: ["Partly working", "warn"],
  disconnected: ["Disconnected", "bad"], fault: ["Faulty", "bad"], stale: ["Silent", "warn"], stuck: ["Stuck", "warn"], suspect: ["In doubt", "warn"],
  shadow: ["Not written", "plain"], released: ["Given back", "plain"], held: ["Has our value", "good"],
  overridden: ["An operator has it", "warn"], restarted: ["Device restarted", "warn"], no_effect: ["Write had no effect", "bad"],
  over_budget: ["Too many writes today", "bad"], unsafe: ["Unsafe to take", "bad"],
};

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const spaced = (code) => code.replaceAll("_", " ");

export const fieldName = (name) => FIELDS[name] ?? capital(spaced(name));
export const detailName = (code) => DETAILS[code] ?? spaced(code);
export const counted = (count, thing) => `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;

export function stateOf(code) {
  const [label, tone] = STATES[code] ?? [capital(spaced(code)), "warn"];
  return { label, tone };
}

/** A change's causes. The codes of guards follow the cause `guard`. */
export const causesText = ({ causes, directions }) => causes.filter((code) => code !== "guard")
  .map((code) => CAUSES[code]?.[directions[code]] ?? CAUSES[code]?.any ?? `Guard: ${detailName(code)}`).join(" · ");

/** A zone's `reason`, in which each sentence starts with a sensor's field. */
export const troubleText = (reason) =>
  reason.replace(/(The building's )?(\w+) (?=sent a|has not reported|is stuck|has never|contradicts)/g,
    (_, whose, name) => `${whose ?? "The "}${fieldName(name).toLowerCase()} sensor `).replaceAll("has never been given", "has never reported");

/** A message of the service with its fields' names in words. What it quotes stays as it was typed. */
export const plainly = (message) =>
  message.replace(/(?<!\w)'[^']*'|\w+/g, (word, at) => {
    if (!Object.hasOwn(FIELDS, word)) return word;
    if (at === 0 || message.endsWith(". ", at)) return FIELDS[word];
    return /_|^(tdb|tr|tg|rh|v|vr)$/.test(word) ? FIELDS[word].toLowerCase() : word;
  });
