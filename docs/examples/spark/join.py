"""usage: spark-submit join.py

Joins a million orders with ten of their customers.
"""

from pyspark.sql import SparkSession

from bloomkit.spark import pruned_join


def count_orders(spark):
    orders = spark.range(1_000_000).selectExpr("id as number", "id % 10000 as customer")
    customers = spark.range(10).toDF("customer")
    return pruned_join(orders, customers, "customer").count()


if __name__ == "__main__":
    print(count_orders(SparkSession.builder.getOrCreate()))
