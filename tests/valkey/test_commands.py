"""The commands that RedisBloom has too, as its clients see them."""

import socket
import subprocess
from pathlib import Path

import pytest
import redis
from servers import HOST, MODULE
from support import items, refused

INFO = (
    "+Capacity :2 +Size :SIZE +Number of filters :1 +Number of items inserted :2 +Expansion rate "
)
FULL = "-ERR non scaling filter is full"
# A command, its reply in RESP2, and in RESP3 if that differs. A space stands for a line's end.
REPLIES = [
    ("BF.ADD f a", ":1", "#t"),
    ("bf.add f a", ":0", "#f"),
    ("BF.MADD f a b b", "*3 :0 :1 :0", "*3 #f #t #f"),
    ("BF.EXISTS f b", ":1", "#t"),
    ("BF.MEXISTS f z a", "*2 :0 :1", "*2 #f #t"),
    ("BF.MEXISTS none a b", "*2 :0 :0", "*2 #f #f"),
    ("BF.INSERT f nocreate CAPACITY 5 items ITEMS", "*1 :1", "*1 #t"),
    ("BF.CARD f", ":3"),
    ("BF.CARD none", ":0"),
    ("BF.INFO f capacity", "*1 :100", "%1 +Capacity :100"),
    ("BF.INFO f EXPANSION", "*1 :2", "%1 +Expansion rate :2"),
    ("BF.RESERVE n 1e-6 2 NONSCALING", "+OK"),
    ("BF.MADD n a b a c a", f"*4 :1 :1 :0 {FULL}", f"*4 #t #t #f {FULL}"),
    ("BF.ADD n a", ":0", "#f"),
    ("BF.ADD n c", FULL),
    ("BF.INFO n", f"*10 {INFO}$-1", f"%5 {INFO}_"),
    ("BF.RESERVE z 0.1 2 EXPANSION 0", "+OK"),
    ("BF.INFO z EXPANSION", "*1 $-1", "%1 +Expansion rate _"),
    ("BF.SCANDUMP f 99999", "*2 :0 $0 "),
]


@pytest.mark.parametrize("protocol", [2, 3])
def test_replies_on_the_wire(server, protocol):
    with socket.create_connection((HOST, server.port)) as wire:

        def ask(command):
            wire.sendall(f"{command}\r\nPING\r\n".encode())
            reply = b""
            while not reply.endswith(b"+PONG\r\n"):
                reply += wire.recv(4096)
            return reply.removesuffix(b"\r\n+PONG\r\n").replace(b"\r\n", b" ").decode()

        ask(f"HELLO {protocol}")
        for command, *replies in REPLIES:
            expected = replies[0 if protocol == 2 else -1]
            if "SIZE" in expected:
                expected = expected.replace("SIZE", str(server("BF.INFO", "n", "SIZE")[0]))
            assert ask(command) == expected, command


ERRORS = {
    "BF.RESERVE f 0.1 10": "^item exists$",
    "BF.RESERVE k x 10": "^bad error rate$",
    "BF.RESERVE k nan 10": "^bad error rate$",
    "BF.RESERVE k 0 10": "^error rate must be in the range",
    "BF.RESERVE k 1 10": "^error rate must be in the range",
    "BF.RESERVE k 1e-19 10": "at least 1e-18",
    "BF.RESERVE k 0.1 x": "^bad capacity$",
    "BF.RESERVE k 0.1 0": "^capacity must be in the range",
    "BF.RESERVE k 0.1 1073741825": "^capacity must be in the range",
    "BF.RESERVE k 0.1 10 EXPANSION": "^no expansion$",
    "BF.RESERVE k 0.1 10 EXPANSION x": "^bad expansion$",
    "BF.RESERVE k 0.1 10 EXPANSION -1": "^expansion must be in the range",
    "BF.RESERVE k 0.1 10 EXPANSION 2 NONSCALING": "^Nonscaling filters cannot expand$",
    "BF.RESERVE k 0.1 10 WINDOWS 5": "^Unknown argument",
    "BF.RESERVE k 0.1 10 WINDOW": "WINDOW needs",
    "BF.RESERVE k 0.1 10 WINDOW 0": "WINDOW needs",
    "BF.RESERVE k 0.1 10 WINDOW 1152921504606846976": "WINDOW needs",
    "BF.RESERVE k 0.1 10 WINDOW 5 NONSCALING": "cannot be NONSCALING",
    "BF.RESERVE k 0.1 10 NORENEW": "needs a WINDOW",
    "BF.RESERVE k 0.1 10 KEYS": "KEYS needs",
    "BF.RESERVE k 0.1 10 KEYS float": "KEYS needs",
    "BF.RESERVE k 0.1 10 SEED": "SEED needs",
    "BF.RESERVE k 0.1 10 SEED 18446744073709551616": "SEED needs",
    "BF.INSERT k NOCREATE ITEMS a": "^not found$",
    "BF.INSERT k NOCREATE ITEMS": "^wrong number of arguments for 'bf.insert'",
    "BF.INSERT k CAPACITY 5": "^wrong number",
    "BF.INSERT k CAPACITY 5 NOCREATE": "^wrong number",
    "BF.INSERT k CAPACITY 0 ITEMS a": "^Bad capacity$",
    "BF.INSERT k ERROR 2 ITEMS a": "^Bad error rate$",
    "BF.INSERT k EXPANSION x ITEMS a": "^Bad expansion$",
    "BF.INSERT k junk ITEMS a": "^Unknown argument received$",
    "BF.INSERT k KEYS u64 ITEMS 1 x": "item 2 is not of the key type u64",
    "BF.ADD k": "^wrong number",
    "BF.EXISTS f a b": "^wrong number",
    "BF.INFO k": "^not found$",
    "BF.INFO f junk": "^Invalid information value$",
    "BF.INFO f SIZE SIZE": "^wrong number",
    "BF.DEBUG k": "^not found$",
    "BF.DUMP k": "^not found$",
    "BF.MERGE k f none": "^not found$",
    "BF.LOAD k junk": "^received bad data",
    "BF.LOAD f junk": "^item exists$",
    "BF.LOAD f junk REPLACE": "^received bad data",
    "BF.LOAD f junk junk": "^Unknown argument",
    "BF.SCANDUMP k 0": "^not found$",
    "BF.SCANDUMP f x": "must be numeric",
    "BF.LOADCHUNK k x junk": "must be numeric",
    "BF.LOADCHUNK k 1 junk": "^received bad data",
    "BF.LOADCHUNK k 5 junk": "^not found$",
    "BF.LOADCHUNK f -9223372036854775808 junk": "^received bad data",
    "BLOOMKIT.ADDAT f -1 a": "bad time",
    "BLOOMKIT.ADDAT k 0 a": "^not found$",
} | {
    f"BF.{command}": "^WRONGTYPE"
    for command in ["ADD s a", "MADD s a", "INSERT s ITEMS a", "EXISTS s a", "MEXISTS s a"]
    + ["RESERVE s 0.1 10", "CARD s", "INFO s", "DEBUG s", "DUMP s", "LOAD s x REPLACE"]
    + ["SCANDUMP s 0", "LOADCHUNK s 1 x", "MERGE s f", "MERGE f s"]
}


def test_bad_arguments_change_nothing(server):
    server("SET", "s", "text")
    server("BF.ADD", "f", "a")
    before = server("BF.DUMP", "f"), server.info("rdb_changes_since_last_save")
    for command, message in ERRORS.items():
        with refused(message):
            server(*command.split())
    assert sorted(server.client.keys()) == [b"f", b"s"]
    assert (server("BF.DUMP", "f"), server.info("rdb_changes_since_last_save")) == before


@pytest.mark.parametrize("protocol", [2, 3])
def test_redis_py(server, protocol):
    bf = server.connect(protocol=protocol).bf()
    assert b"bf" in [module[b"name"] for module in server.client.module_list()]
    assert bf.create("f", 0.001, 1000, expansion=4)
    assert bf.add("f", b"\0binary\xff") and not bf.add("f", b"\0binary\xff")
    assert bf.madd("f", "", "b") == [1, 1]
    assert bf.insert("f", ["b", "c"], noCreate=True) == [0, 1]
    assert bf.exists("f", "") and bf.mexists("f", b"\0binary\xff", b"\0") == [1, 0]
    assert bf.card("f") == 4
    info = bf.info("f")
    if protocol == 2:
        assert (info.capacity, info.insertedNum, info.expansionRate) == (1000, 4, 4)
    else:
        assert (info[b"Capacity"], info[b"Number of items inserted"]) == (1000, 4)


@pytest.mark.parametrize("protocol", [2, 3])
def test_node_redis(server, protocol):
    script = Path(__file__).with_name("client.js")
    subprocess.run(["node", script, str(server.port), str(protocol)], check=True, timeout=600)


def test_multi_and_lua(server):
    with server.client.pipeline(transaction=True) as multi:
        multi.execute_command("BF.MADD", "f", "a", "b")
        multi.execute_command("BF.INSERT", "w", "WINDOW", 10**9, "ITEMS", "a")
        multi.execute_command("BF.EXISTS", "f", "a")
        assert multi.execute() == [[1, 1], [1], 1]
    script = """
        local chunk = redis.call('BF.SCANDUMP', KEYS[1], 0)
        redis.call('BF.LOADCHUNK', KEYS[2], chunk[1], chunk[2])
        return {redis.call('BF.ADD', KEYS[2], 'c'), redis.call('BF.MEXISTS', KEYS[2], 'a', 'z')}"""
    assert server.client.eval(script, 2, "f", "g") == [1, [1, 0]]
    assert server.client.eval_ro("return redis.call('BF.EXISTS', KEYS[1], 'a')", 1, "w") == 1
    with refused("Write commands are not allowed"):
        server.client.eval_ro("return redis.call('BF.ADD', KEYS[1], 'a')", 1, "w")


@pytest.mark.parametrize("rate", [0.1, 0.01, 0.001])
@pytest.mark.parametrize("options", ["100", "20000 NONSCALING", "100 WINDOW 1000000000"])
def test_no_item_is_missed_and_the_rate_holds(server, rate, options):
    server("BF.RESERVE", "f", rate, *options.split(), "SEED", 1)
    added = server("BF.MADD", "f", *items(0, 20_000))
    assert server("BF.CARD", "f") == sum(added) >= 20_000 * (1 - rate)
    assert all(server("BF.MEXISTS", "f", *items(0, 20_000)))
    expected = 40_000 * rate
    assert sum(server("BF.MEXISTS", "f", *items(20_000, 60_000))) <= expected + 3 * expected**0.5


@pytest.mark.parametrize(
    "key_type, added, same, invalid",
    [
        ("casefold", "Straße", "STRASSE", None),
        ("hex", "0x0aFF", "0AFF", "abc"),
        ("u64", "-1", "18446744073709551615", "1.5"),
        ("IPV4", "192.0.2.1", " 192.0.2.1", "192.0.2"),
    ],
)
def test_key_types(server, key_type, added, same, invalid):
    assert server("BF.INSERT", "f", "KEYS", key_type, "ITEMS", added, same) == [1, 0]
    assert server("BF.INSERT", "text", "ITEMS", added, same) == [1, 1]
    if invalid:
        with refused("item 1 is not of the key type"):
            server("BF.ADD", "f", invalid)
        assert server("BF.MEXISTS", "f", invalid, same) == [0, 1]


def test_each_filter_has_a_seed_of_its_own_unless_given_one(server):
    for key, options in [("a", []), ("b", []), ("c", ["SEED", -1]), ("d", ["SEED", 2**64 - 1])]:
        server("BF.INSERT", key, *options, "ITEMS", "x")
    a, b, c, d = (server("BF.DUMP", key) for key in "abcd")
    assert a != b and c == d


@pytest.mark.parametrize("options", [[], ["NONSCALING"]])
def test_merge(server, options):
    for part in range(3):
        server("BF.RESERVE", part, 0.01, 3000, "SEED", 5, *options)
        server("BF.MADD", part, *items(900 * part, 900 * part + 1000))
    server("EXPIRE", 0, 10_000)
    assert server("BF.MERGE", "new", 0, 1, 2) == server("BF.MERGE", 0, 0, 1, 2) == b"OK"
    for key in ["new", 0]:
        assert all(server("BF.MEXISTS", key, *items(0, 2800)))
        assert 2700 < server("BF.CARD", key) < 3000
    assert server("TTL", 0) > 0 and server("BF.CARD", 1) <= 1000


def test_a_merge_that_brings_nothing_new_leaves_the_count(server):
    for seed in range(20):
        server("BF.INSERT", seed, "CAPACITY", 1000, "NONSCALING", "SEED", seed, "ITEMS", "a")
        server("BF.MADD", seed, *items(0, 990))
        count = server("BF.CARD", seed)
        server("BF.MERGE", seed, seed)
        assert server("BF.CARD", seed) == count
        server("BF.MADD", seed, *items(990, 999))


@pytest.mark.parametrize("options", [[], ["NONSCALING"]])
def test_a_refused_merge_changes_nothing(server, options):
    def make(key, capacity, first, *more):
        server("BF.RESERVE", key, 0.01, capacity, "SEED", 5, *more)
        server("BF.MADD", key, *items(first, first + 1000))

    for part in range(12):
        make(part, 1000, 1000 * part, *options)
        make(f"large{part}", 12_000, 1000 * part, *options)
    make("seed", 12_000, 0, "SEED", 6, *options)
    make("type", 12_000, 0, "KEYS", "casefold", *options)
    make("window", 12_000, 0, "WINDOW", 10**9)
    before = server("BF.DUMP", 0), server("BF.DUMP", "large0")
    with refused("would lose its error rate: reserve each filter for the total"):
        server("BF.MERGE", *range(12))
    for other in ["seed", "type"]:
        with refused("the filters differ"):
            server("BF.MERGE", "large0", "large1", other)
    with refused("windows and static filters cannot be merged"):
        server("BF.MERGE", "new", "window", "window")
    assert (server("BF.DUMP", 0), server("BF.DUMP", "large0")) == before
    assert not server("EXISTS", "new")
    assert server("BF.MERGE", *(f"large{part}" for part in range(12))) == b"OK"


def test_the_arguments_of_the_module(start):
    arguments = ["PREFIX", "BK", "ERROR_RATE", "0.001", "INITIAL_SIZE", "400"]
    server = start(module=[MODULE, *arguments], enable_module_command="yes")
    assert server("BK.ADD", "f", "a") == 1
    assert server("BK.INFO", "f", "CAPACITY") == [400]
    assert b" rate:0.001 " in server("BK.DEBUG", "f")[1]
    with pytest.raises(redis.ResponseError, match="unknown command"):
        server("BF.ADD", "f", "a")
    for arguments in [["INITIAL_SIZE", 7], ["PREFIX", "BK"]]:
        with refused("Error loading the extension"):
            server("MODULE", "LOAD", MODULE, *arguments)
    assert server("BK.MADD", "f", "a", "b") == [0, 1]
    assert server("BK.INSERT", "g", "ITEMS", "a") and server("BK.INFO", "g", "CAPACITY") == [400]
    for arguments in ["PREFIX", "PREFIX bloomkit", "ERROR_RATE 2", "CF_MAX_EXPANSIONS 2"]:
        with pytest.raises(ChildProcessError, match="cannot load: "):
            start(module=[MODULE, *arguments.split()])
