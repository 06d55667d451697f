package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/unify"
)

// These are guesses at the iterations of a loop whose bound is not constant. With them, two nested counted loops come
// to millions of iterations, as do three loops over collections. Package tier decides from the total whether to compile
// a cell.
const (
	countedTurns    = 1500
	collectionTurns = 200
	recursiveTurns  = 1e7
)

// estimateWork gives each function its Work, and returns that of the cell's statements.
func (l *lowerer) estimateWork() (total decl.Work) {
	e := &estimator{lowerer: l, bodies: map[*decl.Symbol]*ast.BlockStmt{}, running: map[*decl.Symbol]bool{}}
	for _, fn := range l.Functions {
		e.bodies[l.Symbols[l.Info.Defs[fn.Name]]] = fn.Body
	}
	for _, fn := range l.Functions {
		e.ofFunction(l.Symbols[l.Info.Defs[fn.Name]])
	}
	for _, stmt := range l.Statements {
		total = sum(total, e.of(stmt))
	}
	return total
}

type estimator struct {
	*lowerer
	bodies  map[*decl.Symbol]*ast.BlockStmt // The functions whose work is not yet estimated.
	running map[*decl.Symbol]bool
}

func sum(a, b decl.Work) decl.Work {
	return decl.Work{Certain: a.Certain + b.Certain, Likely: a.Likely + b.Likely}
}

func (e *estimator) ofFunction(s *decl.Symbol) decl.Work {
	if e.running[s] {
		return decl.Work{Likely: recursiveTurns}
	}
	if body := e.bodies[s]; body != nil {
		delete(e.bodies, s)
		e.running[s] = true
		s.Work = e.of(body)
		e.running[s] = false
	}
	return s.Work
}

func (e *estimator) of(root ast.Node) (total decl.Work) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			fn := e.namedFunction(n.Fun)
			if fn != nil && e.Symbols[fn.Origin()] != nil {
				total = sum(total, e.ofFunction(e.Symbols[fn.Origin()]))
			}
			return fn == nil || !api.IsOperator(fn)
		case *ast.RangeStmt:
			total = sum(total, e.ofLoop(n.X, n.Body))
		case *ast.ForStmt:
			var bound ast.Expr
			if test, ok := n.Cond.(*ast.BinaryExpr); ok && (test.Op == token.LSS || test.Op == token.LEQ) {
				if _, counts := n.Post.(*ast.IncDecStmt); counts {
					bound = test.Y
				}
			}
			total = sum(total, e.ofLoop(bound, n.Body))
		default:
			return true
		}
		return false
	})
	return total
}

// ofLoop estimates the work of a loop. Bound is what the loop ranges over or counts up to, and may be nil.
func (e *estimator) ofLoop(bound ast.Expr, body *ast.BlockStmt) decl.Work {
	turns := decl.Work{Certain: 1, Likely: countedTurns}
	if tv := e.Info.Types[bound]; tv.Value != nil && tv.Value.Kind() == constant.Int {
		turns.Certain, _ = constant.Float64Val(tv.Value)
		turns.Likely = turns.Certain
	} else if e.usesOperator(body) {
		turns.Likely = 1 // The loop's own time is small beside that of its jobs.
	} else if tv.Type != nil {
		if basic, ok := unify.Core(tv.Type).(*types.Basic); !ok || basic.Info()&types.IsString != 0 {
			turns.Likely = collectionTurns
		}
	}
	each := e.of(body)
	return decl.Work{Certain: turns.Certain * max(1, each.Certain), Likely: turns.Likely * max(1, each.Likely)}
}

func (e *estimator) usesOperator(body *ast.BlockStmt) bool {
	for n := range ast.Preorder(body) {
		if call, ok := n.(*ast.CallExpr); ok && api.IsOperator(e.Info.Uses[check.Callee(call.Fun)]) {
			return true
		}
	}
	return false
}
