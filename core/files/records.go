package files

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/csv"
	"github.com/ferro/ferro/core/files/option"
)

// maxBatchText ends a batch of large records early.
const maxBatchText = 1 << 20

// recordReader reads a format in which one record can be bad while the rest are good.
type recordReader interface {
	// Read fills the zero element at p. It returns io.EOF at the end, and a *column.Malformed for a bad record.
	Read(p unsafe.Pointer) error
	// Offset is how far into the file's text the reader has come.
	Offset() int64
}

// runReader is a recordReader with a faster way through ordinary records.
type runReader interface {
	// ReadRun fills up to room zero elements, and returns how many: 0 if the next record is one for Read.
	ReadRun(elements unsafe.Pointer, room int) int
}

// folderReader is a recordReader that takes some columns from the file's column=value folders.
type folderReader interface {
	Folders() []column.FolderField
}

type recordOpener func(piece *openPiece) (recordReader, error)

// recordFormat checks an element type, and returns what opens each piece.
type recordFormat func(elem *batch.Type, options *option.Set) (recordOpener, error)

// accepted reads the format's good records.
func (f recordFormat) accepted(elem *batch.Type, options *option.Set) (opener, error) {
	return f.prepare(elem, options, func(r *records) decoder { return decoderFunc(r.decodeGood) })
}

// rejected reads the format's bad records.
func (f recordFormat) rejected(elem *batch.Type, options *option.Set) (opener, error) {
	return f.prepare(elem, options, func(r *records) decoder { return decoderFunc(r.decodeBad) })
}

func (f recordFormat) prepare(elem *batch.Type, options *option.Set, choose func(*records) decoder) (opener, error) {
	open, err := f(elem, options)
	return func(piece *openPiece) (decoder, error) {
		reader, err := open(piece)
		if err != nil {
			return nil, piece.locate(err)
		}
		if folders, ok := reader.(folderReader); ok && piece.isRuledOut(elem, folders.Folders()) {
			return decoderFunc(func(batch.Slice) (int, error) { return 0, nil }), nil
		}
		readRun := func(unsafe.Pointer, int) int { return 0 }
		if runs, ok := reader.(runReader); ok {
			readRun = runs.ReadRun
		}
		return choose(&records{reader: reader, readRun: readRun, piece: piece, elem: elem, drop: options.DropMalformed}), nil
	}, err
}

// isRuledOut reports whether a folder's value fails the job's bounds, so that no row of the file matters.
func (p *openPiece) isRuledOut(elem *batch.Type, folders []column.FolderField) bool {
	for _, folder := range folders {
		if len(p.scan.Bounds) == 0 || column.Reading.MayCall(elem.Reflect) { // a method may have effects
			return false
		}
		row := elem.Make(1).Data
		folder.Set(row)
		if p.scan.Rejects(elem.Reflect, row, folder.Offset, folder.Type) {
			if p.start == 0 {
				p.skipped.Files++
			}
			return true
		}
	}
	return false
}

type records struct {
	reader         recordReader
	readRun        func(elements unsafe.Pointer, room int) int
	piece          *openPiece
	elem           *batch.Type
	drop           bool
	started, ended bool
}

func (r *records) decodeGood(dst batch.Slice) (int, error) {
	if r.ended { // clearing a whole batch again would take longer than reading a small file
		return 0, nil
	}
	if !r.started { // and so would clearing more of the first batch than the file is likely to fill
		const shortRecord = 8
		dst.Len, r.started = int(min(int64(dst.Len), r.piece.Size/shortRecord+1)), true
	}
	column.Clear(r.elem.Reflect, dst.Data, dst.Len)
	size, limit := r.elem.Size, r.reader.Offset()+maxBatchText
	n := 0
	for n < dst.Len && (n == 0 || r.reader.Offset() < limit) {
		p := unsafe.Add(dst.Data, uintptr(n)*size)
		if run := r.readRun(p, dst.Len-n); run > 0 {
			n += run
			continue
		}
		switch err := r.reader.Read(p); {
		case err == nil:
			n++
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a failure
			r.ended = true
			return n, nil
		case r.drop && droppable(err) != nil:
			r.piece.stats.Dropped++
			column.Clear(r.elem.Reflect, p, 1)
		default:
			return 0, r.piece.locate(err)
		}
	}
	return n, nil
}

func (r *records) decodeBad(dst batch.Slice) (int, error) {
	scratch, rejects := r.elem.Make(1).Data, batch.As[BadRecord](dst)[:0]
	for size := 0; len(rejects) < dst.Len && size < maxBatchText; {
		column.Clear(r.elem.Reflect, scratch, 1)
		if r.readRun(scratch, 1) > 0 {
			continue
		}
		err := r.reader.Read(scratch)
		if err == nil {
			continue
		} else if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure
			break
		}
		bad := droppable(err)
		if bad == nil {
			return 0, r.piece.locate(err)
		}
		line, err := r.piece.LineAt(bad.Offset)
		if err != nil {
			return 0, err
		}
		// Rejects are far apart, so each would pin a block of its own.
		rejects = append(rejects, BadRecord{r.piece.Name, line, strings.Clone(bad.Text), bad.Reason})
		size += len(bad.Text)
	}
	return len(rejects), nil
}

func droppable(err error) *column.Malformed {
	if bad, ok := errors.AsType[*column.Malformed](err); ok && !bad.Fatal {
		return bad
	}
	return nil
}

// locate gives a bad record's error its file, line and text.
func (p *openPiece) locate(err error) error {
	bad, ok := errors.AsType[*column.Malformed](err)
	if !ok {
		return err
	}
	if bad.Row > 0 {
		return explainBad(fmt.Sprintf("%s: row %d", p.Name, bad.Row), bad)
	}
	line, err := p.LineAt(bad.Offset)
	if err != nil {
		return err
	}
	return explainBad(fmt.Sprintf("%s:%d", p.Name, line), bad)
}

// explainBad is the error for a bad record at a place.
func explainBad(place string, bad *column.Malformed) error {
	message := place + ": " + bad.Reason
	if bad.Text != "" {
		message += "\n    " + printable(column.Excerpt(bad.Text))
	}
	if !bad.Fatal {
		message += "\n" + `"mode=DROPMALFORMED" skips such records`
	}
	return badRecordError(message)
}

// badRecordError says where a record is, and why it does not fit the element type.
type badRecordError string

func (e badRecordError) Error() string { return string(e) }

// IsBadRecord reports whether an error of reading or parsing is about a record that does not fit the element type.
func IsBadRecord(err error) bool {
	_, ok := errors.AsType[badRecordError](err)
	return ok
}

// printable keeps a file's control characters away from the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return '·'
		}
		return r
	}, text)
}

// recordWriter writes a format an element at a time.
type recordWriter interface {
	Write(p unsafe.Pointer) error
	Close() error
}

type recordEncoder struct {
	recordWriter
	size uintptr
}

func (e recordEncoder) Encode(elements batch.Slice) error {
	for i := range uintptr(elements.Len) {
		if err := e.Write(unsafe.Add(elements.Data, i*e.size)); err != nil {
			return err
		}
	}
	return nil
}

// guarded counts the cells that the encoder has guarded against a spreadsheet.
func guarded(e encoder) int64 {
	if records, ok := e.(recordEncoder); ok {
		if writer, ok := records.recordWriter.(*csv.Writer); ok {
			return writer.Guarded()
		}
	}
	return 0
}
