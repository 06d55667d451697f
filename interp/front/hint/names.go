package hint

import (
	"slices"
	"strings"
)

// ForName returns advice for a name that is unknown here but common in Scala or Python, or "".
func ForName(name string) string {
	for _, habit := range nameHabits {
		if slices.Contains(strings.Fields(habit.names), name) {
			return habit.advice
		}
	}
	for operator := range strings.FieldsSeq(sparkOperators) {
		if name != operator && string(fold(name)) == strings.ToLower(operator) {
			return "write " + operator
		}
	}
	return ""
}

// ForAggregate returns advice for a function that package agg lacks but SQL or pandas has, or "".
func ForAggregate(name string) string {
	for _, habit := range aggregateHabits {
		if slices.Contains(strings.Fields(habit.names), string(fold(name))) {
			return habit.advice
		}
	}
	return ""
}

const conditionAdvice = `to aggregate some rows only, give the others None: agg.Sum(Option[float64]{t.Fare, t.Km > 5})`

var aggregateHabits = []struct{ names, advice string }{
	{"avg average", "write agg.Mean(x)"},
	{"std stddev stddevsamp", "write agg.SampleStdev(x), or agg.Stdev(x) for a whole population"},
	{"var variance varsamp", "write math.Pow(agg.SampleStdev(x), 2)"},
	{"cor correlation", "write agg.Corr(x, y)"},
	{"percentile", "write agg.Quantile(x, 0.95)"},
	{"nunique", "write agg.CountDistinct(x)"},
	{"argmax", "write agg.MaxBy(x, by)"},
	{"argmin", "write agg.MinBy(x, by)"},
	{"last", "write agg.MaxBy(x, by) with what orders the rows"},
	{"mode", "count by both the key and the value, then Summarize again with agg.MaxBy(value, count)"},
	{"sumif meanif avgif", conditionAdvice},
}

// PairAdvice is for code that treats a Pair as a tuple or as a number.
const PairAdvice = "a Pair has the fields Key and Value, and a lambda can take it apart: (k, v) => …"

const summarizeAdvice = "write Summarize(t => struct{Zone: t.Zone, Trips: agg.Count(), Fare: agg.Mean(t.Fare)})"

var nameHabits = []struct{ names, advice string }{
	{"println print puts", "write fmt.Println(x)"},
	{"printf", `write fmt.Printf("%v\n", x)`},
	{"True", "write true"},
	{"False", "write false"},
	{"null NULL Nil", "write nil"},
	{"_1 _2 _3", PairAdvice},
	{"length size Length Size", "write len(x) for a string, slice or map, and r.Count() for an RDD"},
	{"str toString", "write fmt.Sprint(x)"},
	{"toInt toLong", "write strconv.Atoi(s) for a string, and int(x) for a number"},
	{"toDouble toFloat float", "write strconv.ParseFloat(s, 64) for a string, and float64(x) for a number"},
	{"split", `write strings.Fields(s) or strings.Split(s, ",")`},
	{"mkString", `write strings.Join(items, ",")`},
	{"lower toLowerCase", "write strings.ToLower(s)"},
	{"upper toUpperCase", "write strings.ToUpper(s)"},
	{"strip trim", "write strings.TrimSpace(s)"},
	{"contains", "write strings.Contains(s, part) or slices.Contains(items, x)"},
	{"startswith startsWith", "write strings.HasPrefix(s, prefix)"},
	{"endswith endsWith", "write strings.HasSuffix(s, suffix)"},
	{"sorted", "write slices.Sort(items) for a slice, and r.SortBy(x => x) for an RDD"},
	{"List Seq Array Vector list", "write a slice: []int{1, 2, 3}"},
	{"dict", `write a map: map[string]int{"a": 1}`},
	{"Int Long Integer", "write int"},
	{"Double Float double", "write float64"},
	{"String", "the type is spelled string"},
	{"Boolean boolean", "write bool"},
	{"nonEmpty", "write len(x) > 0"},
	{"abs", "write math.Abs(x) for a float64, and max(n, -n) for an int"},
	{"round", "write math.Round(x)"},
	{"Head head Limit limit", "write Take(n), or Show(n) for a table"},
	{"Where where", "write Filter"},
	{"Select withColumn WithColumn", "write Map(row => …)"},
	{"OrderBy orderBy", "write SortBy"},
	{"Avg avg", "write Mean"},
	{"describe summary", "write Describe() on an RDD, or type :describe PATH"},
	{"DropDuplicates dropDuplicates", "write Distinct(), or DistinctBy(row => row.ID) to compare some fields"},
	{"Median median", "write Quantiles(0.5)[0], or agg.Median(x) in Summarize"},
	{"Quantile quantile Percentile percentile ApproxQuantile approxQuantile",
		"write Quantiles(0.95), or agg.Quantile(x, 0.95) in Summarize"},
	{"Agg agg Summarise summarise summarize", summarizeAdvice},
	{"Pivot pivot pivot_table Crosstab crosstab", "write Summarize with a field for each new column; " + conditionAdvice},
	{"Unpivot unpivot Melt melt", "read the file as CSVFile[map[string]string], and FlatMap each row to its cells"},
	{"Corr corr", "write agg.Corr(x, y) in Summarize"},
	{"DropNA DropNa dropna DropNulls", "write Present() on Options, or Filter(row => row.Field.OK)"},
	{"FillNA FillNa fillna", "write OrElse(fallback) on an Option"},
	{"ValueCounts value_counts", "write CountBy(row => row.Field), or CountByValue()"},
	{"Nunique nunique countDistinct", "write Distinct().Count(), or agg.CountDistinct(x) in Summarize"},
	{"Std std Stddev stddev", "write SampleStdev, or Stdev for a whole population"},
	{"ToCSV toCSV to_csv to_excel to_parquet WriteCSV write_csv",
		`write WriteFile("out.csv"); the extension chooses the format`},
	{"printSchema PrintSchema", "type :type NAME, and :doc for its element type"},
	{"getConf GetConf", `write sc.Conf("key"), or type :conf`},
	{"getOrElse", "write OrElse"},
	{"isDefined", "write OK"},
	{"makeRDD", "write Parallelize"},
	{"zipWithUniqueId", "write ZipWithUniqueID"},
	{"accumulator longAccumulator", `write sc.IntAccumulator("name")`},
	{"doubleAccumulator", `write sc.FloatAccumulator("name")`},
	{"partitions", "write GetNumPartitions()"},
	{"spark SparkContext SparkSession", `the context is ready as sc: sc.TextFile("path"), sc.CSVFile[Row]("path")`},
	{"read", `the readers are sc.TextFile(path), and sc.CSVFile, JSONFile and ParquetFile, ` +
		`whose struct :infer PATH writes`},
	{"toDF createDataFrame", "there are no DataFrames: use an RDD of structs, and Show() to see it as a table"},
	{"exit quit", "leave the shell with :quit or Ctrl-D, and a script with os.Exit(0)"},
	{"help", "type :help, or :doc NAME"},
}

// sparkOperators are the operators that Spark spells with a small first letter.
const sparkOperators = `Parallelize TextFile WholeTextFiles BinaryFiles ObjectFile EmptyRDD Broadcast DefaultParallelism
	SetLocalProperty SetJobGroup CancelJobGroup CancelAllJobs SetCheckpointDir SetLogLevel
	FlatMap Filter MapPartitions MapPartitionsWithIndex Glom KeyBy GroupBy SortBy Distinct Union Intersection Subtract
	Cartesian ZipPartitions ZipWithIndex Coalesce Repartition RandomSplit MapValues FlatMapValues
	ReduceByKey FoldByKey AggregateByKey CombineByKey GroupByKey SortByKey PartitionBy RepartitionAndSortWithinPartitions
	LeftOuterJoin RightOuterJoin FullOuterJoin Cogroup SubtractByKey SampleByKey
	Collect ToLocalIterator IsEmpty Take TakeOrdered TakeSample Reduce TreeReduce Fold Aggregate TreeAggregate
	Foreach ForeachPartition CountByValue CountApproxDistinct CountByKey CollectAsMap SaveAsTextFile SaveAsObjectFile
	Persist Unpersist LocalCheckpoint GetNumPartitions ToDebugString`
