package rdd

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"weak"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/profile"
	"github.com/ferro/ferro/core/scheduler"
)

// Broadcast is a read-only value that all tasks share.
type Broadcast struct {
	ID     int
	Type   *batch.Type
	value  batch.Slice
	wholes batch.Wholes // Those in the value. An executor does not need them.
	sc     *Context     // nil on an executor
}

// Broadcast takes a deep copy of one value of type t.
func (sc *Context) Broadcast(t *batch.Type, original batch.Slice) (*Broadcast, error) {
	value, wholes, err := batch.Value{Type: t, Ref: original.First()}.CopyData()
	if err != nil {
		return nil, fmt.Errorf("cannot broadcast the value: %w", err)
	}
	return &Broadcast{ID: next(&sc.shared), Type: t, value: value.Ref.Slice(), wholes: wholes, sc: sc}, nil
}

// Value is the value as the given task, or the driver if that is nil, sees it. Nothing may write to it.
func (b *Broadcast) Value(kernel.Task) batch.Slice { return b.value }

// Unpersist drops executors' copies of the value. Local tasks use the driver's own, so they have none.
func (b *Broadcast) Unpersist() {
	if b.sc != nil {
		b.sc.cluster.Unshare(batch.RefTo(b))
	}
}

// Accumulator is a total that tasks add to and the driver reads. It is safe for concurrent use.
type Accumulator struct {
	Name string

	spec compute.Accumulator
	zero batch.Slice

	mu    sync.Mutex
	total batch.Slice
}

// IntAccumulator makes an accumulator of ints.
func (sc *Context) IntAccumulator(name string) *Accumulator {
	return sc.newAccumulator(name, compute.Accumulator{Type: intType}, intType.Make(1))
}

// FloatAccumulator makes an accumulator of float64s.
func (sc *Context) FloatAccumulator(name string) *Accumulator {
	t := batch.For[float64]()
	return sc.newAccumulator(name, compute.Accumulator{Type: t}, t.Make(1))
}

// NewAccumulator makes an accumulator that starts as the value of type t in zero.
// Merge is a func(T, T) T, whose captured values are fixed now.
func (sc *Context) NewAccumulator(
	name string, t *batch.Type, zero batch.Slice, merge kernel.Function,
) (*Accumulator, error) {
	spec := compute.Accumulator{Type: t}
	start, err := copyIn(CallSite{Operation: "NewAccumulator"}, spec.Type, zero)
	if err != nil {
		return nil, err
	}
	spec.Merge, err = merge.Capture(new(kernel.Snapshot), kernel.Fold)
	if err != nil {
		return nil, err
	}
	return sc.newAccumulator(name, spec, start), nil
}

func (sc *Context) newAccumulator(name string, spec compute.Accumulator, zero batch.Slice) *Accumulator {
	spec.ID = next(&sc.shared)
	a := &Accumulator{Name: name, spec: spec, zero: zero}
	a.Reset()
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.accumulators[spec.ID] = weak.Make(a)
	runtime.AddCleanup(a, func(id int) {
		sc.mu.Lock()
		defer sc.mu.Unlock()
		delete(sc.accumulators, id)
	}, spec.ID)
	return a
}

// Add adds one value, in the task that a kernel was opened with or, if that is nil, on the driver.
// In a task, a merge function that fails panics as any kernel does.
func (a *Accumulator) Add(task kernel.Task, value batch.Slice) error {
	if task != nil {
		return a.spec.Add(task, value)
	}
	return a.merge(context.Background(), value)
}

func (a *Accumulator) merge(ctx context.Context, values batch.Slice) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	t := a.spec.Type
	if a.spec.Merge == nil {
		aggregate.NumberOf(t).Sum(a.total.First(), values)
		return nil
	}
	values, err := t.Clone(t.Column(values))
	if err != nil {
		return err
	}
	total := a.total
	return onDriver(ctx, a.spec.Merge, func(k kernel.Kernel) { k.Fold(total, values) })
}

var errReadInTask = errors.New("a task can only Add to an accumulator: call Value and Reset on the driver, " +
	"after the action")

// Value returns a copy of the total. It fails unless task is nil.
func (a *Accumulator) Value(task kernel.Task) (batch.Slice, error) {
	if task != nil {
		return batch.Slice{}, errReadInTask
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.spec.Type.Clone(a.spec.Type.Column(a.total))
}

// Reset sets the total back to the zero. It is for the driver only.
func (a *Accumulator) Reset() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.total, _ = a.spec.Type.Clone(a.spec.Type.Column(a.zero)) // the zero has been copied before
}

// countKey names what an action counts once.
type countKey struct{ node, partition, accumulator int }

// accumulate merges what a job's tasks added, in the order of stages and partitions.
func (a *action) accumulate(updates []scheduler.Update) error {
	for len(updates) > 0 {
		end := 1
		for end < len(updates) && updates[end].StageID == updates[0].StageID {
			end++
		}
		if err := a.accumulateStage(updates[:end]); err != nil {
			return err
		}
		updates = updates[end:]
	}
	return nil
}

func (a *action) accumulateStage(updates []scheduler.Update) error {
	if a.counted == nil {
		a.counted = map[countKey]bool{}
	}
	var order []*Accumulator
	added := map[*Accumulator]batch.Slice{}
	a.sc.mu.Lock()
	for _, update := range updates {
		for _, c := range update.Value.([]compute.Contribution) {
			key, acc := countKey{c.Node, c.Partition, c.Accumulator}, a.sc.accumulators[c.Accumulator].Value()
			if c.Accumulator == compute.ProfileSamples {
				a.recording().addSamples(batch.As[profile.Sample](c.Value))
			}
			if c.Accumulator == compute.DroppedRecords && !a.counted[key] {
				a.counted[key] = true
				a.dropped += batch.As[int](c.Value)[0]
			}
			if a.counted[key] || acc == nil {
				continue
			}
			a.counted[key] = true
			if added[acc].Len == 0 {
				order = append(order, acc)
			}
			added[acc] = acc.spec.Type.Append(added[acc], acc.spec.Type.Column(c.Value))
		}
	}
	a.sc.mu.Unlock()
	for _, acc := range order {
		if err := acc.merge(a.ctx, added[acc]); err != nil {
			return fmt.Errorf("merging into the accumulator %q failed: %w", acc.Name, err)
		}
	}
	if a.sc.describe != nil && len(order) > 0 {
		totals := &event.StageAccumulated{StageID: updates[0].StageID}
		for _, acc := range order {
			totals.Accumulators = append(totals.Accumulators, acc.info(a.sc.describe))
		}
		a.sc.bus.Post(totals)
	}
	return nil
}

func (a *Accumulator) info(describe func(batch.Value) string) event.AccumulatorInfo {
	a.mu.Lock()
	defer a.mu.Unlock()
	return event.AccumulatorInfo{
		ID: a.spec.ID, Name: a.Name, Value: describe(batch.Value{Type: a.spec.Type, Ref: a.total.First()}),
	}
}
