package rdd

import "github.com/ferro/ferro/core/kernel"

// pin keeps a vertex's captured values the same for every partition that is stored.
//
// An action holds each vertex that feeds a cache, a shuffle or a checkpoint. When it ends, those that fed something
// that was stored are fixed for good. The others are let go, so an action that fails at once fixes nothing.
type pin struct {
	holds    int
	fixed    bool
	closures []kernel.Closure // while it is held or fixed
	prepass  *prepass         // likewise, or when nothing that it depends on can change
}

func (p *pin) pinned() bool { return p.fixed || p.holds > 0 }

// stores reports whether computing v writes a shuffle, a cache or a checkpoint.
func (v *vertex) stores() bool {
	return v.exchange != nil || v.cached() || v.checkpoint == wantCheckpoint
}

// hasStored reports whether any task has written v's shuffle, cache or checkpoint.
func (v *vertex) hasStored() bool {
	return v.checkpoint == checkpointed ||
		v.exchange != nil && v.exchange.started() ||
		v.cached() && v.sc.cluster.CacheUsage(v.id).Used
}

func (v *vertex) capture(into *kernel.Snapshot) ([]kernel.Closure, error) {
	if v.pinned() {
		return v.closures, nil
	}
	return captureAll(into, v.functions)
}

func captureAll(into *kernel.Snapshot, functions []function) (closures []kernel.Closure, err error) {
	for _, f := range functions {
		closure, err := f.Capture(into, f.kind)
		if err != nil {
			return nil, err
		}
		closures = append(closures, closure)
	}
	return closures, nil
}

// markFeeders sets a mark on whatever passes the test and on all that it comes from.
func markFeeders(order []*member, test func(*member) bool, mark func(*member) *bool) {
	for i := len(order) - 1; i >= 0; i-- {
		if m := order[i]; *mark(m) || test(m) {
			*mark(m) = true
			for _, parent := range m.parents {
				*mark(parent) = true
			}
		}
	}
}

func holdPins(order []*member) {
	markFeeders(order, func(m *member) bool { return m.v.stores() }, func(m *member) *bool { return &m.held })
	for _, m := range order {
		if m.held {
			m.v.holds++
			if !m.v.fixed {
				m.v.closures = m.closures
			}
		}
	}
}

// releasePins ends an action's holds. A shuffle that the planner replaced fixes values as the real one would have.
func releasePins(order []*member) {
	hasStored := func(m *member) bool {
		return m.v.hasStored() || m.replacement != nil && m.v.sc.cluster.ShuffleStarted(*m.replacement)
	}
	markFeeders(order, func(m *member) bool { return m.held && !m.v.fixed && hasStored(m) },
		func(m *member) *bool { return &m.stored })
	for _, m := range order {
		if !m.held {
			continue
		}
		m.v.holds--
		m.v.fixed = m.v.fixed || m.stored
		if !m.v.pinned() {
			m.v.unpin()
		}
	}
}

// unpin also disowns what tasks that outlive their job may still store, since they have the old values.
func (v *vertex) unpin() {
	v.closures, v.prepass = nil, nil
	if v.exchange != nil {
		v.exchange.renew()
	}
	if v.cached() {
		v.cache.clear()
	}
}
