"""The commands that the manual shows work as written."""

import gzip
import os
import re
import subprocess
from pathlib import Path

from support import BLOOMKIT, CommandTest, keys, write

ROOT = Path(__file__).resolve().parents[2]


class Manual(CommandTest):
    def test_completion_in_bash(self):
        script = 'source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2)); _bloomkit "$2"'
        for typed, offered in {
            "de": "dedupe",
            "dedupe --sta": "--state",
            "build --type i": "ipv4",
            "list --": "--help --roaring --type --no-progress",
            "build fi": "",
        }.items():
            shell = ["bash", "-c", script + '; echo "${COMPREPLY[@]}"', "bash"]
            arguments = [ROOT / "src/cli/completions/bloomkit", BLOOMKIT, *typed.split()]
            self.assertEqual(subprocess.check_output(shell + arguments, text=True).strip(), offered)

    def test_examples(self):
        write("urls.txt", keys(100))
        write("today.txt", keys(50, 150))
        write("access.log", keys(10) * 2)
        write("users.csv.gz", gzip.compress(b"email\na@example.com\n"))
        path = f"{Path(BLOOMKIT).parent}{os.pathsep}{os.environ['PATH']}"
        for page in ("README.md", "docs/command.md"):
            text = (ROOT / page).read_text("utf-8")
            (script,) = re.findall(r"```sh\n(bloomkit .*?)```", text, re.S)
            printed = subprocess.check_output(
                ["sh", "-ec", script.replace("tail -f", "tail")], env={**os.environ, "PATH": path}
            )
            self.assertIn(b"https://example.com/149\n", printed)
            self.assertNotIn(b"https://example.com/99\n", printed)
