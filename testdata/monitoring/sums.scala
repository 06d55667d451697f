// The jobs of sums.ferro, for spark-shell --master local[1]. spark-replies.json holds what Spark 4.1.2 then
// replied, by route, with A for the application. Stack traces, paths and all but the first property are taken out.
val numbers = sc.range(0, 1000, 1, 4).setName("numbers").cache()
val sums = numbers.map(n => (n % 10, n)).reduceByKey(_ + _, 2)
sc.setJobGroup("sums", "add up the numbers")
sums.count()
sums.count()
try numbers.filter(n => if (n == 999) throw new RuntimeException("bad number") else true).count() catch { case _: Exception => 0 }
