package vfs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Prepare makes a hidden staging folder from which a rename reaches the target.
func (Local) Prepare(_ context.Context, save Save) (Save, error) {
	if target, err := filepath.EvalSymlinks(save.Dir); err == nil {
		save.Dir = target
	}
	save.UniqueNames = save.Mode == Append
	home := filepath.Dir(save.Dir)
	if save.Mode == Append || save.Mode == ReplaceFolders {
		home = save.Dir
	}
	if save.Mode == Replace {
		if err := checkReplaceable(save.Dir); err != nil {
			return save, err
		}
	}
	for !exists(home) && home != filepath.Dir(home) {
		home = filepath.Dir(home)
	}
	save.Staging = filepath.Join(home, ".ferro-save-"+save.ID)
	if err := os.Mkdir(save.Staging, 0o777); err != nil {
		return save, fmt.Errorf("cannot save to %s: %s: %w", save.Dir, home, errors.Unwrap(err))
	}
	return save, nil
}

// checkReplaceable stops a path that came out too short, such as dir+"/" with an empty dir, from deleting someone's
// work.
func checkReplaceable(dir string) error {
	for _, locate := range []func() (string, error){os.Getwd, os.UserHomeDir} {
		kept, err := locate()
		if err != nil {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(kept); err == nil {
			kept = resolved
		}
		if strings.HasPrefix(kept+"/", strings.TrimSuffix(dir, "/")+"/") {
			return fmt.Errorf("will not overwrite %s: that would delete the working or home folder, %s", dir, kept)
		}
	}
	return nil
}

// Create never makes the staging folder, so a task that outlives its job leaves nothing behind.
func (Local) Create(_ context.Context, save Save, name string) (Draft, error) {
	token := "." + rand.Text()
	f, err := os.OpenFile(filepath.Join(save.Staging, token), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot save to %s: %w", save.Dir, err)
	}
	replaces := save.Mode == Replace || save.Mode == ReplaceFolders
	return &localDraft{File: f, staged: Staged{Name: name, Token: token}, sync: replaces}, nil
}

type localDraft struct {
	*os.File
	staged Staged
	sync   bool // old data will be deleted, so the new must survive a power cut
}

func (d *localDraft) Finish() (Staged, error) {
	var err error
	if d.sync {
		err = d.Sync()
	}
	return d.staged, errors.Join(err, d.Close())
}

func (d *localDraft) Abandon() {
	d.Close()
	os.Remove(d.Name())
}

// Publish lays the folder out in staging and then moves it, in one step where the mode allows.
func (l Local) Publish(ctx context.Context, save Save, files []Staged) error {
	fresh := filepath.Join(save.Staging, "new")
	if err := layOut(save.Staging, fresh, files); err != nil {
		return fmt.Errorf("cannot save to %s: %w", save.Dir, err)
	}
	var err error
	switch {
	case !exists(save.Dir):
		err = move(fresh, save.Dir)
	case save.Mode == Refuse:
		err = ExistsError(save.Dir)
	case save.Mode == Replace:
		err = exchange(fresh, save.Dir)
	default:
		err = merge(fresh, save.Dir, mergedNames(save.Mode, files))
	}
	if err != nil {
		return err
	}
	_ = l.Discard(ctx, save) // the save has succeeded, and what remains is hidden
	return nil
}

// Discard removes the staging folder.
func (Local) Discard(_ context.Context, save Save) error {
	err := os.RemoveAll(save.Staging)
	if err != nil { // a task that is still running made a draft meanwhile
		err = os.RemoveAll(save.Staging)
	}
	return err
}

func layOut(staging, fresh string, files []Staged) error {
	if err := os.Mkdir(fresh, 0o777); err != nil {
		return err
	}
	for _, file := range files {
		if err := move(filepath.Join(staging, file.Token), filepath.Join(fresh, file.Name)); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(fresh, SuccessMarker), nil, 0o666)
}

// mergedNames lists what moves into a folder that stays: files, or their folders.
func mergedNames(mode Mode, files []Staged) []string {
	var names []string
	for _, file := range files {
		if mode == ReplaceFolders {
			names = append(names, filepath.Dir(file.Name))
		} else {
			names = append(names, file.Name)
		}
	}
	slices.Sort(names)
	return append(slices.Compact(names), SuccessMarker)
}

// merge moves the named entries from fresh into dir, and puts everything back if one fails.
func merge(fresh, dir string, names []string) error {
	var undo []func() error
	for _, name := range names {
		from, to := filepath.Join(fresh, name), filepath.Join(dir, name)
		step := move
		if exists(to) {
			step = exchange
		}
		if err := step(from, to); err != nil {
			for _, back := range slices.Backward(undo) {
				err = errors.Join(err, back())
			}
			return err
		}
		undo = append(undo, func() error { return step(to, from) })
	}
	return nil
}

func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// exchange swaps two paths, in one step on the file systems that can.
func exchange(a, b string) error {
	if exchangeAtomically(a, b) == nil {
		return nil
	}
	aside := filepath.Join(filepath.Dir(b), ".ferro-old-"+rand.Text())
	if err := os.Rename(b, aside); err != nil {
		return err
	}
	if err := os.Rename(a, b); err != nil {
		return errors.Join(err, os.Rename(aside, b))
	}
	return os.Rename(aside, a)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
