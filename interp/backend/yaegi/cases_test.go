package yaegi

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGoCasesPrintWhatTheCompilerPrints(t *testing.T) {
	comparePrograms(t, "../../../testdata/go-cases")
}

// Each .want file is the output of `go run`.
func TestProgramsPrintWhatTheCompilerPrints(t *testing.T) {
	comparePrograms(t, "testdata/programs")
}

func comparePrograms(t *testing.T, dir string) {
	files, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			want, err := os.ReadFile(strings.TrimSuffix(file, ".go") + ".want")
			if err != nil {
				t.Fatal(err)
			}
			got, err := interpreted(t, file).CombinedOutput()
			if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
		})
	}
}
