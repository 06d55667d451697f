package planner

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// findFormulas gives a formula to each node whose function is simple enough. A job of only such functions needs
// neither the interpreter nor the compiler.
func findFormulas(job Job) *plan.Node {
	return rewrite(job.Root, func(n, _ *plan.Node) { n.Formula = formulaOf(n) })
}

func formulaOf(n *plan.Node) *formula.Formula {
	if len(n.Closures) == 0 || len(n.Parents) != 1 {
		return nil
	}
	in, facts := n.Parents[0].Type, kernel.FactsOf(n.Closures[0])
	switch n.Op.(type) {
	case plan.Map:
		return formula.OfMap(facts, in, n.Type)
	case plan.FlatMap:
		return formula.OfMap(facts, in, batch.SliceOf(n.Type))
	case plan.FlatMapValues:
		return formula.OfMap(facts, in.Value.Type, batch.SliceOf(n.Type.Value.Type))
	case plan.Filter:
		return formula.OfMap(facts, in, batch.For[bool]())
	case plan.KeyBy:
		return formula.OfMap(facts, in, n.Type.Key.Type)
	case plan.MapValues:
		return formula.OfMap(facts, in.Value.Type, n.Type.Value.Type)
	case plan.RankValues:
		return formula.OfMap(facts, in.Value.Type, n.Type.Value.Key.Type)
	case plan.Combine:
		return formula.OfFold(facts, n.Type.Value.Type, in.Value.Type)
	case plan.Fold:
		return formula.OfFold(facts, n.Type, in)
	}
	return nil
}
