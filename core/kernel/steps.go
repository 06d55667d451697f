package kernel

import (
	"math"
	"slices"

	"github.com/ferro/ferro/core/files/scan"
)

// Computed is a part of a function's result that is always the same expression of fields and constants.
type Computed struct {
	To    Path
	Steps []Step // in postfix order
}

// Calls reports whether one of the steps calls a library function or looks in a List.
func (c Computed) Calls() bool {
	return slices.ContainsFunc(c.Steps, func(step Step) bool { return step.Function != "" || step.List != nil })
}

// Step gives a value, from nothing or from the results of the steps before it. It never fails: where Go would panic it
// gives a zero value, and Facts.Panics tells which rows those are.
type Step struct {
	Op    Op
	Gives Primitive

	// Load gives this field of this argument, and Test compares it with Values as a scan.Bound does.
	Argument int
	Field    Path
	Values   []scan.Value

	Function string // A call is of the function that package formula has under this name.
	List     *List  // of Find and Pick

	Combines Op // of a Total: one of Accumulations

	Comparison scan.Op // of Test and Compare

	Value scan.Value // that Constant gives
	Scale int        // of the Decimal that Round gives
}

// Op is what a step does. Each means what it does in Go.
type Op uint8

// The operations, by how many operands they take.
const (
	Load Op = iota
	Constant
	Test

	Convert // from an integer to a float, or the reverse
	Negate
	Not
	Round // a Decimal
	CallOfOne
	Find // the index of the operand in the List, or -1
	Pick // the List's entry at the operand, or a zero value if it has none there

	Add
	Subtract
	Multiply
	Divide
	Remainder
	Min
	Max
	// These give the second operand only if it is less, or greater, than the first. So they pass over a NaN there.
	// In a fold they also take times and Dates.
	Lesser
	Greater
	Compare
	CallOfTwo
	And
	Or
	// Total combines its first operand with the second for each element, in their order, of the slice at its Field.
	// The paths in the second lead through Elements. No formula has this step; the planner takes it apart.
	Total

	Select // the second operand if the first is true, and otherwise the third
	CallOfThree
)

// Accumulations are the operations by which a formula can fold many numbers into one.
var Accumulations = []Op{Add, Min, Max, Lesser, Greater}

// Equal reports whether two steps do the same.
func (s Step) Equal(other Step) bool {
	return s.Op == other.Op && s.Gives == other.Gives && s.Argument == other.Argument && s.List == other.List &&
		s.Bound().Equal(other.Bound()) && s.Scale == other.Scale && s.Combines == other.Combines &&
		s.Function == other.Function && isSameConstant(s.Value, other.Value)
}

// isSameConstant tells apart whatever a function could: the two zeros, a time's zones, and a Decimal's scales.
func isSameConstant(a, b scan.Value) bool {
	hasSameBits := math.Float64bits(a.Float) == math.Float64bits(b.Float)
	a.Float, b.Float = 0, 0
	return hasSameBits && a == b && a.Decimal.Scale() == b.Decimal.Scale()
}

// IntConstant returns the step that gives n.
func IntConstant(n int64) Step { return Step{Op: Constant, Value: scan.Value{Int: n}} }

// ReadsField reports whether the step looks at its Field.
func (s Step) ReadsField() bool { return s.Op == Load || s.Op == Test || s.Op == Total }

// Bound is what a Test tests.
func (s Step) Bound() scan.Bound {
	return scan.Bound{Field: scan.Path(s.Field), Op: s.Comparison, Values: s.Values}
}

// Operands is how many results of earlier steps the operation takes.
func (op Op) Operands() int {
	switch {
	case op < Convert:
		return 0
	case op < Add:
		return 1
	case op < Select:
		return 2
	}
	return 3
}

// Operands splits the steps before the last into those of each of its operands.
func Operands(steps []Step) [][]Step {
	end := len(steps) - 1
	operands := make([][]Step, steps[end].Op.Operands())
	for i := range slices.Backward(operands) {
		start := end
		for missing := 1; missing > 0; missing += steps[start].Op.Operands() - 1 {
			start--
		}
		operands[i], end = steps[start:end], start
	}
	return operands
}

// FieldsRead lists the Field of each step that looks at one.
func FieldsRead(steps []Step) (fields []Path) {
	for _, step := range steps {
		if step.ReadsField() {
			fields = append(fields, step.Field)
		}
	}
	return fields
}

// Moved returns steps that read within to the fields that the given ones read within from.
func Moved(steps []Step, from, to Path) []Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if step.ReadsField() {
			steps[i].Field, _ = step.Field.Move(from, to)
		}
	}
	return steps
}

// Tiered is a Kernel whose function starts in an interpreter.
type Tiered interface {
	// Substitute calls run, which does the function's work in another way, and reports that it did. Once the function
	// has been compiled it does nothing. If run reports that it was slow, its time counts as the interpreter's would.
	Substitute(run func() (isSlow bool)) bool
	// Replace is Substitute for a way that is faster than even the compiled function. It does nothing only while the
	// function is being profiled.
	Replace(run func()) bool
}
