package planner

import (
	"slices"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// maxIndexedColumns is the most columns whose dictionaries are likely to have few combinations.
const maxIndexedColumns = 4

// useIndexes finds the keys of aggregations, and the results of memoized functions, that a few Parquet columns decide.
// Their operators can then recognize a row by its indexes in the dictionaries of those columns.
func useIndexes(job Job) *plan.Node {
	return rewrite(job.Root, func(n, _ *plan.Node) {
		fields := fieldsLookedUp(n)
		if len(fields) == 0 {
			return
		}
		source := n.Parents[0]
		for depth := 0; depth < maxTracedNodes && givesRowsAsTheyCome(source) && source.Cache == nil; depth++ {
			var below []kernel.Path
			for _, path := range fields {
				below = append(below, deciding(source, path)...)
			}
			slices.SortFunc(below, slices.Compare)
			fields, source = slices.CompactFunc(below, slices.Equal), source.Parents[0]
		}
		n.IndexedBy = columnsOf(source, fields)
	})
}

// fieldsLookedUp returns the fields of its parent's rows by which n finds a group or an earlier result.
func fieldsLookedUp(n *plan.Node) []kernel.Path {
	switch op := n.Op.(type) {
	case plan.Map:
		return op.Memoized.Reads
	case plan.Filter:
		return op.Memoized.Reads
	case plan.KeyBy:
		return op.Memoized.Reads
	case plan.Combine:
		if op.Partial && op.WholeKey {
			return []kernel.Path{nil}
		} else if op.Partial {
			return []kernel.Path{key}
		}
	case plan.Aggregate:
		if op.Partial && op.Key.Size > 0 {
			return []kernel.Path{n.Parents[0].Type.PathTo(op.Key)}
		}
	}
	return nil
}

// givesRowsAsTheyCome reports whether n gives one row for each that it gets, which depends on nothing else.
func givesRowsAsTheyCome(n *plan.Node) bool {
	return (isOneToOne(n) || plan.Is[plan.Filtered](n) || plan.Is[plan.Project](n)) && !unrepeatable(n)
}

// deciding returns fields of the parent's rows such that rows which agree in them give the same field of n's.
func deciding(n *plan.Node, field kernel.Path) (decides []kernel.Path) {
	if copied, ok := sourceOfField(field, exactFlows(n)); ok {
		return []kernel.Path{copied}
	}
	var computedFrom []kernel.Path
	for _, part := range computedBy(n) {
		if part.To.Contains(field) {
			return kernel.FieldsRead(part.Steps)
		} else if field.Contains(part.To) {
			computedFrom = append(computedFrom, kernel.FieldsRead(part.Steps)...)
		}
	}
	if typ := n.Type.FieldAt(field); typ != nil && typ.IsRecord() {
		for i := range typ.Fields() {
			decides = append(decides, deciding(n, field.Then(i))...)
		}
		return decides
	}
	u := useOf(n, 0)
	for _, read := range u.Reads {
		decides = append(decides, read.Field)
	}
	for _, flow := range u.Passes {
		if _, overlaps := field.Move(flow.To, flow.From); overlaps {
			decides = append(decides, flow.From)
		}
	}
	return append(decides, computedFrom...)
}

// columnsOf returns the fields of a Parquet file's whole rows that hold some fields of the rows of n. It returns none
// if n is no such scan, or they are too many.
func columnsOf(n *plan.Node, fields []kernel.Path) (columns []int) {
	if !scansColumns(n) || n.Cache != nil {
		return nil
	}
	for _, path := range fields {
		if len(path) > 0 {
			columns = append(columns, path[0])
			continue
		}
		for i := range n.Type.Fields() {
			columns = append(columns, i)
		}
	}
	if packed := n.Op.(plan.Scan).Input.Scan.Packed; len(packed) > 0 {
		for i, place := range columns {
			columns[i] = packed[place]
		}
	}
	slices.Sort(columns)
	if columns = slices.Compact(columns); len(columns) > maxIndexedColumns {
		return nil
	}
	return columns
}
