package interp

import (
	"context"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

// Before a text is checked, all that it imports is made ready: the modules that it and its scripts require are noted,
// the packages of them all are built and loaded, and then the scripts are run.

// importer is a text, and what it imports.
type importer struct {
	name, code string
	dir        string // Its relative imports and its go.mod are looked for here.
	file       string // Its path with links resolved. It is empty for a cell.

	fset         *token.FileSet
	specs        []*ast.ImportSpec
	requirements []syntax.Directive
}

// readImports parses a text for its imports and requirements. If the text does not parse it finds none, and leaves the
// error for the checker to report.
func readImports(name, code string, mode Mode) *importer {
	var parsed *syntax.Cell
	if strings.Contains(code, "import") || strings.Contains(code, syntax.RequireDirective) {
		parsed, _ = syntax.Parse(&source.Text{Key: "/imports", Content: code}, "_")
	}
	return newImporter(name, code, mode, parsed)
}

// newImporter describes a text. Parsed is nil if it imports nothing.
func newImporter(name, code string, mode Mode, parsed *syntax.Cell) *importer {
	text := &importer{name: name, code: code, dir: "."}
	if mode != Cell {
		text.dir, text.file = filepath.Dir(name), realPath(name)
	}
	if parsed != nil {
		text.fset, text.specs = parsed.Fset, parsed.Imports
		text.requirements = syntax.Directives(code, syntax.RequireDirective)
	}
	return text
}

// ImportsScripts reports whether running a script would first run another.
func ImportsScripts(code string) bool {
	return slices.ContainsFunc(readImports("", code, Cell).specs, func(spec *ast.ImportSpec) bool {
		return syntax.IsScript(syntax.ImportPath(spec))
	})
}

// importAll makes ready what a text imports. For a text that is only checked, no code is loaded or run.
func (s *Session) importAll(ctx context.Context, name, code string, mode Mode, purpose purpose) error {
	return s.makeReady(ctx, readImports(name, code, mode), purpose)
}

func (s *Session) makeReady(ctx context.Context, root *importer, purpose purpose) error {
	scripts, err := s.gatherScripts(root)
	if err != nil {
		return err
	}
	texts := append(slices.Clip(scripts), root)
	for _, text := range texts {
		if err := s.requireAll(ctx, text); err != nil {
			return err
		}
	}
	for _, text := range texts {
		if err := s.importPackages(ctx, text, purpose); err != nil {
			return err
		}
	}
	return s.runScripts(ctx, scripts, purpose)
}

// purpose says whether a text is going to run.
type purpose bool

const (
	toRun   purpose = true
	toCheck purpose = false
)

// errorIn places an error at a line of a text that has not been given to the checker.
func (s *Session) errorIn(text *importer, at token.Position, message, hint string) error {
	at.Filename = s.sources.Add(text.name, text.code).Key
	return &source.Error{Pos: at, Message: message, Hint: hint}
}

// Imports maps the names of the packages that cells have imported to their import paths.
func (s *Session) Imports() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := map[string]string{}
	for name, symbol := range s.scope.Names {
		if symbol.Kind == decl.Import {
			paths[name] = abi.Unmark(symbol.Path)
		}
	}
	return paths
}
