package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const mainJob = `sc.TextFile("README.md").FlatMap(strings.Fields).Map(w => KV(w, 1))` +
	`.ReduceByKey((a, b) => a + b).SortByDesc((w, n) => n).Take(5)`

func TestTheMainJobRunsInEveryWay(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{
		"README.md": "a b c d e f\na b c d e\na b c d\na b c\na b\na", "job.ferro": "fmt.Println(" + mainJob + ")",
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const want = "[{a 6} {b 5} {c 4} {d 3} {e 2}]\n"
	run(command(t, dir, "-e", mainJob)).expect(t, want)
	run(command(t, dir, "run", "job.ferro")).expect(t, want)
	run(command(t, dir, "-c", "ferro.tier=native", "-e", mainJob)).expect(t, want)

	piped := command(t, dir)
	piped.Stdin = strings.NewReader(mainJob)
	run(piped).expect(t, "res0: []Pair[string, int] = "+want)

	withoutGo := command(t, dir, "-e", mainJob)
	withoutGo.Env = append(withoutGo.Env, "PATH="+dir, "GOROOT="+dir)
	run(withoutGo).expect(t, want)
}

func TestWordsOfGoSourceMatchAPlainProgram(t *testing.T) {
	skipIfShort(t, "it compiles")
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	root, err := filepath.EvalSymlinks(strings.TrimSpace(string(out)))
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(path, ".go") && !isHidden(strings.TrimPrefix(path, root)) {
			for word := range strings.FieldsSeq(strings.TrimPrefix(read(t, path), "\uFEFF")) {
				counts[word]++
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	var want strings.Builder
	for _, word := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintln(&want, word, counts[word])
	}
	job := fmt.Sprintf(`import "bufio"
		out := bufio.NewWriter(os.Stdout)
		for _, p := range sc.TextFile(%q).FlatMap(strings.Fields).Map(w => KV(w, 1))`+
		`.ReduceByKey((a, b) => a + b).SortByKey().Collect() {
			fmt.Fprintln(out, p.Key, p.Value)
		}
		_ = out.Flush()`, root+"/**/*.go")
	run(command(t, ".", "-c", "ferro.tier=native", "-e", job)).expect(t, want.String())
}

// isHidden is Spark's rule for what a wildcard passes over.
func isHidden(path string) bool { return strings.Contains(path, "/_") || strings.Contains(path, "/.") }
