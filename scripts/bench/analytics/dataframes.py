"""Run one query in Spark's DataFrames for `compare`, and print what prelude.ferro prints.

    dataframes.py SQL

Each file that the query names becomes a view. Its schema is inferred before the timing starts.
"""
import re
import sys
import time

from pyspark.sql import SparkSession

spark = (SparkSession.builder.master("local[2]").config("spark.driver.memory", "4g").config("spark.ui.enabled", "false")
         .config("spark.ui.showConsoleProgress", "false").config("spark.sql.shuffle.partitions", "4")
         .config("spark.sql.session.timeZone", "UTC").getOrCreate())
READERS = {
    "parquet": spark.read.parquet,
    "csv": lambda path: spark.read.csv(path, header=True, inferSchema=True, escape='"'),
    "jsonl": spark.read.json,
    "log.gz": spark.read.text,
}


def as_view(match):
    name, extension = match.groups()
    READERS[extension](f"{name}.{extension}").createOrReplaceTempView(name)
    return name


statements = re.sub(r"'(\w+)\.(parquet|csv|jsonl|log\.gz)'", as_view, sys.argv[1]).split(";")
for _ in range(4):
    start = time.perf_counter()
    results = [spark.sql(statement).collect() for statement in statements]
    print("run", time.perf_counter() - start, *results[-1][0])
