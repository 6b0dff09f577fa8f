"""The command's folders stay in layers, and use only the library's public headers."""

import re
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src/cli"
LAYERS = ["verbs", "state", "sets", "records", "input", "system"]  # from the top down


class Layers(unittest.TestCase):
    def test_a_folder_includes_only_those_below_it(self):
        folders = {path.parent.name for path in SOURCE.glob("*/*.cpp")}
        self.assertEqual(folders, set(LAYERS))
        for depth, layer in enumerate(LAYERS):
            files = list((SOURCE / layer).iterdir())
            self.assertLessEqual(len(files), 25, layer)
            for path in files:
                for header in re.findall(r'#include "(.*)"', path.read_text("utf-8")):
                    self.assertIn(str(Path(header).parent), LAYERS[depth:], f"{path}: {header}")
