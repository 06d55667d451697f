package check

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/source"
)

// changeTheirRDD lists the operators that return the RDD that they were given, and are called for their effect on it.
var changeTheirRDD = []string{"Cache", "Persist", "Unpersist", "Checkpoint", "LocalCheckpoint", "SetName"}

// droppedResults finds the statements that make an RDD and do nothing with it. Those are valid, but they run nothing.
func (c *checker) droppedResults() (dropped []*source.Error) {
	for _, item := range c.parsed.Items {
		for n := range ast.Preorder(item) {
			statement, ok := n.(*ast.ExprStmt)
			if !ok || n == item && c.Interactive { // At the prompt its value is kept as a result.
				continue
			}
			if name := c.makerOfRDD(statement.X); name != nil {
				dropped = append(dropped, c.errorAt(name, "the RDD that this makes is never used, so it is never computed").
					WithHint("an RDD does not change: give the new one a name, or end with an action such as Foreach"))
			}
		}
	}
	return dropped
}

// makerOfRDD returns the name of the operator that makes e, if e is a new RDD.
func (c *checker) makerOfRDD(e ast.Expr) *ast.Ident {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return nil
	}
	name := Callee(call.Fun)
	operator, _ := c.Info.Uses[name].(*types.Func)
	switch {
	case operator == nil || !api.IsOperator(operator) || !api.Is(c.Info.TypeOf(call), "RDD"):
		return nil
	case slices.Contains(changeTheirRDD, operator.Name()):
		return c.makerOfRDD(call.Args[0])
	}
	return name
}
