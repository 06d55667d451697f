package script

import (
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/syntax"
)

// part is a cell, and the edits that make it fit into the script.
type part struct {
	code    string
	lines   []int // the offset at which each starts
	parsed  *syntax.Cell
	results []Result
	edits   []edit
}

type edit struct {
	from, to int
	text     string
}

func newPart(code string, parsed *syntax.Cell, results []Result) *part {
	p := &part{code: code, lines: []int{0}, parsed: parsed, results: results}
	for line := range strings.Lines(code) {
		p.lines = append(p.lines, p.lines[len(p.lines)-1]+len(line))
	}
	return p
}

func (p *part) offset(pos token.Pos) int {
	at := p.parsed.Fset.Position(pos)
	return p.lines[at.Line-1] + at.Column - 1
}

func (p *part) endOf(item ast.Node) int { return p.offset(item.End()-1) + 1 }

func (p *part) insert(at int, text string) { p.edits = append(p.edits, edit{at, at, text}) }

func (p *part) remove(from, to int) {
	p.edits = slices.DeleteFunc(p.edits, func(e edit) bool { return from <= e.from && e.to <= to })
	p.edits = append(p.edits, edit{from, to, ""})
}

func (p *part) respell(name *ast.Ident, spelling string) {
	if spelling != name.Name {
		at := p.offset(name.Pos())
		p.edits = append(p.edits, edit{at, at + len(name.Name), spelling})
	}
}

func (p *part) dropPackageClause() {
	file := token.NewFileSet().AddFile("", -1, len(p.code))
	var s scanner.Scanner
	s.Init(file, []byte(p.code), nil, 0)
	keyword, _, _ := s.Scan()
	name, _, text := s.Scan()
	p.remove(file.Offset(keyword), file.Offset(name)+len(text))
}

func (p *part) text() string {
	slices.SortStableFunc(p.edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var out strings.Builder
	done := 0
	for _, e := range p.edits {
		out.WriteString(p.code[done:e.from] + e.text)
		done = e.to
	}
	if text := strings.TrimSpace(out.String() + p.code[done:]); text != "" {
		return text + "\n"
	}
	return ""
}

// eachName visits the identifiers under root, except those of fields and methods. Local names are visited too, since
// renaming every occurrence of a name alike cannot change what any of them refers to.
func (p *part) eachName(root ast.Node, visit func(*ast.Ident)) {
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if !isMember(n, stack) {
				visit(n)
			}
		case *ast.CallExpr:
			if lambda := p.parsed.Lambdas[n]; lambda != nil {
				eachParameter(lambda.Params, visit)
				p.eachName(lambda.Lit.Body, visit)
			}
		}
		return true
	})
}

func eachParameter(patterns []*syntax.Pattern, visit func(*ast.Ident)) {
	for _, pattern := range patterns {
		if pattern.Key != nil {
			eachParameter([]*syntax.Pattern{pattern.Key, pattern.Value}, visit)
		} else {
			visit(pattern.Name)
		}
	}
}

func isMember(name *ast.Ident, stack []ast.Node) bool {
	above := func(n int) ast.Node {
		if n > len(stack) {
			return nil
		}
		return stack[len(stack)-n]
	}
	switch parent := above(1).(type) {
	case *ast.SelectorExpr:
		return parent.Sel == name
	case *ast.FuncDecl:
		return parent.Recv != nil
	case *ast.Field:
		switch above(3).(type) {
		case *ast.StructType, *ast.InterfaceType:
			return parent.Type != name
		}
	case *ast.KeyValueExpr:
		if literal, ok := above(2).(*ast.CompositeLit); ok {
			switch literal.Type.(type) {
			case *ast.MapType, *ast.ArrayType:
			default:
				return parent.Key == name
			}
		}
	}
	return false
}
