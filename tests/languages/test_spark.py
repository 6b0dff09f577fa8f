"""bloomkit.spark, on two executor processes that listen on loopback alone."""

import contextlib
import ipaddress
import json
import os
import random
import runpy
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from parquet_checks import check_against_a_scan
from pyspark.sql import SparkSession
from pyspark.sql.functions import col, concat, lit, udf, when

import bloomkit
import bloomkit.spark as prune_join

KEYS, STEP, PARTITIONS, RATE = 100_000, 10, 10, 0.01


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
            "spark.sql.parquet.compression.codec": "none",  # Snappy needs a native library
            "spark.sql.warehouse.dir": str(cls.folder / "warehouse"),
            "spark.eventLog.enabled": "true",
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
            "spark.eventLog.dir": str(cls.folder),
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.scheduler.maxRegisteredResourcesWaitingTime": "120s",
            "spark.cores.max": "2",
            "spark.default.parallelism": str(PARTITIONS),  # enough for two rounds of merges
        }
        cls.spark = cls.enterClassContext(SparkSession.builder.config(map=settings).getOrCreate())

    def table(self, step, make_key):
        """Every `step`th number below KEYS * STEP, and a few null keys."""
        numbers = self.spark.range(-5 * step, KEYS * STEP, step, PARTITIONS)
        return numbers.select(when(col("id") >= 0, make_key(col("id"))).alias("key"), "id")

    def tasks_of(self, group):
        """The tasks of a group of jobs that has ended, from Spark's log."""
        context = self.spark.sparkContext
        context.setJobGroup(f"after {group}", "")
        self.spark.range(1).collect()
        log = self.folder / f"{context.applicationId}.inprogress"
        for _ in range(600):  # it is written in the background
            events = [json.loads(line) for line in log.read_text().split("\n")[:-1]]
            stages = {group: [], f"after {group}": []}
            for job in (e for e in events if e["Event"] == "SparkListenerJobStart"):
                stages.get(job["Properties"].get("spark.jobGroup.id"), []).extend(job["Stage IDs"])
            if stages[f"after {group}"]:
                tasks = [e for e in events if e["Event"] == "SparkListenerTaskEnd"]
                return [task for task in tasks if task["Stage ID"] in stages[group]]
            time.sleep(0.1)
        self.fail("the log does not have the jobs")

    def assert_same_as_plain_join(self, large, small, column, rows):
        pruned, plain = prune_join.pruned_join(large, small, column), large.join(small, column)
        self.assertEqual(pruned.schema, plain.schema)
        found = sorted(pruned.collect())
        self.assertEqual(found, sorted(plain.collect()))
        self.assertEqual(len(found), rows)

    def test_filter_from_two_processes_equals_the_one_from_one(self):
        ids = np.arange(0, KEYS * STEP, STEP)
        urls = pa.array(f"https://example.org/é/{number}" for number in ids)
        for make_key, keys in [(lambda number: number, ids), (as_url, urls)]:
            expected = bloomkit.BloomFilter(KEYS, RATE)
            expected.insert(keys)
            self.spark.sparkContext.setJobGroup(make_key.__name__, "")
            built = prune_join.build_filter(self.table(STEP, make_key), "key", RATE)
            self.assertEqual(bytes(built), bytes(expected))
            tasks = self.tasks_of(make_key.__name__)
            self.assertEqual(len({task["Task Info"]["Executor ID"] for task in tasks}), 2)
            sent = [task["Task Metrics"]["Result Size"] for task in tasks]
            self.assertEqual(sum(size > expected.byte_size / 4 for size in sent), 1, sent)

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

    def test_padded_strings_join(self):
        for name, width in ("narrow", 3), ("wide", 5):
            self.spark.sql(f"create table {name} (key char({width})) using parquet")
            self.spark.sql(f"insert into {name} values ('a'), ('abc'), ('{width}')")
        narrow, wide = self.spark.table("narrow"), self.spark.table("wide")
        self.assert_same_as_plain_join(narrow, wide, "key", 2)
        self.assert_same_as_plain_join(wide, narrow, "key", 2)

    def test_names_resolve_as_in_a_plain_join(self):
        large = self.spark.sql("select id as `K.1`, id as same, -id as same from range(9)")
        small = self.spark.sql("select id as `k.1`, 'x' as same from range(3)")
        self.assert_same_as_plain_join(large, small, "k.1", 3)

    def test_small_side_may_differ_at_each_reading(self):
        any_id = udf(lambda: random.SystemRandom().randrange(10_000), "long").asNondeterministic()
        small = self.spark.range(0, 50, 1, 1).select(any_id().alias("id"))
        self.assertEqual(prune_join.pruned_join(self.spark.range(10_000), small, "id").count(), 50)

    def test_a_null_does_not_round_its_neighbours(self):
        for key, text in (2**62 + 1, str(2**62 + 1)), ("é", "'é'"), (b"\0\xff", "x'00ff'"):
            bloom = bloomkit.BloomFilter(10)
            bloom.add(key)
            rows = self.spark.sql(f"select if(id = 0, {text}, null) as key from range(0, 2, 1, 1)")
            self.assertEqual(prune_join.prune(rows, "key", bloom).collect(), [(key,)])

    def test_the_example_runs(self):
        example = runpy.run_path(Path(__file__).parents[2] / "docs/examples/spark/join.py")
        self.assertEqual(example["count_orders"](self.spark), 1000)

    def test_row_groups_of_parquet_files(self):
        columns = {
            **{name: f"cast(n as {name})" for name in ("byte", "short", "int", "long")},
            **{name: f"cast(n / 10 as {name})" for name in ("float", "double")},
            **{f"decimal{n}": f"cast(n / 10 as decimal({n}, 2))" for n in (6, 15, 30)},
            "date": "date_from_unix_date(int(n) * 99)",
            "timestamp": "timestamp_micros(n * 1000000001001)",
            "local": "cast(timestamp_micros(n * 1000000001001) as timestamp_ntz)",
            "string": "concat('é', n)",
            "binary": "cast(concat('é', n) as binary)",
        }
        rows = self.spark.sql("select id div 2 - 100 as n from range(0, 400, 1, 1)")
        rows = rows.selectExpr(*(f"{value} as `{name}`" for name, value in columns.items()))
        options = {
            "parquet.bloom.filter.enabled": "true",
            "parquet.bloom.filter.max.bytes": "5000",  # not a whole number of blocks
            "parquet.enable.dictionary": "false",  # which would stand in for the filters
            "parquet.block.size": "1",
        }
        for stamps, legacy in ("INT96", False), ("TIMESTAMP_MICROS", True):
            self.spark.conf.set("spark.sql.parquet.outputTimestampType", stamps)
            self.spark.conf.set("spark.sql.parquet.writeLegacyFormat", legacy)
            rows.write.options(**options).parquet(str(self.folder / stamps))
            (path,) = (self.folder / stamps).glob("*.parquet")
            for name in columns:
                with self.subTest(stamps=stamps, column=name):
                    self.assertTrue(check_against_a_scan(path, name))


if __name__ == "__main__":
    unittest.main(verbosity=2, warnings="ignore")
