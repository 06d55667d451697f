package rdd

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/planner"
	"github.com/ferro/ferro/core/profile"
	"github.com/ferro/ferro/core/scheduler"
)

// build makes a member's node in the action's plan, and writes its checkpoint if it wants one.
// Its parents have been built.
func (a *action) build(m *member) error {
	m.node = m.describe(m.op, m.closures, m.parents)
	if m.checkpoint == wantCheckpoint || m.checkpoint == wantLocalCheckpoint {
		return a.writeCheckpoint(m)
	}
	return nil
}

func (m *member) describe(op plan.Op, closures []kernel.Closure, parents []*member) *plan.Node {
	n := &plan.Node{
		Op: op, Type: m.v.typ, ID: m.v.id, Site: m.v.site, Partitions: m.partitions, Closures: closures, Cache: m.cache,
	}
	for _, parent := range parents {
		n.Parents = append(n.Parents, parent.node)
	}
	n.DeriveShared()
	return n
}

// plan has the planner rewrite a job. If limit is not 0, only that many rows are wanted of the whole job.
func (a *action) plan(root *plan.Node, limit int) (_ *plan.Node, err error) {
	first := func(n *plan.Node, top plan.Top) (rows batch.Slice) {
		rows, err = a.top(n, top)
		if err != nil {
			return batch.Slice{}
		}
		return rows
	}
	isProfiled := a.properties[profile.Property] != ""
	planned := a.sc.plan(planner.Job{
		Root: root, Limit: limit, Shuffles: shuffles{a}, First: first, MayNarrow: !isProfiled, IsProfiled: isProfiled,
		Wanted: a.wantedOf(root),
	})
	return planned, err
}

func (sc *Context) plan(job planner.Job) *plan.Node {
	job.MinFiltered = conf.JoinFilterThreshold.Get(sc.conf)
	sc.mu.Lock()
	job.HasAccumulators = len(sc.accumulators) > 0
	sc.mu.Unlock()
	if !conf.PlannerEnabled.Get(sc.conf) {
		return planner.Plain(job)
	}
	return planner.Plan(job)
}

// shuffles implements planner.Shuffles for an action.
type shuffles struct{ *action }

func (s shuffles) Started(exchange int) bool {
	s.sc.lineage.Lock()
	defer s.sc.lineage.Unlock()
	return s.members[exchange].v.exchange.started()
}

func (s shuffles) Carry(exchange int, isSifted bool, wanted planner.Fields) (int, planner.Fields) {
	m := s.members[exchange]
	if m.replacement != nil {
		return *m.replacement, wanted
	}
	s.sc.lineage.Lock()
	defer s.sc.lineage.Unlock()
	version := m.v.exchange.variant(isSifted).carry(wanted)
	return version.id, version.fields
}

func (s shuffles) Sift(exchanges []int, wanted []scan.Bound) []scan.Bound {
	s.sc.lineage.Lock()
	defer s.sc.lineage.Unlock()
	granted := commonBounds(s.members, exchanges, wanted)
	for _, id := range exchanges {
		if e := s.members[id].v.exchange; len(granted) > 0 && e.sifted == nil {
			e.sifted = &exchange{sc: s.sc, bounds: granted}
			e.sifted.renew()
		}
	}
	return granted
}

func (s shuffles) Derive(exchange, shuffleID int, op plan.Project) (int, bool) {
	s.sc.lineage.Lock()
	defer s.sc.lineage.Unlock()
	return s.members[exchange].v.exchange.derive(shuffleID, op)
}

func (s shuffles) Replace(exchange int) { s.members[exchange].replacement = new(next(&s.sc.shuffles)) }

// stage is a node as executors see it, with no parents past an Exchange, and as the scheduler does.
type stage struct {
	node      *plan.Node
	scheduled *scheduler.Node
}

// prepare plans a job, runs the jobs that it needs first, and cuts it into stages. It returns the last of those.
// An action that runs several jobs over one root, as Take does, prepares it once.
func (a *action) prepare(root *plan.Node, limit int) (stage, error) {
	if last, ok := a.stages[root]; ok {
		return last, nil
	}
	planned, err := a.plan(root, limit)
	if err != nil {
		return stage{}, err
	}
	cut := map[*plan.Node]stage{}
	for n := range planned.Lineage {
		var parents []stage
		for _, parent := range n.Parents {
			parents = append(parents, cut[parent])
		}
		cut[n], err = a.cut(*n, parents)
		if err != nil {
			return stage{}, err
		}
	}
	flattenUnions(cut)
	if err := a.fillKeyFilters(planned, cut); err != nil {
		return stage{}, err
	}
	if a.stages == nil {
		a.stages = map[*plan.Node]stage{}
	}
	a.stages[root] = cut[planned]
	return cut[planned], nil
}

// cut puts a copy of a planned node on the stages of its parents.
func (a *action) cut(n plan.Node, parents []stage) (stage, error) {
	s := stage{&n, &scheduler.Node{ID: n.ID, CallSite: n.Site, NumPartitions: n.Partitions}}
	if m := a.members[n.ID]; m != nil {
		s.scheduled.Name = m.name
	}
	if n.Cache != nil {
		s.scheduled.StorageLevel = n.Cache.Level.String()
	}
	n.Site, n.Parents = CallSite{}, nil
	switch op := n.Op.(type) {
	case plan.Exchange:
		return s, a.cutShuffle(s, op, parents[0])
	case plan.ZipWithIndex:
		found, err := a.prepass(a.members[n.ID], a.offsets)
		if err != nil {
			return s, err
		}
		n.Op = plan.ZipWithIndex{Offsets: found.offsets}
	}
	before := 0
	for i, parent := range parents {
		n.Parents = append(n.Parents, parent.node)
		narrow := scheduler.Narrow{Parent: parent.scheduled, Partitions: narrowing(&n, i, before)}
		s.scheduled.Narrow = append(s.scheduled.Narrow, narrow)
		before += parent.node.Partitions
	}
	if n.ID < 0 { // it is no RDD
		s.scheduled = parents[0].scheduled
	}
	return s, nil
}

// cutShuffle makes the stage that writes what the Exchange of reader reads.
func (a *action) cutShuffle(reader stage, op plan.Exchange, writer stage) (err error) {
	spec := op.Shuffle
	switch spec.Rule {
	case plan.ByFunction:
		spec.Function = reader.node.Closures[0]
	case plan.ByRange:
		found, err := a.prepass(a.members[reader.node.ID], func(parent *plan.Node) (prepass, error) {
			return a.ranges(parent, spec.N, spec.Descending)
		})
		if err != nil {
			return err
		}
		spec.Bounds = plan.Rows{Type: reader.node.Type.Key.Type, Slice: found.bounds}
		spec.Parts, op.Parts = found.parts, found.parts
	}
	reader.node.Op = op
	work := &compute.Stage{Stage: plan.Stage{Node: writer.node, Action: a.id, Shuffle: &spec}, Env: a.sc.env}
	reader.scheduled.Shuffles = []*scheduler.Shuffle{{ID: spec.ID, Parent: writer.scheduled, Plan: work}}
	return nil
}

// narrowing maps the partitions of n to those of parent i, or is nil if they are the same.
func narrowing(n *plan.Node, i, before int) func(int) []int {
	switch op := n.Op.(type) {
	case plan.Join:
		if op.Broadcast && i == 1 {
			return func(int) []int { return []int{0} }
		}
	case plan.Union, plan.Coalesce:
		parent := n.Parents[i] // flattenUnions replaces the list
		return func(p int) []int { return n.ParentPartitions(p, parent, before) }
	case plan.Cartesian:
		return func(p int) []int {
			right := n.Parents[1].Partitions
			return []int{p / right, p % right}[i : i+1]
		}
	}
	return nil
}
