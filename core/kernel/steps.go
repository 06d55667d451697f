package kernel

// Computed is a part of a function's result that is always the same arithmetic on fields and constants.
type Computed struct {
	To    Path
	Steps []Step // in postfix order
}

// Step gives a 64-bit signed integer or a float64, from nothing or from the results of the steps before it.
type Step struct {
	Op      Op
	IsFloat bool // of what it gives

	// Load gives this field of this argument.
	Argument int
	Field    Path

	// Constant gives one of these.
	Int   int64
	Float float64
}

// Op is what a step does. Each means what it does in Go.
type Op uint8

// The operations, by how many operands they take.
const (
	Load Op = iota
	Constant

	Convert // from an integer to a float, or the reverse

	Add
	Subtract
	Multiply
	Divide
	Remainder
	Min
	Max
)

// Operands is how many results of earlier steps the operation takes.
func (op Op) Operands() int {
	switch {
	case op < Convert:
		return 0
	case op == Convert:
		return 1
	}
	return 2
}

// Tiered is a Kernel whose function starts in an interpreter.
type Tiered interface {
	// Substitute calls run, which does the function's work in another way, and reports that it did. Once the function
	// has been compiled it does nothing.
	Substitute(run func()) bool
}
