package compute

import (
	"errors"
	"fmt"
	"sync"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/profile"
	"github.com/ferro/ferro/core/shuffle"
)

// Stage is a stage's plan on an executor. A task's Result has a batch.Slice as its Value and []Contribution as its
// Updates.
type Stage struct {
	plan.Stage
	Env *Env

	analyse sync.Once
	sharing *sharing
	holders int // operators that may hold many rows

	// These take time in proportion to the maps or the reducers, so they are made once and not by each task.
	inputs     shuffle.Indexes
	makeRanges sync.Once
	ranges     router
}

// Run implements executor.Plan.
func (s *Stage) Run(tc *executor.TaskContext) (result executor.Result, err error) {
	if s.Env.MeasuresCPU {
		defer measureCPU(&tc.Metrics.CPUTime)()
	}
	t := &task{TaskContext: tc, env: s.Env, stage: s}
	s.analyse.Do(func() { s.sharing, s.holders = findSharing(&s.Stage), countHolders(s.Node) })
	t.sharing, t.copies = s.sharing, s.sharing.newCopies()
	if userFiles := tc.Stage.Properties[profile.Property]; userFiles != "" {
		t.isProfiled = true
		end := profile.Begin(userFiles)
		defer func() {
			samples := Contribution{Accumulator: ProfileSamples, Value: batch.Of(end())}
			if err == nil {
				result.Updates = append(t.contributions, samples)
			}
		}()
	}
	t.output.stdout, t.output.stderr = s.Env.Streams(tc.Stage.Properties[OutputProperty])
	defer t.output.flush()
	if s.Shuffle != nil {
		result.MapStatus, err = t.writeShuffle(s.Node, s.Shuffle)
	} else {
		result.Value, result.Size, err = t.collect(&s.Stage)
	}
	if _, hopeless := errors.AsType[*batch.CopyError](err); hopeless {
		return executor.Result{}, executor.Fatal(fmt.Errorf("an element cannot be stored, shuffled or collected: %w", err))
	}
	if len(t.contributions) > 0 {
		result.Updates = t.contributions
	}
	return result, err
}

// errEnough unwinds a pipeline whose consumer wants no more.
var errEnough = errors.New("no more elements are wanted")

func (t *task) collect(stage *plan.Stage) (all batch.Slice, size int64, err error) {
	typ := stage.Node.Type
	if stage.Limit > 0 {
		t.paced, t.wanted = chainStart(stage.Node), stage.Limit
	}
	err = t.iterate(stage.Node, t.Partition, func(rows batch.Slice) error {
		if stage.Limit > 0 {
			rows.Len = min(rows.Len, t.wanted)
			t.wanted -= rows.Len
		}
		size += typ.Bytes(typ.Column(rows))
		if stage.MaxSize > 0 && size > stage.MaxSize {
			return executor.Fatal(fmt.Errorf("the result is larger than spark.driver.maxResultSize (%s): use Take or a save, "+
				"or raise that setting",
				conf.FormatSize(stage.MaxSize)))
		}
		all = typ.Append(all, typ.Column(rows))
		if err := typ.Own(typ.Column(all).Sub(all.Len-rows.Len, all.Len)); err != nil {
			return err
		}
		if stage.Limit > 0 && t.wanted == 0 {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return all, size, err
}

// chainStart is the node whose elements reach n one by one.
func chainStart(n *plan.Node) *plan.Node {
	for plan.ElementWise(n.Op) && n.Cache == nil {
		n = n.Parents[0]
	}
	return n
}

// pace feeds yield no more elements at a time than are still wanted, so that First does not fail on the second one.
// A search that goes on for long takes larger steps.
func (t *task) pace(typ *batch.Type, yield sink) sink {
	seen := 0
	return func(rows batch.Slice) error {
		for start := 0; start < rows.Len; {
			end := start + min(max(t.wanted, seen/16, 1), rows.Len-start)
			if err := yield(typ.Sub(rows, start, end)); err != nil {
				return err
			}
			seen, start = seen+end-start, end
		}
		return nil
	}
}
