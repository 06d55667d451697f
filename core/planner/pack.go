package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// packShuffle makes an Exchange carry only some fields. It packs them into a struct of their own, which is the Value of
// a Pair if the shuffle is by key, and turns n into the node that unpacks them again.
func packShuffle(n *plan.Node, carried Fields) {
	wide := n.Type
	used, unused := carried.split(wide)
	if len(unused) == 0 {
		return
	}
	var packing *kernel.Packing
	if n.Op.(plan.Exchange).Rule == plan.RoundRobin {
		packing = kernel.NewPacking(wide, used)
	} else { // The key is always in use, and comes first.
		values := kernel.NewPacking(wide, used[1:])
		flows := within(use{Passes: values.Flows}, nil, value).Passes
		packing = &kernel.Packing{
			Type: batch.PairOf(wide.Key.Type, values.Type), Flows: slices.Insert(flows, 0, kernel.Flow{From: key, To: key}),
		}
	}
	packed := projected(n.Parents[0], packing.Type, plan.Project{Flows: packing.Flows, Packs: true})
	exchange := *n
	exchange.Type, exchange.Parents = packing.Type, []*plan.Node{packed}
	exchange.DeriveShared()
	*n = *projected(&exchange, wide, plan.Project{Flows: packing.Unpacking()})
}

// projected returns a node that moves the fields of parent's rows into rows of another type.
func projected(parent *plan.Node, typ *batch.Type, op plan.Op) *plan.Node {
	n := above(parent, op)
	n.Type = typ
	n.DeriveShared()
	return n
}

// packEarly merges the packing of a shuffle with the KeyBy before it, if that only picks a field. The wide Pairs
// between them are then never made. A KeyFilter between them goes after both.
func packEarly(job Job) *plan.Node {
	if !anywhere(job.Root, plan.Is[plan.Project]) {
		return job.Root
	}
	return rewrite(job.Root, func(n, _ *plan.Node) {
		pack, isProject := n.Op.(plan.Project)
		if !isProject || !pack.Packs {
			return
		}
		keyBy, filter := n.Parents[0], n.KeyFilter()
		if filter != nil {
			keyBy = filter.Parents[0]
		}
		picked, ok := pickedKey(keyBy)
		if !ok {
			return
		}
		pack.Flows = slices.Clone(pack.Flows)
		for i, flow := range pack.Flows {
			switch {
			case key.Contains(flow.From):
				pack.Flows[i].From = picked.Then(flow.From[1:]...)
			case value.Contains(flow.From):
				pack.Flows[i].From = flow.From[1:]
			default:
				return
			}
		}
		merged := *keyBy
		merged.Op, merged.Type, merged.Closures, merged.Unread = pack, n.Type, nil, n.Unread
		merged.DeriveShared()
		*n = merged
		if filter != nil {
			*n = *above(&merged, filter.Op)
		}
	})
}

// pickedKey returns the field that n takes as its key, if n is a KeyBy that does nothing else and is not cached.
func pickedKey(n *plan.Node) (kernel.Path, bool) {
	if !plan.Is[plan.KeyBy](n) || n.Cache != nil {
		return nil, false
	}
	facts := kernel.FactsOf(n.Closures[0])
	flows := facts.Use(0).Passes
	if !facts.Harmless || len(flows) != 1 || !flows[0].Exact || len(flows[0].To) > 0 {
		return nil, false
	}
	picked := n.Parents[0].Type.FieldAt(flows[0].From)
	return flows[0].From, picked != nil && picked.Type == n.Type.Key.Type
}

// unpackLate moves the unpacking of a shuffle past the sort, join or grouping that reads it. Those hold many rows, and
// look only at keys.
func unpackLate(job Job) *plan.Node {
	if !anywhere(job.Root, plan.Is[plan.Project]) {
		return job.Root
	}
	return rewrite(job.Root, func(n, _ *plan.Node) {
		switch op := n.Op.(type) {
		case plan.Sort:
			unpackAfter(n)
		case plan.Group:
			unpackAfterGroup(n)
		case plan.Join:
			if op.Kind != plan.Semi && op.Kind != plan.Anti {
				unpackAfterJoin(n, op.Kind)
				break
			}
			n.Parents[1], _ = packedRows(n.Parents[1])
			unpackAfter(n)
		}
	})
}

// packedRows looks through a node that unpacks a shuffle of Pairs. It returns that shuffle, and the flows that unpack
// it. For any other node it returns n and nil.
func packedRows(n *plan.Node) (*plan.Node, []kernel.Flow) {
	if project, ok := n.Op.(plan.Project); ok && plan.Is[plan.Exchange](n.Parents[0]) && n.Parents[0].Type.IsPair() {
		return n.Parents[0], project.Flows
	}
	return n, nil
}

// unpackAfter swaps n with the unpacking below it. The rows that n gives must be those of its first parent.
func unpackAfter(n *plan.Node) {
	if packed, flows := packedRows(n.Parents[0]); flows != nil {
		inner := *n
		inner.Type, inner.Parents[0] = packed.Type, packed
		*n = *projected(&inner, n.Type, plan.Project{Flows: flows})
	}
}

// unpackAfterGroup has a grouping of one parent hold packed values, and unpacks a few groups at a time.
func unpackAfterGroup(n *plan.Node) {
	packed, flows := packedRows(n.Parents[0])
	if flows == nil || len(n.Parents) > 1 {
		return
	}
	var unpack plan.UnpackGroups
	for _, flow := range flows[1:] { // The first is the key's.
		unpack.Flows = append(unpack.Flows, kernel.Flow{From: flow.From[1:], To: flow.To[1:]})
	}
	inner := *n
	inner.Type = batch.PairOf(packed.Type.Key.Type, batch.SliceOf(packed.Type.Value.Type))
	inner.Parents = []*plan.Node{packed}
	*n = *projected(&inner, n.Type, unpack)
}

// reuseGroups lets an UnpackGroups fill the same memory again if the function that sees its groups cannot keep or
// change them. Its results have nothing that could point into a group.
func reuseGroups(job Job) *plan.Node {
	if !anywhere(job.Root, plan.Is[plan.UnpackGroups]) {
		return job.Root
	}
	return rewrite(job.Root, func(n, _ *plan.Node) {
		switch n.Op.(type) {
		case plan.Map, plan.MapValues, plan.FlatMap, plan.FlatMapValues:
		default:
			return
		}
		unpack, isUnpack := n.Parents[0].Op.(plan.UnpackGroups)
		if isUnpack && !n.Type.Mutable() && !unrepeatable(n) && n.Closures[0].Access(0) != kernel.Writes {
			own := *n.Parents[0] // Any other child keeps the original.
			unpack.Reuses = true
			own.Op, n.Parents[0] = unpack, &own
		}
	})
}

// unpackAfterJoin has the join work on packed rows, and unpacks both sides of its result in one step.
func unpackAfterJoin(n *plan.Node, kind plan.JoinKind) {
	inner, flows := *n, []kernel.Flow{{From: key, To: key}}
	inner.Parents = make([]*plan.Node, 2)
	var values [2]*batch.Type
	for side, parent := range n.Parents {
		var unpacking []kernel.Flow
		inner.Parents[side], unpacking = packedRows(parent)
		if unpacking == nil {
			unpacking = []kernel.Flow{{From: key, To: key}, {From: value, To: value}}
		}
		values[side] = inner.Parents[side].Type.Value.Type
		place := value.Then(side)
		if isOptional(kind, side) {
			values[side] = batch.OptionOf(values[side])
			flows, place = append(flows, kernel.Flow{From: place.Then(1), To: place.Then(1)}), place.Then(0)
		}
		for _, flow := range unpacking[1:] {
			flows = append(flows, kernel.Flow{From: place.Then(flow.From[1:]...), To: place.Then(flow.To[1:]...)})
		}
	}
	if !slices.Equal(inner.Parents, n.Parents) {
		inner.Type = batch.PairOf(n.Type.Key.Type, batch.PairOf(values[0], values[1]))
		*n = *projected(&inner, n.Type, plan.Project{Flows: flows})
	}
}
