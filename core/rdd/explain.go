package rdd

import (
	"context"
	"slices"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
)

// SetPool creates a FAIR pool, or changes one from its next task on.
func (sc *Context) SetPool(info event.PoolInfo) error { return sc.scheduler.SetPool(info) }

// PlannedStage is a stage that an action on an RDD would be cut into.
type PlannedStage struct {
	Steps     []PlannedStep // sources first
	Reads     []int         // the stages whose shuffles it reads, by index
	Tasks     int
	Written   int  // the tasks whose shuffle output is there already
	IsSkipped bool // all that is needed of it is shuffled or cached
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
	for _, v := range lineage {
		if v.exchange != nil {
			p.index[v], p.written[v] = len(p.stages), sc.scheduler.MapOutputs(v.exchange.latest().id)
			if err := p.add(v.parents[0], p.written[v]); err != nil {
				return nil, err
			}
		}
	}
	if err := p.add(r.v, 0); err != nil {
		return nil, err
	}
	p.markSkipped(lineage)
	return p.stages, nil
}

// explainer's maps by vertex are keyed by the reading side of a shuffle.
type explainer struct {
	stages         []PlannedStage
	index, written map[*vertex]int
	cached         map[int]int // partitions, by RDD
}

func (p *explainer) add(last *vertex, written int) error {
	stage := PlannedStage{Tasks: last.partitions, Written: written}
	isEarlierStage := func(v *vertex) bool {
		if v.exchange != nil && !slices.Contains(stage.Reads, p.index[v]) {
			stage.Reads = append(stage.Reads, p.index[v])
		}
		return v.exchange != nil
	}
	for _, v := range ancestry(last, isEarlierStage) {
		closures, err := v.capture(new(kernel.Snapshot))
		if err != nil {
			return err
		}
		stage.Steps = append(stage.Steps, p.step(v, closures))
	}
	if last.exchange != nil {
		stage.Steps = append(stage.Steps, p.step(last, nil))
	}
	p.stages = append(p.stages, stage)
	return nil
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
