package parquet

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
)

// Joiner makes one file of several that Writers wrote with the same columns. It copies their pages without decoding
// any, and moves the offsets in their metadata.
type Joiner struct {
	file        output
	schema      []meta.Element // nil until the first file
	shownScales shownScales
}

// NewJoiner starts a file. At least one file must be added before Close.
func NewJoiner(out io.Writer) *Joiner {
	return &Joiner{file: output{out: out}, shownScales: shownScales{}}
}

// Add appends the row groups of a file.
func (j *Joiner) Add(source *os.File) (err error) {
	info, err := source.Stat()
	if err != nil {
		return err
	}
	f, err := Open(source, info.Size(), source.Name())
	if err != nil {
		return err
	}
	defer page.Catch(f.report(&err))
	if j.schema == nil {
		j.schema, err = f.footer.Schema, j.file.start()
	} else if !slices.Equal(j.schema, f.footer.Schema) {
		err = errors.New("two partitions were written with different Parquet schemas")
	}
	for _, leaf := range f.columns {
		j.shownScales.add(leaf.column, leaf.shownScale)
	}
	for i := 0; i < len(f.footer.RowGroups) && err == nil; i++ {
		err = j.copyGroup(f, f.footer.RowGroups[i])
	}
	return err
}

func (j *Joiner) copyGroup(f *File, group meta.RowGroup) error {
	chunks := make([]page.Flushed, len(group.Chunks))
	for i, chunk := range group.Chunks {
		shift := j.file.offset - chunk.Start()
		if _, err := io.Copy(&j.file, io.NewSectionReader(f.data, chunk.Start(), chunk.Size)); err != nil {
			return err
		}
		chunk.DataOffset += shift
		if chunk.DictionaryOffset > 0 {
			chunk.DictionaryOffset += shift
		}
		chunk.Physical, chunk.Path = f.columns[i].column.Physical, f.columns[i].column.Path
		pages := meta.DecodeOffsetIndex(f.data.Bytes(chunk.OffsetIndex))
		for p := range pages {
			pages[p].Offset += shift
		}
		chunks[i] = page.Flushed{
			Chunk: chunk, ColumnIndex: f.data.Bytes(chunk.ColumnIndex), OffsetIndex: meta.AppendOffsetIndex(nil, pages),
		}
	}
	j.file.addGroup(group.Rows, chunks)
	return nil
}

// Close writes the indexes and the footer.
func (j *Joiner) Close() error { return j.file.finish(j.schema, j.shownScales) }
