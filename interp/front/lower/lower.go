// Package lower writes a checked cell as the text of units.
//
// That text is plain Go, which both tiers run, and it differs from what the user typed in four ways:
//
//   - Every name is unique, so that a name which is declared again cannot touch older code.
//   - A top-level variable is reached through an address that the host gives, so a task can be given its own copy.
//   - A function value that may reach a task describes itself: it names its site and its free variables (sites.go).
//     The site keeps a second text of the function, which tasks run.
//   - Loops poll a flag and recursive functions check their stack, so that the user's code can be stopped.
//
// A printer writes one declaration, and lists what that text refers to as it goes. Every name of a symbol or of the API
// must therefore be written through printer.ref or printer.api. testdata/golden.txtar shows the result.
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

	"github.com/ferro/ferro/core/kernel"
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
	Work  decl.Work // The estimated work of the cell's statements, apart from that of tasks.

	prologue, echo, body string
	uses, echoUses       decl.Dependencies
}

// Code returns the declaration of the function Run, and its dependencies. With echo, Run also passes the host each
// variable that the cell binds, to be printed.
func (c *Cell) Code(echo bool) (string, decl.Dependencies) {
	if echo {
		return "func " + Run + "() {\n" + c.prologue + c.echo + c.body + "}", decl.Union(c.uses, c.echoUses)
	}
	return "func " + Run + "() {\n" + c.prologue + c.body + "}", c.uses
}

type lowerer struct {
	*check.Cell
	table      *decl.Table
	describes  bool // Function values must describe themselves, since some may reach a task.
	read       map[types.Object]bool
	brief      map[ast.Expr]bool          // The callees of calls whose result does not escape. See splitting.go.
	usedFields map[ast.Expr][]kernel.Path // By the callees of actions. See results.go.
	hoisted    map[*types.TypeName]*decl.Symbol
	isInner    map[*types.TypeParam]bool // A local type's parameters, whose names may clash with its function's.
	sites      map[ast.Expr]*site
	made       []*decl.Symbol
	err        error
}

// Lower writes the cell as text. Its error is a *source.Error.
//
// isAlone says that the cell shares no functions with any other cell. If such a cell also calls no operator, nothing in
// it can reach a task. It then gets no sites, and its variables become ordinary package variables of the unit.
func Lower(cell *check.Cell, table *decl.Table, isAlone bool) (*Cell, error) {
	l := &lowerer{Cell: cell, table: table, describes: !isAlone,
		read: map[types.Object]bool{}, isInner: map[*types.TypeParam]bool{},
		brief: map[ast.Expr]bool{}, hoisted: map[*types.TypeName]*decl.Symbol{}, sites: map[ast.Expr]*site{},
		usedFields: map[ast.Expr][]kernel.Path{}}
	for _, obj := range cell.Info.Uses {
		l.describes = l.describes || api.IsOperator(obj)
	}
	for _, fn := range cell.Functions {
		l.noteReads(fn.Body)
		l.noteBriefSplits(fn.Body)
		l.noteUsedFields(fn.Body)
	}
	for _, stmt := range cell.Statements {
		l.noteReads(stmt)
		l.noteBriefSplits(stmt)
		l.noteUsedFields(stmt)
	}
	effects.OfFunctions(cell)
	l.markTypeScopes()
	l.declarations()
	lowered := l.statements()
	l.translateForFields()
	lowered.Sites, lowered.Work = l.made, l.estimateWork()
	for _, s := range l.made {
		s.Shape.Siblings = l.made
		if s.Shape.IsDirect && l.err == nil {
			l.err = Unfit(s)
		}
	}
	return lowered, l.err
}

// Unfit says why the functions that a site makes cannot run in a task, or is nil.
func Unfit(site *decl.Symbol) error {
	if site.Shape.Unavailable != "" {
		return source.Errorf(site.Shape.Pos, "this function cannot go to a task: %s", site.Shape.Unavailable)
	}
	for _, s := range slices.Concat([]*decl.Symbol{site}, decl.Called(site.Uses)) {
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
		p.write(decl.Generated, p.api("hostSuspend"), "()\n")
	}
	lowered := &Cell{body: p.finish()}
	var prologue strings.Builder
	for _, obj := range l.Declared {
		if s := l.Symbols[obj]; s.Kind == decl.Variable && s.Code == "" {
			fmt.Fprintf(&prologue, "%s := new(%s)\n%s(%d, %s(%[1]s))\n",
				p.ref(s), s.TypeText, p.api("hostDefine"), s.ID, unsafePointer)
			delete(p.variables, s)
		}
	}
	prologue.WriteString(p.fetchVariables())
	lowered.prologue, lowered.uses = prologue.String(), p.uses
	lowered.echo, lowered.echoUses = l.echo()
	return lowered
}

// echo writes the statements that give the host the address of each variable that the cell binds.
func (l *lowerer) echo() (string, decl.Dependencies) {
	p := l.newPrinter(nil)
	for _, binding := range l.Bindings {
		s, ref := l.Symbols[binding.Variable], abi.PrintRef
		if api.HandleName(binding.Variable.Type()) != "" {
			ref = abi.LayoutRef
		}
		if _, isFunction := binding.Variable.Type().Underlying().(*types.Signature); !isFunction {
			p.write(fmt.Sprintf("%s(%d, %s(%s))\n", p.api("hostEcho"), s.ID, ref, p.addressOf(s)))
		}
	}
	return p.finish(), p.uses
}

// addressOf is a pointer to a top-level variable that the host keeps.
func (p *printer) addressOf(variable *decl.Symbol) string {
	if variable.StandIn == "" {
		return p.ref(variable)
	}
	p.uses.Add(variable.HeaderUses...)
	return variable.StandIn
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

// api returns the name in a unit of something that package api declares or imports, and notes that the text uses it.
func (p *printer) api(name string) string {
	p.uses.AddAPI(name)
	return name + abi.Mark
}

// ref returns the name of a symbol, and notes that the text uses it.
func (p *printer) ref(s *decl.Symbol) string {
	if !p.isListed[s] {
		p.isListed[s] = true
		p.uses.Add(s)
	}
	return s.Ref()
}

// Every unit imports unsafe.
const unsafePointer = "unsafe" + abi.Mark + ".Pointer"

// printer writes the text of one declaration or site, and records what that text refers to.
type printer struct {
	*lowerer
	out        *strings.Builder
	uses       decl.Dependencies     // What is referred to by all the text that it has written or returned.
	isListed   map[*decl.Symbol]bool // The symbols that are in uses already.
	line       int                   // The user's line that the last line directive set, or 0 after a newline.
	pos        token.Pos
	enclosing  *types.Func           // The top-level function that holds the text, or nil.
	variables  map[*decl.Symbol]bool // The top-level variables that the text uses.
	byPointer  []*types.Var          // Variables reached by pointer: a site's captures and wide parameters.
	invariants []*types.Var          // Variables that cannot change, and are read from a copy.
	result     types.Type            // If set, a return stores a value of this type. See inPlace.
	inTask     bool                  // The text is a site's own, so its function values can reach no operator.
	isOpen     bool                  // The text mentions a type parameter.
	depth      int                   // How many function literals enclose the current position.
	defers     bool                  // The text has a defer outside any function literal.
}

func (l *lowerer) newPrinter(enclosing *types.Func) *printer {
	return &printer{
		lowerer: l, out: &strings.Builder{}, enclosing: enclosing,
		isListed: map[*decl.Symbol]bool{}, variables: map[*decl.Symbol]bool{},
	}
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out.WriteString(text)
		if strings.Contains(text, "\n") {
			p.line = 0
		}
	}
}

// at writes a line directive if one is needed, so that backtraces show the user's line for the text that follows.
func (p *printer) at(pos token.Pos) {
	if position := p.Fset.Position(pos); position.IsValid() {
		p.pos = pos
		if position.Line != p.line {
			fmt.Fprintf(p.out, " /*line %s:%d:1*/ ", position.Filename, position.Line)
			p.line = position.Line
		}
	}
}

// text runs write and returns its output, without adding that to the printer's own text.
func (p *printer) text(write func()) string {
	outer, line := p.out, p.line
	p.out, p.line = &strings.Builder{}, 0
	write()
	text := p.out.String()
	p.out, p.line = outer, line
	if strings.Contains(text, "/*line") {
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
		fmt.Fprintf(&text, "%s := (*%s)(%s(%d))\n", s.Ref(), s.TypeText, p.api("hostVariable"), s.ID)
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
