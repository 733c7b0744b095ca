// The verdict, the figures and the tables.

import { bar, byId, element, row } from "./dom.js";
import { LABELS, NOTHING, SENSATIONS, fixed, signed, temperature, unitOf, words } from "./format.js";

const SETPOINTS = ["heating_setpoint", "setpoint", "cooling_setpoint"];
const STANDARDS = { iso: "ISO 7730", ashrae: "ASHRAE 55" };
const LOSSES = {
  loss_radiation: "Radiation", loss_convection: "Convection", loss_skin_diffusion: "Skin diffusion",
  loss_sweating: "Sweating", loss_respiration_latent: "Breath, latent", loss_respiration_dry: "Breath, dry",
};
const REMARKS = {
  coarse_model: "This bundle's network can be off by over 0.1 PMV.",
  target_unreachable: "No allowed setpoint makes this room neutral; the nearest is shown.",
  min_setpoint: "A setpoint is held at the lowest allowed (min_setpoint).",
  max_setpoint: "A setpoint is held at the highest allowed (max_setpoint).",
  min_gap: "The setpoints are spread to the least allowed gap (min_gap).",
};

function remark(code, standard) {
  const [, name, side] = code.match(/^(.+)_(low|high)$/) ?? [];
  if (!name) return REMARKS[code] ?? words(code);
  const subject = LABELS[name] ?? (name === "pmv" ? "PMV" : words(name));
  return `${subject} is ${side === "low" ? "below" : "above"} the range that ${STANDARDS[standard]} covers.`;
}

function showVerdict({ given, exact, setpoints }) {
  const side = Math.sign(exact.pmv);
  const sensation = SENSATIONS[3 + side * Math.min(3, Math.max(1, Math.round(Math.abs(exact.pmv))))];
  byId("verdict").textContent = exact.comfortable ? "Comfortable" : sensation;
  byId("summary").className = `card ${exact.comfortable ? "" : side > 0 ? "warm" : "cold"}`;
  const action = {
    hold: "No heating or cooling is needed.",
    heat: `Heat to ${temperature(setpoints.heating_setpoint, given.units)}.`,
    cool: `Cool to ${temperature(setpoints.cooling_setpoint, given.units)}.`,
  }[setpoints.action];
  const category = given.standard === "iso" && exact.category !== "none" ? `, category ${exact.category}` : "";
  const standing = exact.applicable
    ? `${exact.comfortable ? "Within" : "Outside"} the ±0.5 band of ${STANDARDS[given.standard]}${exact.comfortable ? category : ""}.`
    : `${STANDARDS[given.standard]} does not cover these conditions.`;
  byId("advice").textContent = `${standing} ${action}`;
  byId("needle").style.left = `${50 + (50 * Math.max(-3, Math.min(3, exact.pmv))) / 3}%`;
  const codes = new Set([...exact.warnings, ...setpoints.warnings, ...setpoints.limited_by]);
  byId("warnings").replaceChildren(...[...codes].map((code) => element("li", {}, remark(code, given.standard))));
}

function showLosses(exact) {
  const losses = Object.keys(LOSSES).map((name) => exact[name]);
  const total = losses.reduce((sum, loss) => sum + loss);
  const scale = [...losses, total, exact.heat_production];
  const line = (name, watts, tone) => row(name, bar(watts, scale, tone), fixed(watts, 1));
  byId("losses").replaceChildren(element("tbody", {},
    ...Object.values(LOSSES).map((name, i) => line(name, losses[i], "")),
    line("Lost in all", total, "cold"),
    line("Produced", exact.heat_production, "warm"),
  ));
}

function showComparison({ exact, given: { units } }) {
  const rows = [
    row("Exact PMV", signed(exact.pmv, 4)),
    row("Network PMV", exact.network_pmv == null ? "Outside its domain" : signed(exact.network_pmv, 4)),
    row("Difference", signed(exact.difference, 4)),
    row("Relative air speed used", `${fixed(exact.vr, 2)} ${unitOf("vr", units).symbol}`),
    row("Clothing used", `${fixed(exact.clo_dynamic, 2)} clo`),
  ];
  if ("set" in exact) {
    rows.push(
      row("Standard effective temperature", temperature(exact.set, units)),
      row("Cooling effect of air speed", `${fixed(exact.cooling_effect, 1)} ${unitOf("offset", units).symbol}`),
    );
  }
  byId("comparison").replaceChildren(element("tbody", {}, ...rows, row("Model", exact.model)));
}

export function showResults(result) {
  const { exact, setpoints, air, given: { units } } = result;
  showVerdict(result);
  byId("pmv").textContent = signed(exact.pmv, 2);
  byId("ppd").textContent = `${fixed(exact.ppd, 1)} %`;
  byId("glance").textContent = `${byId("verdict").textContent}, PMV ${signed(exact.pmv, 2)}`;
  for (const name of SETPOINTS) byId(name).textContent = temperature(setpoints[name], units);
  byId("air").textContent = `Dew point ${temperature(air.dew_point, units)}, wet bulb ${temperature(air.wet_bulb, units)}.`;
  showLosses(exact);
  showComparison(result);
}

export function clearResults(title, reason) {
  byId("summary").className = "card failed";
  byId("verdict").textContent = byId("glance").textContent = title;
  byId("advice").textContent = reason;
  for (const id of ["pmv", "ppd", ...SETPOINTS]) byId(id).textContent = NOTHING;
  for (const id of ["warnings", "losses", "comparison", "air"]) byId(id).replaceChildren();
}
