package lower

import (
	"go/ast"
	"go/constant"
	"go/token"

	"github.com/ferro/ferro/interp/api"
	"github.com/ferro/ferro/interp/check"
)

// heavyTurns is about as many turns of a loop as the interpreter makes while the compiler builds a unit.
const heavyTurns = 2e6

// isHeavy reports whether the driver's own code has loops whose constant bounds come to many turns.
// A running cell cannot change tier, as a task can between batches.
func (l *lowerer) isHeavy() bool {
	turns := 0.0
	for _, stmt := range l.Statements {
		turns += l.turns(stmt)
	}
	for _, fn := range l.Functions {
		if fn.Name.Name == "main" {
			turns += l.turns(fn.Body)
		}
	}
	return turns >= heavyTurns
}

func (l *lowerer) turns(root ast.Node) (total float64) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			return !api.IsOperator(l.Info.Uses[check.Callee(n.Fun)])
		case *ast.RangeStmt:
			total += l.bound(n.X) * max(1, l.turns(n.Body))
		case *ast.ForStmt:
			limit := 1.0
			if test, ok := n.Cond.(*ast.BinaryExpr); ok && (test.Op == token.LSS || test.Op == token.LEQ) {
				if _, counts := n.Post.(*ast.IncDecStmt); counts {
					limit = l.bound(test.Y)
				}
			}
			total += limit * max(1, l.turns(n.Body))
		default:
			return true
		}
		return false
	})
	return total
}

func (l *lowerer) bound(e ast.Expr) float64 {
	if value := l.Info.Types[e].Value; value != nil && value.Kind() == constant.Int {
		bound, _ := constant.Float64Val(value)
		return max(1, bound)
	}
	return 1
}
