package fields

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
)

// This file notes the panics that a formula can foresee, such as that of an index which is out of range.

// maxForeseen bounds their number, as each costs a formula some passes.
const maxForeseen = 16

// mayPanicIf is mayPanic for a place that panics only if a condition is true. The condition may be nil.
func (a *analysis) mayPanicIf(fails computed) {
	if fails == nil || a.loops > 0 || len(a.foreseen) == maxForeseen { // A loop's values differ from turn to turn.
		a.mayPanic()
		return
	}
	a.noticed = a.noticed.or(a.here)
	a.foreseen = append(a.foreseen, append(kernel.Panic{fails}, a.given...))
}

// assume notes that a condition is true for the statements that follow. It returns what forgets that again, with all
// that has been assumed since.
func (a *analysis) assume(c condition) (forget func()) {
	before := a.given
	if c.steps != nil {
		a.given = append(slices.Clip(a.given), c.steps)
	}
	return func() { a.given = before }
}

// repeat runs code that may run any number of times.
func (f *frame) repeat(body statement, within guard) {
	entry, outer, given := f.here, f.guard, f.given
	f.guard = within
	f.loops++
	body(f)
	f.loops--
	f.here, f.guard, f.given = entry, outer, given
}

// risk calls one of the functions of package formula that stand for an operation which can panic.
func (a *analysis) risk(name string, operands ...value) value {
	a.mayPanicIf(computeCall(name+" panics", operands...))
	return computeCall(name, operands...).orUnknown()
}

// divide is x / y or x % y, for integers and a divisor that is no constant of Go's.
func (a *analysis) divide(x value, operator token.Token, y value, kind types.BasicKind) value {
	if divisor, isKnown := y.(known); isKnown && !divisor.IsZero() {
		return arithmetic(x, operator, y, kind)
	}
	if !isWideInt(kind) {
		a.mayPanic()
		return nil
	}
	a.mayPanicIf(isZero(y))
	return computeCall("int "+operator.String()+" int", x, y).orUnknown()
}

func isZero(n value) computed { return computeComparison(n, scan.Equal, knownAs(0), types.Int) }
