import functools
import itertools
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest

from bloomkit import Bitmap, BloomFilter


@pytest.fixture
def switch_interval():
    before = sys.getswitchinterval()
    yield sys.setswitchinterval
    sys.setswitchinterval(before)


def run_together(*jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


def while_running(job, work):
    """Calls `work` again and again, until `job` returns."""
    done = threading.Event()

    def run():
        try:
            job()
        finally:
            done.set()

    def repeat():
        while not done.is_set():
            work()

    run_together(run, repeat)


@pytest.mark.parametrize(
    "make",
    [BloomFilter, lambda: BloomFilter(1e6), lambda: BloomFilter.cuckoo(1e6), lambda: Bitmap(1e6)],
)
def test_no_key_is_lost(make, switch_interval):
    switch_interval(1e-4)
    shared, keys = make(), np.arange(800_000).reshape(4, 10, -1)

    def writer(parts, insert):
        def write():
            for part in parts:
                insert(part)
                assert shared.contains(part).all()

        return write

    writers = [
        writer(keys[0], shared.insert),
        writer(keys[1], lambda part: shared.update(part.tolist())),
        writer(keys[2], lambda part: shared.insert_new(pa.array(part, pa.int32()))),
        writer(keys[3], lambda part: [shared.add(key) for key in part.tolist()]),
    ]
    while_running(lambda: run_together(*writers), lambda: pickle.loads(pickle.dumps(shared.copy())))
    assert shared.contains(keys.ravel()).all()


def test_one_thread_is_told_that_a_key_is_new(switch_interval):
    switch_interval(1e-5)
    keys, barrier = np.arange(100_000), threading.Barrier(3)
    listed = keys.tolist()

    def race(insert_new, bloom):
        barrier.wait()
        return insert_new(bloom)

    ways = [
        lambda bloom: bloom.insert_new(keys[::-1])[::-1],
        lambda bloom: bloom.insert_new(listed),
        lambda bloom: [bloom.add(key) for key in listed],
    ]
    overlaps = 0
    for _ in range(1000):
        bloom = BloomFilter(1e5, 1e-12)
        masks = run_together(*(functools.partial(race, way, bloom) for way in ways))
        assert (np.sum(masks, axis=0) == 1).all()
        overlaps += 0 < sum(masks[2]) < len(keys)  # a batch came amid the single calls
        if overlaps == 5:
            break
    assert overlaps == 5


@pytest.mark.parametrize("form", [list, set, iter, np.array, lambda keys: pa.chunked_array([keys])])
@pytest.mark.parametrize("make", [lambda: BloomFilter(1e5, 1e-9), lambda: Bitmap(1e5)])
def test_a_batch_is_one_step(make, form, switch_interval):
    switch_interval(1e-5)
    shared, keys = make(), list(range(40_000))
    halves = keys[:20_000], keys[20_000:]

    def write():
        for _ in range(8):
            shared.insert(form(keys))
            shared.clear()
            if form is not iter:
                shared.update(*map(form, halves))
                shared.clear()

    def read():
        assert shared.contains(form(keys)).sum() in (0, len(keys))

    while_running(write, read)


def test_an_iterator_may_wait_for_a_thread_that_uses_the_filter():
    bloom, keys = BloomFilter(), queue.Queue(1)

    def produce():
        for key in range(5000):
            bloom.add(-key)
            keys.put(key)
        keys.put(None)

    run_together(produce, lambda: bloom.update(iter(keys.get, None)))
    assert bloom.contains(range(-4999, 5000)).all()


def test_an_array_of_a_bitmap_has_the_values_that_were_always_there(switch_interval):
    switch_interval(1e-5)
    bits = Bitmap(1e6, [999_999])

    def read():
        for _ in range(300):
            assert bits.to_array()[-1] == 999_999

    lower = iter(range(999_999))
    while_running(read, lambda: bits.add(next(lower, 0)))


def test_bitmaps_of_differing_capacities_combine_in_one_step(switch_interval):
    switch_interval(1e-5)
    total = Bitmap(1)

    def add(first):
        for value in range(first, 2000, 4):
            other = Bitmap(value + 1, [value])
            assert total.__ior__(other).intersection_count(other) == 1
            total.update(other)

    run_together(*(lambda first=first: add(first) for first in range(4)))
    assert list(total) == list(range(2000))


def test_a_bitmap_is_read_in_one_state(switch_interval):
    switch_interval(1e-5)
    bits, flip, two = Bitmap(9, [1]), Bitmap(9, [2, 3]), Bitmap(9, [1, 2])

    def read():
        for _ in range(500):
            assert bits != two and two != bits
            assert repr(bits) in ("<Bitmap: {1}, capacity 9>", "<Bitmap: {1, 2, 3}, capacity 9>")
            assert not bits ^ bits and not bits < bits

    while_running(read, lambda: bits.__ixor__(flip))


def test_readers_do_not_starve_a_writer():
    bloom, keys = BloomFilter(1e5), np.arange(200_000)

    def write():
        while_running(lambda: [bloom.add(key) for key in range(50)], lambda: bloom.contains(keys))

    while_running(write, lambda: bloom.contains(keys))
    assert bloom.contains(range(50)).all()


def huge_column():
    """Ten billion fours in very little memory, and then a six."""
    fours = pa.repeat(pa.scalar(4, pa.int8()), 10**6)
    return pa.chunked_array([fours] * 10**4 + [pa.array([6], pa.int8())])


def huge_array():
    """Zeros, which take no memory until they are written, and then a six."""
    keys = np.zeros(10**9, np.int8)
    keys[-1] = 6
    return keys


def huge_iterator():
    return itertools.chain(itertools.repeat(4, 10**9), [6])


@pytest.mark.parametrize("make", [BloomFilter, lambda: Bitmap(10)])
@pytest.mark.parametrize(
    "method, huge", [("update", huge_array), ("update", huge_column), ("insert", huge_iterator)]
)
def test_a_signal_stops_a_huge_batch_and_may_use_the_object(make, method, huge):
    shared, keys = make(), huge()

    def interrupt(*_):
        shared.add(5)
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
    pytest.raises(KeyboardInterrupt, getattr(shared, method), keys)
    signal.signal(signal.SIGVTALRM, before)
    assert run_together(lambda: 5 in shared) == [True]
    assert 6 not in shared  # the last key was never reached
    assert (0 in shared or 4 in shared) == (method == "update")


def test_merges_in_both_directions_do_not_deadlock():
    a, b = BloomFilter(1e5), BloomFilter(1e5)
    a.add("a")
    b.add("b")
    run_together(
        *(lambda x=x, y=y: [x.merge(y) for _ in range(500)] for x, y in [(a, b), (b, a)] * 2)
    )
    assert bytes(a) == bytes(b)


def test_memory_that_is_freed_is_never_read(switch_interval):
    switch_interval(1e-4)
    bloom, bits, probes = BloomFilter(1e6), Bitmap(1e7), np.arange(0, 10**7, 100)

    def replace():
        for size in [10, 10**7] * 50:
            bloom.__init__(size)
            bits.resize(size)

    def read():
        assert not bloom.contains(probes).any() and not bits.contains(probes).any()
        assert not bits.rank_many(probes).any()

    while_running(replace, read)


@pytest.mark.parametrize("form", [np.asarray, pa.array, np.ndarray.tolist])
def test_other_threads_run_during_a_large_batch(form, switch_interval):
    # For an array, only the batch's own release of the GIL can let the watcher in.
    switch_interval(1e-4 if form is np.ndarray.tolist else 100)
    keys = np.arange(1_000_000)
    bloom, batch, out = BloomFilter(1e6), form(keys), np.zeros(len(keys), bool)
    bloom.insert(keys)
    caught, stop = threading.Event(), threading.Event()

    def watch():
        while not stop.wait(0.0002):
            if out[0] and not out[-1]:
                caught.set()

    watcher = threading.Thread(target=watch)
    watcher.start()
    for _ in range(3000):
        memoryview(out).cast("B")[:] = bytes(len(out))  # NumPy's fill would release the GIL
        bloom.contains(batch, out)
        if caught.is_set():
            break
    stop.set()
    watcher.join()
    assert caught.is_set()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["contains", "insert"])
@pytest.mark.parametrize("is_live", [False, True])
def test_a_child_that_is_forked_during_a_batch_can_use_the_filter(method, is_live, tmp_path):
    bloom = BloomFilter.shared(tmp_path / "live", 1e6) if is_live else BloomFilter()
    keys = np.arange(500_000)

    def fork():
        for _ in range(5):
            if (child := os.fork()) == 0:
                works = False
                try:
                    bloom.add("child")
                    works = "child" in bloom and bloom.copy().contains(keys[:1000]).all()
                finally:
                    os._exit(0 if works else 1)
            assert os.waitpid(child, 0)[1] == 0

    bloom.insert(keys[:1000])
    while_running(fork, lambda: getattr(bloom, method)(keys))


def test_python_may_exit_during_a_daemon_threads_batch():
    program = """
import array, sys, threading, time, bloomkit
bloom, keys = bloomkit.BloomFilter(1e5), array.array("q", range(100_000))
def forever(call):
    while True:
        call()
for call in lambda: bloom.insert(keys), lambda: bytes(bloom), lambda: bloom.update(list(keys)):
    threading.Thread(target=forever, args=[call], daemon=True).start()
class UsesItLast:
    def __del__(self, bloom=bloom):
        bloom.add(1)
sys.last = UsesItLast()
time.sleep(0.05)
"""
    for _ in range(3):
        subprocess.run([sys.executable, "-c", program], check=True)
