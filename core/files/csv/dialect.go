package csv

import (
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

// Dialect is how one file is written. It is plain data, and travels to executors.
type Dialect struct {
	Sep, Comment string
	Escape       byte
	TrimLeft     bool

	Header []string // the columns' names, trimmed; nil if the file has no header
	Titles int      // the rows above the table that were passed over
	Start  int64    // where the records start in the file's text

	// Width is how many cells a record has. Those beyond the header are empty: each row ends in a separator.
	Width       int
	UsualWidth  int                 // that of most of the first records, which explains an error if it differs
	Conventions []column.Convention // of the first cells, as far as any is known

	// OwnFolderColumns is set if a file with no header has cells for the columns that its folders also name.
	OwnFolderColumns bool
}

// apply returns the options with what the file has settled.
func (d *Dialect) apply(options *option.Set) *option.Set {
	set := *options
	set.Sep, set.Comment, set.Escape, set.TrimLeft = d.Sep, d.Comment, d.Escape, d.TrimLeft
	return &set
}

// Convention returns that of a cell.
func (d *Dialect) Convention(cell int) column.Convention {
	if cell < len(d.Conventions) {
		return d.Conventions[cell]
	}
	return column.Convention{}
}

// Settle works out a file's dialect for reading it as the schema's element. The header is the row that names the
// element's columns. Errors that concern a place in the file are *column.Malformed.
func (s *Schema) Settle(source *lines.Source) (*Dialect, error) {
	file, err := newSettler(source, s.options)
	if err != nil {
		return nil, err
	}
	var found *table
	switch {
	case s.Columns == nil && isStringMap(s.elem):
		found, err = file.discoveredTable()
	case s.Columns == nil:
		found, err = file.anyTable()
	case s.options.Header:
		found, err = file.namedTable(s.Columns, s.lastBinding)
	default:
		found, err = file.headerlessTable(len(s.Columns) - len(s.folderColumns(source.Name)))
	}
	if err == nil {
		found, err = file.refine(found)
	}
	if err != nil {
		return nil, err
	}
	d := found.dialect()
	if s.Columns == nil || len(found.rows) == 0 {
		return d, nil
	}
	if d.Header == nil {
		d.OwnFolderColumns, err = s.hasOwnFolderColumns(source.Name, found.rows[0])
		if err != nil {
			return nil, err
		}
	}
	bound, err := s.bind(d, source.Name)
	if err != nil {
		return nil, found.rows[0].fatal(err.Error())
	}
	types := make([]reflect.Type, max(d.Width, len(d.Header), len(bound.fields)))
	for _, f := range bound.fields {
		types[f.cell] = f.valueType
	}
	return d, file.detectConventions(found, d, types, lines.NoEnd)
}

// refine settles what does not depend on the header's names, and samples the table again if that changes it.
func (f *settler) refine(t *table) (*table, error) {
	if len(t.rows) == 0 {
		return t, nil
	}
	options := t.options
	if t.hasHeader && !options.Given("ignoreLeadingWhiteSpace") && t.rows[0].isSpaced(&options) {
		options.TrimLeft = true
	}
	var err error
	if !options.Given("escape") && options.Quote != 0 {
		options.Escape, err = f.escapeOf(options, t.rows[0].offset)
	}
	if err != nil || options.TrimLeft == t.options.TrimLeft && options.Escape == t.options.Escape {
		return t, err
	}
	again, err := f.sample(options, t.rows[0].offset)
	if err != nil || len(again.rows) == 0 {
		return t, err
	}
	again.hasHeader, again.titles = t.hasHeader, t.titles
	return again, nil
}

// searchWindow is how much of a file is searched for a quote that a backslash escapes, or for a decimal comma.
const searchWindow = 256 << 10

// escapeOf returns a backslash, as Spark writes, if the start of the table reads better that way than by RFC 4180.
func (f *settler) escapeOf(options option.Set, from int64) (byte, error) {
	scanner, err := f.scanFrom(from)
	if err != nil {
		return 0, err
	}
	text := scanner.Peek(searchWindow)
	if !strings.Contains(text, `\`+string(options.Quote)) {
		return options.Quote, nil
	}
	backslashed := options
	backslashed.Escape = '\\'
	standardStrays, standardUneven := countFaults(text, &options)
	if standardStrays+standardUneven == 0 {
		return options.Quote, nil
	}
	strays, uneven := countFaults(text, &backslashed)
	if strays <= standardStrays && strays+uneven < standardStrays+standardUneven && (standardStrays > 0 || uneven == 0) {
		return '\\', nil
	}
	return options.Quote, nil
}

// countFaults counts the records of text that have a misplaced quote, and those that are not as wide as the first.
func countFaults(text string, options *option.Set) (strays, uneven int) {
	scanner := lines.ScanText(text)
	r := records{tokenizer: tokenizer{Set: options}, scanner: &scanner, maxSpan: lines.NoEnd}
	for width := 0; r.nextFilled() == nil; {
		switch {
		case r.stray != 0:
			strays++
		case width == 0:
			width = len(r.cells)
		case len(r.cells) != width:
			uneven++
		}
	}
	if r.open {
		uneven++
	}
	return strays, uneven
}

// dialect holds all but the conventions.
func (t *table) dialect() *Dialect {
	d := &Dialect{
		Sep: t.options.Sep, Comment: t.options.Comment, Escape: t.options.Escape, TrimLeft: t.options.TrimLeft,
		Titles: t.titles, Start: t.start,
	}
	if !t.hasHeader || len(t.rows) == 0 {
		d.Width, _ = commonWidth(t.rows, 0)
		return d
	}
	d.Header = make([]string, 0, len(t.rows[0].cells))
	for _, cell := range t.header().cells {
		d.Header = append(d.Header, strings.Clone(strings.TrimSpace(cell)))
	}
	d.Start, d.Width = t.rows[0].end, len(d.Header)
	// A separator may trail the header, the rows or both. That is settled for the whole file, since one row with an
	// empty cell too many has more likely been shifted by a separator that lacks its quotes.
	width, count := commonWidth(t.rows[1:], d.Width)
	d.UsualWidth = width
	trailing := 0
	for _, r := range t.rows[1:] {
		if len(r.cells) == width && allBlank(r.cells[min(width, d.Width):]) {
			trailing++
		}
	}
	if 2*trailing > count && allBlank(d.Header[min(width, d.Width):]) {
		d.Header, d.Width = d.Header[:min(width, d.Width)], width
	}
	return d
}

// hasRowNames reports whether the table is as R's write.table leaves it: the header is all in quotes, and lacks a cell
// for the first column, whose values are in quotes and all differ.
func (t *table) hasRowNames() bool {
	header, rows := t.rows[0], t.rows[1:]
	width := len(header.cells) + 1
	if len(rows) == 0 || slices.ContainsFunc(rows, func(r row) bool { return len(r.cells) != width }) {
		return false
	}
	const quote = `"`
	if header.raw != quote+strings.Join(header.cells, quote+t.options.Sep+quote)+quote {
		return false
	}
	names, endsInSeparator := map[string]bool{}, true
	for _, r := range rows {
		if !strings.HasPrefix(r.raw, quote) || names[r.cells[0]] {
			return false
		}
		names[r.cells[0]] = true
		endsInSeparator = endsInSeparator && allBlank(r.cells[width-1:])
	}
	return !endsInSeparator
}

func allBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// detectConventions sets the dialect's conventions. It reads past the sample only while the detector needs more, and
// reads no more than most records. Types is as for Detector.NeedsMore.
func (f *settler) detectConventions(t *table, d *Dialect, types []reflect.Type, most int64) error {
	detector, seen, next := column.NewDetector(&t.options), 0, d.Start
	add := func(cells []string) {
		seen++
		if len(cells) == d.Width || d.Header == nil || t.options.NullPadding {
			for i, cell := range cells[:min(len(cells), len(types))] {
				detector.Add(i, cell)
			}
		}
	}
	for _, r := range t.rows {
		if r.offset >= d.Start {
			add(r.cells)
			next = r.end
		}
	}
	if !t.isWhole && detector.NeedsMore(types, seen) {
		r, err := f.recordsFrom(&t.options, next)
		if err != nil {
			return err
		}
		detector.ExpectsPoints = !mayShowDecimalComma(r.scanner.Peek(searchWindow), &t.options)
		// What ends the records early will be reported by the task that reads them.
		for int64(seen) < most && detector.NeedsMore(types, seen) && r.nextFilled() == nil {
			add(r.cells)
		}
	}
	d.Conventions = detector.Conventions()
	return nil
}

// mayShowDecimalComma reports whether a cell of text has a comma before a digit, or two points as 1.200.000 has.
// That is much quicker to find than each cell's reading.
func mayShowDecimalComma(text string, options *option.Set) bool {
	follows := func(text string, mark byte, matches func(rest string) bool) bool {
		for i := strings.IndexByte(text, mark); i >= 0; i = strings.IndexByte(text, mark) {
			text = text[i+1:]
			if matches(text) {
				return true
			}
		}
		return false
	}
	startsWithDigit := func(rest string) bool { return rest != "" && rest[0]-'0' <= 9 }
	startsWithGroup := func(rest string) bool {
		return len(rest) > 3 && rest[3] == '.' && strings.Trim(rest[:3], "0123456789") == ""
	}
	if follows(text, '.', startsWithGroup) {
		return true
	}
	if options.Sep != "," {
		return follows(text, ',', startsWithDigit)
	}
	isQuoted := false
	for stretch := range strings.SplitSeq(text, string(options.Quote)) {
		if isQuoted && follows(stretch, ',', startsWithDigit) {
			return true
		}
		isQuoted = !isQuoted
	}
	return false
}
