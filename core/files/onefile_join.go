package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet"
	"github.com/ferro/ferro/core/files/vfs"
	"github.com/ferro/ferro/core/files/xlsx"
)

// workbook can only be written by WriteFile. Its fragments are a sheet's rows.
const workbook Format = "Workbook"

func prepareWorkbookSave(elem *batch.Type, options *option.Set) (layout, error) {
	sheet, err := newSheet(elem, options)
	return layout{selfCompressed: true, start: func(w io.Writer) (encoder, error) {
		return recordEncoder{sheet.NewRowWriter(w), elem.Size}, nil
	}}, err
}

// newSheet gives a workbook the columns that CSV would have.
func newSheet(elem *batch.Type, options *option.Set) (*xlsx.Sheet, error) {
	schema, err := csv.NewSchema(column.Saving, elem.Reflect, options)
	if err != nil {
		return nil, err
	}
	return xlsx.NewSheet(schema.Columns, options)
}

// fragments is what the tasks of a WriteFile have written, in the RDD's order. As a reader it is all their bytes.
type fragments struct {
	save    vfs.Save
	parts   []Part // those that have not been opened
	current *os.File
}

// next opens the next fragment, or returns io.EOF. It deletes each, so that its space is free once it is closed.
func (f *fragments) next() (err error) {
	f.close()
	if len(f.parts) == 0 {
		return io.EOF
	}
	path := vfs.Local{}.DraftPath(f.save, f.parts[0].Files[0])
	f.parts = f.parts[1:]
	f.current, err = os.Open(path)
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// each calls use with every fragment that is left.
func (f *fragments) each(use func(*os.File) error) error {
	for len(f.parts) > 0 {
		if err := f.next(); err != nil {
			return err
		}
		if err := use(f.current); err != nil {
			return err
		}
	}
	return nil
}

func (f *fragments) close() {
	if f.current != nil {
		f.current.Close()
		f.current = nil
	}
}

func (f *fragments) Read(p []byte) (int, error) {
	for {
		if f.current != nil {
			if n, err := f.current.Read(p); !errors.Is(err, io.EOF) {
				return n, err
			}
		}
		if err := f.next(); err != nil {
			return 0, err
		}
	}
}

// A joiner writes a whole file, before compression and in UTF-8.
type joiner func(out io.Writer, whole oneFile, in *fragments) error

// cancellable fails once its context has ended.
type cancellable struct {
	ctx context.Context
	out io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	return c.out.Write(p)
}

func (w oneFile) write(ctx context.Context, file io.Writer, in *fragments) error {
	buffered := bufio.NewWriterSize(cancellable{ctx, file}, 256<<10)
	options := w.options
	if w.layout.selfCompressed {
		options = &option.Set{}
	}
	out, layers, err := textLayers(buffered, options)
	if err == nil {
		err = w.kind.join(out, w, in)
	}
	if err == nil {
		err = closeLayers(layers)
	}
	if err != nil {
		return err
	}
	return buffered.Flush()
}

func joinLines(out io.Writer, _ oneFile, in *fragments) error {
	_, err := io.Copy(out, in)
	return err
}

// joinCSV keeps the header of the first fragment that has one. A fragment of []string has none until it has a row.
func joinCSV(out io.Writer, whole oneFile, in *fragments) error {
	empty, err := whole.layout.empty()
	if err != nil {
		return err
	}
	if len(in.parts) == 0 {
		_, err := out.Write(empty)
		return err
	}
	headerLines := bytes.Count(empty, []byte("\n")) // a column's name may hold a newline
	if whole.options.Header {
		headerLines = max(headerLines, 1)
	}
	started, rows := false, bufio.NewReader(nil)
	return in.each(func(fragment *os.File) error {
		rows.Reset(fragment)
		for i := 0; started && i < headerLines; i++ {
			if _, err := rows.ReadBytes('\n'); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
		}
		n, err := io.Copy(out, rows)
		started = started || n > 0
		return err
	})
}

// joinJSONArray writes one array, with a record on each line.
func joinJSONArray(out io.Writer, _ oneFile, in *fragments) error {
	records, array := bufio.NewReaderSize(in, 64<<10), bufio.NewWriterSize(out, 64<<10)
	_ = array.WriteByte('[') // each later write repeats an error
	for separator := "\n"; ; separator = ",\n" {
		record, err := records.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			_, _ = array.WriteString("\n]\n")
			return array.Flush()
		} else if err != nil {
			return err
		}
		_, _ = array.WriteString(separator)
		if _, err := array.Write(record[:len(record)-1]); err != nil {
			return err
		}
	}
}

func joinWorkbook(out io.Writer, whole oneFile, in *fragments) error {
	sheet, err := newSheet(whole.elem, whole.options)
	if err != nil {
		return err
	}
	var rows int64
	for _, part := range in.parts {
		rows += part.Stats.Records
	}
	return sheet.Write(out, in, rows)
}

// joinParquet takes the schema from a file of no rows if there is no partition.
func joinParquet(out io.Writer, whole oneFile, in *fragments) error {
	if len(in.parts) == 0 {
		empty, err := whole.layout.empty()
		if err == nil {
			_, err = out.Write(empty)
		}
		return err
	}
	joined := parquet.NewJoiner(out)
	if err := in.each(joined.Add); err != nil {
		return err
	}
	return joined.Close()
}
