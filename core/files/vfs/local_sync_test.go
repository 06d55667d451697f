package vfs

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestACommitHearsOfASyncThatFailedInTheBackground(t *testing.T) {
	save, release, err := Local{}.Prepare(t.Context(), Save{ID: "1", Dir: filepath.Join(t.TempDir(), "out"), Mode: Append})
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	finish := func(isBroken bool) Staged {
		draft, err := Local{}.Create(t.Context(), save, "part-00000")
		if err != nil {
			t.Fatal(err)
		}
		if isBroken {
			draft.(*localDraft).Close()
		}
		staged, err := draft.Finish()
		if err != nil {
			t.Fatal(err)
		}
		return staged
	}
	broken := finish(true)
	var sound []Staged
	for range 2 * maxSyncs {
		sound = append(sound, finish(false))
	}
	if err := AwaitDrafts(save, sound); err != nil {
		t.Errorf("an attempt that is not committed failed the others: %v", err)
	}
	if err := AwaitDrafts(save, append(sound, broken)); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v, want the error of the sync", err)
	}
}
