package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/hint"
)

const optionAdvice = "an Option may be None: test its OK before you use its Value, or give a fallback with OrElse"

// hintForOperands says what to write for one of Go's operators that does not fit its operands.
func (c *checker) hintForOperands(m mistake) string {
	op, operands := c.operationAt(m.Pos)
	if len(operands) == 0 {
		return ""
	}
	x, y := c.typeOfTarget(operands[0]), c.typeOf(operands[len(operands)-1])
	if c.areTwoLoads(x, y) {
		return reloadAdvice
	}
	return cmp.Or(hintForOperand(op, x), hintForOperand(op, y), c.hintForMixture(m, x, y), c.hintForMixture(m, y, x),
		hintForOrder(m, op, x))
}

// hintForOperand knows the types that have methods in place of operators. The type may be nil.
func hintForOperand(op token.Token, t types.Type) string {
	isComparison := op.Precedence() == token.LSS.Precedence()
	switch {
	case api.Is(t, "Option"):
		return optionAdvice
	case api.Is(t, "Decimal") && isComparison:
		return `compare Decimals with Cmp, as in a.Cmp(MustDecimal("9.99")) ` + op.String() + " 0"
	case api.Is(t, "Decimal"):
		return "a Decimal has the methods Add, Sub, Mul, Div and Float64, and DecimalOf(n, 0) makes one of an integer"
	case api.Is(t, "Date") && isComparison:
		return `compare Dates with Before, After or ==, as in d.Before(DateOf(2026, 3, 25))`
	case api.Is(t, "Date"):
		return "write d.AddDays(n) for a later Date, and d.Sub(earlier) for the days between two"
	case api.Is(t, "Accumulator"):
		return "add to an accumulator with Add(1), and read it with Value()"
	case types.TypeString(t, nil) == "time.Time" && isComparison:
		return "compare times with Before, After or Equal"
	case types.TypeString(t, nil) == "time.Time":
		return "write t.Add(time.Hour) for a later time, and t.Sub(earlier) for the time between two"
	}
	return ""
}

// hintForMixture is for two operands of different types. The caller tries them in both orders.
func (c *checker) hintForMixture(m mistake, one, other types.Type) string {
	if m.code != mismatchedTypes && m.code != truncatedFloat {
		return ""
	}
	held, isInterface := underlying(one).(*types.Interface)
	switch {
	case isBasic(one, types.IsInteger) && isBasic(other, types.IsFloat) && c.startsFromInteger(m):
		return "the zero value 0 makes the total an int; write 0.0"
	case isBasic(one, types.IsInteger) && isBasic(other, types.IsFloat):
		return convertAdvice
	case isBasic(one, types.IsString) && isBasic(other, types.IsNumeric) && other != types.Typ[types.UntypedRune]:
		return "turn a number into text with fmt.Sprint(n), and text into a number with strconv.Atoi(s)"
	case isInterface && held.Empty():
		return "say what it holds, as in x.(float64), which is the type of JSON's numbers"
	case api.Is(one, "Pair"):
		return hint.PairAdvice
	}
	return ""
}

func hintForOrder(m mistake, op token.Token, t types.Type) string {
	_, isStruct := underlying(t).(*types.Struct)
	isOrder := slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, op)
	if isStruct && isOrder && m.code == undefinedOp {
		return "compare times with Before and After, and other structs by a field"
	}
	return ""
}

// startsFromInteger reports whether a mistake is inside a call such as Fold(0, …).
func (c *checker) startsFromInteger(m mistake) bool {
	return slices.ContainsFunc(c.operators, func(call *ast.CallExpr) bool {
		return call.Lparen < m.Pos && m.Pos < call.Rparen && len(call.Args) > 2 && types.ExprString(call.Args[1]) == "0"
	})
}

// operationAt finds the innermost operation around a position that may have failed to check: a binary expression that
// has no type, or a statement such as x += 1 or x++.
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
			case *ast.IncDecStmt:
				op, operands = n.Tok, []ast.Expr{n.X}
			case *ast.AssignStmt:
				if n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
					op, operands = n.Tok, []ast.Expr{n.Lhs[0], n.Rhs[0]}
				}
			}
		}
	}
	return op, operands
}
