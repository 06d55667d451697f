package e2e

import (
	"path/filepath"
	"testing"
)

func TestExampleScripts(t *testing.T) {
	examples := map[string]struct {
		args []string
		want string
	}{
		"wordcount.ferro": {[]string{"links.txt"}, "      5 home\n      3 about\n      3 blog\n      1 contact\n"},
		"pi.ferro":        {[]string{"-darts", "2000000"}, "pi is roughly 3.14\n"},
		"pagerank.ferro":  {[]string{"links.txt"}, "1.72 home\n1.25 about\n0.88 blog\n0.15 contact\n"},
	}
	for _, path := range glob(t, "scripts/*.ferro") {
		example, ok := examples[filepath.Base(path)]
		if !ok {
			t.Fatalf("no test runs %s", path)
		}
		run(command(t, "scripts", append([]string{"run", filepath.Base(path)}, example.args...)...)).expect(t, example.want)
	}
}
