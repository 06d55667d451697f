package rdd

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/files/scan"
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

// maxFilterKeys makes a filter of 8 MB. A larger one would miss the processor's cache on every row.
const maxFilterKeys = 4 << 20

// keysOf returns the set of a member's keys, or the zero value if there are too many.
func (a *action) keysOf(m *member) (batch.KeySet, error) {
	if m.keys != nil {
		return *m.keys, nil
	}
	m.keys = new(batch.KeySet)
	const bytesPerKey = 32 // leaves room for tasks that pass their limit, and for the results' own growth
	room := a.sc.env.Memory.Pool()
	if limit := conf.MaxResultSize.Get(a.sc.conf); limit > 0 {
		room = min(room, limit)
	}
	limit := int(min(room/bytesPerKey, maxFilterKeys)) / max(m.node.Partitions, 1)
	if limit < batch.Rows {
		return *m.keys, nil
	}
	list, typ := plan.ListKeys{Limit: limit}, intType
	if m.node.Type.Key.Type != intType {
		list.Hashes, typ = true, batch.For[uint64]()
	}
	parts, err := a.run(job{node: a.then(m.node, typ, list)})
	if err != nil || slices.ContainsFunc(parts, func(part batch.Slice) bool { return part.Len > limit }) {
		return *m.keys, err
	}
	var all batch.Slice
	for _, part := range parts {
		all = typ.Append(all, typ.Column(part))
	}
	if list.Hashes {
		*m.keys = batch.KeySetOfHashes(batch.As[uint64](all))
	} else {
		*m.keys = batch.KeySetOfInts(batch.As[int](all))
	}
	return *m.keys, nil
}

// fillKeyFilter gives a KeyFilter of a stage its keys, and the scans below it too.
func (a *action) fillKeyFilter(n *plan.Node) (err error) {
	filter := n.Op.(plan.KeyFilter)
	filter.Keys, err = a.keysOf(a.members[filter.Source])
	n.Op = filter
	for below := range n.Lineage {
		op, isScan := below.Op.(plan.Scan)
		if !isScan {
			continue
		}
		for i, b := range op.Input.Scan.Bounds {
			if b.Op == scan.In && below.Type.FieldAt(b.Field).Type == n.Type.Key.Type {
				op.Input.Scan.Bounds = slices.Clone(op.Input.Scan.Bounds)
				op.Input.Scan.Bounds[i].Keys = filter.Keys
				below.Op = op
			}
		}
	}
	return err
}

func span(from, to int) []int {
	list := make([]int, to-from)
	for i := range list {
		list[i] = from + i
	}
	return list
}
