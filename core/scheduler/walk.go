package scheduler

// postOrder lists what can be reached from root, each once and after its parents.
// It keeps its own stack, as a lineage made by a loop can be very deep.
func postOrder[T any](root T, id func(T) int, parents func(T) []T) []T {
	type frame struct {
		item      T
		unvisited []T
	}
	order := make([]T, 0, 4)
	seen := map[int]bool{id(root): true}
	stack := append(make([]frame, 0, 8), frame{root, parents(root)})
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if len(top.unvisited) == 0 {
			order = append(order, top.item)
			stack = stack[:len(stack)-1]
			continue
		}
		next := top.unvisited[0]
		top.unvisited = top.unvisited[1:]
		if !seen[id(next)] {
			seen[id(next)] = true
			stack = append(stack, frame{next, parents(next)})
		}
	}
	return order
}

// narrowLineage lists the RDDs that a task computing last may compute, parents first.
func narrowLineage(last *Node) []*Node {
	return postOrder(last, func(n *Node) int { return n.ID }, func(n *Node) []*Node {
		parents := make([]*Node, len(n.Narrow))
		for i, dependency := range n.Narrow {
			parents[i] = dependency.Parent
		}
		return parents
	})
}
