package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/ferro/ferro/core/scratch"
)

const folderPrefix = "ferro-blocks-"

var errClosed = errors.New("the context was stopped")

// disk hands out file names in scratch folders, one under each local directory, which it makes on first use.
type disk struct {
	roots []string

	mu      sync.Mutex
	folders []*scratch.Folder // by root; nil until it is needed
	files   int
	closed  bool
}

func newDisk(roots []string) *disk {
	if len(roots) == 0 {
		roots = []string{os.TempDir()}
	}
	d := &disk{folders: make([]*scratch.Folder, len(roots))}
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
		folder, err := scratch.Make(d.roots[i], folderPrefix)
		if err != nil {
			return "", writeError(d.roots[i], err)
		}
		d.folders[i] = folder
	}
	return filepath.Join(d.folders[i].Path, strconv.Itoa(d.files)), nil
}

// sweep removes the folders of processes that were killed.
func (d *disk) sweep() {
	for _, root := range d.roots {
		scratch.Sweep(root, folderPrefix)
	}
}

func (d *disk) close() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	for i, folder := range d.folders {
		if folder != nil {
			err = errors.Join(err, folder.Remove())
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
