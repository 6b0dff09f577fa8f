"""Times the server module: ./dev bench valkey [PEER_MODULE] [SECTION...]

Each contestant has a Valkey server of its own, and they take the same blocks of commands in turn.
A figure is the server's CPU time for an item, in nanoseconds. Items are URLs of 38 bytes, 100 a
command unless the command takes one. The floor is BF.MEXISTS on a key that does not exist.
"""

import functools
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from servers import HOST, MODULE, PROGRAMS, Server

BLOCK = 100_000  # items
ABSENT = range(900_000, 900_020)  # blocks that are never added
Contestants = dict[str, Server]


def url(number: int) -> str:
    """With a place for the number of its block."""
    return f"https://example.org/######/pages/{number:05}"


@functools.cache
def template(words: tuple[str, ...], width: int) -> bytes:
    commands = []
    for first in range(0, BLOCK, width):
        command = [*words, *map(url, range(first, first + width))]
        commands.append(f"*{len(command)}\r\n" + "".join(f"${len(w)}\r\n{w}\r\n" for w in command))
    return ("".join(commands) + "PING\r\n").encode()


def cpu_seconds(server: Server) -> float:
    info = server.client.info("cpu")
    return float(info["used_cpu_user"] + info["used_cpu_sys"])


def run(
    servers: Contestants, command: str, blocks: Sequence[int], width: int = 100
) -> dict[str, tuple[float, float]]:
    """For each server, the nanoseconds for an item, and the share of items that answered 1."""
    set_commands = {"BF.MADD": "SADD", "BF.MEXISTS": "SMISMEMBER"}
    name, *rest = command.split()
    wires = {who: socket.create_connection((HOST, each.port)) for who, each in servers.items()}
    seconds, ones = dict.fromkeys(servers, 0.0), dict.fromkeys(servers, 0)
    for block in blocks:
        for who, wire in wires.items():
            words = (set_commands[name] if who == "a set" else name, *rest)
            request = template(words, width).replace(b"######", b"%06d" % block)
            seconds[who] -= cpu_seconds(servers[who])
            wire.sendall(request)
            reply = bytearray()
            while not reply.endswith(b"+PONG\r\n"):
                reply += wire.recv(1 << 20)
            seconds[who] += cpu_seconds(servers[who])
            assert b"-" not in reply, reply[:200]
            ones[who] += reply.count(b":1\r\n") + 100 * reply.count(b":100\r\n")
    for wire in wires.values():
        wire.close()
    count = BLOCK * len(blocks)
    return {who: (1e9 * seconds[who] / count, ones[who] / count) for who in servers}


def report(title: str, results: dict[str, tuple[float, float]]) -> None:
    ours = results["bloomkit"][0]
    cells = [
        f"{who} {time:.0f} ({share:.2%} gave 1{'' if time == ours else f', {time / ours:.1f}x'})"
        for who, (time, share) in results.items()
    ]
    print(f"  {title:17}", "; ".join(cells), flush=True)


def look_up(servers: Contestants, blocks: range) -> None:
    present = [blocks[i * len(blocks) // len(ABSENT)] for i in range(len(ABSENT))]
    report("the floor", run({"bloomkit": servers["bloomkit"]}, "BF.MEXISTS none", ABSENT))
    report("MEXISTS, absent", run(servers, "BF.MEXISTS f", ABSENT))
    report("MEXISTS, present", run(servers, "BF.MEXISTS f", present))
    bits = {
        who: 8 * server("MEMORY USAGE", "f") / (BLOCK * len(blocks))
        for who, server in servers.items()
    }
    print("  bits an item     ", "; ".join(f"{who} {size:.1f}" for who, size in bits.items()))


def add(servers: Contestants, blocks: range) -> None:
    for server in servers.values():
        server("SLOWLOG", "RESET")
    report("MADD", run(servers, "BF.MADD f", blocks))
    slowest = {
        who: max((entry["duration"] for entry in server.client.slowlog_get(-1)), default=0) / 1000
        for who, server in servers.items()
    }
    print("  slowest MADD, ms ", "; ".join(f"{who} {ms:.1f}" for who, ms in slowest.items()))


def fill(servers: Contestants, blocks: range, *reserve: object) -> None:
    for server in servers.values():
        if reserve:
            server("BF.RESERVE", "f", *reserve)
    add(servers, blocks)
    look_up(servers, blocks)


def default_1e5(servers: Contestants) -> None:
    run(servers, "BF.MADD warm", range(1))
    fill(servers, range(1))


def default_1e7(servers: Contestants) -> None:
    fill(servers, range(100))
    report("EXISTS, absent", run(servers, "BF.EXISTS f", ABSENT[:5], width=1))
    report("ADD", run(servers, "BF.ADD f", range(100, 105), width=1))


def default_1e8(servers: Contestants) -> None:
    fill(servers, range(1000))
    servers["bloomkit"]("DEBUG", "RELOAD")
    print("  with 1e7 more, after saving and loading:")
    add({"bloomkit": servers["bloomkit"]}, range(1000, 1100))


def window(servers: Contestants) -> None:
    """1e7 items in the five quarters that it keeps. The last is timed."""
    quarter = 10**9
    servers["bloomkit"]("BF.RESERVE", "f", 0.01, 100, "WINDOW", 4 * quarter)
    for age in range(4):
        moment = int(1000 * time.time()) - (4 - age) * quarter
        run(servers, f"BLOOMKIT.ADDAT f {moment}", range(20 * age, 20 * age + 20))
    add(servers, range(80, 100))
    look_up(servers, range(100))


def static(servers: Contestants) -> None:
    lines = "".join(f"{url(number)}\n" for number in range(BLOCK)).encode()
    keys = b"".join(lines.replace(b"######", b"%06d" % block) for block in range(100))
    build = [os.environ["BLOOMKIT_PROGRAM"], "build", "--static", "-o", "-"]
    servers["bloomkit"]("BF.LOAD", "f", subprocess.check_output(build, input=keys))
    look_up(servers, range(100))


def small(servers: Contestants) -> None:
    for count in [1, 100, 300, 1500, 3000]:
        sizes = []
        for who, server in servers.items():
            server("BF.MADD", count, *map(url, range(count)))
            sizes.append(f"{who} {server('MEMORY USAGE', count)}")
        print(f"  bytes at {count:<8}", "; ".join(sizes))
    costs = []
    for who, server in servers.items():
        pipeline = server.client.pipeline(transaction=False)
        for key in range(50_000):
            pipeline.execute_command("BF.ADD", f"user:{key}", "a")
        before = cpu_seconds(server)
        pipeline.execute()
        costs.append(f"{who} {1e9 * (cpu_seconds(server) - before) / 50_000:.0f}")
    print("  a first ADD      ", "; ".join(costs))


# Each with the contestants besides bloomkit.
SECTIONS = {
    "small": (small, ["peer"]),
    "default-1e5": (default_1e5, ["peer", "a set"]),
    "default-1e7": (default_1e7, ["peer"]),
    "default-1e8": (default_1e8, ["peer"]),
    "reserved": (lambda servers: fill(servers, range(100), 0.01, 10**7), ["peer"]),
    "reserved-1e-6": (lambda servers: fill(servers, range(100), 1e-6, 10**7), ["peer"]),
    "set-1e7": (lambda servers: fill(servers, range(100)), ["a set"]),
    "window": (window, []),
    "static": (static, []),
}


@contextmanager
def running(module: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        options = {"slowlog_log_slower_than": 500, "slowlog_max_len": 100_000}
        server = Server(PROGRAMS[0], folder, [module], **options)
        try:
            yield server.start()
        finally:
            server.kill()


def main(arguments: list[str]) -> None:
    modules = {"a set": MODULE}
    if arguments and os.path.isfile(arguments[0]):
        modules["peer"] = os.path.abspath(arguments.pop(0))
    if unknown := set(arguments) - set(SECTIONS):
        sys.exit(f"{unknown.pop()} is neither a module nor one of: {' '.join(SECTIONS)}")
    for name in arguments or SECTIONS:
        section, others = SECTIONS[name]
        print(name)
        with ExitStack() as stack:
            chosen = {"bloomkit": MODULE} | {who: modules[who] for who in others if who in modules}
            section({who: stack.enter_context(running(path)) for who, path in chosen.items()})


if __name__ == "__main__":
    main(sys.argv[1:])
