package parquet

import (
	"io"
	"reflect"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
)

// Compressions are the values of the compression option, the default first.
var Compressions = []string{"snappy", "zstd", "gzip", "none"}

var codecs = map[string]meta.Codec{
	"": meta.Snappy, "snappy": meta.Snappy, "zstd": meta.Zstd, "gzip": meta.Gzip, "none": meta.Uncompressed,
}

const (
	// A row group ends at either of these. It is held in memory, and is the least that a reading task can take.
	groupRows  = 512 << 10
	groupBytes = 32 << 20
	// maxStepBytes keeps pages small when rows are large, since a page ends only between steps.
	maxStepBytes = 1 << 20
)

// Writer writes elements as the rows of one file.
type Writer struct {
	file      output
	rowType   *batch.Type
	schema    *schemaBuilder
	shred     shredder
	groupRows int64
}

// Check reports why Parquet cannot hold the columns.
func Check(columns []column.Column, options *option.Set) error {
	_, err := newSchemaBuilder(column.Saving, options).root(columns)
	return err
}

// CheckReading reports why no Parquet file could be read as elem.
func CheckReading(elem reflect.Type, options *option.Set) error {
	columns, err := column.Reading.Columns(elem, tagName)
	if err == nil {
		_, err = newSchemaBuilder(column.Reading, options).root(columns)
	}
	return err
}

// NewWriter starts a file with the given columns of elem.
func NewWriter(out io.Writer, elem reflect.Type, columns []column.Column, options *option.Set) (*Writer, error) {
	w := &Writer{file: output{out: out}, rowType: batch.TypeOf(elem), schema: newSchemaBuilder(column.Saving, options)}
	var err error
	w.shred, err = w.schema.root(columns)
	if err != nil {
		return nil, err
	}
	scratch := &page.Scratch{}
	for _, c := range w.schema.columns {
		c.pages = page.NewWriter(&c.Column, codecs[options.Compression], scratch)
	}
	return w, w.file.start()
}

// Encode adds a batch, and keeps no hold on it.
func (w *Writer) Encode(elements batch.Slice) error { return w.encode(w.rowType.Column(elements)) }

func (w *Writer) encode(rows batch.Column) error {
	if rows.Len > 1 && w.rowType.Bytes(rows) > maxStepBytes {
		if err := w.encode(rows.Sub(0, rows.Len/2)); err != nil {
			return err
		}
		return w.encode(rows.Sub(rows.Len/2, rows.Len))
	}
	if err := w.shred(entries{rows: rows.Len, values: rows}); err != nil {
		return err
	}
	w.groupRows += int64(rows.Len)
	if w.groupRows >= groupRows || w.Buffered() >= groupBytes {
		return w.Flush()
	}
	return nil
}

// Buffered is roughly the memory that Flush would free.
func (w *Writer) Buffered() (bytes int64) {
	for _, c := range w.schema.columns {
		bytes += c.pages.Buffered()
	}
	return bytes
}

// Flush ends the current row group, and writes it.
func (w *Writer) Flush() error {
	if w.groupRows == 0 {
		return nil
	}
	chunks := make([]page.Flushed, len(w.schema.columns))
	for i, c := range w.schema.columns {
		var err error
		chunks[i], err = c.pages.Flush(&w.file, w.file.offset)
		if err != nil {
			return err
		}
	}
	w.file.addGroup(w.groupRows, chunks)
	w.groupRows = 0
	return nil
}

// Close writes the last row group, the page indexes and the footer.
func (w *Writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	scales := shownScales{}
	for _, c := range w.schema.columns {
		scales.add(&c.Column, c.shownScale)
	}
	return w.file.finish(w.schema.elements, scales)
}
