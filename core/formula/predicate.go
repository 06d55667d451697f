package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// Predicate is the steps of a test on a row, which a reader can apply before it decodes the row's other fields.
type Predicate []kernel.Step

// Predicates cuts a test at each &&. It returns nil unless every part reads some fields of the row, and is about as
// fast as compiled code.
func Predicates(test []kernel.Step, row *batch.Type) (parts []Predicate) {
	if len(test) == 0 || !canRead(test, row) {
		return nil
	}
	parts = conjuncts(test)
	isUnfit := func(p Predicate) bool { return passesOf(p) > maxLightPasses || len(p.Fields()) == 0 }
	if slices.ContainsFunc(parts, isUnfit) {
		return nil
	}
	return parts
}

func conjuncts(test []kernel.Step) []Predicate {
	if test[len(test)-1].Op != kernel.And {
		return []Predicate{test}
	}
	operands := kernel.Operands(test)
	return append(conjuncts(operands[0]), conjuncts(operands[1])...)
}

// Fields lists the fields of the row that p reads in whole or in part. It returns none if p reads the row itself.
func (p Predicate) Fields() (fields []int) {
	for _, step := range p {
		switch {
		case !step.ReadsField():
		case len(step.Field) == 0:
			return nil
		case !slices.Contains(fields, step.Field[0]):
			fields = append(fields, step.Field[0])
		}
	}
	return fields
}

// Sieve returns what tests the rows that a reader of some type gives for a spec.
func (p Predicate) Sieve(whole *batch.Type, spec scan.Spec) scan.Sieve {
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
	return scan.Test{Fields: fields, Sieve: p.Sieve(whole, scan.Spec{Packed: fields})}
}
