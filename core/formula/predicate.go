package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// Predicate is the steps of a test on a value, which a reader can apply before it decodes the rest of a row.
// It is the one kind of scan.Condition.
type Predicate []kernel.Step

// Conjuncts cuts a test, which may be empty, at each &&.
func Conjuncts(test []kernel.Step) []Predicate {
	switch {
	case len(test) == 0:
		return nil
	case test[len(test)-1].Op != kernel.And:
		return []Predicate{test}
	}
	operands := kernel.Operands(test)
	return append(Conjuncts(operands[0]), Conjuncts(operands[1])...)
}

// SuitsReader reports whether p reads some fields of a row, and is about as fast as compiled code.
func (p Predicate) SuitsReader(row *batch.Type) bool {
	return canRead(p, row) && passesOf(p) <= maxLightPasses && len(p.Fields()) > 0
}

// Fields lists the fields of the row that p reads in whole or in part. It returns none if p reads the row itself.
func (p Predicate) Fields() (fields []int) {
	for _, field := range kernel.FieldsRead(p) {
		if len(field) == 0 {
			return nil
		}
		if !slices.Contains(fields, field[0]) {
			fields = append(fields, field[0])
		}
	}
	return fields
}

// Comparison returns the comparison with constants that p is, or is the opposite of. The opposite of a comparison of
// floats is also met by NaN, so the result implies p, but p need not imply the result.
func (p Predicate) Comparison() (_ scan.Bound, ok bool) {
	b := p[0].Bound()
	if len(p) == 2 && p[1].Op == kernel.Not && len(b.Values) == 1 {
		b.Op = b.Op.Negated()
		return b, p[0].Op == kernel.Test
	}
	return b, len(p) == 1 && p[0].Op == kernel.Test
}

// Bound returns the bound that says just what p does of a row. It reports false unless p reads one value that can have
// bounds.
func (p Predicate) Bound(row *batch.Type) (_ scan.Bound, ok bool) {
	read := kernel.FieldsRead(p)
	value := slices.MinFunc(read, func(a, b kernel.Path) int { return len(a) - len(b) }) // A Date has a field inside.
	if value.InSlice() || slices.ContainsFunc(read, func(field kernel.Path) bool { return !value.Contains(field) }) {
		return scan.Bound{}, false
	}
	b := scan.Bound{Field: scan.Path(value), Op: scan.Meets, Condition: Predicate(kernel.Moved(p, value, nil))}
	return b, b.AppliesTo(row)
}

// Equal reports whether another condition has the same steps.
func (p Predicate) Equal(other scan.Condition) bool {
	steps, _ := other.(Predicate)
	return slices.EqualFunc(p, steps, kernel.Step.Equal)
}

// CanTest reports whether p can read values of type t.
func (p Predicate) CanTest(t *batch.Type) bool { return canRead(p, t) }

// Sieve returns what tests values of type t.
func (p Predicate) Sieve(t *batch.Type) scan.Sieve { return newExpression(p, t).sift }

// RowSieve returns what tests the rows that a reader of some type gives for a spec.
func (p Predicate) RowSieve(whole *batch.Type, spec scan.Spec) scan.Sieve {
	steps := slices.Clone(p)
	for i, step := range steps {
		if step.ReadsField() {
			steps[i].Field = kernel.Path(spec.InRows(scan.Path(step.Field)))
		}
	}
	return newExpression(steps, spec.RowType(whole)).sift
}

// Test returns p in the form that a reader of some type takes.
func (p Predicate) Test(whole *batch.Type) scan.Test {
	fields := p.Fields()
	return scan.Test{Fields: fields, Sieve: p.RowSieve(whole, scan.Spec{Packed: fields})}
}
