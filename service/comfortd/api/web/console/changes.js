// A zone's latest changes of setpoints, with their causes.

import { ask } from "../service.js";
import { Download } from "./download.js";
import { band, seconds } from "./figures.js";
import { Card } from "./parts.js";
import { zonePath } from "./paths.js";
import { html, useState } from "./preact.js";
import { causesText } from "./words.js";

const [AT_FIRST, MOST] = [6, 100];

/** Newest first. The route lists the oldest first, and numbers them without gaps. */
export async function latestChanges(path) {
  let { count, changes, next } = await ask(`${path}/changes?limit=${MOST}`);
  if (next) ({ changes } = await ask(`${path}/changes?limit=${2 * MOST}&after=${changes[0].number - 1 + count - MOST}`));
  return changes.reverse();
}

export function Changes({ zone, changes, calendar }) {
  const [all, setAll] = useState(false);
  return html`<${Card} title="Changes of setpoints">
    ${!changes.length ? html`<p class="note">None yet.</p>` : html`
      <table class="numbers">
        <thead><tr><th scope="col">When and why</th><th scope="col">Became</th></tr></thead>
        <tbody>${changes.slice(0, all ? MOST : AT_FIRST).map((change) => html`<tr key=${change.number}>
          <th scope="row">${causesText(change)}<small>${calendar.moment(seconds(change.time))}${change.by && `, by ${change.by}`}</small></th>
          <td>${band(change.heating_setpoint, change.cooling_setpoint, zone.units)}</td>
        </tr>`)}</tbody>
      </table>
      <div class="row actions">
        ${changes.length > AT_FIRST && html`<button class="quiet" onClick=${() => setAll(!all)}>${all ? "Show fewer" : "Show earlier ones"}</button>`}
        <${Download} path="${zonePath(zone.id)}/changes?format=csv" name="${zone.id}-changes">Download all changes<//>
      </div>`}
  <//>`;
}
