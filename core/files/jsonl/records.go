package jsonl

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
)

// records cuts a file into the texts of its records.
type records interface {
	// next returns a text that is not blank and is never overwritten, or io.EOF.
	next() (text string, offset int64, err error)
	// Offset is how far into the file's text the reader has come.
	Offset() int64
}

// openRecords reads the lines that start in (start, end]. A document belongs wholly to its first range.
func openRecords(source *lines.Source, d *Dialect, start, end int64) (records, error) {
	switch {
	case start > 0 && d.Document:
		return lineRecords{Scanner: new(lines.ScanText(""))}, nil
	case start > 0 || end != lines.NoEnd && !d.Document:
		scanner, err := source.Scan(start, end)
		return lineRecords{scanner, d.Annotated}, err
	}
	scanner, err := source.Top()
	if err != nil || !d.Document {
		return lineRecords{scanner, d.Annotated}, err
	}
	return &document{source: source, in: scanner.Rest(), offset: scanner.Offset(), annotated: d.Annotated}, nil
}

type lineRecords struct {
	*lines.Scanner
	annotated bool
}

func (l lineRecords) next() (string, int64, error) {
	for l.More() {
		offset := l.Offset()
		if line, _, _ := l.Next(); !isBlank(line) && (!l.annotated || !isAnnotation(line)) {
			return line, offset, nil
		}
	}
	return "", 0, cmp.Or(l.Err(), io.EOF)
}

func isBlank(text string) bool {
	return text == "" || text[0] <= ' ' && strings.TrimLeft(text, whitespace) == ""
}

// document streams the values of a file, and the elements of those that are arrays.
type document struct {
	source *lines.Source
	in     io.Reader
	ended  bool   // in has no more
	text   string // read from in, and not yet returned
	offset int64  // of text
	place  place

	annotated bool
}

// place is where a document's text starts.
type place int

const (
	betweenValues place = iota
	afterOpening
	afterElement
	afterComma
)

func (d *document) Offset() int64 { return d.offset }

func (d *document) next() (string, int64, error) {
	for {
		in := Cursor{text: d.text}
		start, place, err := d.step(&in)
		// A number that ends with the text may go on in the next block.
		if !d.ended && (errors.Is(err, errCutShort) || err == nil && in.at == len(d.text) || errors.Is(err, io.EOF)) {
			if err := d.readMore(); err != nil {
				return "", 0, err
			}
			continue
		}
		if isSyntax(err) { // this is fatal, since nothing shows where the next record starts
			return "", 0, &column.Malformed{Offset: d.offset + int64(in.at), Reason: err.Error(), Fatal: true}
		} else if err != nil {
			return "", 0, err
		}
		record, offset := d.text[start:in.at], d.offset+int64(start)
		d.text, d.offset, d.place = d.text[in.at:], d.offset+int64(in.at), place
		if record != "" {
			return record, offset, nil
		}
	}
}

// step passes one record, and returns where it starts, or one bracket or comma, and returns where that ends.
func (d *document) step(in *Cursor) (start int, after place, err error) {
	switch first := in.Peek(); {
	case d.place == betweenValues && in.atEnd():
		return 0, 0, io.EOF
	case d.place == betweenValues && d.annotated && (first == '/' || first == '`'):
		rest := in.text[in.at:]
		if lineLength(rest) < len(rest) && !isAnnotation(rest) {
			return 0, 0, in.unexpected("a value")
		}
		in.at += lineLength(rest)
		return in.at, betweenValues, nil
	case d.place == betweenValues && first == '[':
		after = afterOpening
	case (d.place == afterOpening || d.place == afterElement) && first == ']':
		after = betweenValues
	case d.place == afterElement && first == ',':
		after = afterComma
	case d.place == afterElement:
		return 0, 0, in.unexpected("a comma or ']'")
	case d.place == afterComma && first == ']':
		return 0, 0, syntaxError("a comma may not come before ']'")
	case d.place == betweenValues:
		start = in.at
		return start, betweenValues, in.skip()
	default:
		start = in.at
		return start, afterElement, in.skip()
	}
	in.at++
	return in.at, after, nil
}

// readMore at least doubles the text, so that a large record is not scanned many times.
func (d *document) readMore() error {
	const least, most = 4 << 10, 256 << 10 // a small file gets a small block
	rest := strings.TrimLeft(d.text, whitespace)
	d.offset += int64(len(d.text) - len(rest))
	if len(rest) > d.source.MaxLine {
		return fmt.Errorf("%s: the record at byte %d is longer than %d bytes; raise ferro.files.maxRecordSize",
			d.source.Name, d.offset, d.source.MaxLine)
	}
	size := min(max(int(min(d.offset, most)), least, len(rest)), d.source.MaxLine+1-len(rest))
	block := make([]byte, len(rest)+size)
	n := copy(block, rest)
	for n < len(block) && !d.ended {
		read, err := d.in.Read(block[n:])
		n, d.ended = n+read, err == io.EOF
		if err != nil && !d.ended {
			return err
		}
	}
	d.text = unsafe.String(unsafe.SliceData(block), n)
	return nil
}
