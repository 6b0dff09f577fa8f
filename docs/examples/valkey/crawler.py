"""One worker of a crawler. Start as many as you like: crawler.py CLUSTER_URL FIRST_PAGE"""

import re
import sys
import zlib
from collections import defaultdict
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import urlopen

from redis import RedisCluster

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
    except OSError as error:
        print(f"{url}: {error}", file=sys.stderr)
        return []
    links = (urldefrag(urljoin(url, link)).url for link in re.findall(r'href="([^"]*)"', text))
    return [link for link in links if urlsplit(link)[:2] == urlsplit(url)[:2]]


def crawl(cluster: RedisCluster, links: list[str]) -> None:
    while True:
        if claimed := claim(cluster, links):
            cluster.rpush("frontier", *claimed)
        waiting = cluster.blpop(["frontier"], timeout=1)
        if waiting is None:
            return
        url = waiting[1].decode()
        print(url)
        links = links_of(url)


if __name__ == "__main__":
    crawl(RedisCluster.from_url(sys.argv[1]), [sys.argv[2]])
