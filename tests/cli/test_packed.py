"""Compressed files and archives."""

import bz2
import gzip
import io
import lzma
import shutil
import subprocess
import zipfile

from support import BOM, CommandTest, keys, read, write


def zipped(members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in members.items():
            writer.writestr(name, content)
    return archive.getvalue()


def through(tool):
    return lambda text: subprocess.check_output([tool, "-c"], input=text)


def seven_zipped(text):
    write("member", text)
    subprocess.run(["bsdtar", "-cf", "packed", "--format=7zip", "member"], check=True)
    return read("packed")


COMPRESSORS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress}
COMPRESSORS |= {tool: through(tool) for tool in ("zstd", "lz4") if shutil.which(tool)}
ARCHIVERS = {"zip": lambda text: zipped({"list.txt": text})}
if shutil.which("bsdtar"):
    ARCHIVERS["7z"] = seven_zipped
PACKERS = {**COMPRESSORS, **ARCHIVERS}


class Packed(CommandTest):
    def test_each_gives_the_file_of_the_plain_list(self):
        write("keys", keys(1000))
        self.ok("build keys -o plain --keys 1000")
        for name, pack in PACKERS.items():
            write(name, pack(keys(1000)))
            self.ok(f"build {name} -o f --keys 1000")
            self.assertEqual(read("f"), read("plain"), name)
        if len(PACKERS) < 7:
            self.skipTest(f"there were tools to try only {', '.join(PACKERS)}")

    def test_more_than_the_buffers_hold(self):
        text = keys(120_000)
        write("keys.gz", gzip.compress(text, 1))
        self.assertTrue(self.ok("dedupe keys.gz keys.gz") == text)
        self.ok("build keys.gz -o f")
        self.assertEqual(self.ok("query -q f keys.gz"), b"")
        self.assert_holds("f", text)

    def test_streams_end_to_end_and_empty_ones(self):
        for name, pack in COMPRESSORS.items():
            write(name, pack(b"a\nb") + pack(b"c\nd\n"))
            self.assertEqual(self.ok(f"dedupe {name}"), b"a\nbc\nd\n")
        for pack in (gzip.compress, bz2.compress, lzma.compress, lambda _: zipped({})):
            write("empty", pack(b""))
            self.assertEqual(self.ok("dedupe empty"), b"")

    def test_each_member_is_a_file_of_its_own(self):
        members = {"a": b"1\n2", "folder/": b"", "folder/é": BOM + b"3\r\n", "empty": b""}
        members |= {"wide": "4".encode("utf-16"), "__MACOSX/._a": b"\0", "folder/.DS_Store": b"\0"}
        write("all.zip", zipped(members))
        self.assertEqual(self.ok("dedupe all.zip"), b"1\n2\n3\r\n4\n")
        write("all.zip", zipped({"a": b"1\n", "b": b"2\nx\n"}))
        self.refused("dedupe --ints all.zip", "all.zip: b: line 2: 'x'")

    def test_a_cut_file_is_an_error(self):
        self.ok("build -o f")
        for name, pack in PACKERS.items():
            whole = pack(keys(300))
            for size in (10, len(whole) // 2, len(whole) - 8, len(whole) - 4, len(whole) - 1):
                write(name, whole[:size])
                with self.subTest(name, size=size):
                    self.refused(f"add f {name}", f"{name}: ", "cut or damaged")

    def test_a_damaged_file_is_an_error(self):
        self.ok("build -o f")
        stored = gzip.compress(keys(300), 0).replace(b"/17\n", b"/71\n")
        damaged = {"checksum": stored}
        for name, pack in PACKERS.items():
            whole = bytearray(pack(keys(300)))
            whole[len(whole) // 3] ^= 1
            damaged[name] = whole
        for name, pack in COMPRESSORS.items():
            damaged[f"second-{name}"] = pack(keys(10)) + b"?" + pack(keys(10))[1:]
        damaged["directory"] = zipped({"a": b"1\n"}).replace(b"PK\1\2", b"PK\1\6")
        for name, content in damaged.items():
            write(name, content)
            with self.subTest(name):
                self.refused(f"add f {name}", f"{name}: ")

    def test_what_is_not_unpacked_is_refused(self):
        for name, pack in COMPRESSORS.items():
            self.refused("build -o f", f"{name} -dc", text=pack(keys(10)))
        write("nested.zip", zipped({"a.gz": gzip.compress(b"a\n")}))
        self.refused("build -o f nested.zip", "nested.zip: a.gz: ", "gzip")
        write("book.xlsx", zipped({"[Content_Types].xml": b"<Types/>"}))
        self.refused("build -o f book.xlsx", "save it as CSV")

    def test_text_that_resembles_a_signature(self):
        for text in (b"key-1AY&SY\n", b"BZh\n", b"BZh9\n", b"PK\n", b"7z\n"):
            write("keys", text)
            self.assertEqual((self.ok("dedupe keys"), self.ok("dedupe", text)), (text, text))
