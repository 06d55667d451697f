package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

var (
	transcriptBlock = regexp.MustCompile("(?s)```ferro\n(.*?)```")
	typedLine       = regexp.MustCompile(`^(ferro>|     \|) `)
)

// step is one input of a transcript, and what it prints.
type step struct{ input, output string }

func readTranscript(page string) (steps []step) {
	for _, block := range transcriptBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[1]) {
			if strings.HasPrefix(line, "ferro> ") {
				steps = append(steps, step{})
			}
			if last := &steps[len(steps)-1]; typedLine.MatchString(line) {
				last.input += typedLine.ReplaceAllString(line, "")
			} else {
				last.output += line
			}
		}
	}
	return steps
}

func TestTutorialPrintsWhatItShows(t *testing.T) { checkTranscript(t, "docs/tutorial.md", t.TempDir()) }

func TestReadmePrintsWhatItShows(t *testing.T) { checkTranscript(t, "README.md", ".") }

func TestCookbookPrintsWhatItShows(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("scripts/data")); err != nil {
		t.Fatal(err)
	}
	checkTranscript(t, "docs/cookbook.md", dir)
}

// checkTranscript types a page's inputs into a shell that runs in dir.
func checkTranscript(t *testing.T, path, dir string) {
	t.Parallel()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const separator = "=next="
	steps := readTranscript(string(page))
	var inputs strings.Builder
	for _, s := range steps {
		inputs.WriteString(s.input + ":sh echo " + separator + "\n")
	}
	ferro := ferroIn(t, t.TempDir())
	ferro.Dir, ferro.Stdin = dir, strings.NewReader(inputs.String())
	printed, _ := ferro.CombinedOutput() // one step is a mistake on purpose
	outputs := strings.Split(string(printed), separator+"\n")
	if len(steps) == 0 || len(outputs) != len(steps)+1 {
		t.Fatalf("%d steps printed:\n%s", len(steps), printed)
	}
	for i, s := range steps {
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(s.output), "…", ".*") + "$"
		if !regexp.MustCompile(pattern).MatchString(outputs[i]) {
			t.Errorf("ferro> %sprints\n%sand %s shows\n%s", s.input, outputs[i], path, s.output)
		}
	}
}
