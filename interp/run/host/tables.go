package host

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp/render"
)

func tableOperations() operations {
	return operations{
		"summarize":              summarize,
		"Show":                   show,
		"Describe":               describe,
		"Present":                reshaping((*rdd.RDD).Present),
		"SumByKey":               shuffling((*rdd.RDD).SumByKey),
		"DistinctBy":             sorting((*rdd.RDD).DistinctBy),
		"BroadcastJoin":          pairing((*rdd.RDD).BroadcastJoin),
		"BroadcastLeftOuterJoin": pairing((*rdd.RDD).BroadcastLeftOuterJoin),
		"mapSeq":                 mapping((*rdd.RDD).MapSeq),

		"Quantiles": func(c *call) { give(c, must(c.rdd(0).Quantiles(c.ctx, c.site, argument[[]float64](c, 1)))) },
		"CountBy":   func(c *call) { c.giveRDD(c.rdd(0).CountBy(c.site, c.function(1), c.element(), c.partitions(2)...)) },
		"TopByKey": func(c *call) {
			c.giveRDD(c.rdd(0).TopByKey(c.site, c.number(1), c.function(2), c.orderedBy(), c.element(), c.partitions(3)...))
		},
	}
}

func summarize(c *call) {
	s := rdd.Summarization{
		Split: c.function(1), Arguments: c.layout(2), Quantiles: argument[[]float64](c, 4),
		Assemble: c.function(5), Results: c.layout(6), Summary: c.element(),
	}
	check(json.Unmarshal([]byte(c.text(3)), &s.Requests))
	c.giveRDD(c.rdd(0).Summarize(c.site, s, c.partitions(7)...))
}

const defaultRows = 20

func show(c *call) {
	count := defaultRows
	if given := c.partitions(1); len(given) > 0 {
		count = given[0]
	}
	if count < 0 {
		panic(fmt.Errorf("cannot Show %d rows", count))
	}
	taken := must(c.rdd(0).Take(c.ctx, c.site, max(count, count+1)))
	rows := reflect.NewAt(reflect.SliceOf(elementOf(c.typeOf(0))), unsafe.Pointer(&taken)).Elem()
	table := render.GridOf(rows.Slice(0, min(count, taken.Len)), c.width())
	if taken.Len > count {
		table = table.WithFooter(fmt.Sprintf("only the first %d shown", count))
	}
	c.showTable(table)
}

func describe(c *call) {
	c.showTable(render.Description(must(c.typedRDD(nil).Describe(c.ctx, c.site)), c.width()))
}

func (c *call) showTable(table render.Grid) {
	if sink := render.SinkOf(c.ctx); sink != nil {
		sink.Table(table)
	} else {
		fmt.Fprint(os.Stdout, table.Text)
	}
}

// width is that of the terminal, or 0.
func (c *call) width() int {
	if c.Width == nil {
		return 0
	}
	return c.Width()
}
