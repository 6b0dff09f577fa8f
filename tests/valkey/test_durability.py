"""However a filter is saved or copied, it gives the same answers, and goes on growing alike."""

import itertools
import json
import shutil
import threading

import pytest
import redis
from servers import HOST, MODULE, wait_until
from support import (
    GOLDEN,
    HOUR,
    KEYS,
    add_more,
    built,
    cut,
    false_positives,
    items,
    make_filters,
    numbers,
    send,
    state_of,
)


def assert_alike(copy, original):
    assert state_of(copy) == state_of(original)
    assert add_more(copy, 200_000) == add_more(original, 200_000)
    assert state_of(copy) == state_of(original)
    # An upload that was under way can be finished.
    send(copy, "{k}replacing", [*cut(built("--static"), 1000)[2:], (0, "")])
    assert copy("BF.DUMP", "{k}replacing") == built("--static")


def start_from_files(start, original, **options):
    folder = original.folder.with_name("copy")
    return start(shutil.copytree(original.folder, folder), **options)


def test_rdb(start):
    original = start()
    make_filters(original)
    original("SAVE")
    assert_alike(start_from_files(start, original), original)


@pytest.mark.parametrize("preamble", [None, "yes", "no"])
def test_aof(start, preamble):
    options = {"appendonly": "yes", "appendfsync": "always"}
    original = start(aof_use_rdb_preamble=preamble or "yes", **options)
    make_filters(original)
    if preamble:
        original.rewrite_log()
    add_more(original)
    assert_alike(start_from_files(start, original, **options), original)


def test_a_log_loads_under_another_prefix(start):
    server = start(module=[MODULE, "PREFIX", "BK"], appendonly="yes", appendfsync="always")
    make_filters(lambda name, *rest: server(name.replace("BF.", "BK."), *rest))
    before = state_of(lambda name, *rest: server(name.replace("BF.", "BK."), *rest))
    server.module = [MODULE]
    assert state_of(server.restart()) == before


def test_dump_and_restore(start):
    original, copy = start(), start()
    make_filters(original)
    for key in KEYS:
        copy("RESTORE", key, 0, original("DUMP", key))
    assert_alike(copy, original)


def test_copy(server):
    make_filters(server)
    for key in KEYS:
        server("COPY", key, key, "DB", 1)
    assert_alike(server.connect(db=1).execute_command, server)


@pytest.mark.parametrize("load", ["disabled", "swapdb"])
def test_full_and_partial_sync_and_failover(start, load):
    primary = start(repl_backlog_size="16mb")
    make_filters(primary)
    replica = start(replicaof=f"{HOST} {primary.port}", repl_diskless_load=load)
    replica.catch_up(primary)
    assert state_of(replica) == state_of(primary)

    # The replica is cut off while every filter is made afresh.
    replica("CONFIG", "SET", "masterauth", "wrong")
    primary("CLIENT", "KILL", "TYPE", "replica")
    primary("FLUSHALL")
    make_filters(primary)
    replica("CONFIG", "SET", "masterauth", "")
    replica.catch_up(primary)
    assert (primary.info("sync_full"), primary.info("sync_partial_ok")) == (1, 1)
    assert state_of(replica) == state_of(primary)

    primary("FAILOVER")
    wait_until(lambda: primary.info("master_failover_state") == "no-failover")
    assert replica.info("role") == "master"
    add_more(replica)
    primary.catch_up(replica)
    assert state_of(primary) == state_of(replica)


def test_failures_and_scripts_reach_a_replica_as_they_ended(start):
    primary = start()
    replica = start(replicaof=f"{HOST} {primary.port}")
    replica.catch_up(primary)
    primary.client.eval("return redis.call('BF.MADD', KEYS[1], 'a', 'b')", 1, "script")
    primary("BF.INSERT", "full", "CAPACITY", 30, "NONSCALING", "ITEMS", *items(0, 100))
    for key in ["script", "gone"]:
        with pytest.raises(redis.ResponseError, match="damaged"):
            send(primary, key, [*cut(built(), 1000)[:2], (0, "")])
    replica.catch_up(primary)
    assert sorted(replica.client.keys()) == [b"full", b"script"]
    for key in ["full", "script"]:
        assert replica("DUMP", key) == primary("DUMP", key)


class Load(threading.Thread):
    """Adds to a growing filter and a window, until it is stopped or the server dies."""

    def __init__(self, server, first=0):
        super().__init__(daemon=True)
        self.client, self.acknowledged, self.stopped = server.connect(), first, False
        self.start()

    def run(self):
        sizes = itertools.cycle([1, 1, 1, 7, 500])
        try:
            while not self.stopped:
                batch = items(self.acknowledged, self.acknowledged + next(sizes))
                self.client.execute_command("BF.MADD", "grown", *batch)
                self.client.execute_command("BF.INSERT", "window", "WINDOW", HOUR, "ITEMS", *batch)
                self.acknowledged += len(batch)
        except redis.ConnectionError:
            pass

    def wait_for(self, more):
        goal = self.acknowledged + more
        wait_until(lambda: self.acknowledged >= goal)


def assert_holds(server, count):
    for key in ["grown", "window"]:
        assert all(server("BF.MEXISTS", key, *items(0, count)))


def test_kill_9_under_load(start):
    server, count = start(appendonly="yes", appendfsync="always"), 0
    for rewrites in [False, True, False]:
        load = Load(server, count)
        load.wait_for(4000)
        if rewrites:
            server.rewrite_log()
            load.wait_for(1000)
        server.kill()
        load.join()
        count = load.acknowledged
        assert_holds(server.start(), count)


def test_a_background_save_during_inserts(start):
    server = start(rdb_key_save_delay=100_000)
    load = Load(server)
    load.wait_for(20_000)
    count = load.acknowledged
    server("BGSAVE")
    wait_until(lambda: not server.info("rdb_bgsave_in_progress"))
    load.stopped = True
    load.join()
    assert load.acknowledged > count
    assert_holds(server.restart(), count)


@pytest.mark.slow
def test_a_reloaded_filter_grows_as_the_original_up_to_millions(server):
    server("BF.RESERVE", "kept", 0.001, 100)
    server("COPY", "kept", "reloaded")
    size = 0
    while size < 2_000_000:
        batch = numbers(size, size := size + 10 + size // 3)
        assert server("BF.MADD", "kept", *batch) == server("BF.MADD", "reloaded", *batch)
        server("RESTORE", "reloaded", 0, server("DUMP", "reloaded"), "REPLACE")
    assert server("BF.DUMP", "kept") == server("BF.DUMP", "reloaded")


@pytest.mark.parametrize("name", ["1.3.rdb", "1.3.aof"])
def test_what_release_1_3_stored(start, tmp_path, name):
    """make_golden.py made the files, which must never change."""
    (tmp_path / "old").mkdir()
    shutil.copy(GOLDEN / name, tmp_path / "old")
    logged = "yes" if name.endswith(".aof") else "no"
    server = start(
        tmp_path / "old", dbfilename="1.3.rdb", appendfilename="1.3.aof", appendonly=logged
    )
    for key in ["grown", "fixed", "window", "merged", "static", "chunked"]:
        assert all(server("BF.MEXISTS", key, *numbers(0, 300))), key
    assert server("BF.MEXISTS", "casefold", "STRASSE") == [1]
    assert server("BF.INFO", "grown", "EXPANSION") == [4]
    assert server("BF.INFO", "fixed", "CAPACITY") == [400]
    assert b"seed:18446744073709551615 " in server("BF.DEBUG", "grown")[1]
    assert b"window:1125899906842624 renews:0 " in server("BF.DEBUG", "window")[1]
    file = server("BF.DUMP", "static")
    send(server, "partial", [*cut(file, 200)[1:], (0, "")])
    assert server("BF.DUMP", "partial") == file
    if logged == "no":  # a later release may plan other growing tables when it replays a log
        assert false_positives(server) == json.loads((GOLDEN / "1.3.json").read_text())


@pytest.mark.parametrize(
    "rate, capacity, size",
    [
        (0.1, 1, 64),
        (0.01, 100, 192),
        (0.01, 1000000, 1269760),
        (0.0001, 5000, 12864),
        (1e-06, 100000, 395264),
        (1e-18, 1000, 11776),
    ],
)
def test_a_fixed_filter_gets_the_size_that_release_1_3_gave_it(server, rate, capacity, size):
    """A log may merge a filter that it reserves into one that it stores, and sizes must agree."""
    server("BLOOMKIT.RESERVE", "f", rate, capacity, "EXPANSION", 0)
    assert f" bytes:{size} ".encode() in server("BF.DEBUG", "f")[1]
