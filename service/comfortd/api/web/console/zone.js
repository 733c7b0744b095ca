// One zone: how it is now, and the cards that say why.

import { signed } from "../format.js";
import { ask } from "../service.js";
import { lastList } from "./address.js";
import { reasonOf } from "./attention.js";
import { Changes, latestChanges } from "./changes.js";
import { Controller } from "./controller.js";
import { Explanation } from "./explanation.js";
import { calendarOf, comfortOf, comfortShare, degrees, percent, seconds, toneOf } from "./figures.js";
import { History } from "./history.js";
import { Learned } from "./learned.js";
import { useLive } from "./live.js";
import { OverrideButton, OverrideNotices } from "./override.js";
import { Card, Loaded, Missing, Title, Updated } from "./parts.js";
import { find, nameOf, zonePath } from "./paths.js";
import { html, useMemo } from "./preact.js";
import { Sensors } from "./sensors.js";
import { useMayEdit } from "./session.js";
import { VotingLink } from "./voting-link.js";
import { Votes, latestVotes } from "./votes.js";
import { Flags, deviceSetpoints } from "./zone-table.js";

async function load(id) {
  const path = zonePath(id);
  const zone = await find(path);
  if (!zone) return null;
  const [overview, explanation, { sensors }, learned, votes, changes] = await Promise.all([
    ask(`overview?${new URLSearchParams({ zone: id })}`), ask(`${path}/explanation`), ask(`${path}/readings`), ask(`${path}/learned`),
    latestVotes(zone), latestChanges(path),
  ]);
  const building = overview.buildings.find((one) => one.id === zone.building);
  return { zone, glance: overview.zones[0], time: overview.time, building, explanation, sensors, learned, votes, changes };
}

const Figure = ({ name, tone, note, children }) =>
  html`<div class=${tone}><dt>${name}</dt><dd>${children}${note && html`<small>${note}</small>`}</dd></div>`;

function Now({ zone, glance, time, calendar }) {
  const { units, pmv, rh } = glance;
  const device = deviceSetpoints(glance);
  const start = !glance.occupied && zone.now.next_start;
  return html`<section class="card" aria-label="Now">
    <p class="lead">
      <${Flags} zone=${glance} />${reasonOf(glance, time).replace(/\.?$/, ".")}
      ${start && ` It expects to leave its setback on ${calendar.moment(seconds(start))}.`}
    </p>
    <dl class="now">
      <${Figure} name="Temperature" note=${rh != null && `${Math.round(rh)} % humidity`}>${degrees(glance.tdb, units)}<//>
      <${Figure} name="Comfort" tone=${pmv != null && toneOf(pmv)} note=${pmv != null && `PMV ${signed(pmv, 2)}`}>${comfortOf(pmv)}<//>
      <${Figure} name="Heat below" tone="warm">${degrees(glance.heating_setpoint, units)}<//>
      <${Figure} name="Cool above" tone="cold">${degrees(glance.cooling_setpoint, units)}<//>
      <${Figure} name="Single setpoint" note="for a unit that takes one">${degrees(glance.setpoint, units)}<//>
      <${Figure} name="In comfort, 7 days" note="of ${Math.round(glance.occupied_hours)} occupied hours">${percent(comfortShare([glance]))}<//>
    </dl>
    ${device && html`<p class="note">The BMS has <b>${device}</b>.</p>`}
  </section>`;
}

function Detail({ live, query, refine }) {
  const { zone, glance, time, building, explanation, sensors, learned, votes, changes } = live.data;
  const timeZone = zone.settings.timezone?.value;
  const calendar = useMemo(() => calendarOf(timeZone), [timeZone]);
  const shared = { zone, calendar, now: seconds(time), reload: live.reload };
  const mayEdit = useMayEdit();
  const isFed = Object.keys(sensors).length > 0; // if not, connecting it is the next thing to do
  return html`
    <div class="row spread">
      <div>
        <a href=${lastList()}>← Zones</a>
        <${Title}>${nameOf(zone)}<//>
        <span class="note">${zone.id} · ${building && `${nameOf(building)} · `}</span><${Updated} live=${live} />
      </div>
      <div class="row">
        ${mayEdit && html`<${OverrideButton} ...${shared} />`}
        <a class="button" href="#zones/${zone.id}/settings">Settings</a>
      </div>
    </div>
    <${OverrideNotices} ...${shared} />
    <${Now} ...${{ zone, glance, time, calendar }} />
    ${!isFed && html`<${Controller} zone=${zone} />`}
    <${History} ...${shared} span=${query.span} onSpan=${(span) => refine({ span })} />
    <div class="columns">
      <div class="stack">
        <${Explanation} ...${shared} steps=${explanation.steps} goal=${explanation.goal} />
        <${Changes} ...${shared} changes=${changes} />
        <${Card} title="Sensors"><${Sensors} path=${zonePath(zone.id)} units=${zone.units} sensors=${sensors} reload=${live.reload} /><//>
      </div>
      <div class="stack">
        <${Votes} ...${shared} votes=${votes} moved=${explanation.moved_by_votes} />
        <${Learned} ...${shared} learned=${learned} />
        ${mayEdit && html`<${VotingLink} zone=${zone} />`}
        ${isFed && html`<${Controller} zone=${zone} />`}
      </div>
    </div>`;
}

export function Zone({ id, query, refine }) {
  const live = useLive(id, () => load(id));
  return html`<${Loaded} live=${live}>
    ${(data) => (data ? html`<${Detail} ...${{ live, query, refine }} />` : html`<${Missing} what="zone" />`)}
  <//>`;
}
