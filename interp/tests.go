package interp

import (
	"go/ast"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

// TestNames lists the functions of a script that ferro test runs, by the rule of go test.
func TestNames(code string) []string {
	names, _ := findTests(code)
	return names
}

// OnlyDeclaresTests reports whether a script has tests, and nothing that running it would do.
func OnlyDeclaresTests(code string) bool {
	if !strings.Contains(code, "testing") {
		return false // This spares most scripts a second parse.
	}
	names, acts := findTests(code)
	return len(names) > 0 && !acts
}

func findTests(code string) (names []string, acts bool) {
	parsed, err := syntax.Parse(&source.Text{Key: "/tests", Content: code}, "")
	if err != nil {
		return nil, false
	}
	for _, item := range parsed.Items {
		switch item := item.(type) {
		case *ast.FuncDecl:
			rest, isTest := strings.CutPrefix(item.Name.Name, "Test")
			next, _ := utf8.DecodeRuneInString(rest)
			if isTest && !unicode.IsLower(next) && item.Recv == nil {
				names = append(names, item.Name.Name)
			}
			acts = acts || item.Name.Name == "main"
		case *ast.GenDecl, *ast.DeclStmt, *ast.AssignStmt: // Tests may share variables.
		default:
			acts = true
		}
	}
	return names, acts
}

// NameFiles rewrites text that compiled code has printed, replacing the internal keys of source files by their names.
func (s *Session) NameFiles(text string) string { return s.sources.NameFiles(text) }
