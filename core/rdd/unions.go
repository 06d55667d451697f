package rdd

import (
	"slices"

	"github.com/ferro/ferro/core/plan"
)

// flattenUnions makes each tree of Unions one node for executors, so that a task finds its partition by one search and
// not by a walk down a chain that a loop has made. The scheduler and the pages still see every RDD.
func flattenUnions(cut map[*plan.Node]stage) {
	var unions []*plan.Node
	uses, usedByUnion := map[*plan.Node]int{}, map[*plan.Node]bool{}
	for original, s := range cut {
		isUnion := plan.Is[plan.Union](s.node)
		if isUnion {
			unions = append(unions, s.node)
		}
		for _, parent := range original.Parents {
			if plan.Is[plan.Union](parent) {
				uses[cut[parent].node]++
				usedByUnion[cut[parent].node] = isUnion
			}
		}
	}
	// A Union with several uses stays, or u = u.Union(u) would double the parents on each turn.
	isInner := func(n *plan.Node) bool { return uses[n] == 1 && usedByUnion[n] && n.Cache == nil }
	for _, union := range unions {
		if !isInner(union) {
			flattenUnion(union, isInner)
		}
	}
}

func flattenUnion(union *plan.Node, isInner func(*plan.Node) bool) {
	var op plan.Union
	var parents []*plan.Node
	start := 0
	for stack := []*plan.Node{union}; len(stack) > 0; {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if n == union || isInner(n) {
			for _, parent := range slices.Backward(n.Parents) {
				stack = append(stack, parent)
			}
			continue
		}
		parents, op.Starts = append(parents, n), append(op.Starts, start)
		start += n.Partitions
	}
	union.Op, union.Parents = op, parents
}
