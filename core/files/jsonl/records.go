package jsonl

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
)

// records cuts a file into the texts of its records.
type records interface {
	// next returns a text that is not blank and lasts until the next call, or io.EOF.
	next() (text string, offset int64, err error)
	// Offset is how far into the file's text the reader has come.
	Offset() int64
}

type lineRecords struct{ *lines.Scanner }

func (l lineRecords) next() (string, int64, error) {
	for l.More() {
		offset := l.Offset()
		if line, _, _ := l.Next(); line != "" && (line[0] > ' ' || strings.TrimLeft(line, whitespace) != "") {
			return line, offset, nil
		}
	}
	if err := l.Err(); err != nil {
		return "", 0, err
	}
	return "", 0, io.EOF
}

// document streams the values of a file, and the elements of those that are arrays.
type document struct {
	source *lines.Source
	text   io.Reader
	in     *jsontext.Decoder
	read   int64 // bytes handed to the decoder
	start  int64 // of the current record
}

func newDocument(source *lines.Source) (*document, error) {
	text, err := source.Text()
	d := &document{source: source, text: text}
	d.in = jsontext.NewDecoder(d, lenient, jsontext.AllowDuplicateNames(true))
	return d, err
}

// Read stops the decoder from buffering a record of any size.
func (d *document) Read(p []byte) (int, error) {
	if d.read-d.start > int64(d.source.MaxLine) {
		return 0, fmt.Errorf("%s: the record at byte %d is longer than %d bytes; raise ferro.files.maxRecordSize",
			d.source.Name, d.start, d.source.MaxLine)
	}
	n, err := d.text.Read(p)
	d.read += int64(n)
	return n, err
}

func (d *document) Offset() int64 { return d.in.InputOffset() }

func (d *document) next() (string, int64, error) {
	d.start = d.in.InputOffset()
	for kind := d.in.PeekKind(); kind == '[' && d.in.StackDepth() == 0 || kind == ']'; kind = d.in.PeekKind() {
		if _, err := d.in.ReadToken(); err != nil {
			return "", 0, d.explain(err)
		}
	}
	raw, err := d.in.ReadValue()
	if err != nil {
		return "", 0, d.explain(err)
	}
	return unsafe.String(unsafe.SliceData(raw), len(raw)), d.source.TextOffset(d.in.InputOffset() - int64(len(raw))), nil
}

// explain makes bad syntax fatal, since nothing shows where the next record starts.
func (d *document) explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &column.Malformed{Offset: d.source.TextOffset(syntax.ByteOffset), Reason: describe(err), Fatal: true}
	}
	if cause := errors.Unwrap(err); cause != nil {
		return cause
	}
	return err
}
