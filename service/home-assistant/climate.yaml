blueprint:
  name: "comfortd: drive a thermostat"
  description: >-
    Keeps a thermostat or mini-split at a comfortd zone's setpoints, in the unit's own step and
    range. It never switches the unit on or off.
  domain: automation
  homeassistant:
    min_version: 2024.11.0
  input:
    zone:
      name: Zone
      description: The zone's Action sensor.
      selector:
        entity:
          filter: { integration: mqtt, domain: sensor, device_class: enum }
    climate:
      name: Thermostat
      selector:
        entity:
          filter: { domain: climate }
    pause:
      name: Pause between commands
      description: Keeps a compressor from being started and stopped in quick succession.
      default: 10
      selector:
        number: { min: 1, max: 120, unit_of_measurement: min }
    changeover:
      name: Changeover delay
      description: >-
        A unit that is set to heat or cool changes to the other mode once the zone has asked for
        that for so long, and the unit has been in its mode as long. 0 leaves the mode to you, as
        indoor units that share an outdoor unit need.
      default: 30
      selector:
        number: { min: 0, max: 1440, unit_of_measurement: min }
    manual_hold:
      name: Hold after a manual change
      description: How long a setpoint that someone else has set is left alone.
      default: 120
      selector:
        number: { min: 1, max: 1440, unit_of_measurement: min }
    step:
      name: Step
      description: >-
        In the degrees that Home Assistant shows. 0 takes the thermostat's own, or else 0.5 °C or
        1 °F.
      default: 0
      selector:
        number: { min: 0, max: 5, step: 0.1 }

# While a run waits out a manual hold, no other starts.
mode: single
max_exceeded: silent

triggers:
  - trigger: state
    entity_id: !input zone
  - trigger: state
    entity_id: !input climate
    id: thermostat
  - trigger: time_pattern # a value that stays the same raises no event
    minutes: /1

variables:
  zone: !input zone
  climate: !input climate
  pause: !input pause
  changeover: !input changeover
  manual_hold: !input manual_hold
  given_step: !input step
  missing: "{{ [zone, climate] | reject('in', expand(zone, climate) | map(attribute='entity_id') | list) | list }}"
  # A climate entity is in Home Assistant's own unit. Older versions do not name it, but a
  # room thermostat's range ends above 50 only in °F.
  fahrenheit: >-
    {% set unit = state_attr(climate, 'temperature_unit') %}
    {{ unit == '°F' if unit else state_attr(climate, 'max_temp') | float(0) > 50 }}
  # The step is not converted: half a degree may be of Celsius while all else is in Fahrenheit.
  step: >-
    {% set own = state_attr(climate, 'target_temp_step') or 0.5 %}
    {{ given_step or ([own, 1] | max if fahrenheit else own) }}
  seconds_in_mode: >-
    {{ 0 if missing else (now() - states[climate].last_changed).total_seconds() | int }}
  hvac_mode: >-
    {% set present, asked = states(climate), states(zone) %}
    {% set due = changeover > 0 and [present, asked] | sort == ['cool', 'heat']
         and asked in state_attr(climate, 'hvac_modes')
         and seconds_in_mode >= changeover * 60
         and (now() - states[zone].last_changed).total_seconds() >= changeover * 60 %}
    {{ asked if due else present }}
  # What the thermostat should show, by the names of climate.set_temperature. Empty to leave it be.
  wanted: >-
    {% set features = state_attr(climate, 'supported_features') | int(0) %}
    {% set single, both = features | bitwise_and(1), features | bitwise_and(2) %}
    {% set edges = {'target_temp_low': 'heating_setpoint', 'target_temp_high': 'cooling_setpoint'} %}
    {% if hvac_mode not in ['heat', 'cool', 'heat_cool', 'auto'] or states(zone) == 'unavailable'
         or state_attr(zone, 'in_control') is false
         or state_attr(zone, 'setpoint') is not number or not (single or both) %}
      {% set sources = {} %}
    {% elif both and (not single or hvac_mode == 'heat_cool'
         or (hvac_mode == 'auto' and state_attr(climate, 'temperature') is none)) %}
      {% set sources = edges %}
    {% else %}
      {% set sources = {'temperature':
           {'heat': 'heating_setpoint', 'cool': 'cooling_setpoint'}.get(hvac_mode, 'setpoint')} %}
    {% endif %}
    {% set found = namespace(so_far={}) %}
    {% for name, source in sources.items() %}
      {% set lowest = (state_attr(climate, 'min_temp') / step - 0.001) | round(0, 'ceil') * step %}
      {% set highest = (state_attr(climate, 'max_temp') / step + 0.001) | round(0, 'floor') * step %}
      {% if name == 'target_temp_low' %}
        {% set highest = highest - step %}
      {% elif name == 'target_temp_high' %}
        {% set lowest = found.so_far.target_temp_low + step %}
      {% endif %}
      {% set value = state_attr(zone, source) %}
      {% if fahrenheit != (state_attr(zone, 'unit') == '°F') %}
        {% set value = value * 1.8 + 32 if fahrenheit else (value - 32) / 1.8 %}
      {% endif %}
      {% set value = [[value, lowest] | max, highest] | min %}
      {% set shown = state_attr(climate, name) %}
      {# It moves only once the zone is three quarters of a step away, so it cannot flap. #}
      {% set stays = shown is number and (shown - value) | abs < 0.75 * step
           and lowest - 0.001 <= shown <= highest + 0.001 %}
      {% set result = shown if stays else ((value / step + 0.5) | round(0, 'floor') * step) | round(2) %}
      {% set found.so_far = dict(found.so_far, **{name: result}) %}
    {% endfor %}
    {{ found.so_far }}
  differs: >-
    {{ wanted | length > 0 and (hvac_mode != states(climate)
       or wanted.items() | reject('in', states[climate].attributes.items() | list) | list | length > 0) }}
  # A new mode often brings its own setpoint with it, a moment later.
  by_hand: >-
    {% set found = namespace(moved=false) %}
    {% if trigger.id == 'thermostat' and trigger.from_state and trigger.to_state
         and seconds_in_mode > 10 %}
      {% for name, value in wanted.items() %}
        {% set old, new = trigger.from_state.attributes.get(name), trigger.to_state.attributes.get(name) %}
        {% set found.moved = found.moved or (old is number and new not in [old, value, none]) %}
      {% endfor %}
    {% endif %}
    {{ found.moved }}
  # Runs that the conditions stop do not count as triggered.
  rested: >-
    {% set last = this.attributes.get('last_triggered') %}
    {{ last is none or (now() - as_datetime(last)).total_seconds() >= pause * 60 }}

conditions:
  - "{{ by_hand or (rested and (differs or missing | length > 0)) }}"

actions:
  - choose:
      # Home Assistant reports success for a command to an entity that is not there.
      - conditions: "{{ missing | length > 0 }}"
        sequence:
          - action: persistent_notification.create
            data:
              notification_id: "comfortd_{{ climate }}"
              message: "comfortd cannot drive {{ climate }}: there is no {{ missing | join(' or ') }}."
      - conditions: "{{ by_hand }}"
        sequence:
          - delay:
              minutes: "{{ manual_hold }}"
    default:
      - if: "{{ hvac_mode != states(climate) }}"
        then:
          - action: climate.set_hvac_mode
            target:
              entity_id: !input climate
            data:
              hvac_mode: "{{ hvac_mode }}"
      - action: climate.set_temperature
        target:
          entity_id: !input climate
        data: "{{ wanted }}"
      # What the unit makes of it meanwhile is its answer, and not a manual change.
      - wait_template: >-
          {% set found = namespace(taken=true) %}
          {% for name, value in wanted.items() %}
            {% set found.taken = found.taken
                 and (state_attr(climate, name) | float(0) - value) | abs < 0.75 * step %}
          {% endfor %}
          {{ found.taken }}
        timeout: 60
      - if: "{{ wait.completed }}"
        then:
          - action: persistent_notification.dismiss
            data:
              notification_id: "comfortd_{{ climate }}"
        else:
          - action: persistent_notification.create
            data:
              notification_id: "comfortd_{{ climate }}"
              message: >-
                {{ climate }} did not take {{ wanted.values() | join(' to ') }} from comfortd.
                If it rounds setpoints, set the automation's step.
