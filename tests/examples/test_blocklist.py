"""usage: test_blocklist.py SERVICE COMMAND

Replaces the list under the running example, by the shell commands that docs/c.md gives.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

SERVICE, COMMAND = sys.argv[1:]
GUIDE = (Path(__file__).resolve().parents[2] / "docs/c.md").read_text("utf-8")
BUILD, BUILD_FROM_HOSTS_FILE, BRING = re.findall(r"```sh\n(.*?)```", GUIDE, re.S)


def shell(script, folder):
    path = f"{Path(COMMAND).parent}:{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", script], cwd=folder, env={**os.environ, "PATH": path}, check=True)


def build(folder, hosts, script=BUILD):
    folder.mkdir(exist_ok=True)
    (folder / "hosts.txt").write_bytes(hosts)
    shell(script, folder)


class Blocklist(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "hosts.bloom"

    def start(self):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.service = subprocess.Popen([SERVICE, self.file], text=True, bufsize=1, **pipes)
        self.addCleanup(self.service.__exit__, None, None, None)
        return self.service.stderr.readline()

    def reload(self):
        self.service.send_signal(signal.SIGHUP)
        return self.service.stderr.readline()

    def is_blocked(self, host):
        print(host, file=self.service.stdin)
        return {"blocked\n": True, "allowed\n": False}[self.service.stdout.readline()]

    def test_it_does_not_start_without_a_list(self):
        self.assertIn("No such file", self.start())
        self.assertEqual(self.service.wait(), 1)

    def test_a_rebuilt_list_takes_over_at_the_signal(self):
        build(self.folder, b"\xef\xbb\xbfOld.example\r\n\r\n")
        self.assertIn("loaded", self.start())
        build(self.folder, b"new.example\n")
        self.assertTrue(self.is_blocked("OLD.example") and not self.is_blocked("new.example"))
        self.assertIn("loaded", self.reload())
        self.assertTrue(self.is_blocked("new.example") and not self.is_blocked("old.example"))

    def test_a_hosts_file_gives_its_names(self):
        hosts = b"# A list\r\n#\n  # indented\n\n0.0.0.0  a.example # ads\r\n0.0.0.0\tb.example\r\n"
        build(self.folder, hosts, BUILD_FROM_HOSTS_FILE)
        self.start()
        self.assertTrue(self.is_blocked("a.example") and self.is_blocked("b.example"))
        self.assertFalse(self.is_blocked("A") or self.is_blocked("0.0.0.0"))

    def test_a_half_copied_or_missing_file_leaves_the_old_list(self):
        build(self.folder, b"old.example\n")
        self.start()
        self.file.write_bytes(self.file.read_bytes()[:-9])
        self.assertIn("damaged", self.reload())
        self.file.unlink()
        self.assertIn("No such file", self.reload())
        self.assertTrue(self.is_blocked("old.example"))

    def test_a_file_that_is_brought_in_leaves_the_old_one_unchanged(self):
        build(self.folder, b"old.example\n")
        build(self.folder / "incoming", b"new.example\n")
        self.start()
        before = self.file.read_bytes()
        with self.file.open("rb") as as_mapped:
            shell(BRING, self.folder)
            self.assertEqual(as_mapped.read(), before)
        self.reload()
        self.assertTrue(self.is_blocked("new.example"))

    def test_no_request_slips_through_during_reloads(self):
        build(self.folder, b"".join(b"%d.example\n" % n for n in range(10_000)))
        self.start()
        reloads = threading.Thread(target=lambda: [self.reload() for _ in range(200)])
        reloads.start()
        answers = [self.is_blocked("7.example")]
        while reloads.is_alive():
            answers.append(self.is_blocked(f"{len(answers) % 10_000}.example"))
        self.assertTrue(all(answers))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
