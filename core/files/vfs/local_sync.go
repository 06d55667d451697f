package vfs

import (
	"fmt"
	"sync"
)

// A draft must be on the disk before it is published, but its task need not keep a core idle until it is. So a draft
// that is written in the driver's own process is synced in the background, and the commit waits for that. Other
// processes cannot be waited for, and sync each draft before they report it.

// maxSyncs bounds the drafts of one save that are open only to be synced.
const maxSyncs = 16

// ownSaves has the *backgroundSyncs of each staging folder that this process holds, by its path.
var ownSaves sync.Map

type backgroundSyncs struct {
	slots   chan struct{}
	results sync.Map // From a draft's token to a func() error that waits for its sync.
}

// syncInBackground makes this process sync a save's drafts in the background, until stop is called.
func syncInBackground(save Save) (stop func()) {
	if !save.Mode.OneFile() { // Nothing else is left to run beside the sync of a single file.
		ownSaves.Store(save.Staging, &backgroundSyncs{slots: make(chan struct{}, maxSyncs)})
	}
	return func() { ownSaves.Delete(save.Staging) }
}

// syncsOf returns nil unless the save's drafts are synced in the background.
func syncsOf(save Save) *backgroundSyncs {
	found, _ := ownSaves.Load(save.Staging)
	syncs, _ := found.(*backgroundSyncs)
	return syncs
}

func (b *backgroundSyncs) start(d *localDraft) {
	b.slots <- struct{}{}
	result := sync.OnceValue(func() error {
		defer func() { <-b.slots }()
		return d.syncAndClose()
	})
	b.results.Store(d.staged.Token, result)
	go result() //nolint:errcheck // AwaitDrafts gets the same result.
}

// AwaitDrafts returns once the given drafts are on the disk. A commit must call it before it publishes them.
func AwaitDrafts(save Save, files []Staged) error {
	syncs := syncsOf(save)
	if syncs == nil {
		return nil
	}
	for _, file := range files {
		if result, ok := syncs.results.Load(file.Token); ok {
			if err := result.(func() error)(); err != nil {
				return fmt.Errorf("cannot save to %s: %w", save.Dir, err)
			}
		}
	}
	return nil
}
