package eventlog

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/status"
)

// Archive is the status.Catalog of a folder of logs, in which an application's id is the name of its file.
// It follows logs as they appear, grow and go. It is safe for concurrent use.
type Archive struct {
	dir      string
	settings *conf.Conf

	mu     sync.Mutex
	listed map[string]listing
	opened []*replay // the most recently used last
}

type listing struct {
	status.Entry
	size int64
}

// replay is a log and the store that it has been read into.
type replay struct {
	id   string
	file fs.FileInfo // as it was last seen; guarded by the archive

	mu     sync.Mutex
	reader Reader
	store  *status.Store
}

// OpenArchive checks that the folder can be read. Stores keep what the spark.ui.retained* settings say.
func OpenArchive(dir string, settings *conf.Conf) (*Archive, error) {
	dir, err := LocalPath(dir)
	if err != nil {
		return nil, err
	}
	a := &Archive{dir: dir, settings: settings}
	_, err = a.files()
	return a, err
}

func (a *Archive) files() ([]os.DirEntry, error) {
	files, err := os.ReadDir(a.dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder of event logs: %w", err)
	}
	return files, nil
}

// List implements status.Catalog.
func (a *Archive) List() ([]status.Entry, error) {
	files, err := a.files()
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	var entries []status.Entry
	listed := map[string]listing{}
	for _, file := range files {
		id, isLog := strings.CutSuffix(file.Name(), Extension)
		info := a.stat(id)
		if !isLog || info == nil {
			continue
		}
		known, ok := a.listed[id]
		if !ok || known.size != info.Size() || !known.Updated.Equal(info.ModTime()) {
			known = listing{a.describe(id, info), info.Size()}
		}
		listed[id], entries = known, append(entries, known.Entry)
	}
	a.listed = listed
	slices.SortFunc(entries, func(x, y status.Entry) int {
		return cmp.Or(y.Started.Compare(x.Started), cmp.Compare(x.ID, y.ID))
	})
	return entries, nil
}

func (a *Archive) path(id string) string { return filepath.Join(a.dir, id+Extension) }

// stat describes the log of that id. It returns nil unless that is a regular file directly in the folder.
func (a *Archive) stat(id string) fs.FileInfo {
	if id != filepath.Base(id) {
		return nil
	}
	if info, err := os.Stat(a.path(id)); err == nil && info.Mode().IsRegular() {
		return info
	}
	return nil
}

func (a *Archive) describe(id string, file fs.FileInfo) status.Entry {
	start, end, err := Peek(a.path(id))
	if err != nil {
		return status.Entry{ID: id, Updated: file.ModTime(), Problem: err.Error()}
	}
	return status.Entry{
		ID: id, Name: start.AppName, User: start.User, Started: start.Time, Ended: value(end).Time, Updated: file.ModTime(),
	}
}

// Open implements status.Catalog.
func (a *Archive) Open(id string) (status.View, error) {
	file := a.stat(id)
	if file == nil {
		return status.View{}, status.ErrUnknown
	}
	r := a.replayOf(id, file)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.reader.Replay(r.store); err != nil {
		return status.View{}, fmt.Errorf("cannot read %s: %w", file.Name(), err)
	}
	return status.View{Store: r.store, Now: r.reader.Latest, Lost: r.reader.Lost}, nil
}

func (a *Archive) replayOf(id string, file fs.FileInfo) *replay {
	a.mu.Lock()
	defer a.mu.Unlock()
	var r *replay
	if i := slices.IndexFunc(a.opened, func(r *replay) bool { return r.id == id }); i >= 0 {
		r = a.opened[i]
		a.opened = slices.Delete(a.opened, i, i+1)
	}
	if r == nil || !os.SameFile(r.file, file) || file.Size() < r.file.Size() {
		r = &replay{id: id, reader: Reader{Path: a.path(id)}, store: status.New(a.settings)}
	}
	r.file = file
	a.opened = append(a.opened, r)
	if len(a.opened) > conf.HistoryRetained.Get(a.settings) {
		a.opened = slices.Delete(a.opened, 0, 1)
	}
	return r
}
