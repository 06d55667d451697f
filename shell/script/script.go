// Package script joins the cells of a shell into one script that does what they did.
//
// A script's rules differ from those of the prompt: its functions and types are declared before any statement runs,
// most names cannot be declared twice, and a bare expression prints nothing. So Join renames each later declaration of
// a name, as f_2 or f_3, together with its uses (names.go). It also turns each result that was echoed into an
// assignment and a print.
//
// The changes are edits to the text at the parser's positions (part.go), so comments and layout are kept. Where a
// script cannot do the same as the cells, Join returns a warning.
package script

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

// Cell is code that ran to its end.
type Cell struct {
	Code    string
	Results []Result
}

// Result is a value of a bare expression, which the shell named and echoed.
type Result struct {
	Name, Type string
	Statement  int // which of the cell's bare expressions, counting from 0
}

// isData is false for functions and the API's handles, of which fmt would print only an address.
func (r Result) isData() bool {
	return !slices.ContainsFunc([]string{"func(", "RDD[", "Shared[", "Accumulator[", "Future[", "*Context"},
		func(prefix string) bool {
			return strings.HasPrefix(r.Type, prefix)
		})
}

// Join returns the script, and the ways in which it may not do the same.
func Join(cells []Cell) (script string, warnings []string, err error) {
	j := joiner{names: newNames(), methods: map[string]func(){}}
	for _, cell := range cells {
		if err := j.parse(cell); err != nil {
			return "", nil, err
		}
	}
	for _, p := range j.parts {
		j.rewrite(p)
	}
	var out strings.Builder
	for _, p := range j.parts {
		out.WriteString(p.text())
	}
	return out.String(), slices.Compact(j.warnings), nil
}

type joiner struct {
	parts    []*part
	names    *names
	methods  map[string]func() // By T.m, a function that removes the method's latest declaration.
	warnings []string
}

func (j *joiner) parse(cell Cell) error {
	code := strings.ReplaceAll(cell.Code, "\r", "") // Go drops them even from raw strings
	if strings.HasPrefix(code, "#!") {
		_, code, _ = strings.Cut(code, "\n")
	}
	parsed, err := syntax.Parse(&source.Text{Key: "/cell", Content: code}, "")
	if err != nil {
		return fmt.Errorf("reading a cell back: %w", err)
	}
	p := newPart(code, parsed, cell.Results)
	j.parts = append(j.parts, p)
	for _, item := range parsed.Items {
		p.eachName(item, func(name *ast.Ident) { j.names.reserve(name.Name) })
	}
	return nil
}

func (j *joiner) rewrite(p *part) {
	for _, item := range p.parsed.Items {
		for _, name := range hoistedNames(item) {
			j.names.declareHoisted(name.Name)
		}
	}
	bare := 0
	for _, item := range p.parsed.Items {
		j.rename(p, item)
		switch item := item.(type) {
		case *ast.ExprStmt:
			j.echo(p, item, bare)
			bare++
		case *ast.FuncDecl:
			j.keepLatestMethod(p, item)
		case *ast.DeferStmt:
			if len(p.parsed.Items) > 1 {
				j.warnings = append(j.warnings,
					"a defer at top level ran at the end of its cell, and will run at the end of the script")
			}
		}
	}
	if p.parsed.IsProgram {
		p.dropPackageClause()
		p.insert(len(p.code), "\n"+j.names.current("main")+"()")
	}
}

// rename gives the names in a declaration or statement the spellings that they have now.
func (j *joiner) rename(p *part, item ast.Node) {
	declared, mayRedeclare := variableNames(item)
	p.eachName(item, func(name *ast.Ident) {
		if !slices.Contains(declared, name) {
			p.respell(name, j.names.current(name.Name))
			j.names.use(name.Name)
		}
	})
	for _, name := range declared {
		j.names.declareVariable(name.Name, mayRedeclare)
		p.respell(name, j.names.current(name.Name))
	}
}

func (j *joiner) echo(p *part, statement *ast.ExprStmt, index int) {
	var names []string
	prints := ""
	for _, result := range p.results {
		if result.Statement == index {
			j.names.declareVariable(result.Name, true)
			name := j.names.current(result.Name)
			names = append(names, name)
			if result.isData() {
				prints += fmt.Sprintf("\nfmt.Println(%q, %s)", result.Name+": "+result.Type+" =", name)
			}
		}
	}
	if len(names) > 0 {
		p.insert(p.offset(statement.Pos()), strings.Join(names, ", ")+" := ")
		p.insert(p.endOf(statement), prints)
	}
}

// keepLatestMethod drops the earlier declaration of a method that is declared again. It cannot be renamed, because
// without types its calls cannot be told from those of other methods with that name.
func (j *joiner) keepLatestMethod(p *part, fn *ast.FuncDecl) {
	if fn.Recv.NumFields() != 1 {
		return
	}
	var receiver string
	p.eachName(fn.Recv.List[0].Type, func(name *ast.Ident) { receiver = cmp.Or(receiver, j.names.current(name.Name)) })
	key := receiver + "." + fn.Name.Name
	if remove := j.methods[key]; remove != nil {
		remove()
		j.warnings = append(j.warnings, "the method "+key+" was declared again, and the script has only its last version")
	}
	j.methods[key] = func() { p.remove(p.offset(fn.Pos()), p.endOf(fn)) }
}

// hoistedNames are those that a script declares before any statement runs.
func hoistedNames(item ast.Node) []*ast.Ident {
	switch item := item.(type) {
	case *ast.FuncDecl:
		if item.Recv == nil && item.Name.Name != "init" {
			return []*ast.Ident{item.Name}
		}
	case *ast.GenDecl:
		return syntax.DeclaredNames(item)
	}
	return nil
}

func variableNames(item ast.Node) (names []*ast.Ident, mayRedeclare bool) {
	switch item := item.(type) {
	case *ast.DeclStmt:
		return syntax.DeclaredNames(item.Decl), false
	case *ast.AssignStmt:
		for _, target := range item.Lhs {
			if name, ok := target.(*ast.Ident); ok && item.Tok == token.DEFINE {
				names = append(names, name)
			}
		}
	}
	return names, true
}
