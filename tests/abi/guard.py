"""Checks a built libbloomkit.so against the promises of its ABI. `./dev abi` runs it."""

import argparse
import re
import sys
from pathlib import Path
from typing import Callable

import baseline
from api import Api, Broken, run

STRICT = ["-Wall", "-Wextra", "-pedantic-errors"]
LANGUAGES = [("gcc", "-xc", "-std=c99", "-Wstrict-prototypes"), ("g++", "-xc++", "-std=c++11")]
# A uint64_t is aligned to 4 bytes on the first, and to 8 on the others.
LAYOUT_TARGETS = ["i686-linux-gnu", "arm-linux-gnueabihf", "x86_64-linux-gnu"]


def require_same(found: set[str], where: str, scripted: set[str]) -> None:
    faults = [f"{name} is in {where}, but not in src/bloomkit.map" for name in found - scripted]
    faults += [f"{name} is in src/bloomkit.map, but not in {where}" for name in scripted - found]
    if faults:
        raise Broken("\n".join(sorted(faults)))


def check_exports(api: Api) -> None:
    """headers, exports and Debian's symbols file agree with the version script"""
    nodes = api.scripted_functions()
    require_same(api.declared_functions(), "the headers", set(nodes))
    require_same(api.exports(), "the library", {f"{name}@@{nodes[name]}" for name in nodes})
    # The symbols file takes whole nodes, so it repeats no function.
    symbols = (api.root / "cmake/debian/libbloomkit1.symbols").read_text()
    packaged = set(re.findall(r"^ \(symver\)(\S+)", symbols, re.MULTILINE))
    require_same(packaged, "the symbols file", set(nodes.values()))


def check_dependencies(api: Api) -> None:
    """the library needs libc and libm alone"""
    needed = re.findall(r"NEEDED +(\S+)", run("objdump", "--private-headers", api.library))
    if others := set(needed) - {"libc.so.6", "libm.so.6"}:
        raise Broken(f"it needs {', '.join(sorted(others))}")


def check_self_calls(api: Api) -> None:
    """the library never uses its exported names, which a program may define too"""
    relocated = set(re.findall(r"\w+", run("objdump", "--dynamic-reloc", api.library)))
    if used := relocated & api.declared_functions():
        raise Broken(f"it uses {', '.join(sorted(used))}")


def check_headers(api: Api) -> None:
    """each header compiles alone as C99 and C++11, and all do beside X11's macros"""
    x11 = "#include <X11/Xlib.h>\n#include <X11/Xutil.h>\n"
    ours = "#include <bloomkit/bloom.h>\n"
    # The typedef is because C forbids a file that declares nothing.
    alone = [f"#include <bloomkit/{header.name}>\ntypedef int any;\n" for header in api.headers]
    for language in LANGUAGES:
        for source in [*alone, x11 + ours, ours + x11]:
            api.compile(source, *language, *STRICT)


def check_padding(api: Api) -> None:
    """public structs have no padding on 32 or 64 bits"""
    # Clang lays a struct out, and so warns, only once it is asked for the size.
    sizes = " + ".join(f"sizeof({struct})" for struct in api.structs())
    source = f"#include <bloomkit/bloom.h>\nchar all[{sizes}];\n"
    for target in LAYOUT_TARGETS:
        api.compile(source, "clang", "-xc", f"--target={target}", "-ffreestanding", "-Wpadded")


CHECKS: list[Callable[[Api], None]] = [
    check_exports,
    check_dependencies,
    check_self_calls,
    check_headers,
    check_padding,
    baseline.check_types,
    baseline.check_constants,
]


def passes(check: Callable[[Api], None], api: Api) -> bool:
    try:
        check(api)
    except Broken as fault:
        print(f"FAILED  {check.__doc__}\n{fault}")
        return False
    print(f"ok      {check.__doc__}")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the source tree")
    parser.add_argument("library", type=Path, help="built by GCC, with debug information")
    parser.add_argument("--update", action="store_true", help="renew the baseline first")
    arguments = parser.parse_args()
    api = Api(arguments.root, arguments.library)
    if arguments.update:
        baseline.update(api)
    results = [passes(check, api) for check in CHECKS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
