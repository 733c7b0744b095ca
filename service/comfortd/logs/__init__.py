"""Tables that people and building systems save. Needs the `logs` extra."""
