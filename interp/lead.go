package interp

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

// Lead returns the text that is put before code if that starts with a dot, such as "x := x" or "res3". It lets a chain
// of calls go on from the previous cell.
func (s *Session) Lead(code string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.leadFor(code)
}

// leadFor is Lead for a caller that holds the lock. It drops the "x :=" for a call such as .Show(), which has no value.
func (s *Session) leadFor(code string) string {
	variable, _, binds := strings.Cut(s.lead, " := ")
	if !binds || !syntax.Continues(code) {
		return s.lead
	}
	parsed, err := syntax.Parse(&source.Text{Key: "/lead", Content: code}, variable)
	if err == nil && callsOperatorWithoutResult(parsed.Items[0]) {
		return variable
	}
	return s.lead
}

func callsOperatorWithoutResult(item ast.Node) bool {
	statement, ok := item.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := statement.X.(*ast.CallExpr)
	if !ok || check.Callee(call.Fun) == nil {
		return false
	}
	operator, ok := api.Lookup(check.Callee(call.Fun).Name).(*types.Func)
	return ok && operator.Signature().Results().Len() == 0
}

func (s *Session) noteLead(c *cell) {
	last := slices.DeleteFunc(slices.Clone(c.Bindings), func(b check.Binding) bool { return !b.IsLast })
	switch {
	case c.continues && len(c.Bindings) == 0: // After .Show(), the next dot continues the same value.
	case len(last) != 1 || c.mode != Cell:
		if len(c.Statements) > 0 {
			s.lead = ""
		}
	case last[0].IsResult:
		s.lead = last[0].Variable.Name()
	default:
		s.lead = fmt.Sprintf("%s := %[1]s", last[0].Variable.Name())
	}
}
