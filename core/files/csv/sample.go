package csv

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

// A sample is the first rows of a file, up to a number of rows and of bytes. A file whose first row names the columns
// needs only a few, which matters in a folder of many small files.
const (
	fewRows     = 10
	sampleRows  = 100
	sampleBytes = 1 << 20
)

// commonSeparators are tried in this order.
var commonSeparators = []string{",", ";", "\t", "|"}

// settler samples the start of a file, as often as there are dialects to try.
type settler struct {
	source     *lines.Source
	options    option.Set
	separators []string // those that the file may have
	rows       int      // in a sample
	start      int64    // of the first line that may belong to the table
	titles     int      // lines above start that were passed over without being asked for
}

// newSettler passes skipRows, and a first line that says what the file is: Excel's sep=; or a Markdown code fence.
func newSettler(source *lines.Source, options *option.Set) (*settler, error) {
	f := &settler{source: source, options: *options, separators: commonSeparators, rows: sampleRows}
	scanner, err := source.Top()
	if err != nil {
		return nil, err
	}
	for i := 0; i < options.SkipRows && scanner.More(); i++ {
		scanner.Next()
	}
	f.start = scanner.Offset()
	line, _, _ := scanner.Next()
	if sep := declaredSeparator(line); sep != "" {
		f.start, f.separators = scanner.Offset(), []string{sep}
	} else if strings.HasPrefix(line, codeFence) && options.Comment == "" {
		f.options.Comment = codeFence
	}
	if options.Given("sep") {
		f.separators = []string{options.Sep}
	}
	return f, scanner.Err()
}

const (
	sepPrefix = "sep="
	codeFence = "```"
)

// passComments moves past the # lines at the top of a file, which may be too many for a sample. It leaves the last of
// them, which may be the header.
func (f *settler) passComments() error {
	if f.options.Given("skipRows") || !f.options.Header {
		return nil
	}
	scanner, err := f.scanFrom(f.start)
	for n := 0; err == nil; n++ {
		offset := scanner.Offset()
		line, _, _ := scanner.Next()
		if line == "" || line[0] != '#' || len(line) > 1 && !strings.Contains("# -=*!", line[1:2]) { // #1 and #fff are data
			break
		}
		f.start, f.titles = offset, n
	}
	return err
}

// declaredSeparator reads a line such as sep=; which a spreadsheet may have padded with more separators.
func declaredSeparator(line string) string {
	if len(line) <= len(sepPrefix) || !strings.EqualFold(line[:len(sepPrefix)], sepPrefix) {
		return ""
	}
	sep := line[len(sepPrefix):][:1]
	if !strings.Contains(",;\t|:^~ ", sep) || strings.Trim(line[len(sepPrefix):], sep+" ") != "" {
		return ""
	}
	return sep
}

// table is a sample of a file's rows by one dialect. Blank rows are left out.
type table struct {
	options   option.Set
	start     int64
	rows      []row
	isWhole   bool  // no row can be read after these
	fault     error // what ended the rows, if it was neither the limit nor the end of the file
	hasHeader bool  // in rows[0]
	titles    int   // rows above the header, which have been dropped
}

type row struct {
	cells       []string
	raw         string
	offset, end int64
	hasStray    bool // text follows a closing quote
	afterBlank  bool
}

func (f *settler) scanFrom(offset int64) (*lines.Scanner, error) {
	scanner, err := f.source.Top()
	if err == nil {
		scanner.SkipTo(offset)
	}
	return scanner, err
}

func (f *settler) recordsFrom(options *option.Set, offset int64) (*records, error) {
	scanner, err := f.scanFrom(offset)
	return &records{tokenizer: tokenizer{Set: options}, scanner: scanner, maxSpan: maxCutSpan}, err
}

// sampleBy samples the file with a separator.
func (f *settler) sampleBy(sep string) (*table, error) {
	options := f.options
	options.Sep = sep
	return f.sample(options, f.start)
}

func (f *settler) sample(options option.Set, from int64) (*table, error) {
	t := &table{options: options, start: from, hasHeader: options.Header, titles: f.titles}
	t.rows = make([]row, 0, fewRows)
	r, err := f.recordsFrom(&t.options, from)
	afterBlank := false
	for err == nil && len(t.rows) < f.rows && (len(t.rows) < 2 || r.scanner.Offset()-from < sampleBytes) {
		err = r.next()
		if err != nil {
			break
		}
		if r.blank() {
			afterBlank = true
			continue
		}
		t.rows = append(t.rows, row{slices.Clone(r.cells), r.raw, r.offset, r.scanner.Offset(), r.stray != 0, afterBlank})
		afterBlank = false
	}
	t.isWhole = err != nil
	if _, ok := errors.AsType[*column.Malformed](err); ok {
		t.fault = err
	} else if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		return nil, err
	}
	return t, nil
}

// withHeader passes on a sample, unless its header is what could not be read.
func withHeader(t *table, err error) (*table, error) {
	if err == nil && t.hasHeader && len(t.rows) == 0 {
		err = t.fault
	}
	return t, err
}

// from drops the rows above one.
func (t *table) from(first int) *table {
	rest := *t
	rest.rows, rest.titles = t.rows[first:], t.titles+first
	if first > 0 {
		rest.start = rest.rows[0].offset
	}
	return &rest
}

// commonWidth returns the width that most rows have, and how many have it. A tie goes to preferred, or to the wider.
func commonWidth(rows []row, preferred int) (width, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		if !r.hasStray {
			counts[len(r.cells)]++
		}
	}
	width, count = preferred, counts[preferred]
	for w, n := range counts {
		if n > count || n == count && width != preferred && w > width {
			width, count = w, n
		}
	}
	return width, count
}

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// isSpaced reports whether a header has a space after every separator, as a file typed by hand has in all its rows.
// A name that starts with a space inside its quotes does not count.
func (r row) isSpaced(options *option.Set) bool {
	return len(r.cells) > 1 && !strings.Contains(r.raw, options.Sep+string(options.Quote)) &&
		!slices.ContainsFunc(r.cells[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

func (r row) fatal(reason string) error {
	return &column.Malformed{Offset: r.offset, Text: r.raw, Reason: reason, Fatal: true}
}

// areTitles reports whether the rows above a header can be passed over. A row as full as the header may be data or
// the real header, unless a blank line sets it apart.
func (t *table) areTitles(header int) bool {
	filled := t.rows[header].filled()
	for i := header; i > 0 && !t.rows[i].afterBlank; i-- {
		if t.rows[i-1].filled() >= filled {
			return false
		}
	}
	return true
}
