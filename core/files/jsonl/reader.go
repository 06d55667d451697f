package jsonl

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/scan"
)

// Parser decodes the texts of records as elements. It is for one goroutine.
type Parser struct {
	options *option.Set
	decode  decodeFunc
	folders []column.FolderField // those that no record of the file overrides
	in      Cursor
}

// NewParser is for records that come from no file. It reports why JSON cannot be read as elem.
func NewParser(elem reflect.Type, options *option.Set) (*Parser, error) {
	return newParser(elem, options, &Dialect{}, "", nil)
}

func newParser(elem reflect.Type, options *option.Set, dialect *Dialect, file string, mask scan.Mask) (*Parser, error) {
	p := &Parser{options: options}
	d := &decoders{options: options, dialect: dialect, building: map[reflect.Type]*decodeFunc{}}
	columns, err := column.Reading.Columns(elem, "json")
	hasMethod := column.Reading.IsJSON(elem)
	if !column.Reading.IsRecord(elem) || hasMethod && err != nil {
		p.decode, err = d.of(target{Type: elem})
		return p, err
	} else if err != nil {
		return nil, err
	}
	folders := make([]column.Setter, len(columns))
	for i, c := range columns {
		folders[i], err = column.FromFolder(file, c, options)
		if err != nil {
			return nil, err
		}
		if slices.Contains(dialect.FolderColumns, c.Name) {
			p.folders = append(p.folders, column.FolderField{Column: c, Set: folders[i]})
		}
	}
	if hasMethod {
		p.decode = withFolders(unmarshaler(elem), columns, folders)
		return p, nil
	}
	p.decode, err = d.object(columns, folders, mask)
	return p, err
}

// withFolders fills from the file's folders the columns that decode leaves zero.
func withFolders(decode decodeFunc, columns []column.Column, folders []column.Setter) decodeFunc {
	return func(in *Cursor, p unsafe.Pointer) error {
		err := decode(in, p)
		for i, set := range folders {
			if set != nil && column.Value(columns[i].Type, columns[i].At(p)).IsZero() {
				set(p)
			}
		}
		return err
	}
}

// Parse fills the zero element at p, whose strings may be parts of text. It returns io.EOF if text is blank, and a
// *column.Malformed if it is not one good record.
func (p *Parser) Parse(text string, element unsafe.Pointer) error {
	if isBlank(text) {
		return io.EOF
	}
	if !utf8.ValidString(text) && !p.options.KeepStrayBytes {
		return &column.Malformed{Text: text, Reason: "the record " + column.ErrNotUTF8.Error()}
	}
	p.in = Cursor{text: text}
	err := p.decode(&p.in, element)
	if err == nil && p.in.atEnd() {
		return nil
	}
	// Bad syntax is the better explanation, even if it comes after a value that does not fit.
	if syntax := checkSyntax(text); syntax != nil {
		err = syntax
	}
	bad := &column.Malformed{Text: text, Reason: err.Error(), Fatal: column.IsFatal(err)}
	if strings.Contains(text, "\x00") && 3*strings.Count(text, "\x00") > len(text) {
		bad.Reason += `; if the file is UTF-16, give "encoding=UTF-16LE" or "encoding=UTF-16BE"`
	}
	return bad
}

var errMoreAfter = errors.New("there is more after the record")

func checkSyntax(text string) error {
	in := Cursor{text: text}
	if err := in.skip(); err != nil || in.atEnd() {
		return err
	}
	return errMoreAfter
}

// Reader reads the records of one range of a file as elements.
type Reader struct {
	records
	parser *Parser
	text   string
}

// NewReader reads the lines that start in (start, end], or the whole of a document. It fills only the fields that
// mask needs.
func NewReader(
	elem reflect.Type, options *option.Set, source *lines.Source, d *Dialect, start, end int64, mask scan.Mask,
) (*Reader, error) {
	parser, err := newParser(elem, options, d, source.Name, mask)
	if err != nil {
		return nil, err
	}
	records, err := openRecords(source, d, start, end)
	return &Reader{records: records, parser: parser}, err
}

// Read fills the zero element at p. It returns io.EOF at the end, and a *column.Malformed for a bad record.
func (r *Reader) Read(p unsafe.Pointer) error {
	text, offset, err := r.next()
	if err != nil {
		return err
	}
	r.text = text
	err = r.parser.Parse(text, p)
	if err == nil {
		return nil
	}
	if bad, ok := errors.AsType[*column.Malformed](err); ok {
		bad.Offset = offset
		if spansLines(text) {
			bad.Reason += `; if the file is one array or its records span lines, give "multiLine=true"`
		}
	}
	return err
}

// spansLines reports whether a line seems to be the start of a longer value, or to hold several.
func spansLines(line string) bool {
	in := Cursor{text: line}
	err := in.skip()
	return err == nil && in.Peek() == '{' || errors.Is(err, errCutShort) && len(strings.Trim(line, whitespace)) == 1
}

// Text is the record that was read last.
func (r *Reader) Text() string { return r.text }

// Folders returns the columns that the file's column=value folders give to every record.
func (r *Reader) Folders() []column.FolderField { return r.parser.folders }
