"""Our own address and those of devices, as users write them."""

import re
from functools import cache
from ipaddress import IPv4Address, IPv4Interface
from socket import inet_aton, inet_ntoa
from typing import NamedTuple

from comfortd.connectors.contract import PointError
from comfortd.inputs.errors import excerpt

STANDARD_PORT = 47808
_OWN = re.compile(r"([\d.]+(?:/[\d.]+)?)(?::(\d{1,5}))?")
_DEVICE = re.compile(
    r"(?:(\d{1,5}):(\d{1,3}|0x(?:[\da-fA-F]{2}){1,7})@)?([\d.]+)(?::(\d{1,5}))?(?:#(\d{1,7}))?"
)
_LAST_INSTANCE = 4_194_302


class Own(NamedTuple):
    host: str
    port: int
    broadcast: str | None  # None without a subnet


class Station(NamedTuple):
    """A device. On our own network the number is 0, and the MAC is its IP address and port."""

    network: int
    mac: bytes
    router: bytes = b""

    def __str__(self) -> str:
        host, port = endpoint(self.router or self.mac)
        where = host if port == STANDARD_PORT else f"{host}:{port}"
        mac = self.mac[0] if len(self.mac) == 1 else f"0x{self.mac.hex()}"
        return f"{self.network}:{mac}@{where}" if self.network else where


def endpoint(mac: bytes) -> tuple[str, int]:
    return inet_ntoa(mac[:4]), int.from_bytes(mac[4:])


def mac_of(host: str, port: int) -> bytes:
    return inet_aton(host) + port.to_bytes(2)


def own_address(text: str) -> Own:
    try:
        if match := _OWN.fullmatch(text):
            interface, port = IPv4Interface(match[1]), int(match[2] or STANDARD_PORT)
            subnet = interface.network
            broadcast = str(subnet.broadcast_address) if subnet.prefixlen < 31 else None
            if _is_one_host(interface.ip, port) and str(interface.ip) != broadcast:
                return Own(str(interface.ip), port, broadcast)
    except ValueError:
        pass
    raise PointError(
        "the address must be this machine's own, such as 192.0.2.10/24 or 192.0.2.10/24:47809, "
        f"but is '{excerpt(text)}'"
    )


@cache
def station(text: str) -> Station:
    """Of ADDRESS or ADDRESS#INSTANCE."""
    try:
        if (match := _DEVICE.fullmatch(text)) and int(match[5] or 0) <= _LAST_INSTANCE:
            network, mac, host, port = *match.groups()[:3], int(match[4] or STANDARD_PORT)
            if _is_one_host(IPv4Address(host), port):
                if network is None:
                    return Station(0, mac_of(host, port))
                octets = bytes.fromhex(mac[2:]) if "x" in mac else bytes([int(mac)])
                if 0 < int(network) < 0xFFFF and octets != b"\xff":  # the rest are broadcasts
                    return Station(int(network), octets, mac_of(host, port))
    except ValueError:
        pass
    raise PointError(
        f"'{excerpt(text)}' is not one device's address, such as 192.0.2.21, 192.0.2.21:47809, "
        "192.0.2.21#1001 with its instance or, for MAC 12 on network 5 behind a router, "
        "5:12@192.0.2.1"
    )


def instance_of(text: str) -> int | None:
    """The one that a valid address names, if any."""
    return int(digits) if (digits := text.partition("#")[2]) else None


def _is_one_host(ip: IPv4Address, port: int) -> bool:
    return 0 < port <= 0xFFFF and not (ip.is_unspecified or ip.is_multicast or ip.is_reserved)
