package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/hint"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/stdlib"
)

// Show writes a type as the user would. If a later declaration has taken a type's name, the text also says in which
// cell the type was declared.
func Show(table *decl.Table, t types.Type) string {
	return plain(table, types.TypeString(t, (*types.Package).Name))
}

func (c *checker) show(t types.Type) string { return Show(c.Table, t) }

var qualifiers = strings.NewReplacer(api.PackageName+".", "", abi.Mark+".", "", `"main".`, "")

func plain(table *decl.Table, text string) string {
	return abi.Unmark(table.Rename(qualifiers.Replace(text), func(ref decl.Ref) string {
		if ref.Symbol != nil && ref.Symbol.Kind == decl.Type {
			return fmt.Sprintf("%s (as declared in %s)", ref.Name, ref.Symbol.Origin)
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

func (c *checker) explain(failure types.Error) error {
	message := strings.TrimSuffix(c.clean(failure.Msg), " (declared at -)")
	if strings.HasPrefix(message, "cannot define new methods on non-local type") {
		message = strings.Replace(message, "non-local type", "the library's type", 1)
	}
	if before, _, ok := strings.Cut(message, "does not satisfy Numeric"); ok {
		message = before + "does not satisfy Numeric" // The rest lists every type of number.
	}
	if match := argumentCount.FindStringSubmatch(message); match != nil && c.callsOperator(match[1]) {
		message = fmt.Sprintf("%s\tit takes %s", match[0], api.Arguments(match[1]))
	}
	return &source.Error{
		Pos: c.Fset.Position(failure.Pos), Message: message, Hint: c.hintFor(failure, message),
		Missing: c.missing(failure, message),
	}
}

// argumentCount matches a message about the number of arguments. For an operator its details are replaced, because
// go/types would count the receiver as an argument and give no parameter names.
var argumentCount = regexp.MustCompile(`^(?:not enough|too many) arguments in call to (\w+)\n`)

func (c *checker) callsOperator(name string) bool {
	return slices.ContainsFunc(c.operators, func(call *ast.CallExpr) bool {
		return abi.Unmark(Callee(call.Fun).Name) == name
	})
}

var builtinAsValue = regexp.MustCompile(`^(\w+) \(built-in.*must be called`)

func (c *checker) hintFor(failure types.Error, message string) string {
	if selector := c.selectorAt(failure); selector != nil && strings.Contains(message, "undefined") {
		return c.hintForSelector(selector)
	}
	if name, ok := strings.CutPrefix(message, "undefined: "); ok {
		return c.hintForName(name, failure.Pos)
	}
	if match := builtinAsValue.FindStringSubmatch(message); match != nil {
		if match[1] == "min" || match[1] == "max" {
			return fmt.Sprintf("a built-in is no value; write a lambda, such as (a, b) => %s(a, b)", match[1])
		}
		return fmt.Sprintf("a built-in is no value; write a lambda, such as x => %s(x)", match[1])
	}
	switch {
	case confusesTwoLoads(message):
		return "the package was reloaded, and what was made earlier keeps the old one; enter that again too"
	case strings.Contains(message, "does not satisfy Numeric"):
		return "this takes integers, floats or Decimals; convert the value first"
	case strings.Contains(message, "as declared in"):
		return "the type was declared again, and what was made earlier keeps the old one; enter that again too"
	case strings.Contains(message, "mismatched types int and float64") && c.startsFromInteger(failure):
		return "the zero value 0 makes the total an int; write 0.0"
	case strings.HasPrefix(message, "too many return values") && strings.Contains(message, "error)"):
		return "take the values in a block: s => { n, _ := strconv.Atoi(s); return n }"
	}
	return c.hintForOperands(failure)
}

var twoTypes = regexp.MustCompile(`type (\S+\.\S+)\) as (\S+) value|mismatched types (\S+\.\S+) and ([^\s)]+)`)

// confusesTwoLoads reports whether a message is about two types of a package that are written alike.
func confusesTwoLoads(message string) bool {
	match := twoTypes.FindStringSubmatch(message)
	return match != nil && match[1]+match[3] == match[2]+match[4]
}

func (c *checker) startsFromInteger(failure types.Error) bool {
	return slices.ContainsFunc(c.operators, func(call *ast.CallExpr) bool {
		return call.Lparen < failure.Pos && failure.Pos < call.Rparen && len(call.Args) > 2 &&
			types.ExprString(call.Args[1]) == "0"
	})
}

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
			return "agg has " + strings.Join(exportedNames(api.Aggregates()), ", ")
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
		return didYouMean(name, members(t))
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
