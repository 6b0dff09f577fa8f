"""The server sees the module's memory, keys and writes."""

import resource
from pathlib import Path

import pytest
import redis
from servers import HOST, wait_until
from support import HOUR, KEYS, built, cut, items, make_filters, refused, scan, send

MB = 1 << 20


def used_memory(server):
    server("CLIENT", "KILL", "TYPE", "normal", "SKIPME", "no")  # clients have buffers
    server.client.connection_pool.disconnect()
    return server.info("used_memory")


def test_memory_usage_and_used_memory_agree(start):
    server = start(latency_tracking="no", slowlog_log_slower_than=-1)
    make_filters(server)
    for first in range(0, 300_000, 10_000):
        server("BF.MADD", "{k}grown", *items(first, first + 10_000))
    server("BF.RESERVE", "large", 0.01, 5_000_000)
    send(server, "half", cut(scan(server, "large")[0][1], MB)[:3])
    server("COPY", "{k}grown", "copy")
    for key in [*KEYS, "large", "half", "copy"]:
        before, usage = used_memory(server), server("MEMORY USAGE", key)
        server("DEL", key)
        wait_until(lambda: server.info("lazyfree_pending_objects") == 0)
        assert before - used_memory(server) == pytest.approx(usage, abs=1000), key


@pytest.mark.parametrize("count, limit", [(100, 1500), (300, 3000), (1500, 8000)])
def test_small_filters_are_small(server, count, limit):
    for key in range(20):
        server("BF.MADD", key, *items(0, count))
        server("COPY", key, f"copied{key}")
        server("RESTORE", f"restored{key}", 0, server("DUMP", key))
    assert max(server("MEMORY USAGE", key) for key in server.client.scan_iter()) < limit


def test_a_size_past_maxmemory_is_refused(start):
    server = start()
    server("BF.RESERVE", "large", 0.01, 10_000_000, "SEED", 1)
    [(_, series)] = scan(server, "large")
    server("CONFIG", "SET", "maxmemory", used_memory(server) + 8 * MB)
    for command in [
        ["BF.RESERVE", "f", 0.01, 10_000_000],
        ["BF.RESERVE", "f", 1e-18, 2**30, "NONSCALING"],
        ["BF.INSERT", "f", "CAPACITY", 10**8, "WINDOW", HOUR, "ITEMS", "a"],
        ["BF.MERGE", "f", "large"],
        ["BF.LOADCHUNK", "f", *cut(series, 1000)[0]],
        ["BF.LOAD", "f", series[64:]],
    ]:
        with pytest.raises(redis.OutOfMemoryError, match="maxmemory"):
            server(*command)
    assert server.client.keys() == [b"large"]
    assert used_memory(server) < server.info("maxmemory")
    server("BF.RESERVE", "f", 0.01, 1_000_000)

    server("CONFIG", "SET", "maxmemory", MB)
    with pytest.raises(redis.OutOfMemoryError):
        server("BF.ADD", "large", "a")
    assert server("BF.EXISTS", "large", "a") == 0


def test_a_size_that_the_system_refuses_is_an_error(start):
    server = start()
    server("BF.INSERT", "large", "CAPACITY", 10**9, "ITEMS", "a")
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[0])
    limit = pages * resource.getpagesize() + 300 * MB
    resource.prlimit(server.process.pid, resource.RLIMIT_AS, (limit, limit))
    for command in ["BF.RESERVE f 0.01 1000000000", "BF.MERGE f large", "COPY large f"]:
        with refused("Insufficient memory|failed to copy"):
            server(*command.split())
    with refused("no memory for the dump: use BF.SCANDUMP"):
        server("BF.DUMP", "large")
    assert server("BF.SCANDUMP", "large", 0)[1]
    assert server.client.keys() == [b"large"] and server("BF.EXISTS", "large", "a") == 1


def test_a_replica_and_a_log_obey_past_their_own_maxmemory(start):
    primary = start(appendonly="yes", appendfsync="always")
    small = {"maxmemory": "8mb", "replica_ignore_maxmemory": "no"}
    replica = start(replicaof=f"{HOST} {primary.port}", **small)
    replica.catch_up(primary)
    primary("BF.RESERVE", "f", 0.01, 10_000_000)
    replica.catch_up(primary)
    primary.options |= small
    assert replica("EXISTS", "f") == primary.restart()("EXISTS", "f") == 1


def test_filters_are_evicted(start):
    server = start(maxmemory="20mb", maxmemory_policy="allkeys-lru")
    for key in range(40):
        server("BF.INSERT", key, "CAPACITY", 1_000_000, "ITEMS", "a")
    with pytest.raises(redis.OutOfMemoryError):
        server("BF.RESERVE", "f", 0.01, 20_000_000)
    assert 3 < server("DBSIZE") < 14 and server.info("evicted_keys") > 26


def test_a_large_filter_is_freed_on_another_thread(start):
    server = start()
    for key in ["unlinked", "replaced"]:
        server("BF.RESERVE", key, 0.01, 20_000_000)
    server("BF.ADD", "small", "a")
    server("UNLINK", "unlinked", "small")
    server("BF.LOAD", "replaced", built("--static"), "REPLACE")
    wait_until(lambda: server.info("lazyfreed_objects") == 2)
    assert used_memory(server) < 8 * MB


# A command, and whether it changes the filter "f", which holds "a".
CHANGES = [
    ("BF.ADD f b", True),
    ("BF.INSERT f ITEMS a b", True),
    ("BF.MERGE f twin", True),
    ("BF.ADD f a", False),
    ("BF.MERGE twin f", False),
    ("BF.EXISTS f b", False),
    ("BF.RESERVE f 0.1 10", False),
]


@pytest.mark.parametrize("command, changes", [*CHANGES, ("BF.LOAD f FILE REPLACE", True)])
def test_watch_and_client_tracking(server, command, changes):
    server("BF.ADD", "f", "a")
    server("COPY", "f", "twin")
    watcher = redis.Connection(host=HOST, port=server.port)
    listener = redis.Connection(host=HOST, port=server.port)

    def ask(connection, *words):
        connection.send_command(*words)
        return connection.read_response()

    ask(watcher, "CLIENT", "TRACKING", "ON", "REDIRECT", ask(listener, "CLIENT", "ID"))
    ask(listener, "SUBSCRIBE", "__redis__:invalidate")
    ask(watcher, "BF.EXISTS", "f", "b")
    ask(watcher, "WATCH", "f")
    words = [built() if word == "FILE" else word for word in command.split()]
    server.client.pipeline(transaction=False).execute_command(*words).execute(raise_on_error=False)
    ask(watcher, "MULTI")
    assert ask(watcher, "EXEC") == (None if changes else [])
    assert ask(listener, "PING")[-1] == ([b"f"] if changes else b"")
    watcher.disconnect()
    listener.disconnect()


@pytest.mark.parametrize("kind", ["--cuckoo", "--counting"])
def test_watch_sees_an_item_counted_again(server, kind):
    server("BF.LOAD", "f", built(kind, "--keys", "9000"))
    before = server("BF.DUMP", "f")
    with server.connect().pipeline() as watcher, pytest.raises(redis.WatchError):
        watcher.watch("f")
        assert server("BF.ADD", "f", 7) == 0 and server("BF.DUMP", "f") != before
        watcher.multi()
        watcher.ping().execute()


def test_acl(start):
    server = start()
    server("BF.INSERT", "theirs", "SEED", 1, "ITEMS", "a")

    def user(name, *rules):
        server("ACL", "SETUSER", name, "on", "nopass", *rules)
        return server.connect(username=name, password="any").execute_command

    limited = user("limited", "+@all", "~mine", "%R~theirs")
    assert limited("BF.MERGE", "mine", "theirs") == b"OK"
    assert limited("BF.EXISTS", "theirs", "a") == 1
    for command in ["ADD theirs b", "MERGE theirs mine", "MERGE mine theirs other", "DUMP other"]:
        with pytest.raises(redis.exceptions.NoPermissionError):
            limited(*f"BF.{command}".split())

    if server.info("redis_version").startswith("7.0."):
        return  # it gives a module's commands no categories
    # With a time of its own choice, a client could empty a window and stop its clock.
    for allowed in [user("bloom", "+@bloom", "~*"), user("safe", "+@all", "-@dangerous", "~*")]:
        assert allowed("BF.INSERT", "f", "WINDOW", HOUR, "ITEMS", "a")
        with pytest.raises(redis.exceptions.NoPermissionError):
            allowed("BLOOMKIT.ADDAT", "f", 2**59)
    reader = user("reader", "+@read", "~*")
    assert reader("BF.EXISTS", "f", "a") == 1
    for denied in [reader, user("other", "+@all", "-@bloom", "~*")]:
        with pytest.raises(redis.exceptions.NoPermissionError):
            denied("BF.ADD", "f", "b")


def test_a_replica_refuses_writes(start):
    primary = start()
    replica = start(replicaof=f"{HOST} {primary.port}")
    for command in ["ADD f a", "RESERVE f 0.1 9", "MERGE f g", "LOAD f x", "LOADCHUNK f 1 x"]:
        with refused("read only replica"):
            replica(*f"BF.{command}".split())
