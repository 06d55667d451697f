package lower_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/lower"
	"github.com/ferro/ferro/interp/front/stdlib"
	"github.com/ferro/ferro/interp/internal/fronttest"
)

var update = flag.Bool("update", false, "rewrite the golden text")

const goldenPath = "testdata/golden.txtar"

// The archive's files alternate: a cell, and what it is lowered to.
func TestLoweredTextIsAsInTheGoldenFile(t *testing.T) {
	archive, err := txtar.ParseFile(goldenPath)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		sh, cell, want := fronttest.New(), archive.Files[i], &archive.Files[i+1]
		checked, lowered := sh.MustEnter(t, string(cell.Data))
		got := readable(t, loweredText(checked, lowered), sh.Scope.Names["sc"].ID)
		if *update {
			want.Data = []byte(got)
		}
		if diff := cmp.Diff(string(want.Data), got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", cell.Name, diff)
		}
	}
	if *update {
		if err := os.WriteFile(goldenPath, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func loweredText(checked *check.Cell, lowered *lower.Cell) string {
	var parts []string
	for _, obj := range checked.Declared {
		parts = append(parts, checked.Symbols[obj].Code)
	}
	run, _ := lowered.Code(false)
	parts = append(parts, run)
	for _, site := range lowered.Sites {
		parts = append(parts, fmt.Sprintf("func %s() {\n%s_ = %s\n}", site.Ref(), site.Shape.Prologue, site.Shape.Function))
	}
	return strings.Join(parts, "\n\n")
}

var (
	lineDirective = regexp.MustCompile(` ?/\*line [^*]*\*/ ?`)
	number        = regexp.MustCompile(`\d+`)
)

// readable formats text, without its line directives. Symbols are numbered across the process, so it counts from first.
func readable(t *testing.T, text string, first int) string {
	text = number.ReplaceAllStringFunc(lineDirective.ReplaceAllString(text, " "), func(digits string) string {
		if n, _ := strconv.Atoi(digits); n >= first {
			return strconv.Itoa(n - first + 1)
		}
		return digits
	})
	formatted, err := format.Source([]byte(strings.TrimSpace(text)))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return strings.TrimSpace(string(formatted)) + "\n"
}

// TestMain uses up the low numbers of symbols, so that readable can tell them from the numbers in a cell.
func TestMain(m *testing.M) {
	table := decl.NewTable()
	for range 1000 {
		table.New(decl.Variable, "", "")
	}
	m.Run()
}

type importer struct{}

func (importer) Import(path string) (*types.Package, error) { return stdlib.Import(path) }

// A dependency that is missing leaves a name undefined, and a needless one may leave an import unused.
func TestUnitsHaveExactlyWhatTheirTextNeeds(t *testing.T) {
	paths, _ := filepath.Glob("../../../testdata/conformance/*.ferro")
	if len(paths) == 0 {
		t.Fatal("there are no scripts")
	}
	for _, path := range paths {
		script, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sh := fronttest.New()
		checked, lowered := sh.MustEnter(t, string(script))
		code, uses := lowered.Code(true)
		units := []string{sh.Table.Unit(code, uses, []string{lower.Run}, checked.Methods)}
		for _, site := range lowered.Sites {
			if !site.Shape.IsOpen {
				units = append(units, sh.Table.Unit(siteCode(site.Shape), site.Uses, nil, checked.Methods))
			}
		}
		for _, unit := range units {
			if err := typeCheck(strings.ReplaceAll(unit, abi.CompiledOnly, "")); err != nil {
				t.Fatalf("%s: %v in\n%s", path, err, unit)
			}
		}
	}
}

func siteCode(shape *decl.Shape) string {
	var parameters []string
	for _, capture := range shape.Captures {
		parameters = append(parameters, capture.Ref+" *"+capture.TypeText)
	}
	// The function need not have the signature, since it may take its arguments by address.
	return fmt.Sprintf("func _(%s) (_ %s, _ any) {\n%sreturn nil, %s\n}",
		strings.Join(parameters, ", "), shape.Signature, shape.Prologue, shape.Function)
}

func typeCheck(unit string) error {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "unit.go", unit, parser.SkipObjectResolution)
	if err == nil {
		_, err = (&types.Config{Importer: importer{}}).Check("main", fset, []*ast.File{file}, nil)
	}
	return err
}

func TestTheEstimateOfWorkFollowsLoopsAndCalls(t *testing.T) {
	for code, want := range map[string]float64{
		"for range 100 { for i := 0; i < 50; i++ {} }":          5000,
		"func f() { for range 70 {} }; for range 10 { f() }":    700,
		"sc.Range(0, 1).Foreach(_ => { for range 1000000 {} })": 0, // tasks can change tier as they run
	} {
		if _, lowered := fronttest.New().MustEnter(t, code); lowered.Work.Certain != want {
			t.Errorf("%s: %v turns, want %v", code, lowered.Work.Certain, want)
		}
	}
}
