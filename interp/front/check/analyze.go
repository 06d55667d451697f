package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/syntax"
)

// Analyze checks as much of a cell as it can, for an editor and for ferro check. It returns every error that does not
// follow from an earlier one, in order. If there are any, the cell has types only for the parts that could be checked.
func Analyze(parsed *syntax.Cell, options Options) (*Cell, []error) {
	c := newChecker(parsed, options)
	c.recovery = &recovery{unknown: map[string]bool{}}
	err := c.run()
	if c.round != nil {
		c.keep()
	}
	switch {
	case len(c.recovery.errs) > 0:
		return &c.Cell, c.recovery.errs
	case err != nil:
		return &c.Cell, []error{err}
	}
	c.Dropped = c.droppedResults()
	return &c.Cell, nil
}

// recovery is the state that lets the checker go on after an error.
type recovery struct {
	errs    []error
	unknown map[string]bool // The variables whose declarations failed before they had a type.
	others  []types.Error   // What go/types found in the current statement or function, after its first error.
}

// recoverFrom notes the error of a top-level item, and declares whichever of its variables it can.
func (c *checker) recoverFrom(item ast.Node, err error) {
	r := c.recovery
	if !slices.ContainsFunc(c.mentions(item), func(name string) bool { return r.unknown[name] }) {
		r.errs = append(r.errs, err)
		for _, failure := range r.others {
			r.errs = append(r.errs, c.explain(failure))
		}
	}
	r.others = nil
	c.keep()
	stmt, ok := item.(ast.Stmt)
	if !ok {
		return
	}
	for _, name := range variablesOf(stmt) {
		variable, _ := c.Info.Defs[name].(*types.Var)
		if variable == nil || !isKnown(variable.Type()) {
			variable = types.NewVar(name.Pos(), c.pkg, name.Name, types.Typ[types.Invalid])
			r.unknown[name.Name] = true
		}
		c.declare(decl.Variable, variable)
	}
}

// noteOthers records the failures after the first, at most one for each line, since several failures on one line
// usually have a single cause.
func (c *checker) noteOthers(failures []types.Error) {
	if c.recovery == nil {
		return
	}
	line := func(failure types.Error) int { return c.Fset.Position(failure.Pos).Line }
	firstLine := line(failures[0])
	others := slices.DeleteFunc(slices.Clone(failures), func(f types.Error) bool { return line(f) == firstLine })
	slices.SortStableFunc(others, func(a, b types.Error) int { return cmp.Compare(line(a), line(b)) })
	c.recovery.others = slices.CompactFunc(others, func(a, b types.Error) bool { return line(a) == line(b) })
}

// ObjectAt returns what the name at a position stands for, and the column at which that name starts.
// Line is the text of the position's line. The object is nil if there is no name there, or if it has no type.
func (c *Cell) ObjectAt(at token.Position, line string) (obj types.Object, column int) {
	for _, names := range []map[*ast.Ident]types.Object{c.Info.Uses, c.Info.Defs} {
		for name, meaning := range names {
			start := c.Fset.Position(name.Pos())
			end := start.Column + len(name.Name)
			if meaning == nil || start.Filename != at.Filename || start.Line != at.Line ||
				at.Column < start.Column || at.Column > end {
				continue
			}
			// The checker makes up names, and puts them at the positions of what was typed.
			if start.Column > 0 && end-1 <= len(line) && line[start.Column-1:end-1] == name.Name {
				return meaning, start.Column
			}
		}
	}
	return nil, 0
}

// ShowObject writes a declaration of obj as the user would.
func ShowObject(table *decl.Table, obj types.Object) string {
	return plain(table, types.ObjectString(obj, (*types.Package).Name))
}
