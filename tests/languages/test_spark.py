"""The Spark recipe, on two executor processes that listen on loopback alone."""

import contextlib
import ipaddress
import json
import os
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.functions import col, concat, lit, when

import bloomkit
import prune_join

KEYS, STEP, PARTITIONS, RATE = 100_000, 10, 8, 0.01


def as_url(number):
    return concat(lit("https://example.org/é/"), number.cast("string"))


class Recipe(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1")
        settings = {
            "spark.master": "local-cluster[2,1,1024]",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.sql.shuffle.partitions": "4",
            "spark.sql.warehouse.dir": str(cls.folder / "warehouse"),
            "spark.eventLog.enabled": "true",
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
            "spark.eventLog.dir": str(cls.folder),
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
            "spark.cores.max": "2",
        }
        cls.spark = cls.enterClassContext(SparkSession.builder.config(map=settings).getOrCreate())
        for module in bloomkit, prune_join:
            cls.spark.sparkContext.addPyFile(module.__file__)

    def table(self, step, make_key):
        """Every `step`th number below KEYS * STEP, and a few null keys."""
        numbers = self.spark.range(-5 * step, KEYS * STEP, step, PARTITIONS)
        return numbers.select(when(col("id") >= 0, make_key(col("id"))).alias("key"), "id")

    def executors_that_reduced(self):
        """Of the first stage of the last treeReduce, which fills the filters; from Spark's log."""
        log = self.folder / f"{self.spark.sparkContext.applicationId}.inprogress"
        for _ in range(100):  # it is written in the background
            events = [json.loads(line) for line in log.read_text().split("\n")[:-1]]
            jobs = [e for e in events if e["Event"] == "SparkListenerJobStart"]
            job = [j for j in jobs if "treeReduce" in j["Properties"].get("callSite.short", "")][
                -1:
            ]
            tasks = [e for e in events if e["Event"] == "SparkListenerTaskEnd"]
            tasks = [t for t in tasks if job and t["Stage ID"] == min(job[0]["Stage IDs"])]
            if len(tasks) == PARTITIONS:
                return {task["Task Info"]["Executor ID"] for task in tasks}
            time.sleep(0.1)
        self.fail("the log has no treeReduce over all the partitions")

    def test_filter_from_two_processes_equals_the_one_from_one(self):
        ids = np.arange(0, KEYS * STEP, STEP)
        urls = pa.array(f"https://example.org/é/{number}" for number in ids)
        for make_key, keys in [(lambda number: number, ids), (as_url, urls)]:
            expected = bloomkit.BloomFilter(KEYS, RATE)
            expected.insert(keys)
            built = prune_join.build_filter(self.table(STEP, make_key), "key", RATE)
            self.assertEqual(bytes(built), bytes(expected))
            self.assertEqual(len(self.executors_that_reduced()), 2)

        commands, sockets = [], []
        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):  # Python workers come and go
                commands.append(" ".join(process.cmdline()))
                sockets += [s for s in process.net_connections() if s.status == "LISTEN"]
        self.assertEqual(sum("CoarseGrainedExecutorBackend" in line for line in commands), 2)
        addresses = {ipaddress.ip_address(s.laddr.ip.removeprefix("::ffff:")) for s in sockets}
        self.assertEqual({address.is_loopback for address in addresses}, {True}, addresses)

    def test_join_loses_no_row(self):
        for large_key, small_key in [(as_url, as_url), (lambda n: n, lambda n: n.cast("int"))]:
            large, small = self.table(1, large_key), self.table(STEP, small_key).select("key")
            joined = prune_join.pruned_join(large, small, "key", RATE).select("id")
            ids = np.sort(joined.toArrow()["id"])
            np.testing.assert_array_equal(ids, np.arange(0, KEYS * STEP, STEP))

    def test_pruning_drops_all_but_the_false_positives(self):
        bloom = bloomkit.BloomFilter(KEYS, RATE)
        bloom.insert(np.arange(0, KEYS * STEP, STEP))
        kept = prune_join.prune(self.table(1, lambda n: n), "key", bloom).count()
        self.assertEqual(kept, bloom.contains(np.arange(KEYS * STEP)).sum())
        self.assertLess(kept - KEYS, 1.1 * RATE * KEYS * (STEP - 1))

    def test_small_side_may_be_empty_or_have_empty_partitions(self):
        large = self.spark.range(100)
        for size in 0, 1:
            small = self.spark.range(0, size, 1, PARTITIONS)
            self.assertEqual(prune_join.pruned_join(large, small, "id").count(), size)

    def test_keys_that_match_with_other_bytes_are_refused(self):
        for left, right in [("7", "'7'"), ("0.0d", "-0.0d"), ["'a' collate utf8_lcase"] * 2]:
            large, small = (self.spark.sql(f"select {key} as key") for key in (left, right))
            self.assertRaises(TypeError, prune_join.pruned_join, large, small, "key")


if __name__ == "__main__":
    unittest.main(verbosity=2, warnings="ignore")
