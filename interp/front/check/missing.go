package check

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/syntax"
)

// Declarations lists what a cell declares, with a method as T.m.
// It is nil if the cell also has statements, or is a program.
func Declarations(parsed *syntax.Cell) (names []string) {
	if parsed.IsProgram {
		return nil
	}
	for _, item := range parsed.Items {
		var declared []*ast.Ident
		switch item := item.(type) {
		case *ast.DeclStmt:
			declared = syntax.DeclaredNames(item.Decl)
		case ast.Decl:
			if fn, ok := item.(*ast.FuncDecl); ok && fn.Recv.NumFields() == 1 {
				names = append(names, receiverName(fn)+"."+fn.Name.Name)
			}
			declared = syntax.DeclaredNames(item)
		case *ast.EmptyStmt:
		default:
			return nil
		}
		for _, name := range declared {
			names = append(names, name.Name)
		}
	}
	return names
}

// APINames lists the API's names that a cell uses unqualified. The user may mean to declare any of them later.
func APINames(parsed *syntax.Cell) []string {
	c := &checker{parsed: parsed}
	return slices.DeleteFunc(c.mentions(parsed.Items...), func(name string) bool { return api.Lookup(name) == nil })
}

func receiverName(method *ast.FuncDecl) string {
	for n := range ast.Preorder(method.Recv.List[0].Type) {
		if name, ok := n.(*ast.Ident); ok {
			return name.Name
		}
	}
	return ""
}

var (
	missingMethod = regexp.MustCompile(`\(missing method ([\pL\pN_]+)\)`)
	word          = regexp.MustCompile(`[\pL\pN_.]+`)
)

// missing returns the undefined name that caused a failure, or ".method" if one of the user's types lacks that method.
// It returns "" for a failure that no later declaration could mend.
func (c *checker) missing(failure types.Error, message string) string {
	if name := c.undefinedAt(failure); name != "" {
		return name
	}
	if selector := c.selectorAt(failure); selector != nil && c.round.Uses[selector.Sel] == nil {
		if t := c.typeOf(selector.X); t != nil && c.mayGainMethods(t) && !c.hasMember(t, selector.Sel.Name) {
			return "." + selector.Sel.Name
		}
	}
	// This is read from the message, since go/types records nowhere which interface a type has failed to implement, and
	// gives that failure the code of whatever construct needed the interface.
	isOpenType := func(name string) bool {
		obj, ok := c.bound[name].(*types.TypeName)
		return ok && c.mayGainMethods(obj.Type())
	}
	if match := missingMethod.FindStringSubmatch(message); match != nil &&
		slices.ContainsFunc(word.FindAllString(message, -1), isOpenType) {
		return "." + match[1]
	}
	return ""
}

// hasMember reports whether t has a field or method of that name, even an ambiguous one or one that needs a pointer.
func (c *checker) hasMember(t types.Type, name string) bool {
	obj, index, _ := types.LookupFieldOrMethod(t, true, c.pkg, name)
	return obj != nil || index != nil
}

func (c *checker) mayGainMethods(t types.Type) bool {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Obj().Pkg() == c.pkg && !types.IsInterface(t)
	}
	structure, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(structure.Fields()), (*types.Var).Embedded)
}

// selectorAt returns the expression x.name whose name is at the failure's position, or nil.
func (c *checker) selectorAt(failure types.Error) *ast.SelectorExpr {
	for _, item := range c.parsed.Items {
		for n := range ast.Preorder(item) {
			if selector, ok := n.(*ast.SelectorExpr); ok && selector.Sel.Pos() == failure.Pos {
				return selector
			}
		}
	}
	return nil
}
