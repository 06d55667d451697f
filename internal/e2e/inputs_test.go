package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// eachInput runs a test for each line of a table in the folder of files as people bring them.
// Its README has the format.
func eachInput(t *testing.T, table string, test func(t *testing.T, dir string, cells []string)) {
	path := glob(t, "core/files/testdata/inputs/"+table)[0]
	for i, line := range strings.Split(strings.TrimSpace(read(t, path)), "\n") {
		t.Run(fmt.Sprint(i+1), func(t *testing.T) {
			t.Parallel()
			test(t, filepath.Dir(path), strings.Split(line, "\t"))
		})
	}
}

func TestInputsAreRead(t *testing.T) {
	eachInput(t, "cases.tsv", func(t *testing.T, dir string, cells []string) {
		ferro := command(t, t.TempDir(), "-e", cells[0])
		ferro.Dir = dir
		if text, mustFail := strings.CutPrefix(cells[1], "ERROR "); mustFail {
			run(ferro).expectError(t, text)
		} else if got := run(ferro); got.err != nil || strings.TrimSpace(got.stdout) != cells[1] {
			t.Errorf("%s\nended with %v, want %s\n%s%s", cells[0], got.err, cells[1], got.stdout, got.stderr)
		}
	})
}

func TestInputsAreInferred(t *testing.T) {
	eachInput(t, "inferred.tsv", func(t *testing.T, dir string, cells []string) {
		typed := func(input string) outcome {
			ferro := command(t, t.TempDir())
			ferro.Dir, ferro.Stdin = dir, strings.NewReader(":infer "+cells[0]+"\n"+input)
			return run(ferro)
		}
		inferred := typed("")
		if text, mustFail := strings.CutPrefix(cells[2], "ERROR "); mustFail {
			inferred.expectError(t, text)
			return
		}
		variable := regexp.MustCompile(`(?m)^(\w+) := `).FindStringSubmatch(inferred.stdout)
		if variable == nil {
			t.Fatalf("no variable in\n%s%s", inferred.stdout, inferred.stderr)
		}
		typed("_, _ = fmt.Println("+strings.ReplaceAll(cells[1], "READ", variable[1])+")\n").
			expect(t, inferred.stdout+cells[2]+"\n")
	})
}
