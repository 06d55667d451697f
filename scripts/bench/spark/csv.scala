bench { _ =>
  val trips = spark.read.schema("day STRING, rider LONG, zone STRING, metres LONG, cents LONG, payment STRING").csv(s"$data/trips.csv").rdd
  val byZone = trips.map(t => (t.getString(2), t.getLong(4))).reduceByKey(_ + _)
  s"${byZone.count()} ${byZone.values.reduce(_ + _)}"
}
