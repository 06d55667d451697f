package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/hint"
	"github.com/ferro/ferro/interp/front/stdlib"
)

// This file has the advice for a name that is not declared.

func didYouMean(name string, known []string) string {
	if nearest := hint.Nearest(name, known); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return hint.ForName(name)
}

func (c *checker) hintForName(name string, at token.Pos) string {
	for _, item := range c.parsed.Items {
		if stmt, ok := item.(ast.Stmt); ok &&
			slices.ContainsFunc(variablesOf(stmt), func(v *ast.Ident) bool { return v.Name == name }) {
			return "it is declared further down; code sees only the variables above it"
		}
	}
	if habit := hint.ForName(name); habit != "" {
		return habit
	}
	for _, path := range stdlib.Paths() {
		if path == name || strings.HasSuffix(path, "/"+name) {
			return fmt.Sprintf("if you mean the package, import %q", path)
		}
	}
	known := slices.Concat(slices.Collect(maps.Keys(c.Scope.Names)), slices.Collect(maps.Keys(c.bound)),
		slices.Collect(maps.Keys(api.AutoImports())), exportedNames(api.Package()), types.Universe.Names())
	for defined, obj := range c.round.Defs {
		if isVisible(obj, at) {
			known = append(known, defined.Name)
		}
	}
	slices.Sort(known)
	return cmp.Or(didYouMean(name, known), c.onlyLongerName(name))
}

func isVisible(obj types.Object, at token.Pos) bool {
	if obj == nil || obj.Parent() == nil {
		return false
	}
	_, found := obj.Parent().LookupParent(obj.Name(), at)
	return found == obj
}

// onlyLongerName suggests a name of the user's that starts with name, if there is exactly one.
func (c *checker) onlyLongerName(name string) string {
	longer := slices.DeleteFunc(slices.Collect(maps.Keys(c.Scope.Names)),
		func(known string) bool { return !strings.HasPrefix(known, name) })
	if len(name) < 3 || len(longer) != 1 {
		return ""
	}
	return "did you mean " + longer[0] + "?"
}

func exportedNames(pkg *types.Package) []string {
	return slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !ast.IsExported(name) })
}

func (c *checker) hintForSelector(selector *ast.SelectorExpr) string {
	name := selector.Sel.Name
	if qualifier, ok := selector.X.(*ast.Ident); ok {
		imported, ok := c.round.Uses[qualifier].(*types.PkgName)
		if ok && imported.Imported() == api.Aggregates() {
			return cmp.Or(hint.ForAggregate(name), "agg has "+strings.Join(exportedNames(api.Aggregates()), ", "))
		} else if ok {
			return didYouMean(name, exportedNames(imported.Imported()))
		}
	}
	t := c.typeOf(selector.X)
	if t == nil {
		return ""
	}
	if !api.IsReceiver(t) {
		if _, isSlice := t.Underlying().(*types.Slice); isSlice && strings.EqualFold(name, "foreach") {
			return "this is a slice: write for _, x := range items { … }, or Show() on the RDD"
		}
		if api.IsOperator(api.Lookup(name)) && c.isInTask(selector.Pos()) {
			return name + " is for RDDs, and a task has none; write a for loop or use package slices, " +
				"or aggregate with Summarize or TopByKey"
		}
		if api.IsOperator(api.Lookup(name)) {
			return fmt.Sprintf("%s is for RDDs, and this is %s; sc.Parallelize makes an RDD of a slice", name, c.show(t))
		}
		return cmp.Or(didYouMean(name, members(t)), hintForForeignMember(t, name))
	}
	if api.IsOperator(api.Lookup(name)) {
		return fmt.Sprintf("an operator must be called: %s(…)", name)
	}
	if habit := hint.ForName(name); habit != "" {
		return habit
	}
	return didYouMean(name, slices.DeleteFunc(exportedNames(api.Package()), func(name string) bool {
		return !api.IsOperator(api.Lookup(name))
	}))
}

// hintForForeignMember knows the members that a type has in Scala or Python, and lacks in Go.
func hintForForeignMember(t types.Type, name string) string {
	if api.Is(t, "StorageLevel") {
		return "write MemoryOnly, MemoryAndDisk or DiskOnly"
	}
	if isBasic(t, types.IsString) && slices.Contains(stringFunctions, name) {
		return "write strings." + name + "(s, …)"
	}
	return ""
}

var stringFunctions = []string{
	"Split", "Fields", "Contains", "HasPrefix", "HasSuffix", "ToLower", "ToUpper", "TrimSpace", "Trim", "Replace",
	"ReplaceAll", "Index",
}

func members(t types.Type) (names []string) {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if structure, ok := t.Underlying().(*types.Struct); ok {
		for field := range structure.Fields() {
			names = append(names, field.Name())
		}
	}
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	for method := range types.NewMethodSet(t).Methods() {
		names = append(names, method.Obj().Name())
	}
	return names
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
