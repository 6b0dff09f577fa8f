"""A cluster of three primaries, each with a replica."""

import functools
import http.server
import subprocess
import sys
import threading
from collections import Counter

import pytest
import redis
from servers import HOST, free_port, wait_until
from support import KEYS, add_more, make_filters, refused, state_of

SLOT = redis.crc.key_slot(b"{k}")


def name_of(node):
    return node("CLUSTER", "MYID").decode()


@pytest.fixture
def cluster(start):
    """Primaries, then their replicas. The first primary has SLOT."""
    options = {"cluster_enabled": "yes", "cluster_node_timeout": 120_000}
    nodes = [start(cluster_port=free_port(), **options) for _ in range(6)]
    assert 5461 <= SLOT <= 10922
    for epoch, node in enumerate(nodes, 1):
        node("CLUSTER", "SET-CONFIG-EPOCH", epoch)
    for node, slots in zip(nodes, [(5461, 10922), (0, 5460), (10923, 16383)]):
        node("CLUSTER", "ADDSLOTSRANGE", *slots)
    for number, node in enumerate(nodes):
        for other in nodes[:number]:
            node("CLUSTER", "MEET", HOST, other.port, other.options["cluster_port"])
    for primary, replica in zip(nodes, nodes[3:]):
        name = name_of(primary).encode()
        wait_until(lambda: name in replica("CLUSTER", "NODES"))  # noqa: B023
        replica("CLUSTER", "REPLICATE", name)
    wait_until(lambda: all(b"cluster_state:ok" in node("CLUSTER", "INFO") for node in nodes))
    for primary, replica in zip(nodes, nodes[3:]):
        replica.catch_up(primary)
    return nodes


def migrate_key_by_key(source, target):
    target("CLUSTER", "SETSLOT", SLOT, "IMPORTING", name_of(source))
    source("CLUSTER", "SETSLOT", SLOT, "MIGRATING", name_of(target))
    source("MIGRATE", HOST, target.port, "", 0, 600_000, "KEYS", *KEYS)
    for node in [target, source]:
        node("CLUSTER", "SETSLOT", SLOT, "NODE", name_of(target))


def migrate_atomically(source, target):
    if source.info("valkey_version"):
        source("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", SLOT, SLOT, "NODE", name_of(target))
    elif source.info("redis_version").startswith("7."):
        pytest.skip("Redis 7 has no atomic migration")
    else:
        target("CLUSTER", "MIGRATION", "IMPORT", SLOT, SLOT)
    wait_until(lambda: has_slot(target))


def has_slot(node):
    try:
        return node("BF.CARD", KEYS[0])
    except redis.ResponseError:
        return False


@pytest.mark.parametrize(
    "migrate", [migrate_key_by_key, pytest.param(migrate_atomically, marks=pytest.mark.slow)]
)
def test_a_slot_migrates_and_its_new_primary_is_killed(cluster, migrate):
    source, target, replica = cluster[0], cluster[1], cluster[4]
    make_filters(source)
    with pytest.raises(redis.exceptions.MovedError):
        target("BF.EXISTS", KEYS[0], "a")
    with refused("same slot"):
        source("BF.MERGE", KEYS[0], KEYS[1], "{elsewhere}")
    before = state_of(source)
    migrate(source, target)
    assert state_of(target) == before

    add_more(target)
    before = state_of(target)
    replica.catch_up(target)
    wait_until(lambda: f" {SLOT}\n".encode() in replica("CLUSTER", "NODES"))
    target.kill()
    replica("CLUSTER", "FAILOVER", "TAKEOVER")
    wait_until(lambda: has_slot(replica))
    assert state_of(replica) == before


class Site(http.server.BaseHTTPRequestHandler):
    """300 pages that link to one another many times over, and one that is missing."""

    def __init__(self, visits, *arguments):
        self.visits = visits
        super().__init__(*arguments)

    def do_GET(self):
        self.visits.append(self.path)
        if len(self.visits) == 1:
            return self.rfile.read()  # no answer, until the worker is killed
        if self.path == "/missing":
            return self.send_error(404)
        page = int(self.path[1:])
        links = [f"{(page * step + 1) % 300}#top" for step in range(1, 8)]
        links += ["/0", "/missing", "/a space", "/é", "mailto:nobody@example.org"]
        self.send_response(200)
        self.end_headers()
        self.wfile.write("".join(f'<a href="{link}">' for link in links).encode())

    def log_message(self, *_):
        pass


def test_the_crawlers_of_the_manual_fetch_each_page_once_though_one_restarts(cluster, example):
    visits = []
    with http.server.ThreadingHTTPServer((HOST, 0), functools.partial(Site, visits)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        command = [sys.executable, example("crawler").__file__]
        command += [f"redis://{HOST}:{cluster[0].port}"]
        first_page = f"http://{HOST}:{site.server_port}/0"
        workers = []
        try:
            for name in "abca":
                if name == "a" and workers:
                    workers[0].kill()
                    workers.pop(0).wait()
                workers.append(subprocess.Popen([*command, name, first_page]))
                wait_until(lambda: visits)
            wait_until(lambda: len(visits) >= 302)
            wait_until(lambda: not any(node.client.keys("{frontier}*") for node in cluster[:3]))
            assert [worker.poll() for worker in workers] == [None] * 3
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
            site.shutdown()
    assert Counter(visits) == Counter(["/0", "/missing", *(f"/{page}" for page in range(300))])
    assert all(primary.client.keys("seen:*") for primary in cluster[:3])
