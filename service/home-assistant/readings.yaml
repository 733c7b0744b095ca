blueprint:
  name: "comfortd: send a room's sensors"
  description: >-
    Sends Home Assistant's sensors to a comfortd zone, whose connector has accept_readings set.
    A sensor that is unavailable, or has fallen silent, is left out, and so goes stale.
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
    temperature:
      name: Air temperature
      selector:
        entity:
          filter: { domain: sensor, device_class: temperature }
    humidity:
      name: Relative humidity
      default: []
      selector:
        entity:
          filter: { domain: sensor, device_class: humidity }
    outdoors:
      name: Outdoor temperature
      default: []
      selector:
        entity:
          filter: { domain: sensor, device_class: temperature }
    occupied:
      name: Occupied
      default: []
      selector:
        entity:
          filter: { domain: [binary_sensor, input_boolean] }
    window:
      name: Window open
      default: []
      selector:
        entity:
          filter: { domain: binary_sensor }
    silence:
      name: Longest silence
      description: A sensor is left out once its device has reported nothing for this long. 0 is never.
      default: 6
      selector:
        number: { min: 0, max: 168, step: 0.5, unit_of_measurement: h }

mode: queued

triggers:
  - trigger: state
    entity_id: !input temperature
    to: ~
  - trigger: state
    entity_id: !input occupied
    to: ~
  - trigger: state
    entity_id: !input window
    to: ~
  - trigger: time_pattern # a value that stays the same raises no event
    minutes: /1

variables:
  zone: !input zone
  silence: !input silence
  sensors:
    tdb: !input temperature
    rh: !input humidity
    t_out: !input outdoors
    occupied: !input occupied
    window_open: !input window

conditions:
  - "{{ state_attr(zone, 'readings_topic') is string }}"

actions:
  - action: mqtt.publish
    data:
      topic: "{{ state_attr(zone, 'readings_topic') }}"
      payload: >-
        {% set found = namespace(readings={}) %}
        {% for field, entity in sensors.items() if entity and has_value(entity) %}
          {# Zigbee2MQTT keeps a dead sensor available. MQTT entities do not report a repeated
             value, so any sensor of the same device counts as a sign of life. #}
          {% set device = device_id(entity) %}
          {% set kin = (device_entities(device) if device else []) | select('search', 'sensor[.]') %}
          {% set heard = ([states[entity]] + expand(kin | list)) | map(attribute='last_reported') | max %}
          {% if silence and now() - heard > timedelta(hours=silence) and 'input_boolean.' not in entity %}
            {% continue %}
          {% endif %}
          {% set value = states(entity) %}
          {% set units = [state_attr(entity, 'unit_of_measurement'), state_attr(zone, 'unit')] %}
          {% if units == ['°C', '°F'] %}
            {% set value = (value | float * 1.8 + 32) | round(2) %}
          {% elif units == ['°F', '°C'] %}
            {% set value = ((value | float - 32) / 1.8) | round(2) %}
          {% endif %}
          {% set found.readings = dict(found.readings, **{field: value}) %}
        {% endfor %}
        {{ found.readings | tojson }}
