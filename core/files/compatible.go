package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/commit"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/vfs"
)

// A save is compared with the names of a table's first files, and with the content of the first that is not empty.
const (
	comparedNames = 1000
	comparedFiles = 50
)

// mismatch says how a folder and a save differ. Each part goes on from "the folder" or "this save".
type mismatch struct{ folder, save string }

// checkCompatible refuses a save that keeps some of a folder's files if its layout, format or columns are not theirs.
func (s *System) checkCompatible(ctx context.Context, store vfs.Store, job Job) error {
	if job.Save.Mode != vfs.Append && job.Save.Mode != vfs.ReplaceFolders {
		return nil
	}
	found, err := commit.Read(ctx, store, func(view *commit.View) (*mismatch, error) {
		return s.compare(ctx, view, job)
	})
	if err != nil || found == nil {
		return err
	}
	format, options, _, _ := job.prepare() // Begin has checked it
	wayOut := `"mode=overwrite"`
	if len(options.PartitionBy) > 0 {
		wayOut += ` and "partitionOverwriteMode=static"`
	}
	return fmt.Errorf("%s: %s %s, but this save %s, and the two must not be mixed; save to another folder, "+
		"or give %s to replace all that is there", format.operation, job.Save.Dir, found.folder, found.save, wayOut)
}

func (s *System) compare(ctx context.Context, view *commit.View, job Job) (*mismatch, error) {
	names, err := tableFiles(ctx, view, job.Save.Dir)
	if err != nil {
		return nil, err
	}
	_, options, written, err := job.prepare()
	if err != nil {
		return nil, err
	}
	partitions, columns := job.columns(options)
	for _, name := range names {
		var folders []string
		for _, folder := range column.Folders(name) {
			folders = append(folders, folder.Name)
		}
		// Letter case counts here: zone=a and Zone=a would be two folders for one partition.
		if !slices.Equal(folders, partitions) {
			return &mismatch{describeLayout(folders), describeLayout(partitions)}, nil
		}
		if format := formatOfName(name); format != "" && format != job.Format {
			return formatMismatch(format, name, job.Format), nil
		}
	}
	for _, name := range names[:min(len(names), comparedFiles)] {
		file, err := view.Stat(ctx, job.Save.Dir+"/"+name)
		if err != nil {
			return nil, err
		}
		if file.Size > 0 && !file.Dir {
			return s.compareFile(ctx, file, newFiles{job.Output, options, written, columns})
		}
	}
	return nil, nil
}

// tableFiles returns the names of the first files that a reader of the folder would read.
func tableFiles(ctx context.Context, view *commit.View, dir string) (names []string, _ error) {
	if _, err := view.Stat(ctx, dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for name, err := range view.Walk(ctx, dir) {
		if err != nil {
			return nil, err
		}
		if isTableFile(name) && !view.Hides(dir+"/"+name) {
			names = append(names, name)
		}
		if len(names) == comparedNames {
			break
		}
	}
	return names, nil
}

func isTableFile(name string) bool {
	folders, base := path.Split(name)
	for folder := range strings.FieldsFuncSeq(folders, func(r rune) bool { return r == '/' }) {
		if !strings.Contains(folder, "=") || hidden(vfs.Info{Path: folder, Dir: true}) {
			return false
		}
	}
	return base != "" && !hidden(vfs.Info{Path: base})
}

// columns returns the names of the columns that become folders, and the columns that stay in the files.
func (out Output) columns(options *option.Set) (partitions []string, kept []column.Column) {
	// The errors are left out because Output.prepare has reported them.
	switch out.Format {
	case CSV:
		schema, _ := csv.NewSchema(column.Saving, out.Elem.Reflect, options)
		kept = schema.Columns
	case JSON:
		kept, _ = column.Saving.Columns(out.Elem.Reflect, "json")
	case Parquet:
		kept, _ = column.Saving.Columns(out.Elem.Reflect, "parquet")
	}
	for _, name := range options.PartitionBy {
		i, _ := column.Find(column.Names(kept), name)
		partitions = append(partitions, kept[i].Name)
		kept = slices.Delete(kept, i, i+1)
	}
	return partitions, kept
}

func describeLayout(partitions []string) string {
	if len(partitions) == 0 {
		return "has no partitionBy"
	}
	return "has partitionBy=" + strings.Join(partitions, ",")
}

// formatOfName returns the format that a file's extension stands for, or "" if it stands for none.
func formatOfName(name string) Format {
	if lines.Compressed(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".csv", ".tsv":
		return CSV
	case ".json", ".jsonl", ".ndjson":
		return JSON
	case ".parquet":
		return Parquet
	}
	return ""
}

func formatMismatch(found Format, name string, saved Format) *mismatch {
	words := map[Format]string{Text: "text", CSV: "CSV", JSON: "JSON", Parquet: "Parquet", Object: "object files"}
	return &mismatch{fmt.Sprintf("holds %s (%s)", words[found], path.Base(name)), "writes " + words[saved]}
}

// newFiles describes the files that a save is going to write.
type newFiles struct {
	Output
	options *option.Set
	layout  layout
	columns []column.Column
}

func (s *System) compareFile(ctx context.Context, file vfs.Info, saved newFiles) (*mismatch, error) {
	piece, err := s.openPiece(ctx, Piece{File: file, End: file.Size}, saved.options, &Stats{})
	if err != nil {
		return nil, err
	}
	defer piece.close()
	head := make([]byte, len(objectMagic))
	if _, err := piece.File.ReadAt(head, 0); err != nil && !endedEarly(err) {
		return nil, err
	}
	// Text, CSV and JSON cannot be told apart for sure, so without an extension their columns decide.
	found := cmp.Or(formatOfName(file.Path), Text)
	switch {
	case string(head) == objectMagic:
		found = Object
	case bytes.HasPrefix(head, []byte("PAR1")) && head[4] < ' ': // a line of text may start with PAR1 too
		found = Parquet
	case found == Text && (saved.Format == CSV || saved.Format == JSON):
		found = saved.Format
	}
	if found != saved.Format {
		return formatMismatch(found, file.Path, saved.Format), nil
	}
	return saved.compareColumns(piece)
}
