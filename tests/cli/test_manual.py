"""The commands that the manual shows work as written."""

import os
import re
import subprocess
from pathlib import Path

from support import BLOOMKIT, CommandTest, keys, write

ROOT = Path(__file__).resolve().parents[2]


class Manual(CommandTest):
    def test_examples(self):
        write("urls.txt", keys(100))
        write("today.txt", keys(50, 150))
        write("access.log", keys(10) * 2)
        path = f"{Path(BLOOMKIT).parent}{os.pathsep}{os.environ['PATH']}"
        for page in ("README.md", "docs/command.md"):
            text = (ROOT / page).read_text("utf-8")
            (script,) = re.findall(r"```sh\n(bloomkit .*?)```", text, re.S)
            printed = subprocess.check_output(
                ["sh", "-ec", script.replace("tail -f", "tail")], env={**os.environ, "PATH": path}
            )
            self.assertIn(b"https://example.com/149\n", printed)
            self.assertNotIn(b"https://example.com/99\n", printed)
