// Package syntax parses a cell: Go, with statements at top level, lambdas, struct values and leading dots.
//
// It has no parser of its own. It scans the cell with go/scanner (tokens.go), rewrites the additions into a file that
// go/parser accepts (rewrite.go), and takes the cell's items back out of the parsed tree. Line directives keep every
// position at what the user typed. The names that the rewriting makes up hold abi.Mark, which no user's name may.
//
// A lambda has no types yet, so the tree holds a placeholder for it, which package check replaces. A cell that passes
// MaxSize or MaxNesting is refused here, so later passes can recurse freely.
package syntax

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp/front/source"
)

// The limits on one cell or script.
const (
	MaxSize    = 1 << 20 // bytes
	MaxNesting = 1000    // levels of brackets, operators or chained calls
)

// Cell is a parsed cell or script.
type Cell struct {
	Fset      *token.FileSet
	IsProgram bool // it starts with package main
	Imports   []*ast.ImportSpec
	Items     []ast.Node // in order: *ast.GenDecl of types or constants, *ast.FuncDecl, and ast.Stmt

	// Lambdas is keyed by the placeholder that stands in the tree until a lambda's types are known:
	// a call of an *ast.BadExpr, which go/types takes for an error that has been reported already.
	Lambdas map[*ast.CallExpr]*Lambda
}

// Lambda is x => body.
type Lambda struct {
	Params []*Pattern
	Lit    *ast.FuncLit // has no parameters or results yet
	IsExpr bool         // its body is one return statement that the user wrote as an expression
}

// Pattern is a lambda's parameter: a name, or a Pair taken apart.
type Pattern struct {
	Name       *ast.Ident
	Key, Value *Pattern
}

// Parse parses text. If text starts with a dot, lead is what it continues, such as "x := x".
func Parse(text *source.Text, lead string) (*Cell, error) {
	cell := newCell()
	if err := cell.add(text, lead); err != nil {
		return nil, err
	}
	return cell, nil
}

// ParseTogether parses several texts as one cell.
func ParseTogether(texts []*source.Text) (*Cell, error) {
	cell := newCell()
	for _, text := range texts {
		if err := cell.add(text, ""); err != nil {
			return nil, err
		}
	}
	return cell, nil
}

func newCell() *Cell { return &Cell{Fset: token.NewFileSet(), Lambdas: map[*ast.CallExpr]*Lambda{}} }

func (c *Cell) add(text *source.Text, lead string) error {
	if len(text.Content) > MaxSize {
		return source.Errorf(token.Position{}, "%s is %d bytes, and the limit is %d", text.Name, len(text.Content), MaxSize).
			WithHint("keep data in a file and read it with sc.TextFile or os.ReadFile")
	}
	lexemes, failed := lex(text)
	if failed != nil {
		return failed.err
	}
	if len(lexemes) == 0 || lexemes[0].kind != token.PERIOD {
		lead = ""
	} else if lead == "" {
		return source.Errorf(lexemes[0].pos, "a line that starts with a dot continues the last value, and there is none")
	}
	if err := limitArrows(lexemes); err != nil {
		return err
	}
	r := &rewriter{lexemes: lexemes}
	isProgram, err := r.file(lead)
	if err != nil {
		return err
	}
	c.IsProgram = isProgram
	file, err := parser.ParseFile(c.Fset, text.Key, r.out.String(), parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		return parseError(list[0])
	}
	if err := c.limitDepth(file); err != nil {
		return err
	}
	if err := c.placeStructValues(file); err != nil {
		return err
	}
	if err := c.placeLambdas(file, r.lambdas); err != nil {
		return err
	}
	c.collect(file)
	return nil
}

// limitArrows refuses a => b => c. That is never valid, and could nest deeply without counting towards MaxNesting.
func limitArrows(lexemes []lexeme) error {
	for i := 2; i < len(lexemes); i++ {
		if lexemes[i].kind == arrow && lexemes[i-2].kind == arrow {
			return outsideCall(lexemes[i-1].pos)
		}
	}
	return nil
}

func parseError(first *scanner.Error) error {
	if strings.Contains(first.Msg, "exceeded max nesting depth") {
		return tooDeep(first.Pos)
	}
	if strings.Contains(first.Msg, lambdaFunc) {
		return outsideCall(first.Pos)
	}
	failure := source.Errorf(first.Pos, "syntax error: %s", first.Msg)
	if first.Msg == "method must have no type parameters" {
		return failure.WithHint("generic methods need a ferro that is built with Go 1.27 or later")
	}
	return failure
}

func (c *Cell) limitDepth(file *ast.File) (err error) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		// A chained call is two nodes.
		if len(stack) > 2*MaxNesting && err == nil {
			err = tooDeep(c.Fset.Position(n.Pos()))
		}
		return err == nil
	})
	return err
}

func (c *Cell) placeLambdas(file *ast.File, lambdas []*Lambda) (err error) {
	var calls []*ast.CallExpr
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		name, ok := n.(*ast.Ident)
		if !ok || name.Name != lambdaFunc {
			return true
		}
		call, _ := stack[len(stack)-1].(*ast.CallExpr)
		if outer, ok := stack[len(stack)-2].(*ast.CallExpr); ok && call != nil &&
			slices.Contains(outer.Args, ast.Expr(call)) {
			calls = append(calls, call)
		} else if err == nil {
			err = outsideCall(c.Fset.Position(n.Pos()))
		}
		return true
	})
	for _, call := range calls {
		index, _ := strconv.Atoi(call.Args[0].(*ast.BasicLit).Value)
		lambda := lambdas[index]
		lit, ok := call.Args[1].(*ast.FuncLit)
		if !ok {
			return source.Errorf(c.Fset.Position(call.Pos()), "syntax error: the lambda goes on after its closing brace")
		}
		lambda.Lit = lit
		namePatterns(lambda.Params, lit.Type.Params.List)
		lit.Type.Params.List = nil
		call.Fun, call.Args = &ast.BadExpr{From: call.Pos(), To: call.Lparen}, nil
		c.Lambdas[call] = lambda
	}
	return err
}

func namePatterns(patterns []*Pattern, fields []*ast.Field) (rest []*ast.Field) {
	for _, p := range patterns {
		if p.Key != nil {
			fields = namePatterns([]*Pattern{p.Key, p.Value}, fields)
		} else {
			p.Name, fields = fields[0].Names[0], fields[1:]
		}
	}
	return fields
}

func (c *Cell) collect(file *ast.File) {
	c.Imports = append(c.Imports, file.Imports...)
	for _, d := range file.Decls {
		if group, ok := d.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			continue
		}
		fn, ok := d.(*ast.FuncDecl)
		if !ok || fn.Name.Name != statementsFunc {
			c.Items = append(c.Items, d)
			continue
		}
		for _, stmt := range fn.Body.List {
			c.Items = append(c.Items, stmt)
		}
	}
}
