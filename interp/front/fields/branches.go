package fields

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/core/files/scan"
)

// branch is an if statement.
func branch(test test, yes, no statement) statement {
	return func(f *frame) {
		c := test(f)
		entry, outer := f.here, f.guard
		f.here, f.guard = entry.and(c.whenTrue), outer.and(c)
		forget := f.assume(c)
		yes(f)
		forget()
		afterYes := f.here
		f.here, f.guard = entry.and(c.whenFalse), outer.and(c.not())
		forget = f.assume(c.not())
		no(f)
		if !afterYes.empty { // Otherwise only the rows that have taken the second branch go on.
			forget()
		}
		f.here, f.guard = f.here.or(afterYes), outer
	}
}

func (t *translator) switching(s *ast.SwitchStmt) statement {
	if t.isChainOfIfs(s) {
		return t.chainOfIfs(s)
	}
	steps := []statement{t.statement(s.Init), t.reading(s.Tag)}
	if s.Tag != nil && basicInfo(t.Info.TypeOf(s.Tag)) == 0 {
		steps = append(steps, mayPanic) // comparing interfaces can
	}
	return sequence(append(steps, t.statement(s.Body))...)
}

// isChainOfIfs reports whether a switch compares only basic values, and each of its cases runs to its own end.
func (t *translator) isChainOfIfs(s *ast.SwitchStmt) bool {
	isOther := func(e ast.Expr) bool { return e != nil && basicInfo(t.Info.TypeOf(e)) == 0 }
	for node := range ast.Preorder(s.Body) {
		clause, isClause := node.(*ast.CaseClause)
		if _, jumps := node.(*ast.BranchStmt); jumps || isClause && slices.ContainsFunc(clause.List, isOther) {
			return false
		}
	}
	return !isOther(s.Tag)
}

func (t *translator) chainOfIfs(s *ast.SwitchStmt) statement {
	start, matches := t.statement(s.Init), t.condition
	if s.Tag != nil {
		tag, slot, kind := t.expression(s.Tag), t.slot(new(types.Var)), basicKind(t.Info.TypeOf(s.Tag))
		start = sequence(start, func(f *frame) { f.locals[slot] = tag(f) })
		matches = func(e ast.Expr) test {
			choice, at := t.expression(e), t.frame(e.Pos())
			return func(f *frame) condition { return f.compareBasic(f.locals[slot], scan.Equal, choice(f), kind, at) }
		}
	}
	chain := sequence()
	for _, clause := range s.Body.List {
		if clause := clause.(*ast.CaseClause); clause.List == nil { // The default comes last, wherever it stands.
			chain = t.block(clause.Body)
		}
	}
	for _, clause := range slices.Backward(s.Body.List) {
		if clause := clause.(*ast.CaseClause); clause.List != nil {
			isTaken := matches(clause.List[0])
			for _, choice := range clause.List[1:] {
				isTaken = logical(isTaken, token.LOR, matches(choice))
			}
			chain = branch(isTaken, t.block(clause.Body), chain)
		}
	}
	return sequence(start, chain)
}
