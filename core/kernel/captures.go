package kernel

import (
	"context"
	"sync"
)

// Snapshot is the captured values of one action. Functions that are captured into the same Snapshot, and that reach
// the same memory in the driver, reach the same copy of it. It is not safe for concurrent use.
type Snapshot struct {
	// Context ends a capture that is waiting for the compiler. If it is nil, only stopping the calling cell does.
	Context context.Context
	// Values holds the copies. It belongs to the implementation of Function, whose first Capture sets it.
	Values interface{ Check() error }
}

// Check is called once all functions have been captured. Its error is written for the user, and says what is wrong with
// the functions taken together.
func (s *Snapshot) Check() error {
	if s.Values == nil {
		return nil
	}
	return s.Values.Check()
}

// Region numbers a part of a Snapshot that no other part points into. A task copies a region whole or not at all.
type Region int64

// Broadcasts is the region that stands for the values of all broadcasts.
const Broadcasts Region = 0

// Use is what a function may do to a region, besides reading it.
type Use struct {
	Region Region
	Writes bool
	// Overwrites is Writes, except that it is false if the function only adds to and deletes from maps that Escapes does
	// not expose. A memo does that, and so never changes a value that it has returned.
	Overwrites bool
	// Escapes is set if the function's result or arguments may come to point into the region.
	Escapes bool
}

// Copies is a task's own copies of captured values, which all of its kernels share.
type Copies struct {
	// Private lists the regions that some function of the task may write to. The rest are shared with other tasks.
	Private map[Region]bool

	once   sync.Once
	values any
}

// Values returns the state that the implementation of Closure keeps for the task. The first call makes it with create.
func (c *Copies) Values(create func() any) any {
	c.once.Do(func() { c.values = create() })
	return c.values
}
