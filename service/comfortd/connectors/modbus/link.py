"""Block reads and single writes, over a few shared connections."""

import asyncio
import logging
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeAlias

from pymodbus.client import AsyncModbusTcpClient
from pymodbus.exceptions import ModbusException

from comfortd.connectors.contract import DeviceError, Point, PointError, Raw, Report
from comfortd.connectors.modbus.registers import (
    BITS,
    WRITABLE,
    Register,
    decoded,
    encoded,
    register_of,
)
from comfortd.connectors.values import as_written

_LONGEST_BLOCK, _LONGEST_GAP = 120, 16  # registers
_READS = {
    "coil": "read_coils",
    "discrete": "read_discrete_inputs",
    "holding": "read_holding_registers",
    "input": "read_input_registers",
}
_NO_FUNCTION = 1
_REFUSALS = {
    _NO_FUNCTION: "the device has no such table, or it is read-only",
    2: "the device has no such register; addresses count from 0, so 40101 is holding:100",
    3: "the device refuses the value",
}
_SILENT = (None, 11)  # no reply, or a gateway's word that it had none
_UNCLEAR = (*_SILENT, 4)  # from a dead unit, but also from some that refuse
_PROBES = 3  # registers tried at a time

_Cells: TypeAlias = list[int] | str  # or why there are none
_Span: TypeAlias = tuple[str, int, int]  # table, address and count

# It logs each failed attempt, and the loop reports an outage once.
logging.getLogger("pymodbus").setLevel(logging.CRITICAL)


class _RefusedError(PointError):
    def __init__(self, code: int | None, cause: str) -> None:
        super().__init__(cause)
        self.code = code


class _UnclearError(DeviceError):
    def __init__(self, code: int | None, cause: str) -> None:
        super().__init__(cause)
        self.code = code


@dataclass
class _Unit:
    """What has been learned of one device."""

    failing: bool = False
    drops_seen: int | None = None
    function: int | None = None  # that writes one register: 6 or 16
    probes: deque[Register] = field(default_factory=deque)  # the first has answered, if any has
    block_starts: set[Register] = field(default_factory=set)
    answered: set[_Span] = field(default_factory=set)  # since it last failed
    mute: dict[_Span, str] = field(default_factory=dict)  # left out until a thorough read


class ModbusLink:
    def __init__(
        self,
        server: tuple[str, int],
        connections: int,
        timeout: float,
        word_order: str,
        sentinels: Sequence[float],
    ) -> None:
        self._server, self._timeout = server, timeout
        self._word_order, self._sentinels = word_order, sentinels
        self._idle: list[AsyncModbusTcpClient] = []
        self._connections = asyncio.Semaphore(connections)
        # Units that failed last time take turns on one connection, and leave the rest free.
        self._failing_turn = asyncio.Lock()
        self._drops = 0
        self._units: dict[str, _Unit] = defaultdict(_Unit)

    def resolution(self, point: Point) -> float:
        if not (point.device.isdecimal() and int(point.device) < 256):
            raise PointError("the device is a unit id from 0 to 255, often 1")
        register = register_of(point.point, self._word_order)
        self._shown_at(point)
        if point.written and register.table not in WRITABLE:
            raise PointError(f"{point.field} is written, and {register.table} registers cannot be")
        if any(isinstance(as_written(point, meaning), str) for _, meaning in point.values):
            raise PointError("a register holds no names, so values must be like 0=true;1=false")
        return 0.0 if register.type == "float32" else 1.0

    async def open(self, points: Sequence[Point]) -> None:
        """Connections are made as they are needed."""

    async def read(self, device: str, points: Sequence[Point], thorough: bool) -> list[Report]:
        unit, registers = self._units[device], [self._shown_at(point) for point in points]
        wanted, found = sorted(set(registers)), dict[Register, _Cells]()
        if thorough:
            unit.mute.clear()
        async with self._turn(device, wanted):
            for block in list(_blocks(wanted, unit.block_starts)):
                found |= await self._read_block(device, block)
        dropped = unit.drops_seen not in (None, self._drops)
        unit.drops_seen = self._drops
        reports = [self._report(x, at, found[at]) for x, at in zip(points, registers, strict=True)]
        return [x._replace(reconnected=True) for x in reports] if dropped else reports

    async def write(self, point: Point, value: Raw | None) -> None:
        assert value is not None
        register, device = register_of(point.point, self._word_order), point.device
        shown = self._shown_at(point)
        async with self._turn(device, [shown]):
            if register.table in BITS:
                await self._ask_or_probe(device, "write_coil", register.address, bool(value))
            elif len(words := encoded(register, value)) > 1 or self._units[device].function == 16:
                await self._ask_or_probe(device, "write_registers", register.address, words)
            else:
                await self._write_one(device, register.address, words, shown)

    async def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _shown_at(self, point: Point) -> Register:
        return register_of(point.readback or point.point, self._word_order)

    def _report(self, point: Point, register: Register, cells: _Cells) -> Report:
        if isinstance(cells, str):
            return Report(None, cells)
        return decoded(register, cells, None if point.values else self._sentinels)

    @asynccontextmanager
    async def _turn(self, device: str, registers: Sequence[Register]) -> AsyncIterator[None]:
        """A unit that is new, or failed last time, must first show that it lives."""
        unit = self._units[device]
        async with self._failing_turn if unit.failing else nullcontext():
            try:
                if registers and (unit.failing or not unit.probes):
                    unit.probes += [x for x in registers if x not in unit.probes]
                    await self._probe(device)
                    unit.failing = False
                yield
            except DeviceError:
                unit.failing = True
                unit.answered.clear()
                raise

    async def _probe(self, device: str) -> None:
        """Raises `DeviceError`, after one time-out at most, unless a register answers clearly."""
        probes, end = self._units[device].probes, time.monotonic() + self._timeout / 2.0
        for tries_left in reversed(range(min(len(probes), _PROBES))):
            table, start = probes[0].table, probes[0].address
            try:
                with suppress(_RefusedError):
                    await self._ask(device, _READS[table], start, count=probes[0].end - start)
                return
            except _UnclearError:
                probes.rotate(-1)  # it may be the row that is wrong
                if not tries_left or time.monotonic() > end:
                    raise

    async def _read_block(self, device: str, block: list[Register]) -> dict[Register, _Cells]:
        """A block that crosses an unmapped register fails whole, and is split from then on."""
        unit, table, start = self._units[device], block[0].table, block[0].address
        count = max(x.end for x in block) - start
        if (span := (table, start, count)) in unit.mute:
            return dict.fromkeys(block, unit.mute[span])
        try:
            reply = await self._ask_or_probe(
                device, _READS[table], start, count=count, proven=span in unit.answered
            )
        except _RefusedError as refusal:
            if len(block) == 1:
                if refusal.code in _SILENT:
                    unit.mute[span] = str(refusal)
                return {block[0]: str(refusal)}
            # Halving gives fewer blocks, but each silent try costs a time-out.
            gaps = [b for a, b in pairwise(block) if b.address > a.end and refusal.code in _SILENT]
            unit.block_starts.update(gaps or [block[len(block) // 2]])
            found: dict[Register, _Cells] = {}
            for part in list(_blocks(block, unit.block_starts)):
                found |= await self._read_block(device, part)
            return found
        cells = reply.bits if table in BITS else reply.registers
        if len(cells) < count or (table not in BITS and len(cells) > count):
            raise DeviceError(f"it sent {len(cells)} registers when asked for {count}")
        unit.answered.add(span)
        return {x: cells[x.address - start : x.end - start] for x in block}

    async def _write_one(
        self, device: str, address: int, words: list[int], shown: Register
    ) -> None:
        """With function 6, and then with 16 if the unit may be one that has only that."""
        unit, acknowledged = self._units[device], False

        async def cells() -> _Cells:
            return (await self._read_block(device, [shown]))[shown]

        before = None if unit.function else await cells()
        try:
            await self._ask_or_probe(device, "write_register", address, words[0])
            acknowledged = True
        except _RefusedError as refusal:
            if refusal.code != _NO_FUNCTION and (unit.function or refusal.code in _REFUSALS):
                raise
        if acknowledged:
            if not isinstance(before, list) or before == words:  # no effect could show
                return
            if await cells() != before:
                unit.function = 6
                return
        try:
            await self._ask_or_probe(device, "write_registers", address, words)
            unit.function = 16
        except _RefusedError as refusal:
            if not acknowledged:
                raise
            if refusal.code == _NO_FUNCTION or await cells() != before:  # it was only slow
                unit.function = 6

    async def _ask_or_probe(
        self, device: str, function: str, *arguments: Any, proven: bool = False, **options: Any
    ) -> Any:
        """An unclear failure is a refusal if the unit still answers something else.

        Silence on a `proven` request, which it has been answering, needs no second time-out.
        """
        try:
            return await self._ask(device, function, *arguments, **options)
        except _UnclearError as unclear:
            if proven and unclear.code in _SILENT:
                raise
            await self._probe(device)
            raise _RefusedError(unclear.code, f"the device refuses it: {unclear}") from None

    async def _ask(self, device: str, function: str, *arguments: Any, **options: Any) -> Any:
        async with self._connections:
            client = await self._connected()
            try:
                reply = await getattr(client, function)(
                    *arguments, **options, device_id=int(device)
                )
            except BaseException as error:
                client.close()  # a late reply must not be taken for the next one
                if isinstance(error, ModbusException | OSError):
                    raise _UnclearError(None, f"no valid reply in {self._timeout:g} s") from None
                raise
            self._idle.append(client)
        if reply.isError():  # pymodbus returns these, and does not raise them
            if (code := reply.exception_code) in _REFUSALS:
                raise _RefusedError(code, _REFUSALS[code])
            cause = f"it, or its gateway, gave Modbus exception {code}"
            raise _UnclearError(code, cause) if code in _UNCLEAR else DeviceError(cause)
        return reply

    async def _connected(self) -> AsyncModbusTcpClient:
        while self._idle:
            if (client := self._idle.pop()).connected:
                return client
            client.close()
            self._drops += 1
        host, port = self._server
        client = AsyncModbusTcpClient(
            host, port=port, timeout=self._timeout, retries=0, reconnect_delay=0
        )
        _ignore_malformed_frames(client)
        if not await client.connect():
            client.close()
            raise DeviceError(f"nothing accepts a connection at {host}:{port}")
        return client


def _blocks(registers: list[Register], starts: set[Register]) -> Iterator[list[Register]]:
    block: list[Register] = []
    for x in registers:
        if block and (
            x.table != block[0].table
            or x.address - block[-1].end > _LONGEST_GAP
            or x.end - block[0].address > _LONGEST_BLOCK
            or x in starts
        ):
            yield block
            block = []
        block.append(x)
    yield from [block] * bool(block)


def _ignore_malformed_frames(client: AsyncModbusTcpClient) -> None:
    """pymodbus would raise into the event loop, which logs a traceback at every beat."""
    parse = client.ctx.callback_data

    def parse_or_skip(data: bytes, addr: Any = None) -> int:
        try:
            return parse(data, addr)
        except ModbusException:
            return len(data)

    client.ctx.callback_data = parse_or_skip  # type: ignore[method-assign]
