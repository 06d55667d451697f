package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ferro/ferro/core/files/vfs"
)

// maxReads is how often a listing is tried while commits keep changing the folder.
const maxReads = 50

// Read calls list with a view of the store that leaves out what commit records hide.
// If a commit moved on meanwhile, the listing may hold parts of two tables, so list is called again.
func Read[T any](ctx context.Context, store vfs.Store, list func(*View) (T, error)) (result T, err error) {
	for range maxReads {
		view := &View{Store: store, folders: map[string]*folder{}, hidden: map[string]bool{}}
		result, err = list(view)
		if errors.Is(err, errMoving) {
			continue
		}
		changed := view.verify(ctx)
		if changed == nil || err != nil && !errors.Is(changed, errMoving) {
			return result, err
		}
		err = changed
		if !errors.Is(err, errMoving) {
			break
		}
	}
	var none T
	return none, err
}

// View is a store as readers see it: Stat and List leave out what commit records hide. It is for one goroutine.
type View struct {
	vfs.Store
	folders map[string]*folder // those whose markers have been seen
	hidden  map[string]bool    // by path
}

// folder is the state of a folder when the view first met it.
type folder struct {
	markers []vfs.Info
	record  *record // nil if there is none
}

// Stat takes a folder that holds only hidden files for one that does not exist.
// It reads no record for a file, so one that is named outright, and not by a pattern, is always seen.
func (v *View) Stat(ctx context.Context, at string) (vfs.Info, error) {
	info, err := v.Store.Stat(ctx, at)
	visible := !v.hidden[at]
	if err == nil && info.Dir {
		visible, err = v.isVisible(ctx, at)
	}
	if err == nil && !visible {
		return vfs.Info{}, &fs.PathError{Op: "stat", Path: at, Err: fs.ErrNotExist}
	}
	return info, err
}

// List implements vfs.FS.
func (v *View) List(ctx context.Context, dir string) ([]vfs.Info, error) {
	entries, err := v.Store.List(ctx, dir)
	if err != nil {
		return nil, err
	}
	if v.folders[dir] == nil {
		markers := slices.DeleteFunc(slices.Clone(entries), func(entry vfs.Info) bool {
			return !vfs.IsMarker(path.Base(entry.Path))
		})
		if err := v.meet(ctx, dir, markers); err != nil {
			return nil, err
		}
	}
	changing, err := v.isChanging(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := v.checkWhole(dir); err != nil || !changing {
		return entries, err
	}
	var shown []vfs.Info
	for _, entry := range entries {
		visible := !v.hidden[entry.Path]
		// A column=value folder whose files are all hidden adds no rows, so it need not be searched.
		if base := path.Base(entry.Path); entry.Dir && base[0] != '.' && !strings.Contains(base, "=") {
			visible, err = v.hasVisibleFile(ctx, entry.Path)
			if err != nil {
				return nil, err
			}
		}
		if visible {
			shown = append(shown, entry)
		}
	}
	return shown, nil
}

// Hides reports whether a record that the view has met hides the file.
func (v *View) Hides(file string) bool { return v.hidden[file] }

// meet notes a folder's markers, and reads its record.
func (v *View) meet(ctx context.Context, dir string, markers []vfs.Info) error {
	met := &folder{markers: markers}
	if file, found := findMarker(markers, vfs.RecordName); found {
		r, _, err := readRecord(ctx, v.Store, file)
		if err != nil {
			return err
		}
		met.record = &r
		v.hidden[file.Path] = true
		for _, name := range slices.Concat(vfs.Names(r.staged()), convert[string](r.Remove)) {
			v.hidden[dir+"/"+name] = true
		}
	}
	v.folders[dir] = met
	return nil
}

// isChanging reports whether the folder, or a table that it is a partition of, has a record.
func (v *View) isChanging(ctx context.Context, dir string) (changing bool, _ error) {
	for _, table := range append(enclosingTables(dir), dir) {
		if v.folders[table] == nil {
			markers, err := v.markers(ctx, table)
			if err == nil {
				err = v.meet(ctx, table, markers)
			}
			if err != nil {
				return false, err
			}
		}
		changing = changing || v.folders[table].record != nil
	}
	return changing, nil
}

// markers finds none in a folder that it may not look into, since a reader may have been given one partition alone.
func (v *View) markers(ctx context.Context, dir string) ([]vfs.Info, error) {
	markers, err := v.Markers(ctx, dir)
	if errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	return markers, err
}

// checkWhole refuses a folder that was left with old and new files and no record of which is which.
func (v *View) checkWhole(dir string) error {
	for _, table := range append(enclosingTables(dir), dir) {
		for _, marker := range v.folders[table].markers {
			if strings.HasPrefix(path.Base(marker.Path), vfs.IncompletePrefix) && !v.hidden[marker.Path] {
				return fmt.Errorf("%s is incomplete: a save was killed while it committed; overwrite it, "+
					"or delete %s to read what is there", table, marker.Path)
			}
		}
	}
	return nil
}

func (v *View) isVisible(ctx context.Context, dir string) (bool, error) {
	changing, err := v.isChanging(ctx, dir)
	if err != nil || !changing {
		return true, err
	}
	if own := v.folders[dir].record; own != nil && own.complete() {
		return true, nil
	}
	return v.hasVisibleFile(ctx, dir)
}

func (v *View) hasVisibleFile(ctx context.Context, dir string) (bool, error) {
	for name, err := range v.Walk(ctx, dir) {
		if err != nil || !strings.HasSuffix(name, "/") && !v.hidden[dir+"/"+name] {
			return err == nil, err
		}
	}
	return false, nil
}

// verify returns errMoving if the markers of a folder have changed since the view met it. Every step of a commit
// changes the record, and a whole commit changes the success marker.
func (v *View) verify(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelListings)
	for dir, met := range v.folders {
		if len(met.markers) == 0 && len(enclosingTables(dir)) > 0 {
			continue // a partition, for which its table's markers speak
		}
		group.Go(func() error {
			markers, err := v.markers(ctx, dir)
			if err == nil && !slices.EqualFunc(markers, met.markers, sameFile) {
				err = fmt.Errorf("%s: %w", dir, errMoving)
			}
			return err
		})
	}
	return group.Wait()
}

func sameFile(a, b vfs.Info) bool { return a.Version == b.Version && a.Modified == b.Modified }
