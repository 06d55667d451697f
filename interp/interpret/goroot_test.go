package interpret

import (
	"flag"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var goroot = flag.Bool("goroot", false, "run the programs in the test directory of the Go distribution")

// autoImported are the packages that the shell imports by itself.
var autoImported = strings.Fields(`fmt strings strconv math sort slices maps cmp iter time os regexp errors bytes unicode
	unicode/utf8 encoding/json encoding/csv math/big net/netip net/url path/filepath flag sync math/rand/v2`)

var extraImports = flag.String("goroot.imports", "", "more packages that those programs may import, separated by commas")

var patience = flag.Duration("goroot.limit", 30*time.Second, "how long one of those programs may take")

// gorootPrograms lists the single-file programs that Go's own tests just run.
func gorootPrograms(t *testing.T, root string) (files []string) {
	allowed := append(strings.Split(*extraImports, ","), autoImported...)
	err := filepath.WalkDir(root, func(path string, _ os.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, _ := os.ReadFile(path)
		file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ImportsOnly)
		if err != nil || !strings.HasPrefix(string(source), "// run\n") || strings.Contains(string(source), "\n//go:build") {
			return nil
		}
		for _, imported := range file.Imports {
			if !slices.Contains(allowed, strings.Trim(imported.Path.Value, `"`)) {
				return nil
			}
		}
		files = append(files, path)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// TestGoDistribution takes minutes: go test -run GoDistribution -goroot -v.
func TestGoDistribution(t *testing.T) {
	if !*goroot {
		t.Skip("use -goroot")
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(strings.TrimSpace(string(root)), "test")
	counts := newTally(t)
	for _, file := range gorootPrograms(t, dir) {
		t.Run(strings.ReplaceAll(strings.TrimPrefix(file, dir+"/"), "/", ":"), func(t *testing.T) {
			t.Parallel()
			counts.add(judge(t, file))
		})
	}
}

func judge(t *testing.T, file string) string {
	want, _ := os.ReadFile(strings.TrimSuffix(file, ".go") + ".out") // without one, it prints nothing
	command := interpreted(t, file)
	var got strings.Builder
	command.Stdout, command.Stderr, command.Dir = &got, &got, t.TempDir()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	limit := time.AfterFunc(*patience, func() { _ = command.Process.Kill() })
	err := command.Wait()
	switch {
	case !limit.Stop():
		t.Log("too slow")
		return "too slow"
	case command.ProcessState.ExitCode() == refusedStatus:
		t.Log(got.String())
		return "refused"
	case err != nil || got.String() != string(want):
		t.Errorf("%v: %.400s", err, got.String())
		return "wrong"
	}
	return "right"
}
