package plan

// Lineage yields n and every node of its stage that it is computed from, each once.
func (n *Node) Lineage(yield func(*Node) bool) {
	seen := map[*Node]bool{}
	for stack := []*Node{n}; len(stack) > 0; {
		top := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[top] {
			continue
		}
		if seen[top] = true; !yield(top) {
			return
		}
		stack = append(stack, top.Parents...)
	}
}
