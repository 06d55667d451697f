package syntax

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"
)

// RequireDirective starts a comment that names a module and its version, for imports that no go.mod provides.
const RequireDirective = "//ferro:require"

// Directive is a comment that speaks to ferro.
type Directive struct {
	Pos      token.Position
	Argument string
}

// Directives finds the comments in code that start with the word prefix.
func Directives(code, prefix string) (found []Directive) {
	if !strings.Contains(code, prefix) {
		return nil
	}
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), nil, scanner.ScanComments)
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		if words := strings.Fields(text); kind == token.COMMENT && words[0] == prefix {
			argument, _, _ := strings.Cut(strings.Join(words[1:], " "), " //")
			found = append(found, Directive{file.PositionFor(pos, false), argument})
		}
	}
	return found
}

// ImportPath returns the path of an import without its quotes.
func ImportPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
	return path
}

// IsScript reports whether an import's path names a file of ferro's, and not a package.
func IsScript(path string) bool {
	return strings.HasSuffix(path, ".ferro") || strings.HasPrefix(path, "./") || strings.HasPrefix(path, "../") ||
		strings.HasPrefix(path, "/")
}
