package plan

import (
	"errors"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/storage"
)

// Node is an operator with its functions and inputs. It does not change once another node or a task can see it.
type Node struct {
	Op   Op
	Type *batch.Type // of the elements that it gives
	// ID is the RDD's number. It is negative for a step that an action or the planner adds, which has one parent and the
	// same partitions as that.
	ID         int
	Site       event.CallSite // only in the driver
	Partitions int
	Closures   []kernel.Closure
	Parents    []*Node
	Cache      *Cache
	// Shared is set if the elements may point at memory that something else uses, so that writing through them needs a
	// copy.
	Shared bool
	// Unread lists the fields that hold no data, because the planner found that nothing looks at them.
	Unread []kernel.Path
	// Formula, if it is not nil, may run in place of the first closure.
	Formula *formula.Formula
	Lanes   *Lanes
	// IndexedBy lists fields of the Parquet rows below. Rows that agree in those have the same key here, or the same
	// result of a memoized function.
	IndexedBy []int
}

// Lanes says that a node and some below it may work on several batches of one partition at once.
type Lanes struct {
	Steps    int   // how many nodes that is
	MinBytes int64 // the least input for which it is worthwhile
}

// Source returns the node that gives its rows to the lanes of n.
func (l *Lanes) Source(n *Node) *Node {
	for range l.Steps {
		n = n.Parents[0]
	}
	return n
}

// Cache says that a node's partitions are kept.
type Cache struct {
	Level storage.Level
	Epoch int
}

// ErrNotCached ends a task that would have to compute a CachedOnly.
var ErrNotCached = errors.New("a cached partition was dropped while the job ran, " +
	"so it runs again with its whole lineage")

// Is reports whether n's operator is a T.
func Is[T Op](n *Node) bool {
	_, ok := n.Op.(T)
	return ok
}

// Lineage yields n and every node that it is computed from, each once, parents first.
// It keeps its own stack because a lineage can be very deep.
func (n *Node) Lineage(yield func(*Node) bool) {
	type visit struct {
		node *Node
		next int // parent
	}
	const usualDepth = 16 // A stack of this size needs no allocation.
	seen := map[*Node]bool{}
	// A node can be reached twice only past one that has several parents.
	hasForked := false
	for stack := append(make([]visit, 0, usualDepth), visit{node: n}); len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.next == len(top.node.Parents) {
			if !yield(top.node) {
				return
			}
			stack = stack[:len(stack)-1]
			continue
		}
		parent := top.node.Parents[top.next]
		top.next++
		hasForked = hasForked || len(top.node.Parents) > 1
		if hasForked {
			if seen[parent] {
				continue
			}
			seen[parent] = true
		}
		stack = append(stack, visit{node: parent})
	}
}

// DeriveShared sets Shared from the node's operator, closures and parents.
func (n *Node) DeriveShared() {
	n.Shared = n.Type.Mutable() && (n.Cache != nil || n.mayShare())
}

// mayShare reports whether what the operator computes may point at memory that something else uses.
func (n *Node) mayShare() bool {
	// A function that writes is given copies, and one that only reads keeps nothing of its argument.
	keeps := func(parent, argument int) bool {
		return n.Parents[parent].Shared && n.Closures[0].Access(argument) == kernel.Shares
	}
	switch op := n.Op.(type) {
	case Scan:
		return false
	case Map, FlatMap:
		return keeps(0, 0)
	case MapValues:
		return keeps(0, 0) || n.Parents[0].Shared && n.Type.Key.Mutable()
	case FlatMapValues:
		return keeps(0, 0) || n.Type.Key.Mutable()
	case MapPartitions:
		return keeps(0, op.Argument(0)) || len(n.Parents) > 1 && keeps(1, op.Argument(1))
	case Filter, Filtered, KeyBy, KeyFilter, Project, Present, Keys, Values,
		Glom, ZipWithIndex, ZipWithUniqueID, Coalesce:
		return n.Parents[0].Shared
	}
	return true
}

// Argument says which of the function's arguments is the partition of a parent.
func (m MapPartitions) Argument(parent int) int {
	if m.WithIndex || m.WithTask {
		return parent + 1
	}
	return parent
}

// ParentPartitions lists which partitions of a parent feed one partition of a Union, UnionAligned or Coalesce.
// Before is the number of partitions in the parents that come before this one.
func (n *Node) ParentPartitions(partition int, parent *Node, before int) (list []int) {
	switch n.Op.(type) {
	case Union:
		if partition < before || partition >= before+parent.Partitions {
			return nil
		}
		return []int{partition - before}
	case Coalesce:
		from, to := Slice(uint64(parent.Partitions), partition, n.Partitions)
		for i := from; i < to; i++ {
			list = append(list, int(i))
		}
		return list
	}
	return []int{partition}
}

// KeyFilter returns the node that drops rows from a shuffle of n, or nil.
func (n *Node) KeyFilter() *Node {
	for Is[Project](n) {
		n = n.Parents[0]
	}
	if !Is[KeyFilter](n) {
		return nil
	}
	return n
}

// FromBlocks reports whether the node's rows are read from a shuffle or the cache.
func (n *Node) FromBlocks() bool {
	for (Is[UnionAligned](n) || Is[Project](n)) && len(n.Parents) == 1 && n.Cache == nil {
		n = n.Parents[0]
	}
	return Is[Exchange](n) || n.Cache != nil
}
