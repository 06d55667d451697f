package syntax

import (
	"go/format"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ferro/ferro/interp/front/source"
)

func formatted(content string) (string, error) {
	return Format(&source.Text{Name: "a.ferro", Key: "a.ferro", Content: content})
}

var layouts = map[string]struct{ typed, want string }{
	"lambdas": {
		"n:=r.Map(x=>x+1,2).Fold(0,(a,(k,v),)=>{return a*v})",
		"n := r.Map(x => x + 1, 2).Fold(0, (a, (k, v)) => { return a * v })\n",
	},
	"nested lambdas and a missing comma": {
		"f(\nx=>g(y=>y*x\n)\n)", "f(\n\tx => g(y => y * x),\n)\n",
	},
	"a body on its own line": {
		"f(x=>\nx+1, y=> // why\n{\ny++\n})", "f(x =>\n\tx + 1, y => { // why\n\n\ty++\n})\n",
	},
	"leading and trailing dots": {
		"a := r // all\n  .Map(x=>x) // same\n// then\n.Count() // n\nb := r.\nCount()",
		"a := r // all\n\t.Map(x => x) // same\n\t// then\n\t.Count() // n\nb := r.\n\tCount()\n",
	},
	"aligned comments": {
		"f(x=>x) // one\ng((a,b)=>{a()}) // two\n", "f(x => x)            // one\ng((a, b) => { a() }) // two\n",
	},
	"a mixture": {
		"#!/usr/bin/env ferro\r\nx:=`a\r\n  b` // raw\r\n\r\n\r\n// T is.\r\ntype T struct{A int;Long string}; " +
			"y:=2\nimport \"io\"\nfunc f(){\n}",
		"#!/usr/bin/env ferro\nx := `a\n  b` // raw\n\n// T is.\ntype T struct {\n\tA    int\n\tLong string\n}\ny := " +
			"2\nimport \"io\"\nfunc f() {\n}\n",
	},
	"a dot after a number":  {"0\n.A//c", "0\n\t.A //c\n"},
	"a comment above a dot": {"n := r // all\n.Count()", "n := r // all\n\t.Count()\n"},
	"only a comment":        {"// nothing\n\n", "// nothing\n"},
	"nothing":               {"\n", ""},
}

func TestFormatLaysOutWhatGoLacks(t *testing.T) {
	for name, c := range layouts {
		if got, err := formatted(c.typed); got != c.want || err != nil {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(c.want, got))
		}
	}
}

func repositoryFiles(t testing.TB, folder, extension string) map[string]string {
	contents := map[string]string{}
	err := filepath.WalkDir(filepath.Join("../../..", folder), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != extension {
			return err
		}
		content, err := os.ReadFile(path)
		contents[path] = string(content)
		return err
	})
	if err != nil || len(contents) == 0 {
		t.Fatal("no files: ", err)
	}
	return contents
}

func TestFormatIsGofmtOnPlainGo(t *testing.T) {
	for path, content := range repositoryFiles(t, "testdata/go-cases", ".go") {
		untidy := strings.NewReplacer("\t", "  ", " := ", ":=").Replace(content)
		want, wantErr := format.Source([]byte(untidy)) // It fails on the language of a later Go release.
		if got, err := formatted(untidy); got != string(want) || (err == nil) != (wantErr == nil) {
			t.Errorf("%s: %v\n%s", path, err, cmp.Diff(string(want), got))
		}
	}
}

// meaningOf lists the tokens but for those that gofmt may add, drop or respell.
func meaningOf(content string) (words []string) {
	for _, l := range lexValid(content) {
		switch l.kind {
		case token.SEMICOLON, token.COMMA, token.LPAREN, token.RPAREN:
		case token.INT, token.FLOAT, token.IMAG:
			words = append(words, strings.TrimLeft(strings.ToLower(l.text), "0_"))
		default:
			words = append(words, l.text)
		}
	}
	return words
}

func FuzzFormatKeepsMeaning(f *testing.F) {
	for _, c := range layouts {
		f.Add(c.typed)
	}
	for _, content := range repositoryFiles(f, ".", ".ferro") {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		once, err := formatted(typed)
		if err != nil {
			if strings.HasPrefix(err.Error(), "cannot format") && !strings.Contains(typed, "/*") {
				t.Errorf("it parses, but: %v", err)
			}
			return
		}
		twice, err := formatted(once)
		if err != nil {
			t.Fatalf("%v in\n%s", err, once)
		}
		// gofmt itself sometimes moves a comment again.
		if twice != once && !strings.Contains(typed, "/*") && !strings.Contains(typed, "//") {
			t.Errorf("a second run changes it:\n%s", cmp.Diff(once, twice))
		}
		if !slices.Equal(meaningOf(typed), meaningOf(once)) && !strings.Contains(typed, "import") {
			t.Errorf("the tokens change:\n%s", cmp.Diff(meaningOf(typed), meaningOf(once)))
		}
	})
}

func TestTheRepositorysScriptsAreFormatted(t *testing.T) {
	for path, content := range repositoryFiles(t, ".", ".ferro") {
		got, err := formatted(content)
		if err != nil && strings.Contains(path, "go1.") {
			continue // It is written in the language of a later Go release.
		}
		if got != content || err != nil {
			t.Errorf("%s is not formatted (%v): run go run . fmt -w .", path, err)
		}
	}
}
