// The inputs, their presets and their errors.

import { byId, element } from "./dom.js";
import { LABELS, unitOf, words } from "./format.js";
import { NAMED, OPTIONAL, ROOMS, SLOTS, enter, enterRoom, nameOf, settings, slotOf, textOf } from "./state.js";

const STEPS = { tdb: 0.5, tr: 0.5, humidity: 1, speed: 0.05, pressure: 1000, met: 0.1, clo: 0.05 };
const IP_STEPS = { ...STEPS, tdb: 1, tr: 1, speed: 10 };
const ARROWS = { ArrowUp: 1, ArrowDown: -1 };

const option = (value, text) => element("option", { value }, text);

function field(slot, changed, equivalent) {
  const set = (value, name = nameOf(slot)) => {
    enter(name, value);
    byId("room-preset").value = "";
    changed();
  };
  const input = element("input", {
    id: slot,
    placeholder: OPTIONAL[slot] ?? false,
    "aria-describedby": `${slot}-unit ${slot}-error`,
    oninput: () => set(input.value),
    onkeydown(event) {
      const now = parseFloat(input.value);
      if (!ARROWS[event.key] || Number.isNaN(now)) return;
      event.preventDefault();
      const step = (settings.units === "ip" ? IP_STEPS : STEPS)[slot];
      set(+(now + ARROWS[event.key] * step).toFixed(4));
    },
  });
  const label = SLOTS[slot].length === 1
    ? element("label", { for: slot }, LABELS[slot])
    : element("select", {
      id: `${slot}-kind`,
      "aria-label": `Kind of ${slot}`,
      onchange: async ({ target: { value: name } }) => set((await equivalent(name)) ?? input.value, name),
    }, ...SLOTS[slot].map((name) => option(name, LABELS[name])));
  const presets = NAMED[slot] && element("select", {
    id: `${slot}-preset`,
    class: "preset",
    "aria-label": `Named ${LABELS[slot].toLowerCase()}`,
    onchange: ({ target }) => target.value && set(target.value),
  }, option("", "Custom"), ...Object.entries(NAMED[slot]).map(([name, x]) => option(name, `${words(name)} (${x})`)));
  return element("div", { class: "field" }, label, input, element("small", { id: `${slot}-unit` }),
    element("p", { id: `${slot}-error`, class: "error" }), presets);
}

/** `equivalent(name)` promises the present room's value of another kind of humidity, if it is known. */
export function buildForm(changed, equivalent) {
  for (const slot of Object.keys(SLOTS)) {
    byId(NAMED[slot] ? "people-fields" : "room-fields").append(field(slot, changed, equivalent));
  }
  const rooms = byId("room-preset");
  rooms.append(option("", "Start from an example…"), ...Object.keys(ROOMS).map((name) => option(name, name)));
  rooms.onchange = () => {
    if (!rooms.value) return;
    enterRoom(ROOMS[rooms.value]);
    changed();
  };
  for (const radio of byId("conditions").querySelectorAll("[type=radio]")) {
    radio.onchange = () => {
      settings[radio.name] = radio.value;
      changed();
    };
  }
}

export function showForm() {
  for (const [name, value] of Object.entries(settings)) byId("conditions").elements[name].value = value;
  for (const slot of Object.keys(SLOTS)) {
    const [input, name, text] = [byId(slot), nameOf(slot), textOf(slot)];
    if (input.value.trim() !== text) input.value = text;
    byId(`${slot}-unit`).textContent = unitOf(name, settings.units).symbol;
    if (SLOTS[slot].length > 1) {
      byId(`${slot}-kind`).value = name;
      input.ariaLabel = LABELS[name];
    }
    const [presets, named] = [byId(`${slot}-preset`), NAMED[slot]];
    if (named && named[presets.value] !== +text) {
      presets.value = Object.keys(named).find((key) => named[key] === +text) ?? "";
    }
  }
}

/** Puts each message beside its field, and clears the others. */
export function showErrors(errors) {
  for (const slot of Object.keys(SLOTS)) {
    const error = errors.find(({ field }) => slotOf(field) === slot);
    byId(slot).setAttribute("aria-invalid", Boolean(error));
    byId(`${slot}-error`).textContent = error?.message ?? "";
  }
}
