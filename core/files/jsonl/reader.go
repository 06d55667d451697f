package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

// lenient leaves encodings and repeated keys to this package, whose messages name the cure.
var lenient = jsontext.AllowInvalidUTF8(true)

// Check reports why JSON cannot be read as elem.
func Check(elem reflect.Type, options *option.Set) error {
	_, err := elementDecoder(elem, "", options)
	return err
}

func elementDecoder(elem reflect.Type, file string, options *option.Set) (decodeFunc, error) {
	d := &decoders{options: options, built: map[reflect.Type]*decodeFunc{}}
	columns, err := column.Reading.Columns(elem, "json")
	hasMethod := column.Reading.IsJSON(elem)
	if !column.Reading.IsRecord(elem) || hasMethod && err != nil {
		return d.of(elem)
	} else if err != nil {
		return nil, err
	}
	folders := make([]column.Setter, len(columns))
	for i, c := range columns {
		if folders[i], err = column.FromFolder(file, c, options); err != nil {
			return nil, err
		}
	}
	if hasMethod {
		return withFolders(unmarshaler(elem), columns, folders), nil
	}
	return d.object(columns, folders)
}

// withFolders fills from the file's folders the columns that decode leaves zero.
func withFolders(decode decodeFunc, columns []column.Column, folders []column.Setter) decodeFunc {
	return func(in *jsontext.Decoder, p unsafe.Pointer) error {
		err := decode(in, p)
		for i, set := range folders {
			if set != nil && column.Value(columns[i].Type, columns[i].At(p)).IsZero() {
				set(p)
			}
		}
		return err
	}
}

// Reader reads the records of one range of a file as elements.
type Reader struct {
	records
	options *option.Set
	decode  decodeFunc
	in      jsontext.Decoder
	buffer  bytes.Buffer
	text    string
}

// NewReader reads the lines that start in (start, end] or, with multiLine, the whole file.
func NewReader(elem reflect.Type, options *option.Set, source *lines.Source, start, end int64) (*Reader, error) {
	decode, err := elementDecoder(elem, source.Name, options)
	if err != nil {
		return nil, err
	}
	r := &Reader{options: options, decode: decode}
	if options.MultiLine {
		r.records, err = newDocument(source)
		return r, err
	}
	scanner, err := source.Scan(start, end)
	r.records = lineRecords{scanner}
	return r, err
}

// Read fills the zero element at p. It returns io.EOF at the end, and a *column.Malformed for a bad record.
func (r *Reader) Read(p unsafe.Pointer) error {
	text, offset, err := r.next()
	if err != nil {
		return err
	}
	if r.text = text; !utf8.ValidString(text) && !r.options.KeepStrayBytes {
		return &column.Malformed{Offset: offset, Text: strings.Clone(text), Reason: "the record " + column.ErrNotUTF8.Error()}
	}
	// The decoder reads a bytes.Buffer in place, and marks what it has read by writing to it.
	r.buffer.Reset()
	r.buffer.WriteString(text)
	r.in.Reset(&r.buffer, lenient, jsontext.AllowDuplicateNames(true))
	if err = r.decode(&r.in, p); err == nil {
		if strings.TrimLeft(text[r.in.InputOffset():], whitespace) == "" {
			return nil
		}
		err = errors.New("there is more after the record")
	}
	bad := &column.Malformed{
		Offset: offset, Text: strings.Clone(text), Reason: describe(err), Fatal: errors.Is(err, column.ErrAmbiguousDate),
	}
	if !r.options.MultiLine && looksLikeDocument(text, offset) {
		// Dropping the lines of an indented file would leave nothing, or scraps that happen to parse.
		bad.Fatal = offset <= maxMarkLength && len(strings.Trim(text, whitespace)) == 1
		bad.Reason += `; if the file is one array or its records span lines, give "multiLine=true"`
	}
	if strings.Contains(text, "\x00") {
		bad.Reason += `; if the file is UTF-16, give "encoding=UTF-16LE" or "encoding=UTF-16BE"`
	}
	return bad
}

// Text is the record that was read last. It lasts until the next is read.
func (r *Reader) Text() string { return r.text }

const (
	whitespace    = " \t\r\n"
	maxMarkLength = 3 // of a byte-order mark
)

func looksLikeDocument(line string, offset int64) bool {
	trimmed := strings.Trim(line, whitespace)
	return offset <= maxMarkLength && trimmed[0] == '[' || trimmed[0] == '"' || len(trimmed) == 1 ||
		strings.ContainsAny(trimmed[len(trimmed)-1:], "{[,")
}

func describe(err error) string {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "not JSON: the record is cut short"
	case ok && (strings.Contains(syntax.Err.Error(), "character 'N'") ||
		strings.Contains(syntax.Err.Error(), "character 'I'")):
		return fmt.Sprintf("not JSON: %v; NaN and Infinity must be in quotes", syntax.Err)
	case ok:
		return fmt.Sprintf("not JSON: %v", syntax.Err)
	}
	return err.Error()
}
