package rdd

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/scheduler"
)

// build describes a member to executors and to the scheduler, after running the jobs that it needs first.
// Its parents have been built.
func (a *action) build(m *member) error {
	if err := a.survey(m); err != nil {
		return err
	}
	a.describe(m)
	if m.checkpoint == wantCheckpoint || m.checkpoint == wantLocalCheckpoint {
		return a.writeCheckpoint(m)
	}
	return nil
}

func (a *action) describe(m *member) {
	v := m.v
	n := &plan.Node{Step: m.step, ID: v.id, Partitions: v.partitions, Closures: m.closures, Cache: m.cache}
	s := &scheduler.Node{ID: v.id, Name: m.name, CallSite: v.site, NumPartitions: v.partitions}
	if m.cache != nil {
		s.StorageLevel = m.cache.Level.String()
	}
	if m.survey != nil {
		n.Offsets = m.survey.offsets
	}
	if n.Op == plan.Exchange {
		spec := m.shuffleSpec()
		n.ShuffleID, n.N = spec.ID, spec.Parts
		stage := &compute.Stage{Stage: plan.Stage{Node: m.parents[0].node, Action: a.id, Shuffle: spec}, Env: a.sc.env}
		s.Shuffles = []*scheduler.Shuffle{{ID: spec.ID, Parent: m.parents[0].scheduled, Plan: stage}}
	} else {
		before := 0
		for i, parent := range m.parents {
			n.Parents = append(n.Parents, parent.node)
			s.Narrow = append(s.Narrow, scheduler.Narrow{Parent: parent.scheduled, Partitions: narrowing(n, i, before)})
			before += parent.node.Partitions
		}
	}
	n.DeriveShared()
	m.node, m.scheduled = n, s
}

func (m *member) shuffleSpec() *plan.Shuffle {
	spec := m.shuffle
	switch spec.Parts = 1; spec.Rule {
	case plan.ByFunction:
		spec.Function = m.closures[0]
	case plan.ByRange:
		spec.Bounds, spec.Parts = m.survey.bounds, m.survey.parts
	}
	return &spec
}

// narrowing maps the partitions of n to those of parent i, or is nil if they are the same.
func narrowing(n *plan.Node, i, before int) func(int) []int {
	switch n.Op {
	case plan.Union, plan.Coalesce:
		return func(p int) []int {
			return plan.ParentPartitions(n.Op, p, n.Partitions, before, n.Parents[i].Partitions)
		}
	case plan.Cartesian:
		return func(p int) []int {
			right := n.Parents[1].Partitions
			return []int{p / right, p % right}[i : i+1]
		}
	}
	return nil
}

// survey runs the job that ZipWithIndex or a sort needs, unless an earlier action's answer still holds.
func (a *action) survey(m *member) (err error) {
	var found survey
	switch {
	case m.survey != nil:
		return nil
	case m.step.Op == plan.ZipWithIndex:
		found.offsets, err = a.offsets(m.parents[0])
	case m.shuffle.Rule == plan.ByRange:
		found, err = a.ranges(m.parents[0], m.shuffle.N, m.shuffle.Descending)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	m.survey = &found
	if m.held || m.stable {
		a.sc.lineage.Lock()
		defer a.sc.lineage.Unlock()
		if m.v.survey == nil {
			m.v.survey = m.survey
		}
		m.survey = m.v.survey // an action that runs beside this one may have been first
	}
	return nil
}

var intType = batch.For[int]()

// counts returns the number of elements in the given partitions.
func (a *action) counts(m *member, partitions []int) ([]int, error) {
	counts, err := a.gather(job{
		on: m, node: a.then(m.node, plan.Step{Op: plan.Count, Type: intType}), partitions: partitions,
	})
	return batch.As[int](counts), err
}

func (a *action) offsets(parent *member) ([]int, error) {
	offsets := []int{0}
	if parent.node.Partitions <= 1 {
		return offsets, nil
	}
	counts, err := a.counts(parent, span(0, parent.node.Partitions-1))
	for i, count := range counts {
		offsets = append(offsets, offsets[i]+count)
	}
	return offsets, err
}

func span(from, to int) []int {
	list := make([]int, to-from)
	for i := range list {
		list[i] = from + i
	}
	return list
}
