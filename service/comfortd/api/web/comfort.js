// The comfort view: keeps the inputs, the link and the answers in step.

import { airOf, calculate } from "./calculate.js";
import { clearChart, isDragging, showChart } from "./chart.js";
import { byId, copy } from "./dom.js";
import { buildForm, showErrors, showForm } from "./form.js";
import { LABELS } from "./format.js";
import { clearResults, showResults } from "./results.js";
import { curlLine } from "./service.js";
import { conditions, enter, nameOf, readLink, settings, slotOf, textOf } from "./state.js";

const PAUSE_MS = 50;
const ADDRESS_PAUSE_MS = 350; // Safari allows 100 changes of address in 30 s

let latest = 0;
let timer, addressTimer, lastHumidity;

const query = () => `?${new URLSearchParams(conditions())}`;

function showInputs() {
  showForm();
  byId("link").value = new URL(query(), location);
  byId("curl").value = curlLine(byId("route").value + query());
}

function fail(errors) {
  const [{ field, message }] = errors;
  showErrors(errors);
  clearChart();
  clearResults(slotOf(field) ? `Check the ${LABELS[field].toLowerCase()}` : "No answer", message);
  byId("retry").hidden = Boolean(slotOf(field));
}

export async function refresh() {
  timer = null;
  const [turn, given] = [++latest, conditions()];
  const blank = Object.keys(given).filter((name) => given[name] === "");
  let errors = blank.map((field) => ({ field, message: "Enter a number." }));
  const result = errors.length ? null : await calculate(given, isDragging()).catch((error) => void (errors = [error]));
  if (turn !== latest) return;
  if (result) {
    lastHumidity = result.air.rh;
    showErrors([]);
    showResults(result);
    showChart(result, moveTo, nudge);
    byId("retry").hidden = true;
  } else fail(errors);
  byId("comfort-view").setAttribute("aria-busy", Boolean(timer));
}

function changed() {
  showInputs();
  byId("comfort-view").setAttribute("aria-busy", true);
  timer ??= setTimeout(refresh, PAUSE_MS);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", query() + location.hash), ADDRESS_PAUSE_MS);
}

/** The radiant temperature keeps its distance from the air's, as it does across the zone. */
function moveTo(tdb, rh, units = settings.units) {
  if (units !== settings.units) return;
  const tr = parseFloat(textOf("tr")) + tdb - parseFloat(textOf("tdb"));
  if (Number.isFinite(tr)) enter("tr", +tr.toFixed(2));
  enter("tdb", +tdb.toFixed(2));
  // The service takes an rh of up to 1 for a fraction.
  enter("rh", rh <= 1 ? 0 : Math.min(+rh.toFixed(1), 100));
  byId("room-preset").value = "";
  changed();
}

function nudge(degrees, percent) {
  moveTo(+textOf("tdb") + degrees, (nameOf("humidity") === "rh" ? +textOf("humidity") : lastHumidity) + percent);
}

/** Another measure of the same air. If it cannot be had, the number stays, to be corrected. */
async function equivalent(name) {
  if (slotOf(name) !== "humidity") return null;
  const asked = query();
  const air = await airOf(conditions()).catch(() => ({}));
  if (asked !== query()) return equivalent(name);
  return air[name] == null ? null : +air[name].toFixed(2);
}

export function startComfort() {
  readLink(location.search);
  buildForm(changed, equivalent);
  showInputs();
  byId("route").onchange = showInputs;
  byId("retry").onclick = refresh;
  for (const button of document.querySelectorAll("[data-copy]")) {
    button.onclick = () => copy(byId(button.dataset.copy));
  }
}
