package yaegi

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/randomgo"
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
	counts := newTally(t)
	for first, end := *firstSeed, *firstSeed+*programs; first < end; first += batch {
		t.Run(strconv.Itoa(first), func(t *testing.T) {
			t.Parallel()
			var functions []string
			for seed := first; seed < min(first+batch, end); seed++ {
				functions = append(functions, randomgo.Function("p"+strconv.Itoa(seed), uint64(seed)))
			}
			for i, want := range compiledResults(t, first, functions) {
				counts.add(compareRandom(t, first+i, functions[i], want))
			}
		})
	}
}

func compareRandom(t *testing.T, seed int, function, want string) (verdict string) {
	name := "p" + strconv.Itoa(seed)
	program, err := Prepare(unit(randomgo.Prelude+function, name))
	if err != nil {
		if !strings.Contains(err.Error(), "Go does not say which comes first") {
			t.Errorf("-seed %d: %v", seed, err)
		}
		return "refused"
	}
	got := get[func() string](link(t, program, nil), name)()
	if strconv.Quote(got) != want {
		t.Errorf("-seed %d -programs 1:\n%s\ncompiled:    %s\ninterpreted: %q", seed, function, want, got)
		return "wrong"
	}
	if lines := strings.Split(got, "\n"); !strings.HasPrefix(lines[len(lines)-2], "<nil>") {
		return "right, ending in a panic"
	}
	return "right"
}

// tally counts verdicts, and logs them when the test ends.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func newTally(t *testing.T) *tally {
	counts := &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(counts.counts) })
	return counts
}

func (t *tally) add(verdict string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[verdict]++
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
