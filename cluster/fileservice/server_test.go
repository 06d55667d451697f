package fileservice

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/files/vfs"
	"github.com/ferro/ferro/core/plan"
)

func listed(t *testing.T, path, content string) vfs.Info {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	info, _ := vfs.Local{}.Stat(t.Context(), path)
	return info
}

func TestOnlyTheFilesOfRunningStagesAreServed(t *testing.T) {
	dir := t.TempDir()
	named, other := listed(t, filepath.Join(dir, "named"), "words"), listed(t, filepath.Join(dir, "other"), "private")
	var catalog Catalog
	serves := func(file vfs.Info) bool {
		reply, err := catalog.Read(t.Context(), &protocol.ReadFile{File: fileOf(file), Length: 99})
		_, stampErr := catalog.Stamp(t.Context(), fileOf(file))
		if (err == nil) != (stampErr == nil) || err == nil && string(reply.Payload) != "words" {
			t.Fatalf("%s: read %q, %v; stamp %v", file.Path, reply.Payload, err, stampErr)
		}
		return err == nil
	}
	stage := &plan.Node{
		Parents: []*plan.Node{{Op: plan.Scan{Splits: []files.Split{{Pieces: []files.Piece{{File: named}}}}}}},
	}
	first, second := catalog.Allow(stage), catalog.Allow(stage)
	if first(); !serves(named) || serves(other) {
		t.Error("a running stage gets the wrong files")
	}
	if second(); serves(named) {
		t.Error("a file outlasts its stages")
	}
}

func TestDraftsGoOnlyIntoRunningSavesAndEndWithTheirExecutor(t *testing.T) {
	save := vfs.Save{ID: "one", Staging: t.TempDir()}
	var catalog Catalog
	drafts := catalog.NewDrafts()
	create := func() error {
		_, err := drafts.Handle(t.Context(),
			&protocol.Request{Call: &protocol.Request_CreateDraft{CreateDraft: &protocol.CreateDraft{SaveId: "one"}}}, nil)
		return err
	}
	staged := func() int {
		entries, _ := os.ReadDir(save.Staging)
		return len(entries)
	}
	if create() == nil {
		t.Error("a draft was made for no save")
	}
	catalog.Allow(&plan.Node{Op: plan.Save{Job: files.Job{Save: save}}})
	if err := create(); err != nil || staged() != 1 {
		t.Fatal(err)
	}
	if drafts.Close(); staged() != 0 {
		t.Error("an unfinished draft was left")
	}
}

func TestACopyHasAnotherStamp(t *testing.T) {
	one, copied := listed(t, filepath.Join(t.TempDir(), "f"), "same").Path,
		listed(t, filepath.Join(t.TempDir(), "f"), "same").Path
	if !Sees(one, Stamp(one)) || Sees(copied, Stamp(one)) || Sees(one+"x", Stamp(one+"x")) {
		t.Error("stamps do not tell a file from its copy")
	}
}
