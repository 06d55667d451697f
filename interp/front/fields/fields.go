// Package fields finds which fields of its arguments a function uses, and which comparisons a filter implies. With
// those facts the planner reads and shuffles fewer columns, and skips rows that cannot pass.
//
// It is an abstract interpreter with two phases. When a cell is lowered, Translate turns each function into Go
// closures that keep nothing of the syntax tree. When an action is planned, Analyze runs them once on symbolic
// arguments. By then the captured values are known, so `r.Day.Before(end)` becomes a bound, and calls of methods,
// helpers and captured functions are followed into their bodies.
//
// Three invariants make the facts safe:
//
//   - A value that the analysis stops tracking is first read in full. So an unknown value never depends on a field
//     that was not reported.
//   - Every branch is visited, whatever its condition, and a variable that is assigned twice bounds nothing. If
//     anything may be changed through a pointer, the function is analyzed again with no value taken as exact.
//   - A panic or an effect counts as a row that passes. So a row outside the bounds can be dropped unseen.
package fields

import (
	"reflect"
	"slices"

	"github.com/ferro/ferro/core/kernel"
)

// Function is a function that is ready to be analyzed. It is immutable.
type Function struct {
	params   int   // How many parameters it has. A receiver counts as the first.
	locals   int   // how many variables it has, of which the first are the parameters
	forwards bool  // it only calls another function, whose returns stand for its own
	isTest   bool  // its one result is a bool
	zero     value // of its result, if it has one and several return statements
	body     statement
}

// Environment resolves what a function refers to. Each method returns a zero value for what it does not know.
type Environment interface {
	// Function and Variable find top-level declarations by the numbers that Source.Symbol gave them.
	Function(symbol int) *Function
	Variable(symbol int) reflect.Value
	// Closure finds the code and the captured variables of a func value.
	Closure(value reflect.Value) (*Function, []reflect.Value)
	// Broadcast finds the value of a Shared.
	Broadcast(shared reflect.Value) reflect.Value
}

// maxSteps bounds the work, which can double with each level of helpers.
const maxSteps = 100_000

// analysis is the state of one symbolic run.
type analysis struct {
	env     Environment
	trusted bool // Inputs and constants are assumed not to change while the function runs.
	tainted bool // Something may have changed through a pointer, so a trusted run is invalid.
	blind   bool // the analysis has given up
	steps   int
	cost    int // of the function, in the units of cost.go
	calling []*Function

	uses     []kernel.FieldUse
	computes []kernel.Computed
	decimals []kernel.Computed
	here     region // the rows that reach the current statement
	noticed  region // the rows that may panic or have an effect
	acts     bool

	returns []returned // of the call that ended last

	arithmetic []decimal // every operation on Decimals that is known
	foreseen   []kernel.Panic
	panics     bool // Something else may panic.

	given  [][]kernel.Step // conditions that are true of every row that reaches the current statement
	loops  int             // how many loops and nested functions that statement is in
	listed int             // how many captured values have been copied into steps
}

// Analyze finds the facts of fn, which may be nil. Captures are its free variables, in the order that Translate was
// given. If changes is set, they and top-level variables may change while a task runs.
func Analyze(fn *Function, captures []reflect.Value, changes bool, env Environment) kernel.Facts {
	if fn == nil {
		return kernel.Facts{}
	}
	a := &analysis{env: env, trusted: !changes}
	facts := a.run(fn, captures)
	if a.trusted && a.tainted {
		facts = (&analysis{env: env}).run(fn, captures)
	}
	facts.Repeatable = facts.Repeatable && !changes
	facts.Harmless = facts.Harmless && !changes
	return facts
}

func (a *analysis) run(fn *Function, captures []reflect.Value) kernel.Facts {
	a.uses, a.noticed = make([]kernel.FieldUse, fn.params), nowhere
	arguments := make([]value, fn.params)
	for i := range arguments {
		arguments[i] = a.trust(input{argument: i})
	}
	result := a.enter(fn, captures, arguments, kernel.Frame{})
	a.pass(result, nil, true)
	if a.blind {
		return kernel.Facts{}
	}
	facts := kernel.Facts{Uses: a.uses, Repeatable: !a.acts, Harmless: !a.acts && a.noticed.empty && a.trusted}
	facts.Computes, facts.IsCostly = a.computes, a.cost >= costly
	if fn.params == 2 {
		facts.PicksSecond = picksSecond(a.returns)
	}
	if a.trusted && !a.panics && a.givesAllArithmetic() {
		facts.Decimals, facts.Panics = a.decimals, a.foreseen
	}
	if outcome, ok := result.(condition); ok && a.trusted {
		facts.Bounds = outcome.whenTrue.or(a.noticed).bounds
		facts.Test = outcome.steps
		facts.IsOnlyBounds = facts.Harmless && outcome.whenTrue.exact
	}
	return facts
}

// mayPanic notes that the current statement may panic, so the rows that reach it must not be skipped.
func (a *analysis) mayPanic() {
	a.noticed = a.noticed.or(a.here)
	a.panics = true
}

// act notes a side effect, or a result that may differ from one call to the next.
func (a *analysis) act() {
	a.acts = true
	a.mayPanic()
}

// spend counts a step, and reports whether the analysis may go on.
func (a *analysis) spend() bool {
	a.steps++
	a.blind = a.blind || a.steps > maxSteps
	return !a.blind
}

// frame is one call of a function.
type frame struct {
	*analysis
	captures []reflect.Value
	locals   []value
	returns  []returned
	guard    guard // of the current statement
}

// returned is the value of one return statement, with the rows that reach it. Several results are a record.
type returned struct {
	value value
	when  region
	guard guard
}

// enter follows a call into fn's body. It gives up on recursion.
func (a *analysis) enter(fn *Function, captures []reflect.Value, arguments []value, at kernel.Frame) value {
	if fn == nil || len(arguments) != fn.params || slices.Contains(a.calling, fn) || !a.spend() {
		return a.callUnknown(arguments, at)
	}
	f := &frame{analysis: a, captures: captures, locals: make([]value, fn.locals)}
	copy(f.locals, arguments)
	entry, given := a.here, a.given
	a.calling = append(a.calling, fn)
	fn.body(f)
	a.calling, a.here, a.given = a.calling[:len(a.calling)-1], entry, given
	if !fn.forwards {
		a.returns = f.returns
	}
	return f.result(fn, at)
}

func (a *analysis) callUnknown(arguments []value, at kernel.Frame) value {
	a.read(record(arguments), at)
	a.act()
	return nil
}

// result merges the values of the return statements.
func (f *frame) result(fn *Function, at kernel.Frame) value {
	if fn.isTest && len(f.returns) == 1 { // Every row that does not panic returns there, so an exact region stays exact.
		return f.test(f.returns[0].value, at)
	}
	if fn.isTest {
		return f.outcome(at)
	}
	var merged value
	for i, r := range slices.Backward(f.returns) {
		if i < len(f.returns)-1 {
			merged = f.either(r, merged, fn.zero, at)
		} else {
			merged = r.value
		}
	}
	return merged
}

// outcome is result for a function that gives a bool in several places.
func (f *frame) outcome(at kernel.Frame) condition {
	merged, outcomes := condition{whenTrue: nowhere, whenFalse: nowhere}, make([]condition, len(f.returns))
	for i, r := range f.returns {
		outcomes[i] = f.test(r.value, at)
		merged.whenTrue = merged.whenTrue.or(r.when.and(outcomes[i].whenTrue))
		merged.whenFalse = merged.whenFalse.or(r.when.and(outcomes[i].whenFalse))
	}
	for i, r := range slices.Backward(f.returns) {
		if i < len(f.returns)-1 {
			merged.steps = r.guard.choose(outcomes[i].steps, merged.steps)
		} else {
			merged.steps = outcomes[i].steps
		}
	}
	return merged
}
