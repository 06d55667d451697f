package interpret

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/ferro/ferro/interp/interpret/internal/randomgo"
)

var (
	programs  = flag.Int("programs", 25, "how many random programs to compare")
	firstSeed = flag.Int("seed", 0, "the seed of the first random program")
)

func TestRandomProgramsAgreeWithTheCompiler(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no Go toolchain")
	}
	const batch = 200
	for first, end := *firstSeed, *firstSeed+*programs; first < end; first += batch {
		t.Run(strconv.Itoa(first), func(t *testing.T) {
			t.Parallel()
			var functions []string
			for seed := first; seed < min(first+batch, end); seed++ {
				functions = append(functions, randomgo.Function("p"+strconv.Itoa(seed), uint64(seed)))
			}
			completed := 0
			defer func() { t.Logf("%d of %d ran to their end without a panic", completed, len(functions)) }()
			for i, want := range compiledResults(t, first, functions) {
				name := "p" + strconv.Itoa(first+i)
				got := get[func() string](link(t, prepare(t, &shared, unit(randomgo.Prelude+functions[i], name)), nil), name)()
				if lines := strings.Split(got, "\n"); strings.HasPrefix(lines[len(lines)-2], "<nil>") {
					completed++
				}
				if strconv.Quote(got) != want {
					t.Errorf("-seed %d -programs 1:\n%s\ncompiled:    %s\ninterpreted: %q", first+i, functions[i], want, got)
				}
			}
		})
	}
}

// compiledResults returns the quoted result of each function.
func compiledResults(t *testing.T, first int, functions []string) []string {
	source := "package main\n" + randomgo.Prelude + strings.Join(functions, "") + "func main() {\n"
	for i := range functions {
		source += fmt.Sprintf("fmt.Printf(\"%%q\\n\", p%d())\n", first+i)
	}
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte(source+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("go", "run", file).CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(lines) != len(functions) {
		t.Fatalf("go run: %v\n%.2000s", err, output)
	}
	return lines
}
