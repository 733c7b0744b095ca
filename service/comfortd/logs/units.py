"""The units in which files give their numbers. Importable without the `logs` extra."""

from comfortd.inputs.quantities import Unit


def _by_symbol(*units: Unit) -> dict[str, Unit]:
    return {unit.symbol: unit for unit in units}


DEGREES = _by_symbol(Unit("°C"), Unit("°F", 1.8, 32.0), Unit("K", 1.0, 273.15))
SPEEDS = _by_symbol(
    Unit("m/s"), Unit("ft/min", 60 / 0.3048), Unit("ft/s", 1 / 0.3048), Unit("cm/s", 100.0)
)
_PASCALS = {
    **{"Pa": 1.0, "hPa": 1e2, "kPa": 1e3, "MPa": 1e6, "mbar": 1e2, "bar": 1e5},
    **{"mmHg": 133.322387, "inHg": 3386.389, "psi": 6894.757, "psia": 6894.757},
}
PRESSURES = _by_symbol(*(Unit(symbol, 1 / size) for symbol, size in _PASCALS.items()))
