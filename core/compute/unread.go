package compute

import (
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// Unread implements kernel.PrunedTask.
func (s *scope) Unread() (paths []kernel.Path) {
	if s.node == nil || len(s.node.Parents) == 0 {
		return nil
	}
	var inRow, inArgument kernel.Path // where the same value lies in a parent's row, and in the function's argument
	switch s.node.Op.(type) {
	case plan.MapValues, plan.FlatMapValues, plan.Combine:
		inRow = kernel.Path{1}
	case plan.MapPartitions:
		inArgument = kernel.Path{kernel.Elements}
	}
	for _, path := range s.node.Parents[len(s.node.Parents)-1].Unread {
		if moved, overlaps := path.Move(inRow, inArgument); overlaps {
			paths = append(paths, moved)
		}
	}
	return paths
}
