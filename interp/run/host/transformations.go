package host

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
)

// Each of these functions turns the RDD methods that have one signature into operations.

func mapping(method func(*rdd.RDD, rdd.CallSite, kernel.Function, *batch.Type) (*rdd.RDD, error)) func(*call) {
	return func(c *call) { c.giveRDD(method(c.rdd(0), c.site, c.function(1), c.element())) }
}

func reshaping(method func(*rdd.RDD, rdd.CallSite, *batch.Type) (*rdd.RDD, error)) func(*call) {
	return func(c *call) { c.giveRDD(method(c.rdd(0), c.site, c.element())) }
}

func sorting(method func(*rdd.RDD, rdd.CallSite, kernel.Function, *batch.Type, ...int) (*rdd.RDD, error)) func(*call) {
	return func(c *call) { c.giveRDD(method(c.rdd(0), c.site, c.function(1), c.orderedBy(), c.partitions(2)...)) }
}

func shuffling(method func(*rdd.RDD, rdd.CallSite, ...int) (*rdd.RDD, error)) func(*call) {
	return func(c *call) { c.giveRDD(method(c.rdd(0), c.site, c.partitions(1)...)) }
}

func resizing(method func(*rdd.RDD, rdd.CallSite, int) (*rdd.RDD, error)) func(*call) {
	return func(c *call) { c.giveRDD(method(c.rdd(0), c.site, c.number(1))) }
}

func comparing(method func(*rdd.RDD, rdd.CallSite, *rdd.RDD, ...int) (*rdd.RDD, error)) func(*call) {
	return func(c *call) { c.giveRDD(method(c.rdd(0), c.site, c.rdd(1), c.partitions(2)...)) }
}

func pairing(method func(*rdd.RDD, rdd.CallSite, *rdd.RDD, *batch.Type) (*rdd.RDD, error)) func(*call) {
	return func(c *call) { c.giveRDD(method(c.rdd(0), c.site, c.rdd(1), c.element())) }
}

func joining(method func(*rdd.RDD, rdd.CallSite, *rdd.RDD, *batch.Type, ...int) (*rdd.RDD, error)) func(*call) {
	return func(c *call) { c.giveRDD(method(c.rdd(0), c.site, c.rdd(1), c.element(), c.partitions(2)...)) }
}

func transformations() operations {
	return operations{
		"Map":                    mapping((*rdd.RDD).Map),
		"FlatMap":                mapping((*rdd.RDD).FlatMap),
		"MapPartitions":          mapping((*rdd.RDD).MapPartitions),
		"MapPartitionsWithIndex": mapping((*rdd.RDD).MapPartitionsWithIndex),
		"MapPartitionsWithTask":  mapping((*rdd.RDD).MapPartitionsWithTask),
		"KeyBy":                  mapping((*rdd.RDD).KeyBy),
		"Glom":                   reshaping((*rdd.RDD).Glom),
		"ZipWithIndex":           reshaping((*rdd.RDD).ZipWithIndex),
		"ZipWithUniqueID":        reshaping((*rdd.RDD).ZipWithUniqueID),
		"SortBy":                 sorting((*rdd.RDD).SortBy),
		"SortByDesc":             sorting((*rdd.RDD).SortByDesc),
		"Distinct":               shuffling((*rdd.RDD).Distinct),
		"Coalesce":               resizing((*rdd.RDD).Coalesce),
		"Repartition":            resizing((*rdd.RDD).Repartition),
		"Intersection":           comparing((*rdd.RDD).Intersection),
		"Subtract":               comparing((*rdd.RDD).Subtract),
		"Cartesian":              pairing((*rdd.RDD).Cartesian),
		"Zip":                    pairing((*rdd.RDD).Zip),

		"Filter":    func(c *call) { c.giveRDD(c.rdd(0).Filter(c.site, c.function(1))) },
		"GroupBy":   func(c *call) { c.giveRDD(c.rdd(0).GroupBy(c.site, c.function(1), c.element(), c.partitions(2)...)) },
		"ParseCSV":  parsing(files.CSV),
		"ParseJSON": parsing(files.JSON),
		"Pipe": func(c *call) {
			c.giveRDD(c.typedRDD(files.Text.SavingMethods()).Pipe(c.site, c.text(1), c.options()...))
		},
		"Union": func(c *call) {
			others := argument[[]*rdd.RDD](c, 1)
			for _, other := range others {
				made(other)
			}
			c.giveRDD(c.rdd(0).Union(c.site, others...))
		},
		"ZipPartitions": func(c *call) { c.giveRDD(c.rdd(0).ZipPartitions(c.site, c.rdd(1), c.function(2), c.element())) },
		"Sample": func(c *call) {
			c.giveRDD(c.rdd(0).Sample(c.site, argument[bool](c, 1), argument[float64](c, 2), c.number(3)))
		},
		"RandomSplit": func(c *call) {
			give(c, must(c.rdd(0).RandomSplit(c.site, argument[[]float64](c, 1), c.number(2))))
		},
		"SortWithinPartitions": func(c *call) {
			c.giveRDD(c.rdd(0).SortWithinPartitions(c.site, c.function(1), c.orderedBy()))
		},
	}
}

func pairOperations() operations {
	return operations{
		"MapValues":                          mapping((*rdd.RDD).MapValues),
		"FlatMapValues":                      mapping((*rdd.RDD).FlatMapValues),
		"SortByKey":                          shuffling((*rdd.RDD).SortByKey),
		"SortByKeyDesc":                      shuffling((*rdd.RDD).SortByKeyDesc),
		"PartitionBy":                        resizing((*rdd.RDD).PartitionBy),
		"RepartitionAndSortWithinPartitions": resizing((*rdd.RDD).RepartitionAndSortWithinPartitions),
		"Join":                               joining((*rdd.RDD).Join),
		"LeftOuterJoin":                      joining((*rdd.RDD).LeftOuterJoin),
		"RightOuterJoin":                     joining((*rdd.RDD).RightOuterJoin),
		"FullOuterJoin":                      joining((*rdd.RDD).FullOuterJoin),
		"Cogroup":                            joining((*rdd.RDD).Cogroup),
		"SubtractByKey":                      comparing((*rdd.RDD).SubtractByKey),

		"Keys":        func(c *call) { c.giveRDD(c.rdd(0).Keys(c.site)) },
		"Values":      func(c *call) { c.giveRDD(c.rdd(0).Values(c.site)) },
		"GroupByKey":  func(c *call) { c.giveRDD(c.rdd(0).GroupByKey(c.site, c.element(), c.partitions(1)...)) },
		"ReduceByKey": func(c *call) { c.giveRDD(c.rdd(0).ReduceByKey(c.site, c.function(1), c.partitions(2)...)) },
		"FoldByKey": func(c *call) {
			c.giveRDD(c.rdd(0).FoldByKey(c.site, c.value(1), c.function(2), c.partitions(3)...))
		},
		"PartitionByFunc": func(c *call) { c.giveRDD(c.rdd(0).PartitionByFunc(c.site, c.number(1), c.function(2))) },
		"AggregateByKey": func(c *call) {
			c.giveRDD(c.rdd(0).AggregateByKey(c.site, c.value(1), c.function(2), c.function(3),
				c.element(), c.partitions(4)...))
		},
		"CombineByKey": func(c *call) {
			c.giveRDD(c.rdd(0).CombineByKey(c.site, c.function(1), c.function(2), c.function(3),
				c.element(), c.partitions(4)...))
		},
		"sampleByKey": func(c *call) {
			c.giveRDD(c.rdd(0).SampleByKey(c.site, argument[bool](c, 1), argument[batch.Slice](c, 2),
				argument[[]float64](c, 3), c.number(4)))
		},
	}
}

func parsing(format files.Format) func(*call) {
	return func(c *call) {
		parsing := files.Parsing{Format: format, Options: argument[[]string](c, 1), Elem: c.element()}
		c.giveRDD(c.rdd(0).Parse(c.site, parsing, c.Closures.Methods(c.site, parsing.Elem.Reflect, format.ReadingMethods())))
	}
}
