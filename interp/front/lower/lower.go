// Package lower writes a checked cell as the text of units: plain Go in which every top-level name is unique,
// top-level variables are reached by address, function values describe themselves, and loops can be cancelled.
package lower

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/effects"
	"github.com/ferro/ferro/interp/front/source"
)

// Run names the function, of type func(), that runs a cell.
const Run = "run"

// Cell is a lowered cell. The text of its declarations is in their symbols.
type Cell struct {
	Sites []*decl.Symbol
	Work  decl.Work // in the driver

	prologue, echo, body string
}

// Code declares Run. With echo, it also shows the host each variable that it binds.
func (c *Cell) Code(echo bool) string {
	if echo {
		return "func " + Run + "() {\n" + c.prologue + c.echo + c.body + "}"
	}
	return "func " + Run + "() {\n" + c.prologue + c.body + "}"
}

type lowerer struct {
	*check.Cell
	table     *decl.Table
	describes bool // some function value may reach a task
	read      map[types.Object]bool
	brief     map[ast.Expr]bool // what is called for a result that goes nowhere
	hoisted   map[*types.TypeName]*decl.Symbol
	isInner   map[*types.TypeParam]bool // of a local type, so its name may be one of its function's too
	sites     map[ast.Expr]*site
	made      []*decl.Symbol
	err       error
}

// Lower writes the cell. isAlone says that no other cell can see its functions or lend it any, so that if it
// calls no operator, nothing in it needs to be made ready for tasks, and its variables are the unit's own.
// The error is a *source.Error.
func Lower(cell *check.Cell, table *decl.Table, isAlone bool) (*Cell, error) {
	l := &lowerer{Cell: cell, table: table, describes: !isAlone,
		read: map[types.Object]bool{}, isInner: map[*types.TypeParam]bool{},
		brief: map[ast.Expr]bool{}, hoisted: map[*types.TypeName]*decl.Symbol{}, sites: map[ast.Expr]*site{}}
	for _, obj := range cell.Info.Uses {
		l.describes = l.describes || api.IsOperator(obj)
	}
	for _, fn := range cell.Functions {
		l.noteReads(fn.Body)
		l.noteBriefSplits(fn.Body)
	}
	for _, stmt := range cell.Statements {
		l.noteReads(stmt)
		l.noteBriefSplits(stmt)
	}
	effects.OfFunctions(cell)
	l.markTypeText()
	l.declarations()
	lowered := l.statements()
	l.translateForFields()
	lowered.Sites, lowered.Work = l.made, l.estimateWork()
	for _, s := range l.made {
		s.Shape.Siblings = l.made
		if s.Shape.IsDirect && l.err == nil {
			l.err = Unfit(table, s)
		}
	}
	return lowered, l.err
}

// Unfit says why the functions that a site makes cannot run in a task, or is nil.
func Unfit(table *decl.Table, site *decl.Symbol) error {
	if site.Shape.Unavailable != "" {
		return source.Errorf(site.Shape.Pos, "this function cannot go to a task: %s", site.Shape.Unavailable)
	}
	for _, s := range slices.Concat([]*decl.Symbol{site}, table.Called(site.Shape.Text())) {
		if faults := s.Effects.Faults; len(faults) > 0 {
			return &source.Error{Pos: faults[0].Pos, Message: faults[0].Message, Hint: faults[0].Hint}
		}
	}
	return nil
}

func (l *lowerer) fail(pos token.Pos, hint, format string, args ...any) {
	if l.err == nil {
		l.err = &source.Error{Pos: l.Fset.Position(pos), Message: fmt.Sprintf(format, args...), Hint: hint}
	}
}

func (l *lowerer) statements() *Cell {
	p := l.newPrinter(nil)
	for _, stmt := range l.Statements {
		p.statement(stmt)
	}
	if p.defers {
		p.write(decl.Generated, ours("hostLinger"), "()\n")
	}
	lowered := &Cell{body: p.finish()}
	var prologue, echo strings.Builder
	for _, obj := range l.Declared {
		if s := l.Symbols[obj]; s.Kind == decl.Variable && s.Code == "" {
			fmt.Fprintf(&prologue, "%s := new(%s)\n%s(%d, %s(%[1]s))\n",
				s.Ref(), s.TypeText, ours("hostDefine"), s.ID, unsafePointer)
			delete(p.variables, s)
		}
	}
	prologue.WriteString(p.fetchVariables())
	for _, binding := range l.Bindings {
		s, ref := l.Symbols[binding.Variable], abi.PrintRef
		if api.HandleName(binding.Variable.Type()) != "" {
			ref = abi.LayoutRef
		}
		if _, isFunction := binding.Variable.Type().Underlying().(*types.Signature); !isFunction {
			fmt.Fprintf(&echo, "%s(%d, %s(%s))\n", ours("hostEcho"), s.ID, ref, cmp.Or(s.StandIn, s.Ref()))
		}
	}
	lowered.prologue, lowered.echo = prologue.String(), echo.String()
	return lowered
}

// noteReads finds the variables that the lowered text will read. The compiler refuses one that is never read.
func (l *lowerer) noteReads(root ast.Node) {
	targets := map[ast.Expr]bool{}
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			for _, target := range n.Lhs {
				targets[ast.Unparen(target)] = true
			}
		case *ast.IncDecStmt:
			targets[ast.Unparen(n.X)] = true
		case *ast.RangeStmt:
			targets[ast.Unparen(n.Key)], targets[ast.Unparen(n.Value)] = true, true
		case ast.Expr:
			if tv := l.Info.Types[n]; tv.Value != nil || tv.IsType() {
				return false
			}
			if name, ok := n.(*ast.Ident); ok && !targets[n] {
				l.read[l.Info.Uses[name]] = true
			}
		}
		return true
	})
}

// ours is the name in a unit of something that package api declares.
func ours(name string) string { return name + abi.Mark }

const unsafePointer = "unsafe" + abi.Mark + ".Pointer"

// printer writes one function's worth of text.
type printer struct {
	*lowerer
	out       *strings.Builder
	line      int // of the user's text, as the last directive set it; 0 after a newline
	pos       token.Pos
	enclosing *types.Func           // the top-level function, if any
	variables map[*decl.Symbol]bool // the top-level ones used
	byPointer []*types.Var          // the captured ones, in a site's own text
	steady    []*types.Var          // those of either kind that it reads from a copy
	inTask    bool                  // it is a site's own text, whose function values can reach no operator
	isOpen    bool                  // a type parameter has been written
	depth     int                   // of function literals
	defers    bool                  // a defer has been written outside them
}

func (l *lowerer) newPrinter(enclosing *types.Func) *printer {
	return &printer{lowerer: l, out: &strings.Builder{}, enclosing: enclosing, variables: map[*decl.Symbol]bool{}}
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out.WriteString(text)
		if strings.Contains(text, "\n") {
			p.line = 0
		}
	}
}

// at makes what follows belong to the user's line.
func (p *printer) at(pos token.Pos) {
	if position := p.Fset.Position(pos); position.IsValid() {
		if p.pos = pos; position.Line != p.line {
			fmt.Fprintf(p.out, " /*line %s:%d:1*/ ", position.Filename, position.Line)
			p.line = position.Line
		}
	}
}

// text returns what write writes, for use at another place.
func (p *printer) text(write func()) string {
	outer, line := p.out, p.line
	p.out, p.line = &strings.Builder{}, 0
	write()
	text := p.out.String()
	if p.out, p.line = outer, line; strings.Contains(text, "/*line") {
		p.line = 0
	}
	return text
}

func (p *printer) finish() string { return p.out.String() }

// fetchVariables declares a pointer to each top-level variable used.
// The host knows whether the driver or a task is asking.
func (p *printer) fetchVariables() string {
	var text strings.Builder
	for _, s := range slices.SortedFunc(maps.Keys(p.variables),
		func(a, b *decl.Symbol) int { return cmp.Compare(a.ID, b.ID) }) {
		fmt.Fprintf(&text, "%s := (*%s)(%s(%d))\n", s.Ref(), s.TypeText, ours("hostVariable"), s.ID)
	}
	return text.String()
}

func each[T any](p *printer, items []T, write func(T)) {
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		write(item)
	}
}
