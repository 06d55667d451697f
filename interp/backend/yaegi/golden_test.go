package yaegi

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// golden reads pairs of files from an archive: declarations that include a function f, and what describe says of them.
func golden(t *testing.T, path string, describe func(*Program, error) string) {
	archive, err := txtar.ParseFile(path)
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for i := 0; i < len(archive.Files); i += 2 {
		input, want := archive.Files[i], &archive.Files[i+1]
		program, err := new(Universe).Prepare(unit("//line input:1\n"+string(input.Data), "f"))
		if err == nil {
			link(t, program, nil)
		}
		got := describe(program, err)
		if diff := cmp.Diff(string(want.Data), got); diff != "" && !*update {
			t.Errorf("%s (-want +got):\n%s", input.Name, diff)
		}
		want.Data = []byte(got)
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestNormaliser(t *testing.T) {
	golden(t, "testdata/normaliser.txtar", func(program *Program, err error) string {
		if err != nil {
			return err.Error() + "\n"
		}
		_, afterEntry, _ := strings.Cut(program.normal.Source, "\n}\n\n")
		return afterEntry
	})
}

func TestAllowList(t *testing.T) {
	golden(t, "testdata/allow-list.txtar", func(program *Program, err error) string {
		verdict := "refused"
		refusal, refused := errors.AsType[*Refusal](err)
		switch {
		case err != nil && !refused:
			return err.Error() + "\n"
		case err == nil && program.Isolated() == nil:
			return "accepted\n"
		case err == nil:
			verdict, refusal = "isolated", program.Isolated()
		}
		return fmt.Sprintf("%s at line %d: %s; instead, %s\n", verdict, refusal.Pos.Line, refusal.Why, refusal.Instead)
	})
}
