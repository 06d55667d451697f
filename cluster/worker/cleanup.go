package worker

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

const scratchPrefix = "ferro-scratch-"

// scratch is an executor's folders, open and locked. The lock is how a later worker tells those of a killed one.
type scratch []scratchFolder

type scratchFolder struct {
	path string
	lock *os.File
}

func (w *Worker) scratchRoots() []string { return conf.LocalDir.GetOr(w.conf, []string{w.WorkDir}) }

func (w *Worker) makeScratch() (made scratch, err error) {
	for _, root := range w.scratchRoots() {
		folder, err := makeScratchFolder(root)
		if err != nil {
			return made, fmt.Errorf("cannot make a scratch folder in %s: %w", root, err)
		}
		made = append(made, folder)
	}
	return made, nil
}

// makeScratchFolder locks the folder before giving it the name that sweepScratch looks for.
func makeScratchFolder(root string) (folder scratchFolder, err error) {
	if root, err = filepath.Abs(root); err == nil {
		err = os.MkdirAll(root, 0o777)
	}
	if err != nil {
		return folder, err
	}
	hidden, err := os.MkdirTemp(root, "."+scratchPrefix)
	if err != nil {
		return folder, err
	}
	folder.path = filepath.Join(root, filepath.Base(hidden)[1:])
	if folder.lock, err = os.Open(hidden); err == nil {
		_ = lock(folder.lock) // where there are no locks, sweepScratch cannot take one either
		err = os.Rename(hidden, folder.path)
	}
	if err != nil {
		scratch{{hidden, folder.lock}}.remove()
	}
	return folder, err
}

func lock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

func (s scratch) paths() (paths []string) {
	for _, folder := range s {
		paths = append(paths, folder.path)
	}
	return paths
}

func (s scratch) remove() {
	for _, folder := range s {
		_ = os.RemoveAll(folder.path) // what stays is swept later
		folder.lock.Close()
	}
}

func (w *Worker) keepTidy(ctx context.Context) {
	for more := true; more; more = transport.Pause(ctx, conf.WorkerCleanupInterval.Get(w.conf)) {
		for _, root := range w.scratchRoots() {
			sweepScratch(root)
		}
		if conf.WorkerCleanup.Get(w.conf) {
			w.sweepLogs(time.Now().Add(-conf.WorkerCleanupTTL.Get(w.conf)))
		}
	}
}

func sweepScratch(root string) {
	for _, path := range foldersIn(root, scratchPrefix) {
		if folder, err := os.Open(path); err == nil && lock(folder) == nil {
			scratch{{path, folder}}.remove()
		} else {
			folder.Close()
		}
	}
}

// TemporaryWorkDir makes a work folder that remove deletes. If this process is killed first, a later call does.
func TemporaryWorkDir() (path string, remove func(), err error) {
	sweepScratch(os.TempDir())
	folder, err := makeScratchFolder(os.TempDir())
	return folder.path, scratch{folder}.remove, err
}

func (w *Worker) sweepLogs(cutoff time.Time) {
	for _, path := range foldersIn(w.WorkDir, "app-") {
		state := w.State()
		inUse := slices.ContainsFunc(append(state.Executors, state.Finished...), func(e ExecutorInfo) bool {
			return e.AppID == filepath.Base(path) && (e.Ended.IsZero() || e.Ended.After(cutoff))
		})
		if !inUse && holdsOnlyOldLogs(path, cutoff) {
			if err := os.RemoveAll(path); err != nil {
				w.Log.Warnf("cannot remove old logs: %v", err)
			}
		}
	}
}

// holdsOnlyOldLogs also spares a folder that merely has the name of an application's.
func holdsOnlyOldLogs(dir string, cutoff time.Time) bool {
	logs := 0
	err := filepath.Walk(dir, func(_ string, info os.FileInfo, err error) error {
		switch {
		case err != nil || info.IsDir():
			return err
		case info.ModTime().After(cutoff) || info.Name() != "stdout" && info.Name() != "stderr":
			return os.ErrExist
		}
		logs++
		return nil
	})
	return err == nil && logs > 0
}

func foldersIn(root, prefix string) (paths []string) {
	entries, _ := os.ReadDir(root) // a root that cannot be read is reported when an executor needs it
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(root, entry.Name()))
		}
	}
	return paths
}
