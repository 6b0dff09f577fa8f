"""What the public headers, the version script and a built library each say that the API is."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


class Broken(Exception):
    """A promise about the ABI does not hold."""


def run(*command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Broken(f"{command[0]} says:\n{done.stdout}{done.stderr}")
    return done.stdout


def without_comments(text: str) -> str:
    return re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)


@dataclass(frozen=True)
class Api:
    root: Path  # of a source tree
    library: Path

    @property
    def include(self) -> Path:
        return self.root / "include"

    @property
    def headers(self) -> list[Path]:
        return sorted(self.include.glob("bloomkit/*.h"))

    def find_in_headers(self, pattern: str) -> list[re.Match[str]]:
        text = without_comments("".join(header.read_text() for header in self.headers))
        return list(re.finditer(pattern, text, re.MULTILINE))

    def declared_functions(self) -> set[str]:
        """Also those that lack BLOOM_API, so that forgetting it is caught."""
        return {found[1] for found in self.find_in_headers(r"^(?!typedef)\w[\w *\n]*?(\w+)\(")}

    def structs(self) -> list[str]:
        return [found[1] for found in self.find_in_headers(r"^typedef struct (\w+) \{")]

    def constants(self) -> dict[str, str]:
        """Enumerators and macros with their values as written, but for those meant to change."""
        enumerators = self.find_in_headers(r"^ +([A-Z_0-9]+) = ([^,\n]+)")
        macros = self.find_in_headers(r"^#define (?!BLOOM_(?:VERSION|API|\w+_DECLS))(\w+) (.+)")
        return {found[1]: found[2].strip() for found in enumerators + macros}

    def scripted_functions(self) -> dict[str, str]:
        """Each function's version node."""
        script = without_comments((self.root / "src/bloomkit.map").read_text())
        return {
            name: node
            for node, body in re.findall(r"(\S+) \{(.*?)\}", script, re.DOTALL)
            for name in re.findall(r"(\w+);", body)
        }

    def exports(self) -> set[str]:
        """As name@@node. Each node is an absolute symbol too, and is left out."""
        symbols = run("nm", "--dynamic", "--defined-only", self.library).splitlines()
        return {name for _, kind, name in map(str.split, symbols) if kind != "A"}

    def compile(self, source: str, *compiler: str) -> None:
        run(*compiler, "-fsyntax-only", "-Werror", "-I", self.include, "-", stdin=source)
