"""Makes golden/RELEASE.rdb, .aof and .json, which later releases must leave as they are.

Run it as ./dev valkey runs the tests, with a server of Redis 7.0 first, since every later server
reads its files: make_golden.py RELEASE
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from servers import PROGRAMS, Server
from support import GOLDEN, built, cut, false_positives, numbers, scan, send


def fill(server):
    texts = numbers(0, 300)
    server("BF.RESERVE", "grown", 0.01, 10, "EXPANSION", 4, "SEED", -1)
    server("BF.MADD", "grown", *texts)
    server("BF.INSERT", "fixed", "CAPACITY", 400, "NONSCALING", "ITEMS", *texts)
    server("BF.INSERT", "window", "CAPACITY", 1200, "WINDOW", 2**50, "NORENEW", "ITEMS", *texts)
    server("BF.INSERT", "casefold", "KEYS", "casefold", "ITEMS", "Straße")
    server("BF.MERGE", "merged", "fixed")
    file = built("--static", count=300)
    server("BF.LOAD", "static", file)
    send(server, "chunked", cut(scan(server, "fixed")[0][1], 300))
    send(server, "abandoned", [cut(file, 200)[0], (-1, "")])
    send(server, "partial", cut(file, 200)[:1])


with tempfile.TemporaryDirectory() as folder:
    options = {"appendonly": "yes", "appendfsync": "always", "aof_use_rdb_preamble": "no"}
    server = Server(PROGRAMS[0], folder, **options).start()
    try:
        fill(server)
        server("SAVE")
        (GOLDEN / f"{sys.argv[1]}.json").write_text(json.dumps(false_positives(server)) + "\n")
    finally:
        server.kill()
    shutil.copy(Path(folder, "dump.rdb"), GOLDEN / f"{sys.argv[1]}.rdb")
    shutil.copy(next(Path(folder).glob("*/*.incr.aof")), GOLDEN / f"{sys.argv[1]}.aof")
