package csv

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
)

// records reads whole records from a scanner that stands at the start of one.
type records struct {
	tokenizer
	scanner *lines.Scanner
	maxSpan int64  // bytes in a record of several lines
	offset  int64  // of the current record
	raw     string // its text
}

// next reads the next record that starts in the scanner's range, or returns io.EOF. A blank line is a record.
func (r *records) next() error {
	for r.scanner.More() {
		r.offset = r.scanner.Offset()
		line, ending, _ := r.scanner.Next()
		if r.isComment(line) {
			continue
		}
		r.raw = line
		r.feed(line, ending)
		if r.open {
			return r.finish(ending)
		}
		return nil
	}
	return cmp.Or(r.scanner.Err(), io.EOF)
}

// nextFilled skips records whose cells are all empty, as spreadsheets leave them.
func (r *records) nextFilled() error {
	for {
		if err := r.next(); err != nil || !r.blank() {
			return err
		}
	}
}

// finish reads the further lines of a record that has a newline in quotes.
func (r *records) finish(ending string) error {
	var raw strings.Builder
	raw.WriteString(r.raw)
	for r.open {
		if r.scanner.Offset()-r.offset > r.maxSpan {
			return r.fatal(spanReason(r.maxSpan))
		}
		raw.WriteString(ending)
		line, next, ok := r.scanner.Next()
		if err := r.scanner.Err(); err != nil {
			return err
		} else if !ok {
			return r.fatal(`a quote opens here and is never closed; if quotes are ordinary text in this file, give "quote="`)
		}
		raw.WriteString(line)
		r.feed(line, next)
		ending = next
	}
	r.raw = raw.String()
	return nil
}

func spanReason(limit int64) string {
	cure := `give "multiLine=true", which reads each file in one task`
	if limit != maxCutSpan {
		cure = "raise ferro.files.maxRecordSize"
	}
	return fmt.Sprintf("a quote is still open after %d bytes of one record; if it is closed later, %s", limit, cure)
}

func (r *records) blank() bool {
	for i, cell := range r.cells {
		if cell != "" && cell[0] > ' ' || strings.Trim(cell, " \t") != "" || r.quoted[i] {
			return false
		}
	}
	return true
}

func (r *records) malformed(format string, args ...any) *column.Malformed {
	return &column.Malformed{Offset: r.offset, Text: r.raw, Reason: fmt.Sprintf(format, args...)}
}

func (r *records) fatal(reason string) error {
	return &column.Malformed{Offset: r.offset, Text: r.raw, Reason: reason, Fatal: true}
}

// checkSyntax reports a record that has too many cells, or text after a closing quote.
func (r *records) checkSyntax() error {
	if len(r.cells) > maxCells {
		return r.malformed("the record has more than %d cells", maxCells)
	}
	if r.stray == 0 {
		return nil
	}
	advice := `a quote inside quotes is written twice, or, if quotes are ordinary text in this file, give "quote="`
	if r.Escape == r.Quote && strings.Contains(r.raw, `\`+string(r.Quote)) {
		advice = "if a backslash escapes quotes, as Spark writes them, give `escape=\\`"
	}
	return r.malformed("cell %d has text after its closing quote; %s", r.stray, advice)
}
