package interp_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/interp"
)

// Whatever is typed is either refused in the user's terms, or lowered to units that are valid Go.
func FuzzCheck(f *testing.F) {
	for _, pattern := range []string{"../testdata/conformance/*.ferro", "../testdata/go-cases/*.go"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			f.Add(string(content))
		}
	}
	settings, _, err := conf.Load(conf.Sources{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, code string) {
		session := interp.New(interp.Options{Conf: settings, Stderr: io.Discard})
		defer session.Close()
		needsCompiler, err := session.Check("cell", code, interp.Cell)
		report := strings.Join(needsCompiler, "\n")
		if err != nil {
			report = session.Explain(err)
		}
		for _, leak := range []string{"fault in ferro", "/ferro-", "ǂ", "ǁ", "BadExpr"} {
			if strings.Contains(report, leak) && !strings.Contains(code, leak) {
				t.Fatal(report)
			}
		}
	})
}
