package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// origin says how a field of some node's rows comes from the rows of a scan. Between the two lie only operators that
// could not tell that a row is missing.
type origin struct {
	scan  *plan.Node
	steps []kernel.Step
}

const (
	// maxOriginSteps keeps a chain of Maps from doubling the steps at each link.
	maxOriginSteps = 64
	// maxTracedNodes keeps each node of a long chain from being followed all the way down.
	maxTracedNodes = 32
)

// originOf reports false if a field is no formula of a scan's rows.
func originOf(n *plan.Node, field kernel.Path) (_ origin, ok bool) {
	primitive, _ := kernel.PrimitiveOf(n.Type.FieldAt(field).Type)
	isUncached := func(n *plan.Node) bool { return n.Cache == nil }
	return originOfSteps(n, []kernel.Step{{Op: kernel.Load, Gives: primitive, Field: field}}, isUncached)
}

// originOfSteps is originOf for some steps on the rows of n. Each node down to the scan must pass a test.
func originOfSteps(n *plan.Node, steps []kernel.Step, mayPass func(*plan.Node) bool) (_ origin, ok bool) {
	for depth := 0; depth < maxTracedNodes && mayPass(n) && len(n.Parents) == 1 && isTransparent(n); depth++ {
		if plan.Is[plan.NormalizeKeys](n) && len(steps) > 1 { // They may tell a key from its normal form.
			return origin{}, false
		}
		if steps, ok = stepsBelow(n, steps); !ok {
			return origin{}, false
		}
		n = n.Parents[0]
	}
	return origin{n, steps}, mayPass(n) && scansRecords(n)
}

// stepsBelow turns steps on the rows of n into steps on its parent's.
func stepsBelow(n *plan.Node, steps []kernel.Step) (below []kernel.Step, ok bool) {
	copies, computes := exactFlows(n), computedBy(n)
	for _, step := range steps {
		if !step.ReadsField() {
			below = append(below, step)
			continue
		}
		i := slices.IndexFunc(computes, func(part kernel.Computed) bool { return slices.Equal(part.To, step.Field) })
		if i >= 0 && step.Op == kernel.Load {
			below = append(below, computes[i].Steps...)
			continue
		}
		if step.Field, ok = sourceOfField(step.Field, copies); !ok || step.Field.InSlice() {
			return nil, false
		}
		below = append(below, step)
	}
	return below, len(below) <= maxOriginSteps
}

// exactFlows lists the fields that n always copies from its parent's rows.
func exactFlows(n *plan.Node) []kernel.Flow {
	if op, isProject := n.Op.(plan.Project); isProject {
		return op.Flows
	}
	return slices.DeleteFunc(slices.Clone(useOf(n, 0).Passes), func(flow kernel.Flow) bool { return !flow.Exact })
}

// computedBy lists the parts of the rows of n that steps give from its parent's, as far as that is known.
func computedBy(n *plan.Node) []kernel.Computed {
	if op, isProject := n.Op.(plan.Project); isProject {
		return op.Computes
	}
	if !plan.Is[plan.Map](n) && !plan.Is[plan.KeyBy](n) {
		return nil
	}
	switch facts := kernel.FactsOf(n.Closures[0]); {
	case !facts.Harmless: // The analysis may have lost track of what it does.
		return nil
	case plan.Is[plan.KeyBy](n):
		return placed(&formula.Formula{Computes: facts.Computes}, nil, key).Computes
	default:
		return facts.Computes
	}
}

// column returns the field of the scan's rows that is taken as it is, or else negated. It must have a type.
// Sorting by -x is the usual way to have the greatest first.
func (o origin) column(typ *batch.Type) (_ kernel.Path, isNegated, ok bool) {
	load := o.steps[0]
	isNegated = len(o.steps) == 2 && o.steps[1].Op == kernel.Negate
	if load.Op != kernel.Load || len(o.steps) > 1 && !isNegated {
		return nil, false, false
	}
	field := o.scan.Type.FieldAt(load.Field)
	return load.Field, isNegated, field != nil && field.Type == typ
}
