package script

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

// AnchorImports makes absolute the paths of the scripts that code imports, so that it means the same from any folder.
func AnchorImports(code, dir string) string {
	return rewriteImports(code, func(path string) string {
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(dir, path))
		}
		return path
	})
}

// Relocate prepares joined cells for a file in dir. The scripts that they import are named relative to it, and the
// given directives take the place of their own.
func Relocate(code, dir string, directives []string) string {
	dir, _ = filepath.Abs(dir)
	code = rewriteImports(code, func(path string) string {
		relative, err := filepath.Rel(dir, path)
		if err != nil {
			return path
		}
		if filepath.IsLocal(relative) {
			return "./" + relative
		}
		return relative
	})
	lines := strings.Split(code, "\n")
	for _, directive := range slices.Backward(syntax.Directives(code, syntax.RequireDirective)) {
		at := directive.Pos.Line - 1
		lines[at] = lines[at][:directive.Pos.Column-1]
		if lines[at] == "" {
			lines = slices.Delete(lines, at, at+1)
		}
	}
	return strings.Join(slices.Concat(directives, lines), "\n")
}

func rewriteImports(code string, rewrite func(path string) string) string {
	if !strings.Contains(code, "import") {
		return code
	}
	parsed, err := syntax.Parse(&source.Text{Key: "/cell", Content: code}, "")
	if err != nil {
		return code
	}
	p := newPart(code, parsed, nil)
	for _, spec := range parsed.Imports {
		if path := syntax.ImportPath(spec); syntax.IsScript(path) {
			at := p.offset(spec.Path.Pos())
			p.edits = append(p.edits, edit{at, at + len(spec.Path.Value), strconv.Quote(rewrite(path))})
		}
	}
	if p.edits == nil {
		return code
	}
	return p.text()
}
