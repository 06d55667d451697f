package compute

import (
	"errors"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Accumulator is what a task needs to know of one.
type Accumulator struct {
	ID    int
	Type  *batch.Type
	Merge kernel.Closure // of kind Fold; nil for a number, which is added
}

// Contribution is what computing one partition of one node added to an accumulator.
type Contribution struct {
	Node, Partition, Accumulator int
	Value                        batch.Slice // one element
}

// DroppedRecords stands in a Contribution for an accumulator of ints that counts what mode=DROPMALFORMED has skipped.
const DroppedRecords = -1

// ProfileSamples stands in a Contribution for a list of profile.Sample.
const ProfileSamples = -2

// partial starts as the first value that is added, so the accumulator's zero counts once, on the driver.
type partial struct {
	id     int
	value  batch.Slice
	merge  kernel.Kernel
	number aggregate.Number
}

var errNoTask = errors.New("an accumulator was given a task that the engine did not make")

// Add adds a value within the task that a kernel was opened with. If Merge fails, so does the caller.
func (a *Accumulator) Add(task kernel.Task, value batch.Slice) (err error) {
	s, ok := task.(*scope)
	if !ok {
		return errNoTask
	}
	if s.muted {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range s.partials {
		if part.id == a.ID {
			return a.addTo(part, s.task, value)
		}
	}
	part := &partial{id: a.ID, number: aggregate.NumberOf(a.Type)}
	part.value, err = a.Type.Clone(a.Type.Column(value))
	if err == nil {
		s.partials = append(s.partials, part)
	}
	return err
}

func (a *Accumulator) addTo(part *partial, t *task, value batch.Slice) (err error) {
	if a.Merge == nil {
		part.number.Sum(part.value.First(), value)
		return nil
	}
	if part.merge == nil {
		part.merge, err = a.Merge.Open(t.Context, &scope{task: t, muted: true})
		if err != nil {
			return err
		}
	}
	if !a.Type.Flat() && a.Merge.Access(1) != kernel.Reads {
		value, err = a.Type.Clone(a.Type.Column(value))
		if err != nil {
			return err
		}
	}
	part.merge.Fold(part.value, value)
	return nil
}

func (s *scope) close(node, partition int) (added []Contribution) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range s.partials {
		if part.merge != nil {
			part.merge.Close()
		}
		added = append(added, Contribution{node, partition, part.id, part.value})
	}
	s.partials = nil
	return added
}
