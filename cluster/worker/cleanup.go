package worker

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/scratch"
)

const scratchPrefix = "ferro-scratch-"

// scratchFolders are where one executor keeps shuffle output, spills and plugins.
type scratchFolders []*scratch.Folder

func (w *Worker) scratchRoots() []string { return conf.LocalDir.GetOr(w.conf, []string{w.WorkDir}) }

// makeScratch returns the folders that it has made even when it fails, so that the caller can remove them.
func (w *Worker) makeScratch() (made scratchFolders, err error) {
	for _, root := range w.scratchRoots() {
		folder, err := scratch.Make(root, scratchPrefix)
		if err != nil {
			return made, fmt.Errorf("cannot make a scratch folder in %s: %w", root, err)
		}
		made = append(made, folder)
	}
	return made, nil
}

func (s scratchFolders) paths() (paths []string) {
	for _, folder := range s {
		paths = append(paths, folder.Path)
	}
	return paths
}

func (s scratchFolders) remove() {
	for _, folder := range s {
		_ = folder.Remove() // What stays is swept later.
	}
}

// keepTidy removes the scratch folders of killed workers and the logs of old applications, until ctx ends.
func (w *Worker) keepTidy(ctx context.Context) {
	for more := true; more; more = transport.Pause(ctx, conf.WorkerCleanupInterval.Get(w.conf)) {
		for _, root := range w.scratchRoots() {
			scratch.Sweep(root, scratchPrefix)
		}
		if conf.WorkerCleanup.Get(w.conf) {
			w.sweepLogs(time.Now().Add(-conf.WorkerCleanupTTL.Get(w.conf)))
		}
	}
}

// TemporaryWorkDir makes a work folder that remove deletes. If this process is killed first, a later call does.
func TemporaryWorkDir() (path string, remove func(), err error) {
	scratch.Sweep(os.TempDir(), scratchPrefix)
	folder, err := scratch.Make(os.TempDir(), scratchPrefix)
	if err != nil {
		return "", nil, err
	}
	return folder.Path, scratchFolders{folder}.remove, nil
}

func (w *Worker) sweepLogs(cutoff time.Time) {
	entries, _ := os.ReadDir(w.WorkDir) // A folder that cannot be read is reported when an executor needs it.
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), "app-") && !strings.HasPrefix(entry.Name(), "driver-") {
			continue
		}
		path := filepath.Join(w.WorkDir, entry.Name())
		state := w.State()
		inUse := slices.ContainsFunc(append(state.Executors, state.Finished...), func(e ExecutorInfo) bool {
			return e.AppID == entry.Name() && (e.Ended.IsZero() || e.Ended.After(cutoff))
		})
		if !inUse && !w.runsDriver(entry.Name()) && holdsOnlyOldLogs(path, cutoff) {
			if err := os.RemoveAll(path); err != nil {
				w.Log.Warnf("cannot remove old logs: %v", err)
			}
		}
	}
}

// holdsOnlyOldLogs reports whether dir has logs, all older than cutoff, and no other file. A folder of the user's whose
// name happens to start with "app-" therefore stays.
func holdsOnlyOldLogs(dir string, cutoff time.Time) bool {
	logs := 0
	err := filepath.Walk(dir, func(_ string, info os.FileInfo, err error) error {
		switch {
		case err != nil || info.IsDir() || info.Mode()&os.ModeSymlink != 0: // A driver's --files are links.
			return err
		case info.ModTime().After(cutoff) || info.Name() != "stdout" && info.Name() != "stderr":
			return os.ErrExist
		}
		logs++
		return nil
	})
	return err == nil && logs > 0
}
