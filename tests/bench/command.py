"""Times the bloomkit command beside the tools that people use for the same jobs.

Each run is a whole process that reads a cached file and prints into a pipe, which is drained
without a copy. The two sides take turns, and the median counts. A first run of each, not timed,
keeps its output, to check that both did the same work.

Some virtual machines hand free memory back to their host, and then take seconds for each GiB that
is touched again. So that this is not what gets timed, as much memory as a command needs is touched
just before it runs, for both sides alike; --cold leaves that out.
"""

import argparse
import filecmp
import mmap
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

RATE = 0.01
CHUNK = 100_000
REPEATS = CHUNK // 5  # a fifth of the lines that dedupe sees are repeats
LINES = [100_000, 2_000_000]
MOST_RECORDS = 500_000  # for the jobs on fields and compressed files, whose peers are slow
TOOLS = "bloom gawk time runiq mlr jq bzip2 xz zstd lz4 bsdtar unzip 7zz".split()
ENVIRONMENT = {**os.environ, "LC_ALL": "C"}

Command = list[str | Path]


@dataclass(frozen=True)
class Job:
    name: str
    ours: Command
    peer_name: str
    peer: Command
    keys: Path  # standard input, for a command that does not name it
    agree: Callable[[Path, Path], bool]  # given our output and the peer's


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def url_chunks(chunks: range) -> Iterator[list[str]]:
    """Distinct URLs of about 60 bytes; a chunk's number alone decides its content."""
    letters = random.Random(0)
    words = [
        "".join(letters.choices("abcdefghijklmnopqrstuvwxyz", k=letters.randint(3, 14)))
        for _ in range(50_000)
    ]
    for chunk in chunks:
        picks = iter(random.Random(chunk).choices(words, k=3 * CHUNK))
        yield [
            f"https://www.{host}.com/{folder}/{page}?id={chunk * CHUNK + i}\n"
            for i, (host, folder, page) in enumerate(zip(picks, picks, picks))
        ]


def integer_chunks(chunks: range) -> Iterator[list[str]]:
    """From the whole 32-bit range, which is the bitmap's worst case."""
    for chunk in chunks:
        source = random.Random(chunk)
        yield [f"{source.getrandbits(32)}\n" for _ in range(CHUNK)]


def with_repeats(chunks: Iterator[list[str]]) -> Iterator[list[str]]:
    source = random.Random(1)
    earlier: list[str] = []
    for lines in chunks:
        del lines[-REPEATS:]
        earlier += lines[: REPEATS // 2]
        lines += source.choices(earlier, k=REPEATS)
        source.shuffle(lines)
        yield lines


def generate(path: Path, chunks: Iterator[list[str]]) -> Path:
    if not path.exists():
        draft = path.with_suffix(".part")
        with draft.open("w") as file:
            for lines in chunks:
                file.write("".join(lines))
        draft.rename(path)
    return path


def output_of(command: Command, keys: Path) -> bytes:
    with keys.open("rb") as stdin:
        return subprocess.check_output(command, stdin=stdin, env=ENVIRONMENT)


def count_lines(path: Path) -> int:
    return int(output_of(["wc", "-l"], path))


def same_bytes(ours: Path, peer: Path) -> bool:
    return filecmp.cmp(ours, peer, shallow=False)


def same_but_for_quotes(ours: Path, peer: Path) -> bool:
    return ours.read_bytes().replace(b'"', b"") == peer.read_bytes().replace(b'"', b"")


def visits_of(work: Path, lines: int) -> Path:
    return generate(work / f"visits-{lines}.txt", with_repeats(url_chunks(range(lines // CHUNK))))


def records_of(visits: Path, suffix: str, header: str, form: str) -> Path:
    """A record of about 100 bytes for each visit, whose second field is the URL."""

    def chunks() -> Iterator[list[str]]:
        yield [header]
        with visits.open() as urls:
            for number, url in enumerate(urls):
                yield [form % (number, url[:-1], 1_700_000_000 + number // 50, number % 9973)]

    return generate(visits.with_suffix(suffix), chunks())


def field_jobs(bloomkit: Path, work: Path, lines: int) -> Iterator[Job]:
    visits = visits_of(work, lines)
    header = "id,url,time,agent\n"
    tsv = records_of(visits, ".tsv", "", "%d\t%s\t%d\tcrawler %d\n")
    gawk: Command = ["gawk", "-F\t", "!seen[$2]++", tsv]
    yield Job("dedupe -f", [bloomkit, "dedupe", "-f", "2", tsv], "gawk", gawk, tsv, same_bytes)

    for name, suffix, form in [
        ("dedupe --csv", ".csv", "%d,%s,%d,crawler %d\n"),
        ("dedupe --csv, all quoted", ".quoted.csv", '"%d","%s","%d","crawler %d"\n'),
    ]:
        csv = records_of(visits, suffix, header, form)
        ours: Command = [bloomkit, "dedupe", "--csv", "-f", "url", csv]
        miller: Command = ["mlr", "--csv", "--infer-none", "head", "-n", "1", "-g", "url", csv]
        yield Job(name, ours, "mlr head -g", miller, csv, same_but_for_quotes)

    form = '{"id":%d,"url":"%s","time":%d,"agent":"crawler %d"}\n'
    jsonl = records_of(visits, ".jsonl", "", form)
    script = """jq -r .url "$0" | paste - "$0" | gawk -F'\\t' '!seen[$1]++ { print $2 }'"""
    ours = [bloomkit, "dedupe", "--jsonl", "-f", "url", jsonl]
    yield Job("dedupe --jsonl", ours, "jq and gawk", ["sh", "-c", script, jsonl], jsonl, same_bytes)


def packed_jobs(bloomkit: Path, work: Path, lines: int) -> Iterator[Job]:
    """The peer is bloomkit itself, behind the format's own tool."""
    visits = visits_of(work, lines)
    for suffix, pack, unpack in [
        ("gz", 'gzip <"$0" >"$1"', "gzip -dc"),
        ("bz2", 'bzip2 <"$0" >"$1"', "bzip2 -dc"),
        ("xz", 'xz -1 <"$0" >"$1"', "xz -dc"),
        ("zst", 'zstd <"$0" >"$1"', "zstd -dc"),
        ("lz4", 'lz4 <"$0" >"$1"', "lz4 -dc"),
        ("zip", 'bsdtar --format=zip -cPf "$1" "$0"', "unzip -p"),
        ("7z", '7zz a -t7z -mx=1 -bso0 -bsp0 "$1" "$0"', "7zz e -so"),
    ]:
        packed = visits.with_suffix(f".{suffix}")
        if not packed.exists():
            draft = visits.with_suffix(".part")
            draft.unlink(missing_ok=True)
            subprocess.run(["sh", "-c", pack, visits, draft], check=True)
            draft.rename(packed)
        piped: Command = ["sh", "-c", f'{unpack} "$0" | "$1" dedupe', packed, bloomkit]
        ours: Command = [bloomkit, "dedupe", packed]
        yield Job(f"dedupe .{suffix}", ours, f"{unpack}, piped", piped, packed, same_bytes)


def line_jobs(bloomkit: Path, work: Path, lines: int) -> list[Job]:
    chunks = lines // CHUNK
    urls = generate(work / f"urls-{lines}.txt", url_chunks(range(chunks)))
    probes = generate(
        work / f"probes-{lines}.txt", url_chunks(range(chunks // 2, chunks // 2 + chunks))
    )
    visits = visits_of(work, lines)
    ints = generate(work / f"ints-{lines}.txt", with_repeats(integer_chunks(range(chunks))))
    present = (chunks - chunks // 2) * CHUNK
    our_file, peer_file = work / f"ours-{lines}.bloom", work / f"peer-{lines}.bloom"

    def hold_every_key(_ours: Path, _peer: Path) -> bool:
        checks: list[Command] = [[bloomkit, "query", our_file], ["bloom", "check", peer_file]]
        found = work / "found.out"
        for check in checks:
            keep_output(check, urls, found)
            if not filecmp.cmp(found, urls, shallow=False):
                return False
        return True

    def found_the_present(*outputs: Path) -> bool:
        most = present + 1.2 * RATE * (lines - present)
        return all(present <= count_lines(output) <= most for output in outputs)

    def same_once_sorted(ours: Path, peer: Path) -> bool:
        return output_of(["sort", "-n"], ours) == peer.read_bytes()

    create: Command = ["bloom", "create", "-n", str(lines), "-p", str(RATE), peer_file]
    sort: Command = ["sort", "-nu", "-S", "50%", f"--parallel={os.cpu_count()}", ints]
    state = work / "state.bloom"
    afresh: Command = ["sh", "-c", 'rm -f "$0"; exec "$@"', state]
    jobs = []
    for kind in [], ["--keys", str(lines)], ["--static"], ["--cuckoo"], ["--counting"]:
        suffix = f" {kind[0]}" if kind else ""
        jobs += [
            Job(f"build{suffix}", [bloomkit, "build", *kind, urls, "-o", our_file],
                "bloom create", create, urls, hold_every_key),
            Job(f"query{suffix}", [bloomkit, "query", our_file, probes],
                "bloom check", ["bloom", "check", peer_file], probes, found_the_present),
        ]  # fmt: skip
    return [
        *jobs,
        Job("dedupe", [bloomkit, "dedupe", visits],
            "gawk '!seen[$0]++'", ["gawk", "!seen[$0]++", visits], visits, same_bytes),
        Job("dedupe", [bloomkit, "dedupe", visits],
            "runiq", ["runiq", "--filter", "quick", visits], visits, same_bytes),
        *(Job(f"dedupe {option[0]}", [*afresh, bloomkit, "dedupe", *option, visits],
              "gawk '!seen[$0]++'", ["gawk", "!seen[$0]++", visits], visits, same_bytes)
          for option in (["--window", "1h"], ["--state", state])),
        Job("dedupe --ints", [bloomkit, "dedupe", "--ints", ints],
            "sort -nu", sort, ints, same_once_sorted),
    ]  # fmt: skip


def make_jobs(bloomkit: Path, work: Path, sizes: list[int]) -> Iterator[tuple[int, Job]]:
    for lines in sizes:
        yield from ((lines, job) for job in line_jobs(bloomkit, work, lines))
    lines = min(max(sizes), MOST_RECORDS)
    for jobs in field_jobs, packed_jobs:
        yield from ((lines, job) for job in jobs(bloomkit, work, lines))


def start(command: Command, keys: Path, stdout: int) -> "subprocess.Popen[bytes]":
    # A child of this process would start with its peak memory, so GNU time is the parent.
    timed: Command = ["time", "-f", "%M", *command]
    with keys.open("rb") as stdin:
        return subprocess.Popen(
            timed, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, env=ENVIRONMENT
        )


def finish(process: "subprocess.Popen[bytes]") -> int:
    """Returns the peak memory in bytes."""
    report = process.communicate()[1].decode()
    if process.returncode != 0:
        sys.exit(f"{process.args!r} failed: {report}")
    return 1024 * int(report.split()[-1])


def keep_output(command: Command, keys: Path, output: Path) -> int:
    with output.open("wb") as stdout:
        return finish(start(command, keys, stdout.fileno()))


def touch_memory(size: int) -> None:
    with mmap.mmap(-1, size + (64 << 20), flags=mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        for offset in range(0, len(memory), mmap.PAGESIZE):
            memory[offset] = 1


def measure(command: Command, keys: Path) -> float:
    with open(os.devnull, "wb") as sink:
        began = time.perf_counter()
        process = start(command, keys, subprocess.PIPE)
        assert process.stdout
        while os.splice(process.stdout.fileno(), sink.fileno(), 1 << 20):
            pass
        finish(process)
        return time.perf_counter() - began


def compare(job: Job, work: Path, runs: int, cold: bool) -> list[Cost]:
    """Ours, then the peer's."""
    commands = job.ours, job.peer
    outputs = work / "ours.out", work / "peer.out"
    peaks = [keep_output(command, job.keys, output) for command, output in zip(commands, outputs)]
    if not job.agree(*outputs):
        sys.exit(f"{job.name}: bloomkit and {job.peer_name} did not do the same work")
    for output in work.glob("*.out"):
        output.unlink()
    os.sync()  # or writing the inputs back would fall into someone's time

    times: list[list[float]] = [[], []]
    for _ in range(runs):
        for command, peak, seconds in zip(commands, peaks, times):
            if not cold:
                touch_memory(peak)
            seconds.append(measure(command, job.keys))
    return [Cost(statistics.median(seconds), peak / 2**20) for seconds, peak in zip(times, peaks)]


def line_count(text: str) -> int:
    lines = int(float(text))
    if lines <= 0 or lines % CHUNK != 0:
        raise argparse.ArgumentTypeError(f"must be a multiple of {CHUNK}")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bloomkit", type=Path, help="the command to time")
    parser.add_argument("work", type=Path, help="a folder for the inputs, which are kept")
    parser.add_argument(
        "--lines", type=line_count, nargs="+", action="extend", help="default: 1e5 and 2e6"
    )
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each side")
    parser.add_argument("--only", nargs="+", metavar="JOB", help="query needs an earlier build")
    parser.add_argument("--cold", action="store_true", help="touch no memory before a run")
    arguments = parser.parse_args()
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        sys.exit(f"please install: {' '.join(missing)}")
    arguments.work.mkdir(parents=True, exist_ok=True)

    print("| job | lines | time | memory | peer | its time | its memory | speed-up | memory ratio |")
    print("|---|--:|--:|--:|---|--:|--:|--:|--:|")
    sizes = arguments.lines or LINES
    for lines, job in make_jobs(arguments.bloomkit.resolve(), arguments.work, sizes):
        if arguments.only and job.name not in arguments.only:
            continue
        ours, peer = compare(job, arguments.work, arguments.runs, arguments.cold)
        print(
            f"| `{job.name}` | {lines:,} | {ours.seconds:.3f} s | {ours.mebibytes:,.0f} MiB "
            f"| `{job.peer_name}` | {peer.seconds:.2f} s | {peer.mebibytes:,.0f} MiB "
            f"| {peer.seconds / ours.seconds:.1f}x | {ours.mebibytes / peer.mebibytes:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
