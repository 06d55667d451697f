package e2e

import (
	"cmp"
	"context"
	"flag"
	"go/build"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/interp/front/api"
)

var (
	goTestsTier  = flag.String("go-tests", "", "run the programs of Go's own test folder in this tier")
	goTestsDir   = flag.String("go-tests.dir", "", "that folder, if it is not in GOROOT; a fetched toolchain has none")
	goTestsLimit = flag.Duration("go-tests.limit", time.Minute, "how long one of those programs may take")
)

// isPlainRun picks the programs that Go's harness just runs, and that import only what needs no import in ferro.
func isPlainRun(path, content string) bool {
	file, err := parser.ParseFile(token.NewFileSet(), path, content, parser.ImportsOnly)
	matches, _ := build.Default.MatchFile(filepath.Split(path))
	if err != nil || !matches || !strings.HasPrefix(content, "// run\n") {
		return false
	}
	for _, spec := range file.Imports {
		if imported, _ := strconv.Unquote(spec.Path.Value); !slices.Contains(slices.Collect(maps.Values(api.AutoImports())),
			imported) {
			return false
		}
	}
	return true
}

func TestProgramsOfGosOwnTestFolder(t *testing.T) {
	if *goTestsTier == "" {
		t.Skip("takes minutes; give -go-tests=interpreted or -go-tests=native")
	}
	counts := map[string]int{}
	root := cmp.Or(*goTestsDir, filepath.Join(build.Default.GOROOT, "test"))
	for _, path := range slices.Concat(glob(t, root+"/*.go"), glob(t, root+"/*/*.go")) {
		if !isPlainRun(path, read(t, path)) {
			continue
		}
		t.Run(strings.TrimPrefix(path, root+"/"), func(t *testing.T) {
			want, _ := os.ReadFile(strings.TrimSuffix(path, ".go") + ".out")
			ctx, cancel := context.WithTimeout(t.Context(), *goTestsLimit)
			defer cancel()
			cmd := command(t, t.TempDir(), "run", "-c", "ferro.tier="+*goTestsTier, path)
			defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
			got, err := cmd.CombinedOutput()
			switch {
			case err == nil && string(got) == string(want):
				counts["right"]++
			case ctx.Err() != nil:
				counts["too slow"]++
				t.Log("too slow")
			case strings.HasPrefix(string(got), "error: this needs the Go compiler"):
				counts["refused"]++
				t.Logf("%.300s", got)
			case run(command(t, ".", "check", path)).err != nil:
				counts["past a limit of the language"]++
				t.Logf("%.300s", got)
			default:
				counts["wrong"]++
				t.Errorf("%v\n%.600s", err, got)
			}
		})
	}
	t.Log(counts)
}
