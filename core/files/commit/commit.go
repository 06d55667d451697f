// Package commit publishes the files of a save so that a reader sees all of the old table or all of the new one,
// wherever the driver is killed. The same protocol runs on disks and on S3, over the steps of a vfs.Store.
//
// No store can change many files in one step, but each can replace one file. So a commit keeps a record in the folder:
//
//  1. It creates an empty pending record. Only one save can, so the record is also the folder's lock.
//  2. It lists what it will replace, and adds to the record the files that it will add. Readers ignore those.
//  3. It publishes the new files.
//  4. It rewrites the record as committed, with the files that it will remove. This is the commit point: readers now
//     see the new files and ignore the old.
//  5. It removes the old files, writes _SUCCESS, and drops the record.
//
// The invariants are:
//
//   - A new file never has the name of an old one, so both tables can lie in the folder at once.
//   - Only files that the record hides are ever deleted. Clearing up therefore changes nothing that a View shows.
//   - A record is only replaced by a writer that knows its present content. A save that finds another's record waits
//     for it, then takes it over: it undoes a pending one and finishes a committed one. If the owner was only slow,
//     its next write of the record fails, and its drafts are gone, so it cannot publish anything.
//
// A store that can move a whole folder takes a short cut for a new or a replaced folder, which needs no record.
package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ferro/ferro/core/files/vfs"
)

// parallelListings is how many folders are listed at a time.
const parallelListings = 16

// Run publishes exactly these files. It calls check once it holds the folder's lock, unless the folder is new and can
// be moved into place. It heeds ctx only while it waits for that lock.
//
// If it fails, readers still see the old table, unless the error says otherwise.
func Run(ctx context.Context, store vfs.Store, save vfs.Save, files []vfs.Staged, check func() error) error {
	if err := settleEnclosingTables(ctx, store, save); err != nil {
		return err
	}
	mover, canMove := store.(vfs.FolderMover)
	if canMove {
		if moved, err := mover.MoveIn(ctx, save, files); moved || err != nil {
			return err
		}
	}
	t, err := lock(ctx, store, save.Dir, vfs.OwnerOf(save.ID))
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if canMove && save.Swappable {
		if err := mover.Swap(ctx, save, files); err != nil {
			return t.fail(ctx, err)
		}
		return nil // the record went with the old folder
	}
	if err := check(); err != nil {
		return t.fail(ctx, err)
	}
	if err := t.commit(ctx, save, files); err != nil {
		return t.fail(ctx, err)
	}
	return t.finish(ctx)
}

// settleEnclosingTables ends the commits of the tables that the folder is a partition of. Their records name files in
// it, and could otherwise hide or delete those of this save.
func settleEnclosingTables(ctx context.Context, store vfs.Store, save vfs.Save) error {
	for _, dir := range enclosingTables(save.Dir) {
		markers, err := store.Markers(ctx, dir)
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		if _, found := findMarker(markers, vfs.RecordName); !found {
			continue
		}
		t, err := lock(ctx, store, dir, vfs.OwnerOf(save.ID))
		if err != nil {
			return err
		}
		if err := t.unlock(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// commit takes the transaction to its commit point.
func (t *transaction) commit(ctx context.Context, save vfs.Save, files []vfs.Staged) error {
	old, err := replaced(ctx, t.store, save, files)
	if err != nil {
		return err
	}
	markers, err := t.store.Markers(ctx, t.dir)
	if err != nil {
		return err
	}
	next := t.record
	next.Save, next.Add = save.ID, additions(files)
	_, next.WasComplete = findMarker(markers, vfs.SuccessMarker)
	if err := t.write(ctx, next); err != nil {
		return err
	}
	if next.WasComplete {
		// Other tools know nothing of the record, so tell them that the folder is changing.
		if err := t.store.Remove(ctx, t.dir, []string{vfs.SuccessMarker}); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	if err := t.store.Publish(ctx, save, files); err != nil {
		return err
	}
	for _, marker := range markers {
		if base := path.Base(marker.Path); strings.HasPrefix(base, vfs.IncompletePrefix) && save.Mode == vfs.ReplaceFolders {
			old = append(old, base)
		}
	}
	next.State, next.Add, next.Remove = committed, nil, convert[name](old)
	return t.write(ctx, next)
}

// replaced lists the names that the save deletes.
func replaced(ctx context.Context, store vfs.Store, save vfs.Save, files []vfs.Staged) ([]string, error) {
	if save.Mode == vfs.Append {
		return nil, nil
	}
	added, written := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		added[file.Name], written[path.Dir(file.Name)+"/"] = true, true
		for folder := path.Dir(file.Name); folder != "."; folder = path.Dir(folder) {
			added[folder+"/"] = true
		}
	}
	folders := []string{""}
	if save.Mode == vfs.ReplaceFolders {
		folders = slices.Collect(maps.Keys(written))
	}
	found, err := walkAll(ctx, store, save.Dir, folders)
	if err != nil {
		return nil, err
	}
	var old []string
	for _, name := range found {
		switch {
		case name == vfs.RecordName:
		case save.Mode == vfs.Refuse:
			return nil, vfs.ExistsError(save.Dir)
		case name == vfs.SuccessMarker, added[name] && strings.HasSuffix(name, "/"):
		case added[name]:
			return nil, fmt.Errorf("another save wrote %s/%s while this one ran; run this one again", save.Dir, name)
		case added[name+"/"]:
			return nil, fmt.Errorf("%s/%s is a file or a link, where the save needs a folder", save.Dir, name)
		default:
			old = append(old, name)
		}
	}
	return old, nil
}

// walkAll returns the sorted names below some folders of dir, each of which is empty or ends in a slash.
func walkAll(ctx context.Context, store vfs.Store, dir string, folders []string) (names []string, err error) {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelListings)
	for _, folder := range folders {
		group.Go(func() error {
			for name, err := range store.Walk(ctx, strings.TrimSuffix(dir+"/"+folder, "/")) {
				if err != nil {
					return err
				}
				mu.Lock()
				names = append(names, folder+name)
				mu.Unlock()
			}
			return nil
		})
	}
	err = group.Wait()
	slices.Sort(names)
	return names, err
}
