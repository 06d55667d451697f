package fileservice

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/swarm"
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

// filesAtOnce is how many files an executor copies together, so that small ones do not cost a round trip each.
const filesAtOnce = 8

// Receive returns the paths of the files of --files, by base name. Unless this executor can open them all directly, it
// first copies them to dir, from the driver or from other executors.
func Receive(
	ctx context.Context, copies *swarm.Copies, given []*protocol.GivenFile, dir string,
) (map[string]string, error) {
	mustCopy := slices.ContainsFunc(given, func(g *protocol.GivenFile) bool { return !Sees(string(g.File.Path), g.Stamp) })
	copying, ctx := errgroup.WithContext(ctx)
	copying.SetLimit(filesAtOnce)
	paths := map[string]string{}
	for _, g := range given {
		name, path := string(g.Name), string(g.File.Path)
		if mustCopy {
			path = filepath.Join(dir, name)
			copying.Go(func() error {
				if err := download(ctx, copies, g, path); err != nil {
					return fmt.Errorf("cannot copy %s, given with --files, from the driver: %w", name, err)
				}
				return nil
			})
		}
		if !strings.Contains(name, "/") {
			paths[name] = path
		}
	}
	return paths, copying.Wait()
}

func download(ctx context.Context, copies *swarm.Copies, g *protocol.GivenFile, path string) error {
	mode := fs.FileMode(g.Mode)
	if mode.IsDir() {
		return os.MkdirAll(path, 0o700)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := copies.Save(ctx, &protocol.Content{Kind: &protocol.Content_File{File: g.File}}, path); err != nil {
		return err
	}
	return os.Chmod(path, mode.Perm()|0o600)
}
