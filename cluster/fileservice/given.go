package fileservice

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/files/vfs"
)

// Give lists the files of --files, including those inside its folders, and allows them for the catalog's lifetime.
func (c *Catalog) Give(paths []string) (given []*protocol.GivenFile, err error) {
	for _, root := range paths {
		root, err = filepath.Abs(root)
		if err != nil {
			return nil, err
		}
		given, err = c.give(given, root, filepath.Base(root), 0)
		if err != nil {
			return nil, fmt.Errorf("--files: %w", err)
		}
	}
	return given, nil
}

// maxDepth ends a walk that symbolic links lead in a circle.
const maxDepth = 32

func (c *Catalog) give(given []*protocol.GivenFile, path, name string, depth int) ([]*protocol.GivenFile, error) {
	ctx := context.Background()
	info, err := vfs.Local{}.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	stat, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	given = append(given, &protocol.GivenFile{
		File: fileOf(info), Name: []byte(name), Stamp: stampOf(stat), Mode: uint32(stat.Mode()),
	})
	if !info.Dir {
		c.change([]string{path}, nil, 1)
		return given, nil
	}
	if depth == maxDepth {
		return nil, fmt.Errorf("%s is too many folders deep", path)
	}
	entries, err := vfs.Local{}.List(ctx, path)
	for i := 0; i < len(entries) && err == nil; i++ {
		given, err = c.give(given, entries[i].Path, name+"/"+filepath.Base(entries[i].Path), depth+1)
	}
	return given, err
}

// Receive returns the paths of the files of --files, by base name. Unless this executor can open them all directly, it
// first copies them from the driver to dir.
func (f *FS) Receive(ctx context.Context, given []*protocol.GivenFile, dir string) (map[string]string, error) {
	mustCopy := slices.ContainsFunc(given, func(g *protocol.GivenFile) bool { return !Sees(string(g.File.Path), g.Stamp) })
	paths := map[string]string{}
	for _, g := range given {
		name, path := string(g.Name), string(g.File.Path)
		if mustCopy {
			path = filepath.Join(dir, name)
			if err := f.download(ctx, g, path); err != nil {
				return nil, fmt.Errorf("cannot copy %s, given with --files, from the driver: %w", name, err)
			}
		}
		if !strings.Contains(name, "/") {
			paths[name] = path
		}
	}
	return paths, nil
}

func (f *FS) download(ctx context.Context, g *protocol.GivenFile, path string) error {
	mode := fs.FileMode(g.Mode)
	if mode.IsDir() {
		return os.MkdirAll(path, 0o700)
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode.Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.NewSectionReader(newRemoteFile(ctx, f.driver, g.File), 0, g.File.Size))
	return errors.Join(err, out.Close())
}
