"""Compressed files and archives."""

import bz2
import ctypes
import ctypes.util
import gzip
import io
import lzma
import shutil
import struct
import subprocess
import unittest
import zipfile
import zlib
from pathlib import Path

from support import BOM, CommandTest, keys, read, write


def zipped(members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in members.items():
            writer.writestr(name, content)
    return archive.getvalue()


def through(tool, *options):
    return lambda text: subprocess.check_output([tool, "-cq", *options], input=text)


def flushed_lz4(pieces):
    """One frame of linked blocks, from liblz4 itself, with a flush after each piece."""
    library = ctypes.CDLL(ctypes.util.find_library("lz4"))
    context, room = ctypes.c_void_p(), ctypes.create_string_buffer(1 << 18)
    library.LZ4F_createCompressionContext(ctypes.byref(context), 100)

    def call(name, *arguments):
        size = getattr(library, name)(context, room, ctypes.c_size_t(len(room)), *arguments, None)
        assert size >= 0, name
        return room.raw[:size]

    frame = call("LZ4F_compressBegin")
    for piece in pieces:
        frame += call("LZ4F_compressUpdate", piece, ctypes.c_size_t(len(piece)))
        frame += call("LZ4F_flush")
    return frame + call("LZ4F_compressEnd")


def flushed_zstd(pieces):
    class Span(ctypes.Structure):
        _fields_ = (("bytes", ctypes.c_char_p), ("size", ctypes.c_size_t), ("at", ctypes.c_size_t))

    library = ctypes.CDLL(ctypes.util.find_library("zstd"))
    library.ZSTD_createCCtx.restype = ctypes.c_void_p
    context, room = ctypes.c_void_p(library.ZSTD_createCCtx()), ctypes.create_string_buffer(1 << 20)
    out = Span(ctypes.cast(room, ctypes.c_char_p), len(room))
    flush, end = 1, 2
    for piece, ending in [*((piece, flush) for piece in pieces), (b"", end)]:
        spans = ctypes.byref(out), ctypes.byref(Span(piece, len(piece)))
        assert library.ZSTD_compressStream2(context, *spans, ending) == 0
    return room.raw[: out.at]


def flushed_gzip(pieces):
    writer = zlib.compressobj(wbits=31)
    blocks = [writer.compress(piece) + writer.flush(zlib.Z_SYNC_FLUSH) for piece in pieces]
    return b"".join(blocks) + writer.flush()


def needs(*tools):
    return unittest.skipUnless(all(map(shutil.which, tools)), f"it needs {', '.join(tools)}")


def run(command, text=b""):
    subprocess.run(command.split(), input=text, check=True, stdout=subprocess.DEVNULL)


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

    def test_a_small_one_is_counted_to_size_the_filter(self):
        write("keys.gz", gzip.compress(keys(20_000)))
        self.ok("build keys.gz -o f")
        self.assertLess(8 * self.info("f")["size"], 13.6 * 20_000)

    def test_more_than_the_buffers_hold(self):
        text = keys(120_000)
        write("keys.gz", gzip.compress(text, 1))
        self.assertTrue(self.ok("dedupe keys.gz keys.gz") == text)
        self.ok("build keys.gz -o f")
        self.assertEqual(self.ok("query -q f keys.gz"), b"")
        self.assert_holds("f", text)

    def assert_reads(self, packed, text, options=""):
        write("packed", packed)
        self.assertTrue(self.ok(f"dedupe {options} packed") == text)
        self.assertTrue(self.ok(f"dedupe {options}", packed) == text)

    def test_from_pipes_and_within_archives(self):
        text = keys(30_000)
        for pack in COMPRESSORS.values():
            self.assert_reads(pack(text), text)
            write("nested.zip", zipped({"a": pack("é\n".encode("utf-16")), "b": b"b\n"}))
            self.assertEqual(self.ok("dedupe nested.zip"), "é\nb\n".encode())

    @needs("gzip", "bzip2", "xz", "zstd", "lz4")
    def test_what_each_tool_can_write(self):
        text = keys(10_000)
        for command in ("gzip -1", "bzip2 -1", "xz -T2 --block-size=64k", "xz --check=none",
                        "zstd --long=31", "zstd --no-check", "lz4 -BD -B4 -BX"):  # fmt: skip
            with self.subTest(command):
                self.assert_reads(through(*command.split())(text), text)
        self.refused("dedupe", "legacy lz4", "unpack it first", text=through("lz4", "-l")(text))

    @needs("zstd", "lz4")
    def test_writers_that_flush_often(self):
        text = keys(3000)
        pieces = [text[start : start + 4000] for start in range(0, len(text), 4000)]
        for pack in (flushed_lz4, flushed_zstd, flushed_gzip):
            with self.subTest(pack.__name__):
                self.assert_reads(pack(pieces), text, "--binary")

    def test_a_live_pipe_gives_what_was_flushed(self):
        process = self.start("dedupe")
        writer = zlib.compressobj(wbits=31)
        for line in (b"a\n", b"b\n"):
            self.exchange(process, writer.compress(line) + writer.flush(zlib.Z_SYNC_FLUSH), line)

    def test_frames_that_are_empty_skippable_or_padded(self):
        skippable = struct.pack("<II", 0x184D2A5B, 3) + b"abc"
        for name, pack in COMPRESSORS.items():
            for before in (pack(b""), skippable, pack(b"") + bytes(100_000)):
                with self.subTest(name, before=before[:8]):
                    self.assert_reads(before + pack(b"a\n") + skippable + pack(b"b"), b"a\nb\n")

    @needs("zstd")
    def test_a_dictionary_is_named(self):
        for number in range(20):
            write(f"sample{number}", keys(100 * number, 100 * number + 100))
        run("zstd -q --maxdict=1000 -o words --train " + " ".join(map(str, Path().iterdir())))
        self.refused("dedupe", "uses a dictionary", text=through("zstd", "-D", "words")(keys(9)))

    def test_zips_that_libarchive_stumbles_on(self):
        with zipfile.ZipFile("empty.zip", "w", zipfile.ZIP_LZMA) as writer:
            for name, content in (("a", b"a\n"), ("none", b""), ("b", b"b\n")):
                writer.writestr(name, content)
        self.assertEqual(self.ok("dedupe empty.zip"), b"a\nb\n")
        for size in (16_000, 20_000, 65_535):
            with zipfile.ZipFile("long.zip", "w") as writer:
                writer.writestr("a", keys(1000))
                writer.comment = b"x" * size
            result = self.call("dedupe long.zip")  # a later libarchive may read them all
            if size == 16_000 or result.returncode == 0:
                self.assertTrue(result.stdout == keys(1000))
            else:
                self.refused("dedupe long.zip", "a comment of over 16,000 bytes; unpack it first")

    @needs("7zz", "zip")
    def test_members_that_were_packed_from_a_pipe(self):
        run("7zz a -silist.txt x.7z", b"a\nb\n")
        run("7zz a -silist.txt x.zip", b"a\nb\n")
        run("zip -q y.zip -", b"a\nb\n")
        write("z.zip", subprocess.check_output(["zip", "-q"], input=b"a\nb\n"))
        for name in ("x.7z", "x.zip", "y.zip", "z.zip"):
            self.assertEqual(self.ok(f"dedupe {name}"), b"a\nb\n", name)

    @needs("7zz")
    def test_a_sound_archive_is_read_or_its_method_is_named(self):
        write("list", keys(3000))
        for options, cause in {
            "a.zip -mm=Deflate64": "uses Deflate64; unpack it first",
            "b.7z -m0=Deflate64": "uses Deflate64; unpack it first",
            "c.zip -psecret": "uses encryption",
            "d.7z -psecret": "uses encryption",
            "e.7z -psecret -mhe": "uses encryption",
        }.items():
            run(f"7zz a {options} list")
            self.refused(["dedupe", options.split()[0]], cause)
        methods = [f"-tzip -mm={name}" for name in ("Copy", "BZip2", "LZMA", "PPMd", "XZ")]
        methods += [f"-t7z -m0={name}" for name in ("Copy", "BZip2", "LZMA", "PPMd", "Deflate")]
        methods += [f"-t7z -mf={name}" for name in ("BCJ", "BCJ2", "ARM", "Delta:4")]
        for number, options in enumerate(methods):
            run(f"7zz a {options} {number}.packed list")
            result = self.call(f"dedupe {number}.packed")
            with self.subTest(options, error=result.stderr):
                self.assertTrue(result.stdout == keys(3000) or b"unpack it first" in result.stderr)

    def test_names_that_are_not_ascii(self):
        members = {"données.txt": b"1\n", "__MACOSX/._données.txt": b"\0", "._é": b"\0"}
        write("a.zip", zipped(members))
        self.assertEqual(self.ok("dedupe a.zip"), b"1\n")
        self.refused("dedupe a.zip --type ipv4", "a.zip: données.txt: line 1")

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
        self.refused("build -o f", "zip data", "name it", text=zipped({"a": b"a\n"}))
        self.refused("build -o f", "compressed twice", text=gzip.compress(lzma.compress(b"a\n")))
        self.refused("build -o f", "compress (.Z)", text=b"\x1f\x9d\x90a\x14")
        write("nested.zip", zipped({"a.zip": zipped({"a": b"a\n"})}))
        self.refused("build -o f nested.zip", "nested.zip: a.zip: ", "unpack it first")
        write("book.xlsx", zipped({"[Content_Types].xml": b"<Types/>"}))
        self.refused("build -o f book.xlsx", "save it as CSV")

    def test_text_that_resembles_a_signature(self):
        for text in (b"key-1AY&SY\n", b"BZh\n", b"BZh9\n", b"PK\n", b"7z\n"):
            write("keys", text)
            self.assertEqual((self.ok("dedupe keys"), self.ok("dedupe", text)), (text, text))
