package vfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Walk does not follow links, except where dir itself is one. It yields a folder after what is in it.
func (Local) Walk(_ context.Context, dir string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) { walk(dir, "", yield) }
}

func walk(root, folder string, yield func(string, error) bool) bool {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist) || yield("", err)
	}
	for _, entry := range entries {
		name := folder + entry.Name()
		if strings.HasPrefix(entry.Name(), stagingPrefix) {
			continue
		}
		if entry.IsDir() {
			name += "/"
			if !walk(root, name, yield) {
				return false
			}
		}
		if !yield(name, nil) {
			return false
		}
	}
	return true
}

// Markers implements Store.
func (Local) Markers(_ context.Context, dir string) (markers []Info, _ error) {
	for _, name := range []string{SuccessMarker, RecordName} {
		path := filepath.Join(dir, name)
		if stat, err := os.Stat(path); err == nil {
			markers = append(markers, describe(path, stat))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return markers, nil
}

// WriteRecord holds a lock on the folder while it compares and replaces.
func (Local) WriteRecord(_ context.Context, dir string, previous, next []byte) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	_ = flock(folder, syscall.LOCK_EX) // a file system without locks still has the comparison
	path := filepath.Join(dir, RecordName)
	present, err := os.ReadFile(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
	case !bytes.Equal(present, previous):
		err = ErrConflict
	case next == nil:
		err = os.Remove(path)
	default:
		err = replaceFile(path, next)
	}
	if err != nil {
		return err
	}
	return syncFolder(dir)
}

// replaceFile writes beside the file and renames. The temporary name is fixed, so what a killed driver leaves there is
// overwritten by the next.
func replaceFile(path string, content []byte) error {
	temporary := filepath.Join(filepath.Dir(path), stagingPrefix+filepath.Base(path))
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NOFOLLOW, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	err = errors.Join(err, f.Sync(), f.Close())
	if err != nil {
		os.Remove(temporary)
		return err
	}
	return os.Rename(temporary, path)
}

// Publish refuses to replace a partition that is a link, since that would delete files outside the folder.
func (l Local) Publish(_ context.Context, save Save, files []Staged) error {
	for _, folder := range foldersOf(Names(files)) {
		if _, err := os.Readlink(filepath.Join(save.Dir, folder)); err == nil && save.Mode != Append {
			return fmt.Errorf("will not overwrite %s/%s: it is a symbolic link", save.Dir, folder)
		}
	}
	return l.moveDrafts(save, files, save.Dir)
}

func (l Local) moveDrafts(save Save, files []Staged, dir string) error {
	for _, file := range files {
		to := filepath.Join(dir, file.Name)
		err := os.MkdirAll(filepath.Dir(to), 0o777)
		if err == nil {
			err = os.Rename(l.DraftPath(save, file), to)
		}
		if err != nil {
			return fmt.Errorf("cannot save to %s: %w", save.Dir, err)
		}
	}
	return syncFolders(dir, Names(files))
}

// Withdraw deletes the drafts first. A driver that is still moving them then fails.
func (l Local) Withdraw(ctx context.Context, save Save, files []Staged) error {
	for home := save.Dir; ; home = filepath.Dir(home) {
		save.Staging = filepath.Join(home, stagingPrefix+save.ID)
		if stat, err := os.Lstat(save.Staging); err == nil && stat.IsDir() {
			for _, file := range files {
				if err := os.Remove(l.DraftPath(save, file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
		}
		if home == filepath.Dir(home) {
			return l.Remove(ctx, save.Dir, Names(files))
		}
	}
}

// Remove also deletes the folders that it leaves empty, and keeps any folder that is not.
// It follows no link out of dir, because the names may come from a record that somebody else wrote.
func (Local) Remove(_ context.Context, dir string, names []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if strings.HasSuffix(name, "/") || !exists(filepath.Join(dir, name)) {
			continue
		}
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot delete %s/%s: %w", dir, name, cause(err))
		}
	}
	for _, folder := range slices.Backward(foldersOf(names)) {
		if stat, err := root.Lstat(folder); err == nil && stat.IsDir() {
			_ = root.Remove(folder) // it fails unless the folder is empty
		}
	}
	return syncFolders(dir, names)
}

// MarkSuccess implements Store.
func (Local) MarkSuccess(_ context.Context, dir string) error {
	if err := os.WriteFile(filepath.Join(dir, SuccessMarker), nil, 0o666); err != nil {
		return err
	}
	return syncFolder(dir)
}

// MoveIn implements FolderMover.
func (l Local) MoveIn(ctx context.Context, save Save, files []Staged) (bool, error) {
	if exists(save.Dir) {
		return false, nil
	}
	fresh, err := l.layOut(ctx, save, files)
	if err != nil {
		return false, err
	}
	if err := os.MkdirAll(filepath.Dir(save.Dir), 0o777); err != nil {
		return false, err
	}
	err = os.Rename(fresh, save.Dir)
	if err == nil {
		return true, syncUpTo(save, save.Dir)
	}
	if !exists(save.Dir) {
		return false, err
	}
	// Another save has made the folder meanwhile.
	for _, file := range files {
		if err := os.Rename(filepath.Join(fresh, file.Name), l.DraftPath(save, file)); err != nil {
			return false, err
		}
	}
	return false, os.RemoveAll(fresh)
}

// Swap leaves the old folder in staging, for Discard.
func (l Local) Swap(ctx context.Context, save Save, files []Staged) error {
	fresh, err := l.layOut(ctx, save, files)
	if err != nil {
		return err
	}
	if err := exchange(fresh, save.Dir); err != nil {
		return fmt.Errorf("cannot replace %s: %w", save.Dir, err)
	}
	return syncUpTo(save, save.Dir)
}

// layOut builds the complete folder in staging, and returns its path.
func (l Local) layOut(ctx context.Context, save Save, files []Staged) (string, error) {
	fresh := filepath.Join(save.Staging, "new")
	if err := os.Mkdir(fresh, 0o777); err != nil {
		return "", fmt.Errorf("cannot save to %s: %w", save.Dir, err)
	}
	if err := l.moveDrafts(save, files, fresh); err != nil {
		return "", err
	}
	return fresh, l.MarkSuccess(ctx, fresh)
}

// PublishFile keeps the permissions of a file that it replaces.
func (l Local) PublishFile(_ context.Context, save Save, file Staged) error {
	from, to := l.DraftPath(save, file), filepath.Join(save.Dir, file.Name)
	if err := os.MkdirAll(save.Dir, 0o777); err != nil {
		return err
	}
	if save.Mode == NewFile {
		// A link fails if the name is taken, where a rename would replace it. Not every file system has links.
		if os.Link(from, to) == nil {
			return syncUpTo(save, to)
		} else if exists(to) {
			return FileExistsError(to)
		}
	}
	if old, err := os.Stat(to); err == nil {
		if err := os.Chmod(from, old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := os.Rename(from, to); err != nil {
		return fmt.Errorf("cannot write %s: %w", to, cause(err))
	}
	return syncUpTo(save, to)
}

// Names returns the name of each file.
func Names(files []Staged) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	return names
}

// foldersOf returns the folders above the names, outer ones first.
func foldersOf(names []string) []string {
	folders := map[string]bool{}
	for _, name := range names {
		for folder := filepath.Dir(name); folder != "." && !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// syncFolders makes the creation or removal of the names durable.
func syncFolders(dir string, names []string) error {
	for _, folder := range append(foldersOf(names), ".") {
		if err := syncFolder(filepath.Join(dir, folder)); err != nil {
			return err
		}
	}
	return nil
}

// syncUpTo makes a new path durable, with the folders that were made for it below the staging folder's parent.
func syncUpTo(save Save, path string) error {
	for len(path) > len(filepath.Dir(save.Staging)) {
		path = filepath.Dir(path)
		if err := syncFolder(path); err != nil {
			return err
		}
	}
	return nil
}

// syncFolder passes over a folder that is gone or cannot be read, and a file system that cannot sync folders.
func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return nil //nolint:nilerr // as said above
	}
	defer folder.Close()
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}
