"""Items expire, at the same time on every server that has the filter."""

import random
import time

import pytest
from servers import HOST
from support import HOUR, MINUTE, add_at, items, now, state_of


def reserve(server, key, window, *options, rate=1e-9):
    server("BF.RESERVE", key, rate, 1000, "WINDOW", window, *options)


def test_an_item_stays_for_the_window_and_is_gone_a_quarter_later(server):
    reserve(server, "f", 100 * HOUR)
    ages = [300, 126, 99, 50, 0]
    for age in ages:
        add_at(server, "f", now() - age * HOUR, [age])
    assert server("BF.MEXISTS", "f", *ages) == [0, 0, 1, 1, 1]
    assert server("BF.MADD", "f", *ages) == [1, 1, 0, 0, 0]


def test_by_the_real_clock_on_a_replica_of_an_idle_primary(start):
    primary = start()
    replica = start(replicaof=f"{HOST} {primary.port}")
    replica.catch_up(primary)
    before = now()
    primary("BF.INSERT", "f", "WINDOW", 400, "ITEMS", "a")
    after = now()
    replica.catch_up(primary)
    for server in [replica, primary]:
        while True:
            asked = now()
            if not server("BF.EXISTS", "f", "a"):
                break
            assert asked <= after + 510
            time.sleep(0.01)
        assert now() >= before + 400


@pytest.mark.parametrize("options, stays", [([], 1), (["NORENEW"], 0)])
def test_an_add_that_answers_0_renews_unless_norenew(server, options, stays):
    reserve(server, "f", 100 * HOUR, *options)
    add_at(server, "f", now() - 90 * HOUR, ["old"])
    assert server("BF.MADD", "f", "new", "old", "new", "other") == [1, 0, 0, 1]
    add_at(server, "f", now() + 50 * HOUR, ["later"])
    assert server("BF.MEXISTS", "f", "old", "new", "other") == [stays, 1, 1]


def test_a_clock_that_goes_back_loses_nothing(start):
    server = start(appendonly="yes", appendfsync="always")
    reserve(server, "f", HOUR)
    future = now() + 10 * HOUR
    add_at(server, "f", future, ["before"])
    assert server("BF.MADD", "f", "before", "after") == [0, 1]
    add_at(server.restart(), "f", future + 59 * MINUTE, ["last"])
    assert server("BF.MEXISTS", "f", "before", "after") == [1, 1]


@pytest.mark.parametrize("window", [1, 3, 7, 1000, 1001])
def test_the_tables_do_not_depend_on_when_the_time_was_moved(server, window):
    """A primary's reads move its time too, and its replicas do not hear of them."""
    rng = random.Random(window)
    for key in ["read", "unread"]:
        reserve(server, key, window, "SEED", 1, rate=0.1)
    moment = now() + 1000 * HOUR  # where the server's own clock does not interfere
    for step in range(30):
        gap = rng.choice([0, 1, 1, 1, 2, 3, 5, 20]) * window // 4 + rng.randrange(2)
        for read in sorted(rng.randint(0, gap) for _ in range(3 if step else 0)):
            add_at(server, "read", moment + read, [])
        moment += gap
        for key in ["read", "unread"]:
            add_at(server, key, moment, items(400 * step, 400 * step + 400))
        assert server("BF.DUMP", "read") == server("BF.DUMP", "unread")
        if step % 7 == 0:
            server("RESTORE", "read", 0, server("DUMP", "read"), "REPLACE")


def test_reads_on_a_replica_that_lags_do_not_change_its_filter(start):
    primary = start()
    replica = start(replicaof=f"{HOST} {primary.port}")
    reserve(primary, "f", 100 * HOUR, rate=0.2)
    for age in [200, 170, 140, 90, 60]:
        add_at(primary, "f", now() - age * HOUR, [*items(age * 1000, age * 1001), *range(50)])
        replica.catch_up(primary)
        assert replica("BF.EXISTS", "f", 0) == (age < 100)
        assert replica("BF.DUMP", "f") == primary("BF.DUMP", "f")
    assert state_of(replica, ["f"])["f"][0] == state_of(primary, ["f"])["f"][0]
    replica("REPLICAOF", "NO", "ONE")
    assert state_of(replica, ["f"]) == state_of(primary, ["f"])


def test_memory_comes_back_after_a_burst(server):
    reserve(server, "f", HOUR, rate=0.01)
    add_at(server, "f", now() - 2 * HOUR, items(0, 100_000))
    assert server("MEMORY USAGE", "f") > 200_000
    server("BF.EXISTS", "f", "a")
    assert server("MEMORY USAGE", "f") < 40_000


def test_reads_are_served_while_writes_are_paused(start):
    """A server stops if a read sends anything to its replicas then, as during a failover."""
    server = start(appendonly="yes")
    reserve(server, "f", HOUR)
    add_at(server, "f", now() - 2 * HOUR, ["a"])
    server("CLIENT", "PAUSE", 600_000, "WRITE")
    assert server("BF.EXISTS", "f", "a") == 0
    assert server.client.ping()
