package recovery

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// version1 must stay readable.
const version1 = `{
 "applications/app-1": {"id": "app-1", "name": "notes", "user": "ada", "host": "laptop",
  "executorMemory": 1024, "nextExecutor": 7, "submitted": "2030-01-02T03:04:05Z"},
 "applicationsMet": 2,
 "version": 1,
 "workers/w": {"id": "w", "host": "rack", "cores": 4, "memory": 2048, "registered": "2030-01-02T03:04:05Z"}
}`

func folderWith(t testing.TB, content string) folder {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, stateFile), []byte(content), 0o600))
	return folder(dir)
}

func TestAFolderHasOneLeaderAtATimeAndPassesOnItsState(t *testing.T) {
	store := folderWith(t, "\uFEFF"+strings.ReplaceAll(version1, "\n", "\r\n"))
	first, err := store.Campaign(t.Context(), "one:1", nil)
	check(t, err)
	then := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	want := State{
		2, []Worker{{"w", "rack", 4, 2048, then}}, []Application{{"app-1", "notes", "ada", "laptop", 1024, then, 7}}, nil,
	}
	if !reflect.DeepEqual(first.State, want) {
		t.Errorf("got %+v", first.State)
	}
	changes, older := Records{}, Application{ID: "app-2", Submitted: then.Add(-time.Hour)}
	changes.DropWorker("w")
	changes.PutApplication(older, 3)
	check(t, first.Write(changes))

	followed := ""
	second, err := store.Campaign(t.Context(), "two:2", func(leader string) {
		followed = leader
		first.Resign()
	})
	check(t, err)
	defer second.Resign()
	if want = (State{3, nil, []Application{older, want.Applications[0]}, nil}); followed != "one:1" ||
		!reflect.DeepEqual(second.State, want) {
		t.Errorf("after following %q, got %+v", followed, second.State)
	}
}

func TestDriversAreAddedToAStateOfTheFirstRelease(t *testing.T) {
	store := folderWith(t, version1)
	first, err := store.Campaign(t.Context(), "one:1", nil)
	check(t, err)
	want, changes := first.State, Records{}
	want.Drivers = []Driver{{ID: "driver-1", Name: "nightly.ferro", State: "RUNNING", Attempts: 2, Placed: true}}
	changes.PutDriver(want.Drivers[0])
	check(t, first.Write(changes))
	first.Resign()

	second, err := store.Campaign(t.Context(), "two:2", func(string) {})
	check(t, err)
	defer second.Resign()
	if !reflect.DeepEqual(second.State, want) || len(want.Workers) != 1 || len(want.Applications) != 1 {
		t.Errorf("got %+v", second.State)
	}
}

func TestAStateThatCannotBeReadIsRefusedAndLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		"":                                     "is damaged",
		version1[:100]:                         "is damaged",
		"null":                                 "is damaged",
		`{"applicationsMet": 1}`:               "it has no version",
		`{"version": 2, "workers/w": []}`:      "has version 2",
		`{"version": 1, "workers/w": []}`:      "workers/w: ",
		`{"version": 1, "applications/a": {}}`: `applications/a: its id is ""`,
	} {
		store := folderWith(t, content)
		_, err := store.Campaign(t.Context(), "one:1", nil)
		left, _ := os.ReadFile(store.path(stateFile))
		if _, refused := errors.AsType[*Refusal](err); !refused || !strings.Contains(err.Error(), want) ||
			string(left) != content {
			t.Errorf("%q: got %v, and left %q", content, err, left)
		}
	}
}

func FuzzState(f *testing.F) {
	f.Add(version1)
	f.Fuzz(func(t *testing.T, content string) {
		term, err := folderWith(t, content).Campaign(context.Background(), "one:1", nil)
		if err == nil {
			term.Resign()
		} else if _, refused := errors.AsType[*Refusal](err); !refused {
			t.Error(err)
		}
	})
}
