// Package check gives a cell its types, and leaves its tree as plain Go.
//
// It runs go/types on a little at a time. First come the cell's types, constants and signatures, beside the headers of
// the earlier declarations that they lead to (declarations.go). Then each function and each top-level statement is
// checked by itself, so a statement sees just the variables above it.
//
// One run of go/types is a round (rounds.go). After a round the checker rewrites whatever the types so far allow: it
// turns x.Op(a) into Op(x, a), and gives lambdas their parameters and results (lambdas.go). It repeats that until
// nothing changes. Only the last round's failures are reported, so go/types has the last word on every cell.
//
// The cost of a cell follows what it mentions, and not the age of the shell. Check changes nothing in the scope.
package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

// Options is what a cell is checked against. Check changes nothing in Scope.
type Options struct {
	Table       *decl.Table
	Scope       *decl.Scope
	Origin      string          // The cell's name.
	Interactive bool            // Names may be declared again, and a bare expression is bound to resN.
	NextResult  int             // The number of the next resN.
	InGoOrder   bool            // The cell has only declarations, which see each other as in a Go file.
	Withheld    map[string]bool // Names that must stay undefined, even if the API or a package has them.

	// Import finds a package by the path that the user typed.
	Import func(path string) (*types.Package, error)
}

// Cell is a cell with its types. Its tree is now plain Go.
type Cell struct {
	Fset       *token.FileSet
	Info       *types.Info
	Origin     string
	Symbols    map[types.Object]*decl.Symbol // Every top-level name and method that the cell sees, old or new.
	Declared   []types.Object                // The objects that this cell declares, in order.
	Types      []*ast.TypeSpec
	Functions  []*ast.FuncDecl
	Statements []ast.Stmt // They are in the order in which they run.
	Bindings   []Binding
	// Dropped has the transformations whose result is not used. They do not keep the cell from running.
	Dropped []*source.Error

	Names      map[string]*decl.Symbol // The names that the cell adds to the scope, or replaces there.
	Methods    *decl.Methods
	NextResult int
}

// Binding is a variable that a top-level statement declares or assigns with :=. The prompt echoes its value.
type Binding struct {
	Variable *types.Var
	IsResult bool // It is the resN that holds a bare expression's value.
	IsLast   bool // The cell's last statement binds it.
}

type checker struct {
	Cell
	Options
	parsed *syntax.Cell

	// pkg is emptied and filled again for each round. It stays one pointer because go/types compares pointers to
	// decide who may set an unexported field.
	pkg       *types.Package
	bound     map[string]types.Object
	spelled   map[string]*types.TypeName      // The generated names of inferred types. See spell.
	operators []*ast.CallExpr                 // The operator calls that were typed as method calls.
	unwrapped map[*ast.CallExpr]*ast.CallExpr // It maps each rewritten agg call on Options to the call as typed.
	fitted    map[*ast.CallExpr]bool
	labels    map[string]bool // The labels of top-level statements.
	round     *types.Info     // What go/types recorded in the latest round.
	recovery  *recovery       // It is nil if the first error ends the check.
}

// Check checks a parsed cell. Its error is a *source.Error.
func Check(parsed *syntax.Cell, options Options) (*Cell, error) {
	c := newChecker(parsed, options)
	if err := c.run(); err != nil {
		return nil, err
	}
	c.Dropped = c.droppedResults()
	return &c.Cell, nil
}

// Probe returns the type of the x in x.selector, or nil. The cell may have errors.
func Probe(parsed *syntax.Cell, options Options, selector string) (found types.Type) {
	c := newChecker(parsed, options)
	c.recovery = &recovery{unknown: map[string]bool{}}
	_ = c.run() // An error is certain, because the caller has made the selector up.
	for _, item := range parsed.Items {
		ast.Inspect(item, func(n ast.Node) bool {
			if s, ok := n.(*ast.SelectorExpr); ok && s.Sel.Name == selector && c.round != nil {
				found = c.typeOf(s.X)
			}
			return true
		})
	}
	return found
}

func newChecker(parsed *syntax.Cell, options Options) *checker {
	return &checker{
		Cell: Cell{Fset: parsed.Fset, Info: newInfo(), Origin: options.Origin, NextResult: options.NextResult,
			Symbols: map[types.Object]*decl.Symbol{}, Names: map[string]*decl.Symbol{}},
		Options:   options,
		parsed:    parsed,
		pkg:       types.NewPackage("main", abi.Mark),
		bound:     map[string]types.Object{},
		spelled:   map[string]*types.TypeName{},
		unwrapped: map[*ast.CallExpr]*ast.CallExpr{},
		fitted:    map[*ast.CallExpr]bool{},
		labels:    map[string]bool{},
	}
}

func (c *checker) run() error {
	if err := c.imports(); err != nil {
		return err
	}
	if err := c.declarations(); err != nil {
		return err
	}
	for _, item := range c.parsed.Items {
		if labelled, ok := item.(*ast.LabeledStmt); ok {
			c.labels[labelled.Label.Name] = true
		}
	}
	check := c.script
	if c.InGoOrder || c.isProgram() {
		check = c.program
	}
	if err := check(); err != nil || c.recovery != nil && len(c.recovery.errs) > 0 {
		return err
	}
	return cmp.Or(c.refuseUntypedStructs(), c.operatorRules(), c.literalOptions())
}

func (c *checker) script() error {
	for i, item := range c.parsed.Items {
		var err error
		switch item := item.(type) {
		case *ast.FuncDecl:
			c.bindAgain(item.Name)
			err = c.function(item)
			if isInit(item) {
				c.call(item)
			}
		case *ast.GenDecl:
			for _, name := range syntax.DeclaredNames(item) {
				c.bindAgain(name)
			}
		case ast.Stmt:
			err = c.statement(item, i == len(c.parsed.Items)-1)
		}
		if err != nil && c.recovery == nil {
			return err
		} else if err != nil {
			c.recoverFrom(item, err)
		}
	}
	return nil
}

// bindAgain binds a name to its function, type or constant once more, in case a variable earlier in the cell has taken
// that name.
func (c *checker) bindAgain(name *ast.Ident) {
	if obj := c.Info.Defs[name]; obj != nil && c.Symbols[obj] != nil && c.Symbols[obj].Kind != decl.Method {
		c.bind(obj)
	}
}

func (c *checker) bind(obj types.Object) {
	if _, isFunction := obj.(*types.Func); obj.Name() != "_" && (!isFunction || obj.Name() != "init") {
		c.bound[obj.Name()], c.Names[obj.Name()] = obj, c.Symbols[obj]
	}
}

func (c *checker) declare(kind decl.Kind, obj types.Object) *decl.Symbol {
	symbol := c.Table.New(kind, obj.Name(), c.Cell.Origin)
	c.Symbols[obj] = symbol
	c.Declared = append(c.Declared, obj)
	if kind != decl.Method {
		c.bind(obj)
	}
	return symbol
}

func (c *checker) function(fn *ast.FuncDecl) error {
	if fn.Body == nil {
		return c.errorAt(fn.Name, "func %s has no body", fn.Name.Name)
	}
	c.Functions = append(c.Functions, fn)
	// The signature is in the scope already. The body is checked under the name _, or it would be a redeclaration.
	return c.settle(&ast.FuncDecl{Recv: fn.Recv, Name: &ast.Ident{NamePos: fn.Name.Pos(), Name: "_"},
		Type: fn.Type, Body: fn.Body}, nil)
}

func (c *checker) errorAt(n ast.Node, format string, args ...any) *source.Error {
	return source.Errorf(c.Fset.Position(n.Pos()), format, args...)
}

// Objects returns what the scope's names stand for, imports aside, in order of declaration.
func Objects(options Options) []types.Object {
	all := &ast.CompositeLit{}
	for name := range options.Scope.Names {
		all.Elts = append(all.Elts, ast.NewIdent(name))
	}
	c := newChecker(&syntax.Cell{Fset: token.NewFileSet(), Items: []ast.Node{&ast.ExprStmt{X: all}}}, options)
	if err := c.declarations(); err != nil {
		return nil
	}
	return slices.SortedFunc(maps.Values(c.bound),
		func(a, b types.Object) int { return c.Symbols[a].ID - c.Symbols[b].ID })
}
