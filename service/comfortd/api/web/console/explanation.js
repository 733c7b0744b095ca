// The present setpoints, step by step.

import { fixed } from "../format.js";
import { band, degrees } from "./figures.js";
import { Card } from "./parts.js";
import { html } from "./preact.js";
import { capital, detailName } from "./words.js";

// A step's name, then what to say if it moved the setpoints, and if it did not.
const STEPS = {
  comfort: ["Comfort band", "Where most people would be comfortable"],
  fallback: ["Fallback", "Fixed values, since the air temperature is not known"],
  votes: ["Votes", "Shifted by the occupants' votes", "No change"],
  dial: ["Dial", "Shifted by the room's dial", "Not turned"],
  schedule: ["Schedule", "Changed by the hours of use", "No change"],
  guards: ["Guards", "Rounded to the thermostat's step", "No limit applies"],
  override: ["Override", "Held by an operator", "Held by an operator"],
};
const WAITING = ["max_rate", "max_changes"];
const EDGES = ["heating_setpoint", "cooling_setpoint"];

function Step({ step, before, units }) {
  const [name, ifMoved, ifNot] = STEPS[step.step];
  const moved = (edge) => !before || fixed(step[edge], 1) !== fixed(before[edge], 1);
  const details = step.details.map(detailName).join("; ");
  const text = before ? details || (EDGES.some(moved) ? ifMoved : ifNot) : [ifMoved, details].filter(Boolean).join("; ");
  return html`<tr>
    <th scope="row">${name}<small>${capital(text)}</small></th>
    ${EDGES.map((edge) => html`<td class=${moved(edge) ? "moved" : "note"}>${degrees(step[edge], units)}</td>`)}
  </tr>`;
}

export const Explanation = ({ zone: { units, now }, steps, goal }) => html`<${Card} title="Why these setpoints">
  <table class="numbers">
    <thead><tr><th scope="col">Step</th><th scope="col">Heat below</th><th scope="col">Cool above</th></tr></thead>
    <tbody>${steps.map((step, index) => html`<${Step} step=${step} before=${steps[index - 1]} units=${units} />`)}</tbody>
    <tfoot><tr>
      <th scope="row">Setpoints now</th>
      <td class="warm">${degrees(now.heating_setpoint, units)}</td><td class="cold">${degrees(now.cooling_setpoint, units)}</td>
    </tr></tfoot>
  </table>
  ${now.limited_by.some((code) => WAITING.includes(code)) && html`<p class="note">They are heading for ${band(goal.heating_setpoint, goal.cooling_setpoint, units)}.</p>`}
<//>`;
