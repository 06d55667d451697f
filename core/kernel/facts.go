package kernel

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
)

// Facts is what reading a function's source has shown, given the values that it captured. The planner may rely on
// every fact, so each errs on the safe side.
type Facts struct {
	// Uses has an entry for each argument. If it is empty, the function may read all of every argument.
	Uses []FieldUse
	// Computes lists the parts of the result that steps can give.
	Computes []Computed
	// Decimals lists those that are arithmetic on Decimals, and Panics the places where the function may panic. If there
	// are any of either, the function is Harmless but for those places and an overflow in that arithmetic.
	Decimals []Computed
	Panics   []Panic
	// Test gives the result, if that is a bool which steps can give.
	Test []Step
	// PicksSecond is set for a function of two arguments that gives one of them. It says when that is the second.
	PicksSecond []Step
	// Bounds are conditions on the first argument. For a row that fails one, the function returns false, with no panic and
	// no effect, so a reader may skip that row.
	Bounds []scan.Bound
	// IsOnlyBounds is set if the function is Harmless, and returns true for every row that meets the bounds.
	IsOnlyBounds bool
	// Repeatable is set if the function has no effects, and always does the same for the same arguments.
	Repeatable bool
	// Harmless is set if it is repeatable and cannot panic, so that nobody can tell when a call is left out.
	Harmless bool
	// IsCostly is a guess that a call takes longer than finding its result in a table would.
	IsCostly bool
}

// Panic is the conditions under which a function may panic at one place, as at an index that is out of range.
// It does not unless all of them are true. The first is that of the place itself, and the rest say when it is reached.
type Panic [][]Step

// FieldUse lists the fields of one argument that a function uses. No other field can affect what it does.
type FieldUse struct {
	Reads  []Read
	Passes []Flow // fields that it may copy into its result without looking at them
}

// Read is a field whose whole value matters.
type Read struct {
	Field Path
	At    Frame // the line that reads it, if a user's function does
}

// Flow is a field that is copied from an input to an output.
type Flow struct {
	From, To Path
	Exact    bool // it is copied always, and not only on some branch
}

// IsCopy reports whether the flow always puts a field of an input, as it is, into a field of an output.
func (f Flow) IsCopy(input, output *batch.Type) bool {
	from, to := input.FieldAt(f.From), output.FieldAt(f.To)
	return f.Exact && from != nil && to != nil && from.Type == to.Type
}

// Path leads from a value to a part of it. A step is the index of a struct's field, or one of the constants below.
// The empty path is the whole value.
type Path []int

// The steps into a slice.
const (
	Elements = -1 // each of its elements
	Length   = -2
)

// Then returns p followed by more steps.
func (p Path) Then(steps ...int) Path { return slices.Concat(p, steps) }

// Contains reports whether other is p or lies inside it.
func (p Path) Contains(other Path) bool {
	return len(p) <= len(other) && slices.Equal(p, other[:len(p)])
}

// Move returns where the part at p ends up when the part at from is copied to to. It reports false if p and from do not
// overlap.
func (p Path) Move(from, to Path) (Path, bool) {
	if from.Contains(p) {
		return to.Then(p[len(from):]...), true
	}
	return to, p.Contains(from)
}

// InSlice reports whether p leads into a slice.
func (p Path) InSlice() bool { return slices.ContainsFunc(p, func(step int) bool { return step < 0 }) }

// Use returns what the function does with argument i.
func (f Facts) Use(i int) FieldUse {
	if i >= len(f.Uses) {
		return FieldUse{Reads: []Read{{}}}
	}
	return f.Uses[i]
}

// PrunedTask is a Task whose rows may lack fields that nothing looks at.
type PrunedTask interface {
	// Unread lists those fields within the function's last argument.
	Unread() []Path
}

// Analyzed is a Closure whose source the driver can read.
type Analyzed interface{ Facts() Facts }

// FactsOf returns what is known of a closure, which may be nothing.
func FactsOf(c Closure) Facts {
	if analyzed, ok := c.(Analyzed); ok {
		return analyzed.Facts()
	}
	return Facts{}
}
