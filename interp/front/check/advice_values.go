package check

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/hint"
)

// This file has the advice for a value that is used in a way that its type does not allow.

const (
	reloadAdvice  = "the package was reloaded, and what was made earlier keeps the old one; enter that again too"
	convertAdvice = "numbers never convert themselves: write float64(n)"
)

// areTwoLoads reports whether a and b are written alike and yet differ, as a package's types do across :reload.
func (c *checker) areTwoLoads(a, b types.Type) bool {
	return a != nil && b != nil && !types.Identical(a, b) && c.show(a) == c.show(b) && strings.Contains(c.show(a), ".")
}

func (c *checker) hintForAssignment(m mistake) string {
	given, wanted := c.typeOf(m.expr), c.wantedType(m)
	literal, _ := m.expr.(*ast.BasicLit)
	call, _ := m.parent().(*ast.CallExpr)
	switch {
	case c.areTwoLoads(given, wanted):
		return reloadAdvice
	case literal != nil && literal.Kind == token.CHAR && isBasic(wanted, types.IsString):
		return `strings take double quotes: "` + literal.Value[1:len(literal.Value)-1] + `"`
	case isBasic(given, types.IsInteger) && isBasic(wanted, types.IsFloat):
		return convertAdvice
	case isBasic(given, types.IsInteger) && isBasic(wanted, types.IsInteger) && literal == nil:
		return "numbers never convert themselves: write " + c.show(wanted) + "(n)"
	case isBasic(given, types.IsBoolean) && slices.Contains(c.operators, call) &&
		strings.HasPrefix(Callee(call.Fun).Name, "SortBy"):
		return "SortBy ascends; write SortByDesc for the other way"
	}
	return ""
}

// hintForExpression is for the mistakes that one expression explains.
func (c *checker) hintForExpression(m mistake) string {
	t := c.typeOf(m.expr)
	switch m.code {
	case nonIndexableOperand, invalidRangeExpr, invalidLen:
		return c.hintForCollection(m)
	case uncalledBuiltin:
		return hintForBuiltin(types.ExprString(m.expr))
	case invalidCall:
		switch underlying(t).(type) {
		case *types.Slice, *types.Array, *types.Map:
			return "index with square brackets: " + c.clean(types.ExprString(m.expr)) + "[0]"
		}
	case invalidIndex:
		if value := c.round.Types[m.expr].Value; value != nil && value.Kind() == constant.Int && constant.Sign(value) < 0 {
			return "count from the end with len: a[len(a)-1]"
		}
	case invalidConversion:
		if t != nil && api.Is(t, "Option") {
			return optionAdvice
		}
		if conversion, ok := m.parent().(*ast.CallExpr); ok && isBasic(t, types.IsString) {
			return hintForParsing(c.typeOf(conversion.Fun))
		}
	case unusedExpr:
		if c.isInLambda(m) {
			return "a block gives its value with return"
		}
	case wrongResultCount:
		if results, ok := t.(*types.Tuple); ok && endsInError(results) && results.Len() > c.resultsAround(m).Len() {
			return "take the values in a block: s => { n, _ := strconv.Atoi(s); return n }"
		}
	case wrongAssignCount:
		if assignment, ok := m.parent().(*ast.AssignStmt); ok && c.isCallOf(assignment.Rhs[0], "RandomSplit") {
			return "it gives a slice of RDDs: parts := …, then parts[0] and parts[1]"
		}
	}
	if name, ok := m.expr.(*ast.Ident); ok && c.round.Uses[name] == api.Lookup("None") {
		return "compare a pointer, slice or map with nil; an Option has OK"
	}
	return ""
}

// hintForCollection is for something that is indexed, ranged over or given to len as if it were a slice.
func (c *checker) hintForCollection(m mistake) string {
	t := c.typeOf(m.expr)
	name, isNamed := m.expr.(*ast.Ident)
	switch {
	case api.Is(t, "Pair") && m.code == nonIndexableOperand:
		return hint.PairAdvice
	case api.Is(t, "Shared") && isNamed:
		return "read a broadcast with " + name.Name + ".Value()"
	case !api.Is(t, "RDD"):
		return ""
	case m.code == nonIndexableOperand:
		return "an RDD has no index: write First() or Take(n)"
	case m.code == invalidLen && isNamed:
		return "write " + name.Name + ".Count()"
	case m.code == invalidLen:
		return "write Count() on the RDD"
	case isNamed:
		return fmt.Sprintf("range over %s.Collect(), or %[1]s.ToLocalIterator() if it is large", name.Name)
	}
	return "range over its Collect(), or its ToLocalIterator() if it is large"
}

func hintForBuiltin(name string) string {
	if name == "min" || name == "max" {
		return fmt.Sprintf("a built-in is no value; write a lambda, such as (a, b) => %s(a, b)", name)
	}
	return fmt.Sprintf("a built-in is no value; write a lambda, such as x => %s(x)", name)
}

// hintForParsing is for a conversion of a string to the type t.
func hintForParsing(t types.Type) string {
	switch {
	case isBasic(t, types.IsInteger):
		return "write strconv.Atoi(s), which also gives an error"
	case isBasic(t, types.IsFloat):
		return "write strconv.ParseFloat(s, 64), which also gives an error"
	}
	return ""
}

func (c *checker) isInLambda(m mistake) bool {
	for _, lambda := range c.parsed.Lambdas {
		if slices.Contains(m.enclosing, ast.Node(lambda.Lit)) {
			return true
		}
	}
	return false
}

func (c *checker) isCallOf(e ast.Expr, operator string) bool {
	call, ok := e.(*ast.CallExpr)
	return ok && c.round.Uses[Callee(call.Fun)] == api.Lookup(operator)
}
