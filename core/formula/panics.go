package formula

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
)

// risk has the conditions of a kernel.Panic. It is for one goroutine.
type risk []*expression

func (f *Formula) newRisks() (risks []risk) {
	for _, conditions := range f.Panics {
		var r risk
		for _, steps := range conditions {
			r = append(r, newExpression(steps, f.In))
		}
		risks = append(risks, r)
	}
	return risks
}

// mayPanic reports whether the function may panic on one of the rows.
func mayPanic(risks []risk, rows batch.Column) bool {
	return slices.ContainsFunc(risks, func(r risk) bool { return r.isMet(rows) })
}

// isMet seldom needs more than the first condition.
func (r risk) isMet(rows batch.Column) bool {
	var suspects []uint8
	for _, condition := range r {
		if suspects = condition.test(rows, suspects); !slices.Contains(suspects, 1) {
			return false
		}
	}
	return true
}
