package planner

import (
	"slices"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// use is what an operator does with the fields of one parent's rows.
type use = kernel.FieldUse

// The parts of a Pair.
var (
	key   = kernel.Path{0}
	value = kernel.Path{1}
)

// useOf says which fields of a parent's rows a node reads, and where it copies others to in its own rows.
func useOf(n *plan.Node, parent int) use {
	function := func(argument int) use { return kernel.FactsOf(n.Closures[0]).Use(argument) }
	switch op := n.Op.(type) {
	case plan.Map:
		return function(0)
	case plan.Filter:
		return merge(consuming(function(0)), copying(nil, nil))
	case plan.FlatMap:
		return flattening(function(0))
	case plan.Foreach:
		return consuming(function(0))
	case plan.MapValues:
		return merge(copying(key, key), within(function(0), value, value))
	case plan.FlatMapValues:
		return merge(copying(key, key), within(flattening(function(0)), value, value))
	case plan.KeyBy:
		return merge(within(function(0), nil, key), copying(nil, value))
	case plan.RankValues:
		return merge(merge(copying(key, key), copying(value, value.Then(1))), within(consuming(function(0)), value, nil))
	case plan.Project:
		return use{Passes: op.Flows}
	case plan.Keys:
		return copying(key, nil)
	case plan.Values:
		return copying(value, nil)
	case plan.Present:
		return merge(reading(kernel.Path{1}), copying(kernel.Path{0}, nil)) // an Option's OK and Value
	case plan.Lookup:
		return merge(reading(key), copying(value, nil))
	case plan.Filtered, plan.Union, plan.UnionAligned, plan.Coalesce, plan.Pick:
		return copying(nil, nil)
	case plan.ZipWithIndex, plan.ZipWithUniqueID, plan.Cartesian, plan.Zip:
		return copying(nil, kernel.Path{parent})
	case plan.Glom:
		return copying(nil, kernel.Path{kernel.Elements})
	case plan.MapPartitions:
		return ofElements(consuming(function(op.Argument(parent))))
	case plan.MapSeq:
		return ofElements(consuming(function(0)))
	case plan.Count:
		return use{}
	case plan.Fold:
		if op.Zero.Len > 0 {
			return consuming(function(1))
		}
	}
	return keyedUseOf(n, parent)
}

// keyedUseOf is useOf for the operators that look at keys. Any other operator reads everything.
func keyedUseOf(n *plan.Node, parent int) use {
	switch op := n.Op.(type) {
	case plan.Sort, plan.KeyFilter:
		return passingByKey(false)
	case plan.NormalizeKeys:
		return passingByKey(op.WholeKey)
	case plan.Top:
		return passingByKey(op.WholeKey)
	case plan.Exchange:
		if op.Rule == plan.RoundRobin {
			return copying(nil, nil)
		}
		return passingByKey(op.WholeKey)
	case plan.Sample:
		if op.ByKey {
			return passingByKey(false)
		}
		return copying(nil, nil)
	case plan.SampleKeys, plan.ListKeys:
		return reading(key)
	case plan.Group:
		if len(n.Parents) == 2 {
			return merge(reading(key), copying(value, value.Then(parent, kernel.Elements)))
		}
		return merge(reading(key), copying(value, value.Then(kernel.Elements)))
	case plan.Join:
		return joinUse(op, parent)
	case plan.Combine:
		return merge(readingKey(op.WholeKey), within(foldUse(op, n.Closures), value, value))
	case plan.Aggregate:
		return aggregateUse(op, n.Parents[0].Type)
	case plan.Finish:
		return merge(copying(key, key), within(aggregate.New(op.Calls).UseOfFinish(n.Type.Value.Type), value, value))
	}
	return reading(nil)
}

func aggregateUse(op plan.Aggregate, row *batch.Type) use {
	aggregator := aggregate.New(op.Calls)
	if op.Merges {
		return merge(reading(key), within(aggregator.UseOfMerge(), value, value))
	}
	u := within(aggregator.UseOfAdd(row), nil, value)
	if op.Key.Size == 0 {
		return u
	}
	return merge(reading(row.PathTo(op.Key)), u)
}

func joinUse(join plan.Join, side int) use {
	to := value.Then(side)
	switch join.Kind {
	case plan.Semi, plan.Anti:
		if side == 0 {
			return passingByKey(join.WholeKey)
		}
		return readingKey(join.WholeKey)
	}
	if isOptional(join.Kind, side) {
		to = to.Then(0)
	}
	return merge(reading(key), copying(value, to))
}

// isOptional reports whether a join gives the values of one side as Options.
func isOptional(kind plan.JoinKind, side int) bool {
	return kind == plan.FullOuter || kind == plan.RightOuter && side == 0 || kind == plan.LeftOuter && side == 1
}

// foldUse is what a Combine does with the values of its Pairs.
func foldUse(combine plan.Combine, closures []kernel.Closure) use {
	switch combine.Start {
	case plan.FromZero:
		return consuming(kernel.FactsOf(closures[0]).Use(1))
	case plan.FromCreate:
		return consuming(merge(kernel.FactsOf(closures[0]).Use(1), kernel.FactsOf(closures[1]).Use(0)))
	case plan.FromFirst:
		// A value may be either argument, or the result. A field that stays in its place matters only if it does later.
		facts := kernel.FactsOf(closures[0])
		both := merge(facts.Use(0), facts.Use(1))
		both.Passes = slices.DeleteFunc(both.Passes, func(f kernel.Flow) bool { return slices.Equal(f.From, f.To) })
		return merge(consuming(both), use{Passes: []kernel.Flow{{}}})
	}
	return use{}
}

func reading(path kernel.Path) use { return use{Reads: []kernel.Read{{Field: path}}} }

func readingKey(wholeKey bool) use {
	if wholeKey {
		return reading(nil)
	}
	return reading(key)
}

func copying(from, to kernel.Path) use {
	return use{Passes: []kernel.Flow{{From: from, To: to, Exact: true}}}
}

func passingByKey(wholeKey bool) use { return merge(readingKey(wholeKey), copying(nil, nil)) }

func merge(a, b use) use {
	return use{Reads: slices.Concat(a.Reads, b.Reads), Passes: slices.Concat(a.Passes, b.Passes)}
}

// consuming is the use of a function whose whole result matters.
func consuming(u use) use {
	reads := slices.Clone(u.Reads)
	for _, flow := range u.Passes {
		reads = append(reads, kernel.Read{Field: flow.From})
	}
	return use{Reads: reads}
}

// flattening is the use of a function whose result is a slice, of which each element becomes a row.
func flattening(u use) use {
	flat := use{Reads: slices.Clone(u.Reads)}
	for _, flow := range u.Passes { // A slice has no fields, so each flow is of a whole one.
		flat.Reads = append(flat.Reads, kernel.Read{Field: flow.From.Then(kernel.Length)})
		flat.Passes = append(flat.Passes, kernel.Flow{From: flow.From.Then(kernel.Elements)})
	}
	return flat
}

// within is the use of a function whose argument is at from in the input, and whose result goes to to in the output.
func within(u use, from, to kernel.Path) (moved use) {
	for _, read := range u.Reads {
		moved.Reads = append(moved.Reads, kernel.Read{Field: from.Then(read.Field...), At: read.At})
	}
	for _, flow := range u.Passes {
		flow.From, flow.To = from.Then(flow.From...), to.Then(flow.To...)
		moved.Passes = append(moved.Passes, flow)
	}
	return moved
}

// ofElements turns what a function reads of a slice into what it reads of each element.
func ofElements(u use) (each use) {
	for _, read := range u.Reads {
		if path, overlaps := read.Field.Move(kernel.Path{kernel.Elements}, nil); overlaps {
			each.Reads = append(each.Reads, kernel.Read{Field: path, At: read.At})
		}
	}
	return each
}
