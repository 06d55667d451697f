package files

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/vfs"
)

// A Delta, Iceberg or Hudi table is Parquet files and a log that says which of them are current. Read without the log,
// it gives rows that have been replaced or deleted, so it is refused.

// mostTableProbes bounds the folders that are checked for one input. All the files of a table are in the table, so
// the first few folders are enough to show it.
const mostTableProbes = 8

// listInput lists an input's files, unless they are those of such a table.
func (s *System) listInput(ctx context.Context, in Input) ([]vfs.Info, error) {
	found, err := s.list(ctx, in.Dir, in.Path)
	written := join(anchor(in.Dir, in.Path))
	var folders []string
	switch {
	case err != nil: // an Iceberg table's folders make it fail
		folders = []string{written}
	case in.Format != Parquet || len(found) == 1 && found[0].Path == written:
		return found, nil // a single file is read as that file
	}
	for _, file := range found {
		folder := parentOf(file.Path)
		for strings.Contains(folder[len(parentOf(folder)):], "=") {
			folder = parentOf(folder)
		}
		if len(folders) < mostTableProbes && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	for _, folder := range folders {
		if root, kind := s.tableAround(ctx, folder); kind != "" {
			return nil, fmt.Errorf("%s is %s table, which ferro cannot read: its Parquet files also hold rows that have "+
				"been replaced or deleted; export it as plain Parquet first", root, kind)
		}
	}
	return found, err
}

// parentOf is path.Dir that leaves the two slashes of a scheme alone.
func parentOf(name string) string { return name[:max(strings.LastIndexByte(name, '/'), 0)] }

// tableAround returns the table that a folder is, or holds the data of. What cannot be looked at is no table.
func (s *System) tableAround(ctx context.Context, folder string) (root, kind string) {
	holder, err := s.holder(folder + "/")
	store, ok := holder.(vfs.Store) // a web server has no folders
	if err != nil || !ok {
		return "", ""
	}
	has := func(name string) bool {
		_, err := store.Stat(ctx, name)
		return err == nil
	}
	switch {
	case has(folder + "/_delta_log"):
		return folder, "a Delta"
	case has(folder+"/.hoodie") || has(folder+"/.hoodie_partition_metadata"):
		return folder, "a Hudi"
	}
	root = strings.TrimSuffix(folder, "/data")
	entries, _ := store.List(ctx, root+"/metadata")
	isMetadata := func(entry vfs.Info) bool { return strings.Contains(path.Base(entry.Path), ".metadata.json") }
	if slices.ContainsFunc(entries, isMetadata) {
		return root, "an Iceberg"
	}
	return "", ""
}
