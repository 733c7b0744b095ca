"""Cross-compiles a PMV function for a Cortex-M, and measures it under qemu."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

from comfortd.firmware.statements import literal
from tests.shared_data import program

STRICT = [
    "-Wall",
    "-Wextra",
    "-Werror",
    "-pedantic",
    "-Wdouble-promotion",
    "-Wconversion",
    "-Wshadow",
]
CORES = {
    "M0": ("microbit", ["-mcpu=cortex-m0"]),
    "M4F": ("mps2-an386", ["-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard"]),
}
_HERE = Path(__file__).with_name("arm")
_CALIBRATION_INSTRUCTIONS = 20_000


class Run(NamedTuple):
    values: np.ndarray
    instructions: np.ndarray
    stack: int  # bytes, libm's included
    own_flash: int  # bytes
    linked_flash: int  # with libm and the compiler's floating-point routines
    self_test_failures: int


def emulate(source, function, core, cases, folder):
    machine, target = CORES[core]
    gcc = [
        program("arm-none-eabi-gcc"),
        "-mthumb",
        *target,
        "-Os",
        "-ffunction-sections",
        "-fdata-sections",
    ]
    link = [*gcc, "-nostartfiles", "--specs=nano.specs", "-Wl,--gc-sections"]

    def run(*command):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def flash(image):
        return sum(map(int, run("arm-none-eabi-size", image).splitlines()[1].split()[:2]))

    rows = ",\n".join("{" + ", ".join(map(literal, case)) + "}" for case in cases)
    self_test = "comfortd_self_test()" if function.startswith("comfortd") else "0"
    (folder / "cases.h").write_text(
        f"#define SUBJECT {function}\n#define SELF_TEST {self_test}\n"
        f"static const float cases[][6] = {{{rows}}};\n"
    )
    run(*gcc, "-std=c99", *STRICT, "-c", source, "-o", "subject.o")
    run("arm-none-eabi-ld", "-r", "--gc-sections", "-u", function, "subject.o", "-o", "own.o")
    run(*link, f"-Wl,-e,{function}", "subject.o", "-lm", "-o", "linked.elf")
    run(
        *link,
        "-I.",
        "-T",
        _HERE / "memory.ld",
        _HERE / "harness.c",
        "subject.o",
        "-lm",
        "-o",
        "run.elf",
    )
    qemu = [program("qemu-system-arm"), "-M", machine, "-display", "none", "-nic", "none"]
    output = run(*qemu, "-semihosting", "-icount", "shift=7", "-kernel", "run.elf")
    words = np.array([int(word, 16) for word in output.splitlines()[-1].split()], np.uint32)
    bits, ticks, stack = words[2:].reshape(-1, 3).T
    instructions = np.round(ticks * (_CALIBRATION_INSTRUCTIONS / words[0]))
    sizes = flash("own.o"), flash("linked.elf")
    return Run(bits.copy().view(np.float32), instructions, int(stack.max()), *sizes, int(words[1]))
