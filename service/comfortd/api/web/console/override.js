// Starting, showing and ending a zone's override.

import { unitOf } from "../format.js";
import { withPoint } from "../quantities.js";
import { request } from "../service.js";
import { Dialog, Opener } from "./dialog.js";
import { band, seconds } from "./figures.js";
import { useAction } from "./live.js";
import { Field, Problem, Segments } from "./parts.js";
import { buildingPath, nameOf, zonePath } from "./paths.js";
import { html, useState } from "./preact.js";
import { useMayEdit } from "./session.js";
import { capital } from "./words.js";

const KINDS = { setpoints: "Setpoints", occupied: "Occupied", empty: "Empty" };
const MINUTES = [[30, "30 minutes"], [60, "1 hour"], [120, "2 hours"], [240, "4 hours"], [480, "8 hours"], [1440, "1 day"], [4320, "3 days"], [10080, "1 week"], [43200, "30 days"]];

function OverrideDialog({ zone, reload, onClose }) {
  const [kind, setKind] = useState("setpoints");
  const [heating, setHeating] = useState(String(zone.now.heating_setpoint));
  const [cooling, setCooling] = useState(String(zone.now.cooling_setpoint));
  const [minutes, setMinutes] = useState(120);
  const held = kind === "setpoints" ? { heating_setpoint: withPoint(heating), cooling_setpoint: withPoint(cooling) } : { occupied: kind === "occupied" };
  const act = () => request(`${zonePath(zone.id)}/override`, { method: "PUT", body: { ...held, minutes, units: zone.units } }).then(reload);
  const temperature = { unit: unitOf("tdb", zone.units).symbol, inputmode: "decimal", required: true };
  return html`<${Dialog} title="Override ${nameOf(zone)}" verb="Start the override" act=${act} onClose=${onClose}>
    <${Segments} label="Kind of override" options=${KINDS} value=${kind} onChange=${setKind} />
    ${kind === "setpoints" ? html`<div class="pair">
      <${Field} label="Heat below" ...${temperature} value=${heating} onValue=${setHeating} />
      <${Field} label="Cool above" ...${temperature} value=${cooling} onValue=${setCooling} />
    </div>` : html`<p>${kind === "occupied" ? "Keeps the room comfortable" : "Sets the room back"}, whatever its hours and sensors say.</p>`}
    <${Field} label="For" options=${MINUTES} value=${minutes} onValue=${setMinutes} hint="It then ends by itself. The zone's limits and guards still apply." />
  <//>`;
}

export const OverrideButton = (props) =>
  html`<${Opener} label="Override" look="primary">${(close) => html`<${OverrideDialog} ...${props} onClose=${close} />`}<//>`;

function whatItHolds({ heating_setpoint: heating, cooling_setpoint: cooling, occupied, demand_level: level }, units) {
  if (heating != null) return `Held at ${band(heating, cooling, units)}`;
  const parts = [occupied != null && `treated as ${occupied ? "occupied" : "empty"}`, level != null && `at demand level ${level}`];
  return capital(parts.filter(Boolean).join(", "));
}

function Notice({ zone: { now: served, units }, override, path, whole, now, calendar, reload }) {
  const [{ busy, error, run }, mayEdit] = [useAction(), useMayEdit()];
  const end = () => request(`${path}/override`, { method: "DELETE" }).then(reload);
  const [asked, given] = [override, served].map((edges) => band(edges.heating_setpoint, edges.cooling_setpoint, units));
  const planned = seconds(override.start) > now;
  const when = `${planned ? `from ${calendar.moment(seconds(override.start))} ` : ""}until ${calendar.moment(seconds(override.until))}`;
  return html`<div class="notice plain row spread">
    <span role="status">
      ${whole && "The whole building: "}<b>${whatItHolds(override, units)}</b> ${when}${override.by && `, by ${override.by}`}.
      ${!planned && !whole && override.heating_setpoint != null && asked !== given && ` The zone's step, limits or guards make that ${given}.`}
    </span>
    ${mayEdit && html`<button aria-disabled=${busy} onClick=${() => run(end)}>${planned ? "Call off" : "End"} the ${whole && "building's "}override</button>`}
    ${error && html`<${Problem} error=${error} />`}
  </div>`;
}

export function OverrideNotices(props) {
  const { id, building, override, building_override: shared } = props.zone;
  return html`
    ${override && html`<${Notice} ...${props} override=${override} path=${zonePath(id)} />`}
    ${shared && html`<${Notice} ...${props} override=${shared} path=${buildingPath(building)} whole />`}`;
}
