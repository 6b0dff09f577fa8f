import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest

from bloomkit import Bitmap, BloomError, BloomFilter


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


def test_one_thread_is_told_that_a_key_is_new():
    bloom, keys = BloomFilter(1e5, 1e-12), np.arange(100_000)
    masks = run_together(
        lambda: bloom.insert_new(keys[::-1])[::-1],
        lambda: bloom.insert_new(keys.tolist()),
        lambda: [bloom.add(key) for key in keys],
    )
    assert (np.sum(masks, axis=0) == 1).all()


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
def test_a_child_forked_during_a_batch_does_not_hang(method):
    bloom, keys, outcomes = BloomFilter(1e6), np.arange(1_000_000), set()

    def fork():
        for _ in range(8):
            if (child := os.fork()) == 0:
                try:
                    os._exit(0 if bloom.add("child") else 1)
                except BloomError:
                    os._exit(2)
            outcomes.add(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    bloom.contains(keys)
    while_running(fork, lambda: getattr(bloom, method)(keys))
    assert outcomes <= ({0} if method == "contains" else {0, 2})


def test_python_may_exit_during_a_daemon_threads_batch():
    program = """
import array, threading, time, bloomkit
bloom, keys = bloomkit.BloomFilter(1e5), array.array("q", range(100_000))
def forever(call):
    while True:
        call()
for call in lambda: bloom.insert(keys), lambda: bytes(bloom), lambda: bloom.update(list(keys)):
    threading.Thread(target=forever, args=[call], daemon=True).start()
time.sleep(0.05)
"""
    for _ in range(3):
        subprocess.run([sys.executable, "-c", program], check=True)
