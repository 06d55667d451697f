package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
)

// hintForOperands says what to write for an operator that was given an Option, a Date, a time or a Decimal.
func (c *checker) hintForOperands(failure types.Error) string {
	if !strings.HasPrefix(failure.Msg, "invalid operation") && !strings.HasPrefix(failure.Msg, "cannot convert") {
		return ""
	}
	op, operands := c.operationAt(failure.Pos)
	isComparison := op.Precedence() == token.LSS.Precedence()
	for _, operand := range operands {
		switch t := c.typeOf(operand); {
		case t == nil:
		case api.Is(t, "Option"):
			return "an Option may be None: test its OK before you use its Value, or give a fallback with OrElse"
		case api.Is(t, "Decimal") && isComparison:
			return `compare Decimals with Cmp, as in a.Cmp(MustDecimal("9.99")) ` + op.String() + " 0"
		case api.Is(t, "Decimal"):
			return "a Decimal has the methods Add, Sub, Mul, Div and Float64, and DecimalOf(n, 0) makes one of an integer"
		case api.Is(t, "Date") && isComparison:
			return `compare Dates with Before, After or ==, as in d.Before(DateOf(2026, 3, 25))`
		case api.Is(t, "Date"):
			return "write d.AddDays(n) for a later Date, and d.Sub(earlier) for the days between two"
		case types.TypeString(t, nil) == "time.Time" && isComparison:
			return "compare times with Before, After or Equal"
		case types.TypeString(t, nil) == "time.Time":
			return "write t.Add(time.Hour) for a later time, and t.Sub(earlier) for the time between two"
		}
	}
	return ""
}

// operationAt finds the innermost operation around a position that may have failed to check: a binary expression that
// has no type, or an assignment such as +=.
func (c *checker) operationAt(at token.Pos) (op token.Token, operands []ast.Expr) {
	for _, item := range c.parsed.Items {
		for n := range ast.Preorder(item) {
			if at < n.Pos() || at >= n.End() {
				continue
			}
			switch n := n.(type) {
			case *ast.BinaryExpr:
				if c.typeOf(n) == nil {
					op, operands = n.Op, []ast.Expr{n.X, n.Y}
				}
			case *ast.AssignStmt:
				if n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
					op, operands = n.Tok, []ast.Expr{n.Lhs[0], n.Rhs[0]}
				}
			}
		}
	}
	return op, operands
}

// isInTask reports whether a position is inside a function that is given to an operator.
func (c *checker) isInTask(at token.Pos) bool {
	for _, call := range c.operators {
		for _, argument := range call.Args[1:] {
			lit, _ := argument.(*ast.FuncLit)
			if lambda := c.lambdaAt(argument); lambda != nil {
				lit = lambda.Lit
			}
			if lit != nil && lit.Body.Lbrace <= at && at <= lit.Body.Rbrace {
				return true
			}
		}
	}
	return false
}
