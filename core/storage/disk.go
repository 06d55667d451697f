package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

const folderPrefix = "ferro-blocks-"

var errClosed = errors.New("the context was stopped")

// disk hands out file names in private folders, one under each local directory, which it makes on first use.
// A process holds a lock on its folders, and that is how a later one tells the dead from the living.
type disk struct {
	roots []string

	mu      sync.Mutex
	folders []*os.File // open and locked, by root
	paths   []string
	files   int
	closed  bool
}

func newDisk(roots []string) *disk {
	if len(roots) == 0 {
		roots = []string{os.TempDir()}
	}
	d := &disk{folders: make([]*os.File, len(roots)), paths: make([]string, len(roots))}
	for _, root := range roots {
		if absolute, err := filepath.Abs(root); err == nil {
			root = absolute
		}
		d.roots = append(d.roots, root)
	}
	return d
}

func (d *disk) newPath() (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return "", errClosed
	}
	d.files++
	i := d.files % len(d.roots)
	if d.folders[i] == nil {
		if err := d.makeFolder(i); err != nil {
			return "", writeError(d.roots[i], err)
		}
	}
	return filepath.Join(d.paths[i], strconv.Itoa(d.files)), nil
}

// makeFolder locks the folder before giving it the name that sweep looks for.
func (d *disk) makeFolder(i int) error {
	if err := os.MkdirAll(d.roots[i], 0o777); err != nil {
		return err
	}
	hidden, err := os.MkdirTemp(d.roots[i], "."+folderPrefix)
	if err != nil {
		return err
	}
	path := filepath.Join(d.roots[i], filepath.Base(hidden)[1:])
	folder, err := os.Open(hidden)
	if err == nil {
		_ = lock(folder) // where there are no locks, sweep cannot take one either
		err = os.Rename(hidden, path)
	}
	if err != nil {
		folder.Close()
		return errors.Join(err, os.Remove(hidden))
	}
	d.folders[i], d.paths[i] = folder, path
	return nil
}

func lock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

// sweep removes the folders of processes that were killed.
func (d *disk) sweep() {
	for _, root := range d.roots {
		entries, _ := os.ReadDir(root) // a root that cannot be read is reported when it is first needed
		for _, entry := range entries {
			if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) {
				continue
			}
			path := filepath.Join(root, entry.Name())
			if folder, err := os.Open(path); err == nil {
				if lock(folder) == nil {
					_ = os.RemoveAll(path) // it may be another user's
				}
				folder.Close()
			}
		}
	}
}

func (d *disk) close() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	for i, folder := range d.folders {
		if folder != nil {
			err = errors.Join(err, os.RemoveAll(d.paths[i]), folder.Close())
			d.folders[i] = nil
		}
	}
	return err
}

func writeError(folder string, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("the disk that holds %s is full: free some of it, "+
			"or set spark.local.dir to a folder with more room: %w", folder, err)
	}
	return fmt.Errorf("cannot write shuffle output or a spill in %s (spark.local.dir chooses the folder): %w", folder, err)
}
