package main

import (
	"os"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate("../..")
	if err != nil || len(files) != len(sources)+1 {
		t.Fatalf("generated %d files: %v", len(files), err)
	}
	for name, want := range files {
		if got, err := os.ReadFile(name); err != nil || string(got) != want {
			t.Errorf("%s is stale (%v): run go generate ./cluster/protocol", name, err)
		}
	}
}
