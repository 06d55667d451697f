package check

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/source"
)

// Show writes a type as the user would. If a later declaration has taken a type's name, the text also says in which
// cell the type was declared.
func Show(table *decl.Table, t types.Type) string {
	return plain(table, types.TypeString(t, (*types.Package).Name))
}

func (c *checker) show(t types.Type) string { return Show(c.Table, t) }

var qualifiers = strings.NewReplacer(api.PackageName+".", "", abi.Mark+".", "", `"main".`, "")

// asDeclaredIn follows the name of a type that a later declaration has replaced.
const asDeclaredIn = " (as declared in "

// plain takes the numbers that make names unique out of a text, and the packages that users do not write.
func plain(table *decl.Table, text string) string {
	return abi.Unmark(table.Rename(qualifiers.Replace(text), func(ref decl.Ref) string {
		if ref.Symbol != nil && ref.Symbol.Kind == decl.Type {
			return ref.Name + asDeclaredIn + ref.Symbol.Origin + ")"
		}
		return ref.Name
	}))
}

// clean removes the checker's rewrites and generated names from a go/types message, so that it shows what the user
// typed.
func (c *checker) clean(message string) string {
	for _, call := range slices.Backward(c.operators) {
		message = strings.ReplaceAll(message, types.ExprString(call), Callee(call.Fun).Name+"(…)")
	}
	for call, typed := range c.unwrapped {
		if !api.IsAggregate(c.round.Uses[Callee(call.Fun)]) {
			message = strings.ReplaceAll(message, types.ExprString(call), types.ExprString(typed))
		}
	}
	message = strings.ReplaceAll(message, "(ast: *ast.BadExpr){", "struct{")
	for name, obj := range c.spelled {
		if strings.Contains(message, name) {
			message = strings.ReplaceAll(message, name, types.TypeString(obj.Type(), (*types.Package).Name))
		}
	}
	return plain(c.Table, strings.ReplaceAll(message, "(ast: *ast.BadExpr)()", "…"))
}

// explain turns an error of go/types into one for the user.
func (c *checker) explain(failure types.Error) error {
	m := c.mistakeOf(failure)
	message := c.reword(m)
	return &source.Error{
		Pos: c.Fset.Position(m.Pos), Message: message, Hint: c.hintFor(m, message), Missing: c.missing(failure, message),
	}
}

// reword returns the text of a mistake, without the details that would mislead at a prompt.
func (c *checker) reword(m mistake) string {
	message := strings.TrimSuffix(c.clean(m.Msg), " (declared at -)")
	switch m.code {
	case invalidRecv:
		return strings.Replace(message, "non-local type", "the library's type", 1)
	case invalidTypeArg:
		if t := c.nonNumericArgument(m); t != nil { // go/types would list every type of number.
			return c.show(t) + " does not satisfy Numeric"
		}
	case wrongArgCount:
		// For an operator, go/types would count the receiver as an argument, and give no parameter names.
		if call := c.callAt(m); slices.Contains(c.operators, call) {
			headline, _, _ := strings.Cut(message, "\n")
			return headline + "\n\tit takes " + api.Arguments(Callee(call.Fun).Name)
		}
	}
	return message
}

// hintFor returns advice for a mistake, or "". Message is how the mistake is shown.
func (c *checker) hintFor(m mistake, message string) string {
	switch m.code {
	case undeclaredName:
		if name, ok := m.expr.(*ast.Ident); ok {
			return c.hintForName(name.Name, m.Pos)
		}
	case missingFieldOrMethod, undeclaredImportedName:
		if selector := c.selectorAt(m.Error); selector != nil {
			return c.hintForSelector(selector)
		}
	}
	if strings.Contains(message, asDeclaredIn) {
		return "the type was declared again, and what was made earlier keeps the old one; enter that again too"
	}
	switch m.code {
	case wrongArgCount:
		return c.hintForArgumentCount(c.callAt(m))
	case cannotInferTypeArgs:
		return c.hintForInference(m)
	case invalidTypeArg:
		if t := c.nonNumericArgument(m); t != nil && isBasic(t, types.IsBoolean) {
			return "the share of rows in which b is true is float64(agg.CountIf(b)) / float64(agg.Count()) in Summarize"
		} else if t != nil {
			return "this takes integers, floats or Decimals; convert the value first"
		}
	case mismatchedTypes, undefinedOp, nonNumericIncDec, invalidUntypedConst, truncatedFloat:
		return c.hintForOperands(m)
	case incompatibleAssign:
		return c.hintForAssignment(m)
	}
	return c.hintForExpression(m)
}
