package lower

import (
	"go/ast"
	"go/token"
	"go/types"
)

// briefSplitters replace strings.Split and strings.Fields where the resulting slice does not outlive the function.
// Unlike the originals, they let the compiler keep that slice on the stack.
var briefSplitters = map[string]string{"strings.Split": "splitBriefly", "strings.Fields": "fieldsBriefly"}

// noteBriefSplits finds the calls of those functions whose result is only indexed, measured or ranged over.
func (l *lowerer) noteBriefSplits(root ast.Node) {
	lookedInto, kept := map[ast.Expr]bool{}, map[types.Object]bool{}
	held := map[types.Object]ast.Expr{}
	for n := range ast.Preorder(root) {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if index, ok := ast.Unparen(n.X).(*ast.IndexExpr); ok && n.Op == token.AND {
				name, _ := index.X.(*ast.Ident)
				kept[l.Info.Uses[name]] = true
			}
		case *ast.IndexExpr:
			lookedInto[n.X] = true
		case *ast.RangeStmt:
			lookedInto[n.X] = true
		case *ast.AssignStmt:
			if len(n.Rhs) == 1 && l.isLocal(n.Lhs[0]) {
				held[l.Info.Defs[n.Lhs[0].(*ast.Ident)]] = n.Rhs[0]
			}
		case *ast.CallExpr:
			if types.ExprString(n.Fun) == "len" && len(n.Args) == 1 {
				lookedInto[n.Args[0]] = true
			}
			l.brief[n.Fun] = lookedInto[n]
		case *ast.Ident:
			kept[l.Info.Uses[n]] = kept[l.Info.Uses[n]] || !lookedInto[n]
		}
	}
	for variable, value := range held {
		if call, ok := value.(*ast.CallExpr); ok && !kept[variable] {
			l.brief[call.Fun] = true
		}
	}
}
