"""The generated C, compiled for this machine and called through ctypes."""

import ctypes
import subprocess

import numpy as np

from tests.firmware.emulator import STRICT
from tests.shared_data import program

FLOAT, INT = ctypes.c_float, ctypes.c_int


class Options(ctypes.Structure):
    _fields_ = [
        *(
            (x, FLOAT)
            for x in ("target_pmv", "band", "min_setpoint", "max_setpoint", "min_gap", "step")
        ),
        *((x, INT) for x in ("ashrae", "hold_rh", "radiant_fixed", "tr_measured")),
        *((x, FLOAT) for x in ("max_heating_setpoint", "offset")),
    ]


class Compiled:
    def __init__(self, folder):
        command = [program("gcc"), "-std=c99", *STRICT, "-O2", "-shared", "-fPIC", "comfortd.c"]
        subprocess.run([*command, "-lm", "-o", "lib.so"], cwd=folder, check=True)
        self.folder, self.library = folder, ctypes.CDLL(folder / "lib.so")

    def __call__(self, name, *columns):
        function = getattr(self.library, f"comfortd_{name}")
        function.restype = FLOAT
        with np.errstate(invalid="ignore"):  # C's comparisons with NaN set the processor's flag
            return np.vectorize(lambda *row: function(*map(FLOAT, row)), otypes=[float])(*columns)

    def setpoints(self, conditions, **changes):
        self.library.comfortd_default_options.restype = Options
        options, band = self.library.comfortd_default_options(), (FLOAT * 4)()
        for name, value in changes.items():
            setattr(options, name, value)
        return self.library.comfortd_setpoints(
            *map(FLOAT, conditions), ctypes.byref(options), band
        ), list(band)
