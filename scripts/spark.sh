#!/usr/bin/env bash
# Run bloomkit.spark on two executor processes, and bloomkit.parquet on files that Spark writes
source scripts/lib/python.sh

install_package
# Spark 4 runs on Java 17 and 21, whatever the system has.
need_conda pyspark "python=$python_version" 'pyspark=4' 'openjdk>=17,<22' 'pyarrow>=25' 'pandas<3' psutil

conda=$build/conda/pyspark
export JAVA_HOME=$conda/lib/jvm PYSPARK_PYTHON=$conda/bin/python
SPARK_HOME=$("$PYSPARK_PYTHON" -c 'import pyspark; print(pyspark.__path__[0])')
export SPARK_HOME SPARK_SCALA_VERSION=2.13 # a local cluster starts its executors from these

PYTHONPATH=$PYTHONPATH:$PWD/tests/python "$PYSPARK_PYTHON" tests/languages/test_spark.py "$@"
