"""Spark's half of TestSparkExchange: checks what ferro saved under DIR/ferro, and saves the same rows under DIR/spark."""
import sys
from datetime import date, datetime, timezone
from decimal import Decimal

from pyspark.sql import SparkSession

root = sys.argv[1]
spark = (SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
         .config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1")
         .config("spark.sql.session.timeZone", "UTC").getOrCreate())

FLAT = "ID long, Name string, Price decimal(9,2), Big decimal(30,4), Score double, Done boolean, At timestamp, Day date, Region string"
NESTED = FLAT + ", Tags array<string>, Grid array<array<long>>, Counts map<string,long>, Home struct<City:string,Zip:long>"
rows = [
    (9007199254740993, 'say "hi", Süd\nb\\c', Decimal("12.50"), Decimal("-12345678901.0625"), 1.5, True,
     datetime(2026, 3, 4, 5, 6, 7, 123000, timezone.utc), date(2026, 3, 4), "north/1", ["a", ""], [[1, None], [], None], {"k": 1}, ("Oslo", None)),
    (2, None, Decimal("-0.05"), Decimal(0), None, False,
     datetime(1960, 1, 2, 23, 0, 0, 0, timezone.utc), date(1960, 1, 2), None, None, [], {}, None),
]
nested = spark.createDataFrame(rows, NESTED).coalesce(1)
flat = nested.select(nested.columns[:9])
lines = ["one", "", "två"]


def check(name, got, want):
    got = got.select([got[f.name].cast(f.dataType) for f in want.schema])
    got, want = (frame.orderBy("ID").collect() for frame in (got, want))
    assert got == want, f"{name}: got {got}, want {want}"


ours = root + "/ferro/"
for name in ["text", "text-gzip"]:
    assert spark.sparkContext.textFile(ours + name).collect() == lines, name
for name in ["csv", "csv-folders"]:
    check(name, spark.read.csv(ours + name, header=True, multiLine=True, escape='"', inferSchema=True), flat)
check("json", spark.read.schema(NESTED.replace("Day date", "Day timestamp")).json(ours + "json"), nested)
for name in ["parquet", "parquet-zstd", "parquet-gzip", "parquet-folders"]:
    check(name, spark.read.parquet(ours + name), nested)

theirs = root + "/spark/"
spark.sparkContext.parallelize(lines, 1).saveAsTextFile(theirs + "text")
flat.write.csv(theirs + "csv", header=True)
flat.write.partitionBy("Region", "Day").csv(theirs + "csv-folders", header=True, compression="bzip2")
nested.write.json(theirs + "json")
nested.write.parquet(theirs + "parquet-int96")
spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
nested.write.partitionBy("Region", "At").parquet(theirs + "parquet-folders", compression="zstd")
spark.conf.set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MILLIS")
spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
nested.write.parquet(theirs + "parquet-legacy", compression="gzip")
