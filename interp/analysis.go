package interp

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/lower"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
	"github.com/ferro/ferro/interp/godoc"
)

// Analysis is what can be known of a script without running it, even if it has errors.
type Analysis struct {
	Diagnostics []Diagnostic

	session *Session
	text    *source.Text
	cell    *check.Cell // It is nil if the script does not parse.
}

// Analyze checks a script and what it imports, and runs nothing. The script's own names are not declared.
func (s *Session) Analyze(ctx context.Context, name, code string) *Analysis {
	a := &Analysis{session: s, text: s.sources.Add(name, code)}
	if err := a.run(ctx); err != nil {
		a.Diagnostics = append(a.Diagnostics, s.DiagnosticOf(err))
	}
	return a
}

// run adds the type errors to the diagnostics itself, and returns any error of another kind.
func (a *Analysis) run(ctx context.Context) error {
	parsed, err := a.parse()
	if err != nil {
		return err
	}
	if err := a.session.makeReady(ctx, newImporter(a.text.Name, a.text.Content, Script, parsed), toCheck); err != nil {
		return err
	}
	return a.check(parsed)
}

func (a *Analysis) parse() (_ *syntax.Cell, err error) {
	s := a.session
	s.mu.Lock()
	defer s.mu.Unlock()
	defer survive(&err)
	return s.parse(a.text)
}

func (a *Analysis) check(parsed *syntax.Cell) (err error) {
	s := a.session
	s.mu.Lock()
	defer s.mu.Unlock()
	defer survive(&err)
	var errs []error
	a.cell, errs = check.Analyze(parsed, s.checkOptions(a.text.Name, Script))
	for _, err := range errs {
		a.Diagnostics = append(a.Diagnostics, s.DiagnosticOf(s.withHint(err)))
	}
	if len(errs) > 0 {
		return nil
	}
	for _, dropped := range a.cell.Dropped {
		a.Diagnostics = append(a.Diagnostics, s.DiagnosticOf(dropped))
	}
	_, err = lower.Lower(a.cell, s.table, !s.hasCode) // It refuses what tasks may not capture.
	return err
}

// ImportFor declares what a script imports, and runs nothing. The script need not parse beyond its imports.
func (s *Session) ImportFor(name, code string) {
	header := strings.Join(importLines.FindAllString(code, -1), "\n")
	_, _ = s.Check(name, header, Script) // Analyze reports an import that fails.
}

var importLines = regexp.MustCompile(`(?m)^import \([^)]*\)|^import .*|^` + syntax.RequireDirective + `.*`)

// Symbol is what a name in a script stands for.
type Symbol struct {
	Column, EndColumn int // Where the name is on its line, in bytes from 1.

	Declaration string // Such as "var counts RDD[Pair[string, int]]".
	Doc         string
	Definition  *Place // It is nil if the declaration has no source.
}

// SymbolAt describes the name at a line and a column, or returns nil.
func (a *Analysis) SymbolAt(line, column int) *Symbol {
	if a.cell == nil {
		return nil
	}
	at := token.Position{Filename: a.text.Key, Line: line, Column: column}
	obj, start := a.cell.ObjectAt(at, a.text.Line(line))
	if obj == nil {
		return nil
	}
	symbol := &Symbol{
		Column: start, EndColumn: start + len(obj.Name()), Declaration: check.ShowObject(a.session.table, obj),
	}
	switch pkg := obj.Pkg(); {
	case pkg == nil:
	case pkg == api.Package() || pkg == api.Aggregates():
		describeAPI(symbol, obj)
	case pkg.Path() != "main":
		a.describeImported(symbol, obj)
	default:
		symbol.Definition = a.definitionOf(obj)
		if symbol.Definition != nil {
			symbol.Doc = commentAbove(a.session.sources.ByName(symbol.Definition.File), symbol.Definition.Line)
		}
	}
	return symbol
}

func describeAPI(symbol *Symbol, obj types.Object) {
	if obj.Parent() != obj.Pkg().Scope() {
		return // A field or a method may have the name of an operator.
	}
	name := obj.Name()
	if obj.Pkg() == api.Aggregates() {
		name = api.AggregatesName + "." + name
	}
	if signature, doc, ok := api.Doc(name); ok {
		symbol.Declaration, symbol.Doc = signature, doc
	}
}

func (a *Analysis) describeImported(symbol *Symbol, obj types.Object) {
	receiver := receiverOf(obj)
	if receiver == "" && obj.Pkg().Scope().Lookup(obj.Name()) == nil {
		return // It is a field.
	}
	dir := a.session.SourceDir(obj.Pkg())
	if dir == "" {
		dir = filepath.Join(a.session.loader.Compiler.Root(), "src", obj.Pkg().Path())
	}
	if entry, found := godoc.Find(dir, receiver, obj.Name()); found {
		at := entry.Position
		symbol.Doc, symbol.Definition = entry.Doc, &Place{File: at.Filename, Line: at.Line, Column: at.Column}
	}
}

// receiverOf names the type that obj is a method of, or is empty.
func receiverOf(obj types.Object) string {
	method, ok := obj.(*types.Func)
	if !ok || method.Signature().Recv() == nil {
		return ""
	}
	receiver := method.Signature().Recv().Type()
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = pointer.Elem()
	}
	if named, ok := types.Unalias(receiver).(*types.Named); ok {
		return named.Obj().Name()
	}
	return ""
}

// definitionOf finds where the user has declared obj: in this script, or in one that it imports.
func (a *Analysis) definitionOf(obj types.Object) *Place {
	if at := a.cell.Fset.Position(obj.Pos()); at.Filename == a.text.Key {
		return &Place{File: a.text.Name, Line: at.Line, Column: at.Column}
	}
	// What an imported script declares is checked as text of ferro's own, so it is looked up again by name.
	owner, member := a.ownerOf(obj)
	if owner == nil {
		return nil
	}
	text := a.session.sources.ByName(a.cell.Symbols[owner].Origin)
	if text == nil {
		return nil
	}
	parsed, err := syntax.Parse(text, "")
	if err != nil {
		return nil
	}
	name := parsed.Declaration(receiverOf(owner), owner.Name(), member)
	if name == nil {
		return nil
	}
	at := parsed.Fset.Position(name.Pos())
	return &Place{File: text.Name, Line: at.Line, Column: at.Column}
}

// ownerOf returns obj if it is a top-level name or a method. For a field it returns its struct type and its name.
func (a *Analysis) ownerOf(obj types.Object) (owner types.Object, field string) {
	if a.cell.Symbols[obj] != nil {
		return obj, ""
	}
	for candidate := range a.cell.Symbols {
		structure, ok := candidate.Type().Underlying().(*types.Struct)
		if _, isType := candidate.(*types.TypeName); !ok || !isType {
			continue
		}
		for own := range structure.Fields() {
			if own.Pos() == obj.Pos() && own.Name() == obj.Name() {
				return candidate, obj.Name()
			}
		}
	}
	return nil, ""
}

// commentAbove returns the comment lines that stand directly above a line.
func commentAbove(text *source.Text, line int) string {
	lines := strings.Split(text.Content, "\n")
	group := &ast.CommentGroup{}
	for above := min(line, len(lines)) - 2; above >= 0; above-- {
		comment := strings.TrimSpace(lines[above])
		if !strings.HasPrefix(comment, "//") {
			break
		}
		group.List = append([]*ast.Comment{{Text: comment}}, group.List...)
	}
	return strings.TrimSpace(group.Text())
}
