#!/usr/bin/env bash
# Run the Spark recipe on two executor processes, against the installed library
source scripts/lib/installed.sh

# Spark 4 runs on Java 17 and 21, whatever the system has.
need_conda spark 'python>=3.11' 'pyspark=4' 'openjdk>=17,<22' psutil
install_library

conda=$build/conda/spark
export JAVA_HOME=$conda/lib/jvm PYSPARK_PYTHON=$conda/bin/python
SPARK_HOME=$("$PYSPARK_PYTHON" -c 'import pyspark; print(pyspark.__path__[0])')
export SPARK_HOME SPARK_SCALA_VERSION=2.13 # a local cluster starts its executors from these

PYTHONPATH=docs/examples/python:docs/examples/spark \
  "$PYSPARK_PYTHON" tests/languages/test_spark.py "$@"
