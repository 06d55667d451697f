// Package scratch makes temporary folders that are removed even when their process is killed.
//
// A process holds a flock on each of its folders, and the kernel releases that lock when the process ends. A later
// process calls Sweep, which removes every folder whose lock it can take.
//
// A folder is locked before it gets a name that Sweep looks for, so Sweep never removes one that is in use. Only the
// folder's owner can enter it. On a file system without locks, Sweep removes nothing.
package scratch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Folder is a locked temporary folder.
type Folder struct {
	Path string // absolute
	lock *os.File
}

// Make creates a folder in root whose name starts with prefix. It creates root too, if that is missing.
func Make(root, prefix string) (*Folder, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(root, 0o777); err != nil {
		return nil, err
	}
	hidden, err := os.MkdirTemp(root, "."+prefix)
	if err != nil {
		return nil, err
	}
	handle, err := os.Open(hidden)
	if err != nil {
		return nil, errors.Join(err, os.Remove(hidden))
	}
	_ = tryLock(handle) // Where there are no locks, Sweep cannot take one either.
	path := filepath.Join(root, strings.TrimPrefix(filepath.Base(hidden), "."))
	if err := os.Rename(hidden, path); err != nil {
		return nil, errors.Join(err, os.Remove(hidden), handle.Close())
	}
	return &Folder{Path: path, lock: handle}, nil
}

// Remove deletes the folder with all that it holds, and releases its lock.
func (f *Folder) Remove() error { return errors.Join(os.RemoveAll(f.Path), f.lock.Close()) }

// Sweep removes the folders with this prefix that processes which have ended left in root.
func Sweep(root, prefix string) {
	entries, _ := os.ReadDir(root) // A root that cannot be read is reported by Make, when it is needed.
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			removeIfUnlocked(filepath.Join(root, entry.Name()))
		}
	}
}

// removeIfUnlocked ignores errors, since the folder may belong to another account.
func removeIfUnlocked(path string) {
	handle, err := os.Open(path)
	if err != nil {
		return
	}
	defer handle.Close()
	if tryLock(handle) == nil {
		_ = os.RemoveAll(path)
	}
}

func tryLock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }
