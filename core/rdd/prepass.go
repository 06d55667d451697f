package rdd

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// prepass is the result of an extra job that must run before a vertex can be computed, such as the sample for a sort.
type prepass struct {
	offsets []int       // For ZipWithIndex, the index at which each partition starts.
	bounds  batch.Slice // For a shuffle by range, the keys between the parts.
	parts   int         // For a shuffle by range, how many parts each range is cut into.
}

// prepass returns the member's prepass. It calls find with the member's parent, unless an earlier result still holds.
func (a *action) prepass(m *member, find func(parent *plan.Node) (prepass, error)) (*prepass, error) {
	if m.prepass != nil {
		return m.prepass, nil
	}
	found, err := find(m.node.Parents[0])
	if err != nil {
		return nil, err
	}
	m.prepass = &found
	if m.held || m.stable {
		a.sc.lineage.Lock()
		defer a.sc.lineage.Unlock()
		if m.v.prepass == nil {
			m.v.prepass = m.prepass
		}
		m.prepass = m.v.prepass // an action that runs beside this one may have been first
	}
	return m.prepass, nil
}

var intType = batch.For[int]()

// counts returns the number of elements in the given partitions.
func (a *action) counts(node *plan.Node, partitions []int) ([]int, error) {
	counts, err := a.gather(job{node: a.then(node, intType, plan.Count{}), partitions: partitions})
	return batch.As[int](counts), err
}

func (a *action) offsets(parent *plan.Node) (prepass, error) {
	offsets := []int{0}
	if parent.Partitions <= 1 {
		return prepass{offsets: offsets}, nil
	}
	counts, err := a.counts(parent, span(0, parent.Partitions-1))
	for i, count := range counts {
		offsets = append(offsets, offsets[i]+count)
	}
	return prepass{offsets: offsets}, err
}

func span(from, to int) []int {
	list := make([]int, to-from)
	for i := range list {
		list[i] = from + i
	}
	return list
}
