package interp_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the transcripts with what the shell prints")

// A transcript has cells, on lines that start with >>> and go on with ..., each followed by what it prints.
// Lines that start with # are comments, and a first line "# tiers: a b" names the tiers that must all print the same.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/cells/*.txt")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		want := string(content)
		first, _, _ := strings.Cut(want, "\n")
		tiers, ok := strings.CutPrefix(first, "# tiers: ")
		if !ok {
			t.Fatalf("%s names no tiers", path)
		}
		for i, tier := range strings.Fields(tiers) {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txt")+"/"+tier, func(t *testing.T) {
				if filepath.Base(path) == "containment.txt" {
					skipIfShort(t, "it fills the stack many times")
				}
				got := replay(newShell(t, "ferro.tier="+tier), want)
				if *update && i == 0 {
					want = got
					if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")); diff != "" {
					t.Errorf("-want +got:\n%s", diff)
				}
			})
		}
	}
}

func replay(sh *shell, transcript string) string {
	var out, cell strings.Builder
	flush := func() {
		if cell.Len() > 0 {
			out.WriteString(sh.enter(cell.String()))
			cell.Reset()
		}
	}
	for line := range strings.Lines(transcript) {
		if !strings.HasPrefix(line, "... ") {
			flush()
		}
		if strings.HasPrefix(line, ">>> ") || strings.HasPrefix(line, "... ") {
			cell.WriteString(line[4:])
		} else if !strings.HasPrefix(line, "#") && line != "\n" {
			continue
		}
		out.WriteString(line)
	}
	flush()
	failures := sh.Finish(sh.t.Context())
	out.WriteString(sh.printed())
	for _, failure := range failures {
		out.WriteString(sh.Explain(failure) + "\n")
	}
	return out.String()
}
