package history

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestShellsShareOnePrivateHistory(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "ferro")
	one, other := Open(dir), Open(dir)
	must(t, one.Add("func f() {\n}"))
	must(t, other.Add("b"))
	must(t, other.Add("b"))
	must(t, one.Add("c"))
	must(t, NewJournal(dir).Begin("secret"))
	if got, want := Open(dir).Entries(), []string{"func f() {\n}", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestLongOrDamagedHistoryIsTrimmed(t *testing.T) {
	dir := t.TempDir()
	var file strings.Builder
	for i := range 2 * Limit {
		file.WriteString(strconv.Quote(strconv.Itoa(i)) + "\n\"cut short\n")
	}
	must(t, os.WriteFile(filepath.Join(dir, "history"), []byte(file.String()), 0o600))
	for range 2 {
		if entries := Open(dir).Entries(); len(entries) != Limit || entries[0] != strconv.Itoa(Limit) {
			t.Fatalf("%d entries from %q", len(entries), entries[0])
		}
	}
}

func TestOnlyAnAbandonedJournalIsACrash(t *testing.T) {
	dir := t.TempDir()
	journal := NewJournal(dir)
	for _, cell := range []string{"a := 1", "bad", "ok"} {
		must(t, journal.Begin(cell))
		journal.End(cell != "bad")
	}
	must(t, journal.Begin("fatal()"))
	if crash := LastCrash(dir); crash != nil {
		t.Fatalf("a running shell counts as crashed: %+v", crash)
	}
	must(t, journal.file.Close())
	crash := LastCrash(dir)
	if crash == nil || !slices.Equal(crash.Cells, []string{"a := 1", "ok"}) || crash.Running != "fatal()" {
		t.Fatalf("got %+v", crash)
	}
	crash.Forget()
	if LastCrash(dir) != nil {
		t.Error("the crash was not forgotten")
	}
}
