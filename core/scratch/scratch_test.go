package scratch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSweepRemovesOnlyAbandonedFolders(t *testing.T) {
	root := filepath.Join(t.TempDir(), "missing")
	folders := map[string]*Folder{}
	for name, prefix := range map[string]string{"in use": "a-", "abandoned": "a-", "of another kind": "b-"} {
		folder, err := Make(root, prefix)
		if err != nil {
			t.Fatal(err)
		}
		folders[name] = folder
	}
	folders["abandoned"].lock.Close()
	folders["of another kind"].lock.Close()

	Sweep(root, "a-")
	for name, folder := range folders {
		info, err := os.Stat(folder.Path)
		if gone := err != nil; gone != (name == "abandoned") {
			t.Errorf("the folder that is %s: %v", name, err)
		} else if !gone && info.Mode().Perm() != 0o700 {
			t.Errorf("the folder that is %s has mode %v", name, info.Mode())
		}
	}
	if err := folders["in use"].Remove(); err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(root); len(left) != 1 {
		t.Errorf("left: %v", left)
	}
}
