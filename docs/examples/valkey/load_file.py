"""Sends a bloomkit file of any size to a server: load_file.py SERVER_URL KEY FILE"""

import sys

from redis import Redis


def load_file(client: Redis, key: str, path: str) -> None:
    with open(path, "rb") as file:
        while chunk := file.read(16 << 20):
            client.bf().loadchunk(key, file.tell(), chunk)
    client.bf().loadchunk(key, 0, b"")


if __name__ == "__main__":
    load_file(Redis.from_url(sys.argv[1]), sys.argv[2], sys.argv[3])
