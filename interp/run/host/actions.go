package host

import (
	"context"
	"os"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
)

// Each of the next functions turns the RDD actions that have one signature into operations.
func giving[T any](method func(*rdd.RDD, context.Context, rdd.CallSite) (T, error)) func(*call) {
	return func(c *call) { give(c, must(method(c.rdd(0), c.ctx, c.site))) }
}

func picking(method func(*rdd.RDD, context.Context, rdd.CallSite) (batch.Slice, error)) func(*call) {
	return func(c *call) { c.giveValue(method(c.rdd(0), c.ctx, c.site)) }
}

func taking(method func(*rdd.RDD, context.Context, rdd.CallSite, int) (batch.Slice, error)) func(*call) {
	return func(c *call) { c.giveSlice(method(c.rdd(0), c.ctx, c.site, c.number(1))) }
}

func reducing(
	method func(*rdd.RDD, context.Context, rdd.CallSite, kernel.Function) (batch.Slice, error),
) func(*call) {
	return func(c *call) { c.giveValue(method(c.rdd(0), c.ctx, c.site, c.function(1))) }
}

func aggregating(
	method func(*rdd.RDD, context.Context, rdd.CallSite, batch.Slice, kernel.Function,
		kernel.Function, *batch.Type) (batch.Slice, error),
) func(*call) {
	return func(c *call) {
		c.giveValue(method(c.rdd(0), c.ctx, c.site, c.value(1), c.function(2), c.function(3), c.layout(1)))
	}
}

func counting(method func(*rdd.RDD, context.Context, rdd.CallSite) (batch.Slice, []int, error)) func(*call) {
	return func(c *call) {
		keys, counts, err := method(c.rdd(0), c.ctx, c.site)
		check(err)
		result := c.layout(-1)
		give(c, result.MakeMap(batch.TypeOf(c.typeOf(-1).Key()).Column(keys), result.Elem().Column(batch.Of(counts))))
	}
}

func collectAsMap(c *call) {
	pair := batch.TypeOf(elementOf(c.typeOf(0)))
	pairs := pair.Column(must(c.rdd(0).CollectAsMap(c.ctx, c.site)))
	give(c, c.layout(-1).MakeMap(pairs.Field(pair.Key), pairs.Field(pair.Value)))
}

func saving(format files.Format) func(*call) {
	return func(c *call) {
		check(c.typedRDD(format.SavingMethods()).Save(c.ctx, c.site, format, c.text(1), c.options()...))
	}
}

func writeFile(c *call) {
	path, options := c.text(1), c.options()
	format := must(files.FileOutput{Path: path, Options: options}.Format())
	check(c.typedRDD(format.SavingMethods()).WriteFile(c.ctx, c.site, path, os.Stdout, options...))
}

// typedRDD returns the receiver with its element type as the calling unit knows it. The RDD's own type may lack
// methods: the unit that made it may have been interpreted, or have run before a String method was declared.
func (c *call) typedRDD(methods []string) *rdd.RDD {
	elem := elementOf(c.typeOf(0))
	return c.rdd(0).As(c.site, batch.TypeOf(elem), c.Closures.Methods(c.site, elem, methods))
}

func actions() operations {
	stats := func(c *call) rdd.Summary { return must(c.rdd(0).Stats(c.ctx, c.site)) }
	return operations{
		"Collect":          giving((*rdd.RDD).Collect),
		"CollectAsMap":     collectAsMap,
		"Count":            giving((*rdd.RDD).Count),
		"IsEmpty":          giving((*rdd.RDD).IsEmpty),
		"Stats":            giving((*rdd.RDD).Stats),
		"First":            picking((*rdd.RDD).First),
		"Max":              picking((*rdd.RDD).Max),
		"Min":              picking((*rdd.RDD).Min),
		"Sum":              picking((*rdd.RDD).Sum),
		"Take":             taking((*rdd.RDD).Take),
		"Top":              taking((*rdd.RDD).Top),
		"TakeOrdered":      taking((*rdd.RDD).TakeOrdered),
		"Reduce":           reducing((*rdd.RDD).Reduce),
		"TreeReduce":       reducing((*rdd.RDD).TreeReduce),
		"Aggregate":        aggregating((*rdd.RDD).Aggregate),
		"TreeAggregate":    aggregating((*rdd.RDD).TreeAggregate),
		"CountByValue":     counting((*rdd.RDD).CountByValue),
		"CountByKey":       counting((*rdd.RDD).CountByKey),
		"SaveAsTextFile":   saving(files.Text),
		"SaveAsCSV":        saving(files.CSV),
		"SaveAsJSON":       saving(files.JSON),
		"SaveAsParquet":    saving(files.Parquet),
		"SaveAsObjectFile": saving(files.Object),
		"WriteFile":        writeFile,

		"Mean":             func(c *call) { give(c, stats(c).Mean) },
		"Variance":         func(c *call) { give(c, stats(c).Variance) },
		"Stdev":            func(c *call) { give(c, stats(c).Stdev) },
		"Fold":             func(c *call) { c.giveValue(c.rdd(0).Fold(c.ctx, c.site, c.value(1), c.function(2))) },
		"Foreach":          func(c *call) { check(c.rdd(0).Foreach(c.ctx, c.site, c.function(1))) },
		"ForeachPartition": func(c *call) { check(c.rdd(0).ForeachPartition(c.ctx, c.site, c.function(1))) },
		"Lookup":           func(c *call) { c.giveSlice(c.rdd(0).Lookup(c.ctx, c.site, c.value(1))) },
		"TopBy": func(c *call) {
			c.giveSlice(c.rdd(0).TopBy(c.ctx, c.site, c.number(1), c.function(2), c.orderedBy()))
		},
		"eachPartition": func(c *call) {
			check(c.rdd(0).ToLocalIterator(c.ctx, c.site, argument[func(batch.Slice) bool](c, 1)))
		},
		"TakeSample": func(c *call) {
			c.giveSlice(c.rdd(0).TakeSample(c.ctx, c.site, argument[bool](c, 1), c.number(2), c.number(3)))
		},
		"CountApproxDistinct": func(c *call) {
			give(c, must(c.rdd(0).CountApproxDistinct(c.ctx, c.site, argument[float64](c, 1))))
		},
		"Histogram": func(c *call) {
			edges, counts, err := c.rdd(0).Histogram(c.ctx, c.site, c.number(1))
			giveBoth(c, edges, counts, err)
		},
	}
}
