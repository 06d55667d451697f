package vfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A save's drafts wait in a hidden staging folder, from which a rename reaches the target. The driver holds a lock
// on a file in it. The kernel drops that lock when the driver dies, which is how later saves know to remove the folder.
//
// It is not a folder of package scratch: executors of other users write to it, and on NFS only the lock of a file,
// not that of a folder, is seen by other machines.
const (
	stagingPrefix = ".ferro-save-"
	lockName      = "lock"
)

// Prepare makes the staging folder: beside the target if the target can be swapped, and otherwise inside it or in the
// nearest folder above it that exists.
func (Local) Prepare(_ context.Context, save Save) (Save, func(), error) {
	if target, err := filepath.EvalSymlinks(save.Dir); err == nil {
		save.Dir = target
	}
	home := save.Dir
	for !exists(home) && home != filepath.Dir(home) {
		home = filepath.Dir(home)
	}
	sweep(home)
	if home == save.Dir && !save.Mode.OneFile() {
		sweep(filepath.Dir(home))
	}
	if save.Mode == Replace {
		if err := checkReplaceable(save.Dir); err != nil {
			return save, nil, err
		}
		if swapping, release, ok := prepareSwap(save, home); ok {
			return swapping, release, nil
		}
	}
	save.UniqueNames = save.Mode == Append || home == save.Dir && (save.Mode == Replace || save.Mode == ReplaceFolders)
	save.Staging = filepath.Join(home, stagingPrefix+save.ID)
	release, err := makeStaging(save)
	if err != nil {
		return save, nil, fmt.Errorf("cannot save to %s: %s: %w", save.Dir, home, cause(err))
	}
	return save, release, nil
}

// prepareSwap stages beside the folder. It reports false for a mount point, under a parent that cannot be written,
// and on file systems such as NFS that cannot exchange two names in one step.
func prepareSwap(save Save, home string) (_ Save, release func(), ok bool) {
	if home == save.Dir {
		home = filepath.Dir(home)
	}
	save.Staging, save.Swappable = filepath.Join(home, stagingPrefix+save.ID), true
	release, err := makeStaging(save)
	if err != nil {
		return save, nil, false
	}
	if canSwap(save) {
		return save, release, true
	}
	_ = os.RemoveAll(save.Staging) // or else a later save does
	release()
	return save, nil, false
}

func canSwap(save Save) bool {
	a, b := filepath.Join(save.Staging, "a"), filepath.Join(save.Staging, "b")
	if os.Mkdir(a, 0o777) != nil || os.Mkdir(b, 0o777) != nil || exchange(a, b) != nil {
		return false
	}
	// The kernel compares the mounts before it looks for the source, so renaming nothing tells a mount point.
	nothing := stagingPrefix + save.ID
	return !errors.Is(syscall.Rename(filepath.Join(save.Dir, nothing), filepath.Join(a, nothing)), syscall.EXDEV)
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

// makeStaging makes and locks a staging folder. Until it is locked another save may sweep it, so this can take
// more than one try.
func makeStaging(save Save) (release func(), err error) {
	staging, permissions := save.Staging, fs.FileMode(0o777)
	if save.Mode.OneFile() { // it may lie in /tmp, or stand for a file that others may not read
		permissions = 0o700
	}
	for {
		if err := os.Mkdir(staging, permissions); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		lock, err := openLock(staging)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		_ = flock(lock, syscall.LOCK_EX) // where there are no locks, nothing is swept either
		if exists(lock.Name()) {
			stopSyncing := syncInBackground(save)
			return func() {
				stopSyncing()
				lock.Close()
			}, nil
		}
		lock.Close()
	}
}

// sweep removes the staging folders in dir whose drivers have died. Another user's may refuse.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), stagingPrefix) {
			continue
		}
		staging := filepath.Join(dir, entry.Name())
		if lock, err := openLock(staging); err == nil {
			if flock(lock, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
				_ = os.RemoveAll(staging)
			}
			lock.Close()
		}
	}
}

func openLock(staging string) (*os.File, error) {
	return os.OpenFile(filepath.Join(staging, lockName), os.O_RDWR|os.O_CREATE|syscall.O_NOFOLLOW, 0o666)
}

func flock(f *os.File, how int) error {
	for {
		if err := syscall.Flock(int(f.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// Discard removes the staging folder.
func (Local) Discard(_ context.Context, save Save, _ []string) error {
	err := os.RemoveAll(save.Staging)
	if err != nil { // a task that is still running made a draft meanwhile
		err = os.RemoveAll(save.Staging)
	}
	return err
}

// DraftPath returns where a finished draft lies on the driver's disk.
func (Local) DraftPath(save Save, file Staged) string {
	return filepath.Join(save.Staging, filepath.Base(file.Token))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// cause strips the operation and the hidden path from an error of package os.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}
