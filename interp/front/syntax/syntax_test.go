package syntax

import (
	"errors"
	"go/ast"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ferro/ferro/interp/front/source"
)

func parse(content string) (*Cell, error) {
	return Parse(new(source.Set).Add("cell", content), "last")
}

func TestUnfinished(t *testing.T) {
	for content, want := range map[string]bool{
		"": false, "x := 1": false, "f(": true, "if x {\n": true, "x +": true, "r.Map(x =>": true, "r.": true,
		"s := `a\n": true, "/* a": true, `s := "a`: false, "f())": false, "x // {": false, "x := '{'": false,
	} {
		if got := Unfinished(content); got != want {
			t.Errorf("Unfinished(%q) = %v", content, got)
		}
	}
}

func TestItemsKeepTheirOrderAndPlace(t *testing.T) {
	cell, err := parse("x := 1\nfunc (t T) m() {}\nfor i := 0; i < 2; i++ {}\n  type T int\nfunc() {}()\nr.Map((k, (a, " +
		"_)) => k)\n\t.Count()")
	if err != nil {
		t.Fatal(err)
	}
	if len(cell.Items) != 6 || len(cell.Lambdas) != 1 {
		t.Fatalf("%d items and %d lambdas", len(cell.Items), len(cell.Lambdas))
	}
	for i, item := range cell.Items {
		_, isDeclaration := item.(ast.Decl)
		if at := cell.Fset.Position(item.Pos()); at.Line != i+1 || isDeclaration != (i == 1 || i == 3) {
			t.Errorf("item %d is a %T at %v", i, item, at)
		}
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	for name, content := range map[string]string{
		"size":      strings.Repeat("x\n", MaxSize),
		"brackets":  strings.Repeat("(", 100_000) + strings.Repeat(")", 100_000),
		"operators": strings.Repeat("- ", 200_000) + "1",
		"sum":       "1" + strings.Repeat("+1", 200_000),
		"chain":     "r" + strings.Repeat(".f()", 100_000),
		"lambdas":   strings.Repeat("f(x => ", 50_000) + "1" + strings.Repeat(")", 50_000),
	} {
		if _, err := parse(content); err == nil ||
			!strings.Contains(err.Error(), "the limit is") && !strings.Contains(err.Error(), "nested more than") {
			t.Errorf("%s: %.200v", name, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("../../../testdata/conformance/*.ferro")
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		f.Add(string(content))
	}
	for _, seed := range []string{".Map(x => x)", "f((a, (b, _)) => { return a })", "func",
		"func ()", "package main", "#!x\nimport \"a\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		Unfinished(content)
		Continues(content)
		cell, err := parse(content)
		if _, isPlaced := errors.AsType[*source.Error](err); isPlaced == (cell != nil) {
			t.Fatalf("got the cell %v and the error %v", cell, err)
		}
	})
}
