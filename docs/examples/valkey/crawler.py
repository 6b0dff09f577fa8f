"""One worker of a crawler, which runs until it is stopped. Start as many as you like:

    crawler.py redis://127.0.0.1:6379 WORKER_NAME FIRST_PAGE

Give each its own name. A worker that restarts under its name goes on with the page that it had.
"""

import re
import sys
import zlib
from collections import defaultdict
from http.client import HTTPException
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import urlopen

from redis import RedisCluster

FRONTIER = "{frontier}"  # keys with the same text in braces are on one shard
SHARDS = 64  # more than the cluster will ever have primaries
WEEK = 7 * 24 * 3600 * 1000
OPTIONS = ["ERROR", 1e-9, "WINDOW", WEEK, "NORENEW"]


def claim(cluster: RedisCluster, urls: list[str]) -> list[str]:
    """Returns the URLs that no worker has claimed in the last week."""
    shards = defaultdict(list)
    for url in urls:
        shards[f"seen:{zlib.crc32(url.encode()) % SHARDS}"].append(url)
    pipeline = cluster.pipeline()
    for key, part in shards.items():
        pipeline.execute_command("BF.INSERT", key, *OPTIONS, "ITEMS", *part)
    replies = zip(shards.values(), pipeline.execute())
    return [url for part, answers in replies for url, is_new in zip(part, answers) if is_new]


def links_of(url: str) -> list[str]:
    """The page's links to its own site."""
    try:
        with urlopen(url, timeout=60) as page:
            text = page.read().decode(errors="replace")
        links = [urldefrag(urljoin(url, link)).url for link in re.findall(r'href="([^"]*)"', text)]
        return [link for link in links if urlsplit(link)[:2] == urlsplit(url)[:2]]
    except (OSError, ValueError, HTTPException) as error:
        print(f"{url}: {error}", file=sys.stderr)
        return []


def enqueue(cluster: RedisCluster, urls: list[str]) -> None:
    if claimed := claim(cluster, urls):
        cluster.rpush(FRONTIER, *claimed)


def crawl(cluster: RedisCluster, name: str, first_page: str) -> None:
    enqueue(cluster, [first_page])
    in_hand = f"{FRONTIER}:{name}"
    while True:
        if url := cluster.lindex(in_hand, 0) or cluster.blmove(FRONTIER, in_hand, timeout=1):
            print(url, flush=True)
            enqueue(cluster, links_of(url))
            cluster.delete(in_hand)


if __name__ == "__main__":
    crawl(RedisCluster.from_url(sys.argv[1], decode_responses=True), sys.argv[2], sys.argv[3])
