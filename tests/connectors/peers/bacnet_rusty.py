"""Devices on rusty-bacnet. Run as a program, since its threads stay in the namespace they began in.

Each line in is a JSON list, a method's name and its arguments; each line out is the result.
"""

import asyncio
import json
import sys

import rusty_bacnet as rusty


def identifier(point):
    kind, instance = point.upper().replace("-", "_").split(":")
    return rusty.ObjectIdentifier(getattr(rusty.ObjectType, kind), int(instance))


def typed(value):
    """A number is a real; anything else comes with its type, as in ["enumerated", 1]."""
    if isinstance(value, list):
        return getattr(rusty.PropertyValue, value[0])(*value[1:])
    return rusty.PropertyValue.real(value)


class Devices:
    def __init__(self):
        self.servers = {}

    async def start(self, port, objects, options):
        options = {"device_name": "VAV-1", "broadcast_address": "127.255.255.255"} | options
        if options.pop("is_bbmd", False):
            options["bbmd"] = rusty.Bbmd(accept_foreign_devices=True)
        instance = options.pop("instance", port)
        server = rusty.BACnetServer(instance, port=port, **{"interface": "127.0.0.1"} | options)
        for point, given in objects.items():
            kind, instance = point.replace("multi-state", "multistate").replace("-", "_").split(":")
            facts = {"name": point} | {k: x for k, x in given.items() if k != "set"}
            getattr(server, f"add_{kind}")(int(instance), **facts)
        await server.start()
        self.servers[port] = server
        for point, given in objects.items():
            for name, value in given.get("set", {}).items():
                await self.write(port, point, name, value)

    async def stop(self, port):
        await self.servers.pop(port).stop()

    async def read(self, port, point, name, index=None):
        name = getattr(rusty.PropertyIdentifier, name.upper())
        return (await self.servers[port].read_property(identifier(point), name, index)).value

    async def write(self, port, point, name, value, priority=None, index=None):
        arguments = (identifier(point), getattr(rusty.PropertyIdentifier, name.upper()))
        await self.servers[port].write_property_local(
            *arguments, typed(value), priority, index, source_object=None
        )

    async def measure(self, port, values):
        for point, value in values.items():
            await self.servers[port].set_present_value_local(identifier(point), typed(value))


async def main():
    devices = Devices()
    while line := await asyncio.to_thread(sys.stdin.readline):
        method, *arguments = json.loads(line)
        print(json.dumps(await getattr(devices, method)(*arguments)), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
