import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROOT = Path(__file__).parents[2]


def test_the_tour(tmp_path):
    subprocess.run(
        [sys.executable, ROOT / "docs/examples/python/tour.py"], cwd=tmp_path, check=True
    )


def test_the_c_example_probes_a_real_parquet_file(compile_c, tmp_path):
    program, path = compile_c("docs/examples/parquet_probe.c"), tmp_path / "table.parquet"
    table = pa.table({"a": pa.array([-7], pa.int32()), "b": [-7], "c": ["-7"]})
    pq.write_table(table, path, bloom_filter_options={name: {"ndv": 10} for name in "abc"})
    for column in pq.read_metadata(path).row_group(0).to_dict()["columns"]:
        command = [program, path, str(column["bloom_filter_offset"]), column["physical_type"]]
        assert subprocess.check_output([*command, "-7", "7"]) == b"-7: maybe\n7: no\n"
    for offset in "0", "99999", "x":
        assert subprocess.run([program, path, offset, "INT64", "1"]).returncode == 1
