"""The committed record of the ABI: types and functions for abidiff, and the constants' values."""

import re
import tempfile
from xml.etree import ElementTree

from api import Api, Broken, run

TYPES = "tests/abi/baseline.abi"
CONSTANTS = "tests/abi/constants.txt"

# Only what the headers show, and nothing about where or when it was built.
ABIDW_OPTIONS = """--drop-private-types --exported-interfaces-only --no-corpus-path
    --no-comp-dir-path --no-show-locs --short-locs --no-architecture --no-elf-needed
    --no-parameter-names --type-id-style hash""".split()


def describe(api: Api) -> str:
    text = run("abidw", *ABIDW_OPTIONS, "--headers-dir", api.include / "bloomkit", api.library)
    # abidiff passes over a function that has no debug information, whatever became of it.
    unseen = api.exports() - set(re.findall(r"elf-symbol-id='(.*?)'", text))
    if unseen:
        raise Broken(f"no debug information for {', '.join(sorted(unseen))}")
    return text


def update(api: Api) -> None:
    (api.root / TYPES).write_text(describe(api))
    lines = [f"{name} {value}\n" for name, value in api.constants().items()]
    (api.root / CONSTANTS).write_text("".join(lines))


def drop_appended_fields(present: ElementTree.Element, recorded: ElementTree.Element) -> None:
    """Cuts each size-prefixed struct back to its recorded size, as an old caller sees it.

    An abidiff suppression would also hide any other change to a struct that has grown.
    """
    sizes = {
        struct.get("name"): int(struct.attrib["size-in-bits"])
        for struct in recorded.iter("class-decl")
        if struct.find("data-member[1]/var-decl[@name='struct_size']") is not None
    }
    for struct in present.iter("class-decl"):
        size = sizes.get(struct.get("name"))
        if size is None or int(struct.get("size-in-bits", 0)) <= size:
            continue
        struct.set("size-in-bits", str(size))
        for field in struct.findall("data-member"):
            if int(field.attrib["layout-offset-in-bits"]) >= size:
                struct.remove(field)


def field_offsets(corpus: ElementTree.Element) -> set[str]:
    return {
        f"{struct.get('name')}.{field[0].get('name')} at bit {field.get('layout-offset-in-bits')}"
        for struct in corpus.iter("class-decl")
        for field in struct.findall("data-member")
    }


def check_types(api: Api) -> None:
    """abidiff finds no break against the baseline"""
    recorded = ElementTree.parse(api.root / TYPES).getroot()
    present = ElementTree.fromstring(describe(api))
    drop_appended_fields(present, recorded)
    with tempfile.NamedTemporaryFile(suffix=".abi") as file:
        ElementTree.ElementTree(present).write(file.name)
        run("abidiff", "--no-default-suppression", "--no-added-syms", api.root / TYPES, file.name)
    # abidiff takes a renamed field as harmless, and so too one that has taken another's place.
    if lost := field_offsets(recorded) - field_offsets(present):
        raise Broken(f"no longer there: {', '.join(sorted(lost))}")


def check_constants(api: Api) -> None:
    """constants keep their values"""
    source = "#include <bloomkit/bloom.h>\n"
    for line in (api.root / CONSTANTS).read_text().splitlines():
        name, value = line.split(maxsplit=1)
        source += f'static_assert({name} == ({value}), "{name} was {value}");\n'
    api.compile(source, "g++", "-xc++")
