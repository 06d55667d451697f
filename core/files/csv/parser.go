package csv

import (
	"io"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
)

// Parser reads records that are given as strings, with no header.
type Parser struct{ reader *Reader }

// NewParser returns a Parser for one goroutine. Nothing is settled from the records, so that each is read on its own.
func (s *Schema) NewParser() (*Parser, error) {
	headerless := *s
	headerless.options = new(*s.options)
	headerless.options.Header = false
	o := s.options
	r, err := headerless.newReader(&Dialect{Sep: o.Sep, Comment: o.Comment, Escape: o.Escape, TrimLeft: o.TrimLeft}, "")
	if err != nil {
		return nil, err
	}
	r.maxSpan, r.scanner = lines.NoEnd, new(lines.Scanner)
	return &Parser{r}, nil
}

// Parse fills the zero element at p. It returns io.EOF if text is blank or a comment, and a *column.Malformed if it
// is not one good record.
func (p *Parser) Parse(text string, element unsafe.Pointer) error {
	r := p.reader
	if text == "" && r.keepsBlank {
		text = "\n"
	}
	*r.scanner, r.open = lines.ScanText(text), false
	if err := r.Read(element); err != nil {
		return err
	}
	if err := r.nextFilled(); err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		return &column.Malformed{Text: text, Reason: "there is more after the record"}
	}
	return nil
}
