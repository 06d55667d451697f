import operator
import os
import time

from pyspark import SparkContext

sc = SparkContext()
sc.setLogLevel("WARN")
data = os.environ["BENCH_DATA"]


def bench(job):
    for run in (1, 2):
        start = time.monotonic()
        result = job()
        print(f"\nrun {run} {time.monotonic() - start} {result}", flush=True)
