package fields

import (
	"math"
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// region is a set of rows, described by bounds that all of them meet. The zero value is every row.
// Dropping a bound only widens a region, so it is always safe.
type region struct {
	empty  bool
	exact  bool // Every row that meets the bounds is in the set.
	bounds []scan.Bound
}

var nowhere = region{empty: true}

const (
	maxBounds = 32
	maxValues = 64 // in one Equal
	// A larger set, of up to so many keys, bounds a field by the least and the greatest.
	maxBoundingKeys = 4 << 10
)

// and is the rows that are in both regions.
func (r region) and(other region) region {
	if r.empty || other.empty {
		return nowhere
	}
	r.exact = r.exact && other.exact && len(r.bounds)+len(other.bounds) <= maxBounds
	for _, b := range other.bounds {
		r = r.with(b)
	}
	return r
}

// or is a region that holds both.
func (r region) or(other region) (both region) {
	if r.empty {
		return other
	} else if other.empty {
		return r
	}
	for _, a := range r.bounds {
		for _, b := range other.bounds {
			if slices.Equal(a.Field, b.Field) {
				both = both.with(hull(a, b)...)
			}
		}
	}
	return both
}

// with adds bounds, and keeps none that another implies.
func (r region) with(added ...scan.Bound) region {
	for _, b := range added {
		if len(r.bounds) < maxBounds && !slices.ContainsFunc(r.bounds, func(old scan.Bound) bool { return implies(old, b) }) {
			kept := slices.DeleteFunc(slices.Clone(r.bounds), func(old scan.Bound) bool { return implies(b, old) })
			r.bounds = append(kept, b)
		}
	}
	return r
}

// implies reports whether every value that meets a is sure to meet b.
func implies(a, b scan.Bound) bool {
	switch {
	case !slices.Equal(a.Field, b.Field):
		return false
	case a.Op == scan.Equal:
		return !slices.ContainsFunc(a.Values, func(v scan.Value) bool { return !b.Holds(v) })
	case a.Op == b.Op && a.Values[0].Compare(b.Values[0]) == 0:
		return true
	}
	return direction(a.Op) != 0 && direction(a.Op) == direction(b.Op) && b.Holds(a.Values[0])
}

// direction is 1 for a lower bound, -1 for an upper bound, and otherwise 0.
func direction(op scan.Op) int {
	switch op {
	case scan.Greater, scan.GreaterOrEqual:
		return 1
	case scan.Less, scan.LessOrEqual:
		return -1
	}
	return 0
}

// hull returns bounds that hold when either of two bounds on one field does.
func hull(a, b scan.Bound) []scan.Bound {
	if b.Op == scan.Equal {
		a, b = b, a
	}
	switch {
	case implies(a, b):
		return []scan.Bound{b}
	case implies(b, a):
		return []scan.Bound{a}
	case a.Op != scan.Equal || b.Op == scan.NotEqual:
		return nil
	}
	values := slices.Concat(a.Values, b.Values)
	if b.Op == scan.Equal {
		return oneOf(a.Field, values)
	}
	return slices.DeleteFunc(between(a.Field, values), func(c scan.Bound) bool {
		return direction(c.Op) != direction(b.Op)
	})
}

// oneOf bounds a field that equals one of some values.
func oneOf(field scan.Path, values []scan.Value) []scan.Bound {
	if len(values) > maxValues {
		return between(field, values)
	}
	slices.SortFunc(values, scan.Value.Compare)
	values = slices.CompactFunc(values, func(a, b scan.Value) bool { return a.Compare(b) == 0 })
	return []scan.Bound{{Field: field, Op: scan.Equal, Values: values}}
}

// between bounds a field by the least and the greatest of some values.
func between(field scan.Path, values []scan.Value) []scan.Bound {
	return []scan.Bound{
		{Field: field, Op: scan.GreaterOrEqual, Values: []scan.Value{slices.MinFunc(values, scan.Value.Compare)}},
		{Field: field, Op: scan.LessOrEqual, Values: []scan.Value{slices.MaxFunc(values, scan.Value.Compare)}},
	}
}

// compare is `x op y`, for operands of one basic type or two times.
func (a *analysis) compare(x value, op scan.Op, y value, at kernel.Frame) (c condition) {
	a.read(record{x, y}, at)
	if _, swapped := x.(known); swapped {
		x, op, y = y, op.Mirrored(), x
	}
	field, isField := boundable(x)
	limit, isConstant := constantOf(y)
	if year, ok := x.(yearOf); ok && isConstant {
		return condition{whenTrue: year.within(op, limit.Int), whenFalse: year.within(op.Negated(), limit.Int)}
	}
	if order, ok := x.(ordering); ok && isConstant {
		return order.compare(a, op, limit, at)
	}
	if in, isInput := x.(input); isInput && in.argument == 0 && isConstant { // It may be an element of a slice.
		c.steps = computeBound(exactly(field, op, limit).bounds[0])
	}
	if !isField || !isConstant {
		return c
	}
	c.whenTrue = exactly(field, op, limit)
	// NaN fails both x < 5 and x >= 5.
	if direction(op) == 0 || !y.(known).CanFloat() {
		c.whenFalse = exactly(field, op.Negated(), limit)
	}
	return c
}

// ordering is the -1, 0 or 1 that a method such as Cmp gives for two values, which it has read.
type ordering struct {
	x, y  value
	steps computed
}

func (ordering) isValue() {}

// ordered models such a method.
func ordered(a *analysis, arguments []value, at kernel.Frame) value {
	a.read(record(arguments), at)
	return ordering{x: arguments[0], y: arguments[1]}
}

// byOutcomes has the comparison that is true if one value is below, equal to or above another.
var byOutcomes = map[[3]bool]scan.Op{
	{true, false, false}: scan.Less, {true, true, false}: scan.LessOrEqual, {false, true, false}: scan.Equal,
	{false, false, true}: scan.Greater, {false, true, true}: scan.GreaterOrEqual, {true, false, true}: scan.NotEqual,
}

// compare is `o op limit`, as a comparison of the two values.
func (o ordering) compare(a *analysis, op scan.Op, limit scan.Value, at kernel.Frame) condition {
	test := scan.Bound{Op: op, Values: []scan.Value{limit}}
	outcomes := [3]bool{test.Holds(scan.Value{Int: -1}), test.Holds(scan.Value{}), test.Holds(scan.Value{Int: 1})}
	if op, ok := byOutcomes[outcomes]; ok {
		return a.compare(o.x, op, o.y, at)
	}
	return condition{}
}

func exactly(field scan.Path, op scan.Op, limit scan.Value) region {
	return region{exact: true, bounds: []scan.Bound{{Field: field, Op: op, Values: []scan.Value{limit}}}}
}

// boundable returns the path of a field of the first argument that lies in no slice.
func boundable(v value) (scan.Path, bool) {
	in, ok := v.(input)
	return scan.Path(in.path), ok && in.argument == 0 && !in.path.InSlice()
}

func constantOf(v value) (scan.Value, bool) {
	k, ok := v.(known)
	if !ok || !scan.Comparable(k.Type()) || k.CanFloat() && math.IsNaN(k.Float()) {
		return scan.Value{}, false
	}
	return scan.ValueOf(k.Value), true
}

// contains is slices.Contains(list, x).
func contains(list, x value) (c condition) {
	field, isField := boundable(x)
	k, isKnown := list.(known)
	if !isField || !isKnown || k.Kind() != reflect.Slice || k.Len() == 0 {
		return c
	}
	values := make([]scan.Value, k.Len())
	for i := range values {
		var ok bool
		values[i], ok = constantOf(known{k.Index(i)})
		if !ok {
			return c
		}
	}
	c.whenTrue.bounds = oneOf(field, values)
	if b := c.whenTrue.bounds[0]; b.Op == scan.Equal {
		c.steps = computeBound(b)
	}
	return c
}

// keysOf lists the keys of a known map, if they are few. With onlyTrue it must be a map to bools, and those count.
func keysOf(m value, onlyTrue bool) value {
	k, isKnown := m.(known)
	if !isKnown || k.Len() > maxBoundingKeys || onlyTrue && k.Type().Elem().Kind() != reflect.Bool {
		return nil
	}
	keys := reflect.Zero(reflect.SliceOf(k.Type().Key()))
	for key, element := range k.Seq2() {
		if !onlyTrue || element.Bool() {
			keys = reflect.Append(keys, key)
		}
	}
	return known{keys}
}

// hasPrefix is strings.HasPrefix(x, prefix).
func hasPrefix(x, prefix value) (c condition) {
	field, isField := boundable(x)
	low, isConstant := constantOf(prefix)
	if !isField || !isConstant || low.Text == "" || low.Text[len(low.Text)-1] == math.MaxUint8 {
		return c
	}
	high := []byte(low.Text)
	high[len(high)-1]++
	c.whenTrue.bounds = []scan.Bound{
		{Field: field, Op: scan.GreaterOrEqual, Values: []scan.Value{low}},
		{Field: field, Op: scan.Less, Values: []scan.Value{{Text: string(high)}}},
	}
	return c
}
