package rdd

import (
	"context"
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/planner"
)

// SetPool creates a FAIR pool, or changes one from its next task on.
func (sc *Context) SetPool(info event.PoolInfo) error { return sc.scheduler.SetPool(info) }

// PlannedStage is a stage that an action on an RDD would be cut into.
type PlannedStage struct {
	Steps     []PlannedStep // sources first
	Reads     []int         // the stages whose shuffles it reads, by index
	Tasks     int
	Written   int      // the tasks whose shuffle output is there already
	IsSkipped bool     // all that is needed of it is shuffled or cached
	Notes     []string // what the planner has done to its scans and its shuffle
}

// PlannedStep is a part of an operation. One that shuffles has parts in two stages.
type PlannedStep struct {
	Site             CallSite
	Partitions       int
	StorageLevel     string // empty unless it is persisted
	CachedPartitions int
	Closures         []kernel.Closure // with the values that an action would capture now
}

// Explain returns the stages of an action on r, parents first. It lists input files, and runs no job.
func (r *RDD) Explain(ctx context.Context) ([]PlannedStage, error) {
	sc := r.v.sc
	if err := r.v.resolve(ctx); err != nil {
		return nil, err
	}
	p := explainer{index: map[*vertex]int{}, cached: map[int]int{}, written: map[*vertex]int{}}
	for _, cached := range sc.status.CachedRDDs() {
		p.cached[cached.ID] = cached.CachedPartitions
	}
	sc.lineage.Lock()
	defer sc.lineage.Unlock()
	lineage := ancestry(r.v, func(*vertex) bool { return false })
	if err := p.plan(ctx, sc, lineage); err != nil {
		return nil, err
	}
	for _, v := range lineage {
		if v.exchange != nil {
			p.index[v] = len(p.stages)
			p.add(v.parents[0], p.written[v], p.notes[v.id])
		}
	}
	p.add(r.v, 0, nil)
	p.markSkipped(lineage)
	return p.stages, nil
}

// explainer's maps by vertex are keyed by the reading side of a shuffle.
type explainer struct {
	stages         []PlannedStage
	index, written map[*vertex]int
	// These are by RDD.
	cached  map[int]int // partitions
	members map[int]*member
	notes   map[int][]string
}

// plan captures and plans the lineage as Collect would, but fixes nothing.
func (p *explainer) plan(ctx context.Context, sc *Context, lineage []*vertex) error {
	p.members, p.notes = map[int]*member{}, map[int][]string{}
	var last *member
	values := &kernel.Snapshot{Context: ctx}
	for _, v := range lineage {
		var err error
		last, err = snapshot(v, p.members, values)
		if err != nil {
			return err
		}
		p.members[v.id] = last
		last.node = last.describe(last.op, last.closures, last.parents)
	}
	if err := values.Check(); err != nil {
		return err
	}
	for n := range sc.plan(planner.Job{Root: last.node, Shuffles: p}).Lineage {
		p.note(n, planner.Describe(n, sc.locate))
	}
	for n := range sc.plan(planner.Job{Root: last.node, Shuffles: p, MayNarrow: true}).Lineage {
		p.note(n, planner.DescribeNarrowed(n))
	}
	return nil
}

func (p *explainer) note(n *plan.Node, notes []string) {
	for _, note := range notes {
		p.notes[n.ID] = append(p.notes[n.ID], n.Site.Operation+" "+note)
	}
}

// locate names a line of the user's, or returns "".
func (sc *Context) locate(frame kernel.Frame) string {
	if quote := sc.quoter(); quote != nil {
		if line, ok := quote(frame); ok {
			return fmt.Sprintf("%s:%d: %s", line.File, line.Line, line.Text)
		}
	}
	return ""
}

// These implement planner.Shuffles. With no limit, the planner replaces no shuffle.

func (p *explainer) Started(int) bool { return true }
func (p *explainer) Replace(int)      {}

// Derive also notes how much of that shuffle has been written.
func (p *explainer) Derive(exchange, shuffleID int, op plan.Project) (int, bool) {
	v := p.members[exchange].v
	if v.exchange.derived == nil { // An action would make it.
		return 0, !v.exchange.started()
	}
	id, ok := v.exchange.derive(shuffleID, op)
	if ok {
		p.written[v] = v.sc.scheduler.MapOutputs(id)
	}
	return id, ok
}

func (p *explainer) Sift(exchanges []int, wanted []scan.Bound) []scan.Bound {
	return commonBounds(p.members, exchanges, wanted)
}

// Carry also notes how much of the shuffle has been written.
func (p *explainer) Carry(exchange int, isSifted bool, wanted planner.Fields) (int, planner.Fields) {
	v := p.members[exchange].v
	e := v.exchange.variant(isSifted)
	if e == nil { // An action would make it.
		return 0, wanted
	}
	p.written[v] = v.sc.scheduler.MapOutputs(e.latest().id)
	return e.latest().id, e.fieldsFor(wanted)
}

func (p *explainer) add(last *vertex, written int, shuffleNotes []string) {
	stage := PlannedStage{Tasks: last.partitions, Written: written}
	isEarlierStage := func(v *vertex) bool {
		if v.exchange != nil && !slices.Contains(stage.Reads, p.index[v]) {
			stage.Reads = append(stage.Reads, p.index[v])
		}
		return v.exchange != nil
	}
	for _, v := range ancestry(last, isEarlierStage) {
		var closures []kernel.Closure
		if v.mapSide == nil {
			closures = p.members[v.id].closures
		}
		stage.Steps = append(stage.Steps, p.step(v, closures))
		stage.Notes = append(stage.Notes, p.notes[v.id]...)
	}
	stage.Notes = append(stage.Notes, shuffleNotes...)
	if last.exchange != nil {
		stage.Steps = append(stage.Steps, p.step(last, nil))
	}
	p.stages = append(p.stages, stage)
}

func (p *explainer) step(v *vertex, closures []kernel.Closure) PlannedStep {
	step := PlannedStep{Site: v.site, Partitions: v.partitions, CachedPartitions: p.cached[v.id], Closures: closures}
	if v.cached() {
		step.StorageLevel = v.cache.level.String()
	}
	return step
}

// markSkipped follows the lineage back from its end, as far as something has to be computed.
func (p *explainer) markSkipped(lineage []*vertex) {
	needed := map[*vertex]bool{lineage[len(lineage)-1]: true}
	for _, v := range slices.Backward(lineage) {
		computed := needed[v] && (!v.cached() || p.cached[v.id] < v.partitions)
		if v.exchange != nil {
			computed = computed && p.written[v] < v.parents[0].partitions
			p.stages[p.index[v]].IsSkipped = !computed
		}
		for _, parent := range v.parents {
			needed[parent] = needed[parent] || computed
		}
	}
}
