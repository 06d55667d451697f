package fields

import (
	"go/ast"
	"go/types"
	"reflect"
)

// This file follows each turn of a short loop over something known, so that a search through a few captured limits or
// words can be a formula.

const (
	maxUnrolledTurns = 16
	// maxUnrolledSteps leaves most of maxSteps for the rest, since an analysis that runs out gives no facts at all.
	maxUnrolledSteps = maxSteps / 20
)

// canUnroll reports whether a loop is over a slice, an array or a number, and each of its turns ends in its last
// statement or in a return.
func (t *translator) canUnroll(s *ast.RangeStmt) bool {
	for node := range ast.Preorder(s.Body) {
		if _, jumps := node.(*ast.BranchStmt); jumps {
			return false
		}
	}
	typ := t.Info.TypeOf(s.X)
	return is[*types.Slice](typ) || is[*types.Array](typ) || isWideInt(basicKind(typ))
}

// unroll runs the turns of such a loop, and reports whether it has run them all.
func (f *frame) unroll(collection value, turn func(index, element value) statement) bool {
	k, isKnown := collection.(known)
	if !isKnown || f.loops > 0 {
		return false
	}
	var count int
	if k.CanInt() {
		count = int(k.Int())
	} else {
		count = k.Len()
	}
	for i := range count {
		if count > maxUnrolledTurns || f.steps > maxUnrolledSteps {
			return false
		}
		var element value
		if k.Kind() == reflect.Slice || k.Kind() == reflect.Array {
			element = known{k.Index(i)}
		}
		turn(knownAs(i), element)(f)
	}
	return true
}
