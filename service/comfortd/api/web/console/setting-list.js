// The settings that the console edits, in plain words. `usual` stands where the default is a rule.

const YES_NO = [["true", "Yes"], ["false", "No"]];

export const GROUPS = {
  "Hours": [
    { name: "schedule", label: "Occupied hours", kind: "text", usual: "Always", hint: "Such as Mon-Fri 08:00-18:00; Sat 09:00-13:00" },
    { name: "timezone", label: "Time zone", kind: "text", usual: "The server's", hint: "Such as Europe/Paris or America/Chicago" },
    { name: "holidays", label: "Holidays", kind: "list", usual: "None", hint: "Such as 2027-12-25, 2027-12-26. A zone's are added to its building's." },
    { name: "building_holidays", label: "Closed with the building", options: YES_NO, hint: "No, for a room that is used on the building's days off" },
    { name: "early_start", label: "Early start", options: YES_NO, hint: "Gets the room ready for the occupied hours" },
  ],
  "People": [
    { name: "clo", label: "Clothing", usual: "Follows the weather", hint: "0.5 is summer clothes, and 1.0 a suit" },
    { name: "met", label: "Activity", hint: "1.0 is sitting still, and 1.7 walking about" },
    { name: "offset", label: "Dial", kind: "signed", hint: "Shifts both setpoints; below 0 is cooler" },
    { name: "max_vote_offset", label: "Most that votes may shift", hint: "0 turns learning from votes off" },
  ],
  "Limits": [
    { name: "min_setpoint", label: "Lowest setpoint when occupied" },
    { name: "max_setpoint", label: "Highest setpoint when occupied" },
    { name: "max_heating_setpoint", label: "Ceiling on heating", usual: 23, hint: "The usual one moves with the dial and the votes" },
    { name: "min_cooling_setpoint", label: "Floor on cooling", usual: "None" },
    { name: "setback_heating", label: "Heating setpoint when empty", usual: 16 },
    { name: "setback_cooling", label: "Cooling setpoint when empty", usual: 32 },
  ],
  "Thermostat": [
    { name: "shadow", label: "Shadow mode", options: YES_NO, hint: "Yes hands the thermostat back to the BMS. comfortd goes on deciding and recording." },
    { name: "step", label: "Step", unitOf: "tdb", hint: "The smallest change that it accepts" },
    { name: "mode", label: "Single setpoint", options: [["auto", "Middle of the band"], ["heat", "The heating setpoint"], ["cool", "The cooling setpoint"]], hint: "For a unit that takes only one" },
    { name: "min_gap", label: "Least gap", hint: "Between the heating and the cooling setpoint" },
    { name: "max_rate", label: "Fastest change", usual: "4 °C an hour", hint: "For drift. If you give one, the early start ramps too." },
    { name: "max_changes", label: "Most changes a day", hint: "Of those that nobody asked for" },
    { name: "device_min", label: "Lowest that it accepts", usual: "No limit" },
    { name: "device_max", label: "Highest that it accepts", usual: "No limit" },
  ],
  "If the temperature sensor fails": [
    { name: "fallback_heating_setpoint", label: "Fallback heating setpoint", usual: 21 },
    { name: "fallback_cooling_setpoint", label: "Fallback cooling setpoint", usual: 24 },
    { name: "fallback_setpoint", label: "Fallback single setpoint", usual: 22.5 },
    { name: "max_age", label: "Silence that counts as trouble", usual: "900, or the sensor's habit" },
  ],
};

export const SETTINGS = Object.values(GROUPS).flat();
