package rdd

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
)

// Description is what one pass has found out about an RDD.
type Description struct {
	Rows    int
	Columns []ColumnSummary
}

// ColumnSummary describes one field of the rows, or the rows themselves if they are no structs.
type ColumnSummary struct {
	Name    string      // A nested field's has dots.
	Type    *batch.Type // This is without any Option around it.
	Present int         // The other rows have None.

	// The rest is set only if some value is present, and the type has an order.
	Distinct int // It is an estimate above aggregate.MaxExactDistinct.
	Min, Max batch.Value
	// Quartiles has three for numbers, as they are, for dates, as days since 1970, and for times, as microseconds.
	// They are estimates if more than aggregate.MaxExactQuantile values are present.
	Quartiles []float64
	Mean      float64 // It is NaN for what is no number.
}

// describedColumn is a column with its place in a row.
type describedColumn struct {
	batch.Field
	present []uintptr
}

// columnsOf lists the columns within a field. It looks inside Options and structs.
func columnsOf(f batch.Field, present []uintptr) (columns []describedColumn) {
	if f.OK != nil {
		value := f.Then(f.Value)
		value.Name = f.Name
		return columnsOf(value, append(slices.Clip(present), f.Offset+f.OK.Offset))
	}
	if !f.IsRecord() {
		return []describedColumn{{f, present}}
	}
	for _, field := range f.Fields() {
		inner := f.Then(&field)
		if inner.Name != "_" {
			inner.Name = strings.TrimPrefix(f.Name+"."+inner.Name, ".")
			columns = append(columns, columnsOf(inner, present)...)
		}
	}
	return columns
}

// calls lists what is computed for a column. Each prefix of the longest list makes sense by itself.
func (c describedColumn) calls() []aggregate.Call {
	call := func(f aggregate.Func, result *batch.Type, q float64) aggregate.Call {
		return aggregate.Call{Func: f, Name: c.Name, X: c.Field, Present: c.present, Q: q, Result: *result.Whole()}
	}
	calls := []aggregate.Call{call(aggregate.Count, intType, 0)}
	if c.CheckKey() != nil {
		return calls
	}
	calls = append(calls,
		call(aggregate.ApproxCountDistinct, intType, 0), call(aggregate.Min, c.Type, 0), call(aggregate.Max, c.Type, 0))
	isNumber, float := aggregate.NumberOf(c.Type) != nil, batch.For[float64]()
	if isNumber || c.IsTemporal() {
		for _, q := range []float64{0.25, 0.5, 0.75} {
			calls = append(calls, call(aggregate.ApproxQuantile, float, q))
		}
	}
	if isNumber {
		calls = append(calls, call(aggregate.Mean, float, 0))
	}
	return calls
}

// summary reads the results of the column's calls.
func (c describedColumn) summary(results []batch.Value) ColumnSummary {
	s := ColumnSummary{Name: c.Name, Type: c.Type, Present: *batch.Deref[int](results[0].Ref), Mean: math.NaN()}
	if s.Present == 0 || len(results) == 1 {
		return s
	}
	s.Distinct, s.Min, s.Max = min(*batch.Deref[int](results[1].Ref), s.Present), results[2], results[3]
	for i, result := range results[4:] {
		if i < 3 {
			s.Quartiles = append(s.Quartiles, *batch.Deref[float64](result.Ref))
		} else {
			s.Mean = *batch.Deref[float64](result.Ref)
		}
	}
	return s
}

// Describe summarises every column in one pass.
func (r *RDD) Describe(ctx context.Context, site CallSite) (Description, error) {
	columns := columnsOf(*r.v.typ.Whole(), nil)
	calls := []aggregate.Call{{Func: aggregate.Count, Result: *intType.Whole()}}
	for _, column := range columns {
		calls = append(calls, column.calls()...)
	}
	results, err := r.aggregateAll(ctx, site, calls)
	if err != nil {
		return Description{}, err
	}
	described := Description{Rows: *batch.Deref[int](results[0].Ref)}
	results = results[1:]
	for _, column := range columns {
		count := len(column.calls())
		described.Columns, results = append(described.Columns, column.summary(results[:count])), results[count:]
	}
	return described, nil
}

// aggregateAll computes calls over all rows, and gives each a place for its result. With no rows, all are zero.
func (r *RDD) aggregateAll(ctx context.Context, site CallSite, calls []aggregate.Call) ([]batch.Value, error) {
	var types []*batch.Type
	for _, call := range calls {
		types = append(types, call.Result.Type)
	}
	results, noKey := batch.StructOf(types), batch.For[struct{}]()
	for i := range calls {
		calls[i].Result = results.Fields()[i]
	}
	pair := batch.PairOf(noKey, results)
	groups, err := r.summarize(site, summarization{key: *noKey.Whole(), calls: calls}, pair, nil)
	if err != nil {
		return nil, err
	}
	group, err := groups.Collect(ctx, site)
	if group.Len == 0 {
		group = pair.Make(1)
	}
	var values []batch.Value
	all := batch.Value{Type: pair, Ref: group.First()}.Field(pair.Value)
	for _, field := range results.Fields() {
		values = append(values, all.Field(&field))
	}
	return values, err
}
