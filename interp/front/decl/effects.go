package decl

import (
	"go/token"

	"github.com/ferro/ferro/core/kernel"
)

// Effects is what a function, method or site may do beyond returning a value. It includes what the functions that it
// calls by name do. Package effects computes it.
type Effects struct {
	Parameters []Use           // the receiver comes first
	Captures   []Use           // of a site, in the order of Shape.Captures
	Variables  map[*Symbol]Use // the top-level ones
	Broadcasts Use             // the values of all broadcasts, taken as one
	// Dynamic is the memory that calls through func values and interfaces are given or return. Which variables that
	// memory belongs to is known only when an action captures the function.
	Dynamic Use

	// Acts is set if the function may have a side effect that must not be repeated, such as printing, or may notice being
	// abandoned midway.
	Acts   bool
	Faults []Fault // why it cannot run in a task
}

// Use is what a function does with one variable and with the memory that the variable refers to.
type Use struct {
	// The next four fields are conservative: each may be true needlessly, but none is ever wrongly false.

	Writes     bool
	Overwrites bool // It writes other than by adding or deleting a map's entries, or taking a lock.
	Escapes    bool // Its results or arguments may come to point into the memory.
	Aliased    bool // Another variable from outside the function may come to point into the memory.

	// Reads is false only if nothing that the function does can depend on what it has written there.
	Reads bool
	// Store is the place of a statement that is certain to write there. It is not valid if none is.
	Store token.Position
	// Call is set if the variable is an interface, and a statement calls that method of it and drops the results. Whether
	// that reads or stores depends on the value, which is known only when an action captures it.
	Call MethodCall

	// IsSentinel is set if the variable is a pointer that is an error, and none of whose methods changes it.
	IsSentinel bool
}

// MethodCall is a call of a method through an interface.
type MethodCall struct {
	Method string
	Pos    token.Position
}

// With returns the use of a function that does both u and other.
func (u Use) With(other Use) Use {
	if !u.Store.IsValid() {
		u.Store = other.Store
	}
	if u.Call.Method == "" {
		u.Call = other.Call
	}
	// Only one method is followed, so a call of another must be taken as a read.
	u.Reads = u.Reads || other.Call.Method != "" && other.Call.Method != u.Call.Method
	u.Writes = u.Writes || other.Writes
	u.Overwrites = u.Overwrites || other.Overwrites
	u.Escapes = u.Escapes || other.Escapes
	u.Aliased = u.Aliased || other.Aliased
	u.Reads = u.Reads || other.Reads
	u.IsSentinel = u.IsSentinel || other.IsSentinel
	return u
}

// Access is what the engine needs to know of a parameter's use.
func (u Use) Access() kernel.Access {
	switch {
	case u.Writes:
		return kernel.Writes
	case u.Escapes:
		return kernel.Shares
	}
	return kernel.Reads
}

// Outside yields the use of everything that is not a parameter.
func (e *Effects) Outside(yield func(Use) bool) {
	for _, use := range append([]Use{e.Broadcasts, e.Dynamic}, e.Captures...) {
		if !yield(use) {
			return
		}
	}
	for _, use := range e.Variables {
		if !yield(use) {
			return
		}
	}
}

// Fault is a reason why code cannot run in a task.
type Fault struct {
	Pos           token.Position
	Message, Hint string
}
