package vfs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// localDraft is a file that a task is writing in its save's staging folder.
type localDraft struct {
	*os.File
	staged Staged
	save   Save

	unsynced int            // The bytes written since the latest early sync began.
	early    errgroup.Group // It runs one early sync at a time.
}

// Create never makes the staging folder, so a task that outlives its job leaves nothing behind.
func (Local) Create(_ context.Context, save Save, name string) (Draft, error) {
	token := "." + rand.Text()
	f, err := os.OpenFile(filepath.Join(save.Staging, token), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot save to %s: %w", save.Dir, err)
	}
	draft := &localDraft{File: f, staged: Staged{Name: name, Token: token}, save: save}
	draft.early.SetLimit(1)
	return draft, nil
}

// earlySyncBytes is how much is written between the syncs of an unfinished draft. They leave the last one little to
// do.
const earlySyncBytes = 8 << 20

func (d *localDraft) Write(data []byte) (int, error) {
	n, err := d.File.Write(data)
	d.unsynced += n
	if d.save.Mode != Scratch && d.unsynced >= earlySyncBytes && d.early.TryGo(d.Sync) {
		d.unsynced = 0
	}
	return n, err
}

// syncAndClose also returns an early sync's error, because the system reports a failed write only once.
func (d *localDraft) syncAndClose() error { return errors.Join(d.Sync(), d.early.Wait(), d.Close()) }

func (d *localDraft) Finish() (Staged, error) {
	if d.save.Mode == Scratch {
		return d.staged, d.Close()
	}
	if syncs := syncsOf(d.save); syncs != nil {
		syncs.start(d)
		return d.staged, nil
	}
	return d.staged, d.syncAndClose()
}

func (d *localDraft) Abandon() {
	d.Close()
	os.Remove(d.Name())
}
