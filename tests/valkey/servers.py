"""Real servers with the module loaded, each on loopback and in a folder of its own."""

import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

MODULE = os.environ["BLOOMKIT_MODULE"]
PROGRAMS = os.environ["BLOOMKIT_SERVERS"].split(":")
HOST = "127.0.0.1"


def wait_until(condition, seconds=120):
    """Polls until the condition holds. A server that is not ready yet counts as false."""
    for _ in range(seconds * 100):
        try:
            if result := condition():
                return result
        except redis.ConnectionError:
            pass
        time.sleep(0.01)
    raise TimeoutError(condition)


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


class Server:
    """Call it with a command, or use `client`. Options are the server's, with _ for -."""

    def __init__(self, program, folder, module=(MODULE,), **options):
        self.program, self.folder, self.module = program, Path(folder), module
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.options = {
            "bind": HOST,
            "port": self.port,
            "dir": self.folder,
            "logfile": "log",
            "save": "",
            "enable_debug_command": "yes",
            "repl_diskless_sync_delay": 0,
            "repl_timeout": 600,
            **options,
        }
        self.client = self.connect()
        self.process = None

    def connect(self, **options):
        options = {"socket_timeout": 600, "retry": Retry(NoBackoff(), 0), **options}
        return redis.Redis(HOST, self.port, **options)

    def start(self):
        command = [self.program]
        for name, value in self.options.items():
            command += ["--" + name.replace("_", "-"), *(str(value).split() or [""])]
        self.process = subprocess.Popen([*command, "--loadmodule", *self.module])
        wait_until(lambda: self.process.poll() is not None or self.client.ping())
        if self.process.poll() is not None:
            raise ChildProcessError(self.log())
        return self

    def kill(self):
        if self.process is not None:
            self.process.send_signal(signal.SIGKILL)
            self.process.wait()
        self.client.connection_pool.disconnect()

    def restart(self):
        self.kill()
        return self.start()

    def __call__(self, *command):
        return self.client.execute_command(*command)

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def info(self, field):
        return self.client.info("everything").get(field)

    def catch_up(self, primary):
        """Waits until this replica has all that its primary has now."""
        primary.client.publish("", "")  # so that there is something to wait for
        offset = primary.info("master_repl_offset")
        wait_until(lambda: self.info("master_link_status") == "up")
        wait_until(lambda: self.info("slave_repl_offset") >= offset)

    def rewrite_log(self):
        self("BGREWRITEAOF")
        fields = ["aof_rewrite_in_progress", "aof_rewrite_scheduled"]
        wait_until(lambda: not any(map(self.info, fields)))
        assert self.info("aof_last_bgrewrite_status") == "ok"
