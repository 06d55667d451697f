package csv

import (
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/core/digits"
	"github.com/ferro/ferro/core/files/column"
)

// maxRun is the most text that is read at once, which keeps it and its elements in the processor's first cache.
const maxRun = 8 << 10

// run is the fast path, for the commonest records: one line, the right width, and cells that parse.
// It finds the cells of many lines in one pass, and then converts them a column at a time.
type run struct {
	width int // 0 if the options rule out the fast path
	text  string
	marks []int32 // -1, then where each cell of text ends
	crlf  int     // 1 if a CR comes before each LF

	finder    markFinder
	hasQuotes bool
	hasGuards bool // a cell may start with guardMark

	// The size of the last run, so that little is scanned in vain where irregular records are frequent.
	rows, rowBytes int
}

// planRuns turns the fast path on if the options leave a line nothing to do but be split.
func (r *Reader) planRuns() {
	if len(r.Sep) != 1 || r.Sep[0] == 0 || r.Sep[0] >= utf8.RuneSelf || r.Quote >= utf8.RuneSelf ||
		r.TrimLeft || r.TrimRight {
		return
	}
	r.run.width = r.width
	if r.dialect.Header == nil && !r.needsExactWidth {
		r.run.width = max(r.width, r.dialect.Width)
	}
}

// ReadRun fills up to room zero elements from the regular lines that come next, and returns how many.
// Any other record is left to Read.
func (r *Reader) ReadRun(elements unsafe.Pointer, room int) int {
	run := &r.run
	if run.width == 0 || !r.splitRun(r.scanner.Peek(min(min(room, run.rows)*run.rowBytes, maxRun))) {
		return 0
	}
	expected := min(room, (len(run.marks)+run.width-2)/run.width)
	regular := r.regularRows(room)
	n, size := r.withEmptyTails(regular), r.elem.Size()
	for i := range r.fields {
		n = r.fillColumn(&r.fields[i], elements, n)
	}
	if n < regular {
		column.Clear(r.elem, unsafe.Add(elements, uintptr(n)*size), regular-n)
	}
	for _, folder := range r.folders {
		for i := range uintptr(n) {
			folder.Set(unsafe.Add(elements, i*size))
		}
	}
	taken := int(run.marks[n*run.width]) + 1
	r.scanner.Skip(taken)
	if n < expected || n == 0 {
		run.rows = n
	} else {
		run.rows, run.rowBytes = min(2*run.rows+1, maxRun), taken/n
	}
	return n
}

// splitRun finds the cells of text, and reports whether there are any.
func (r *Reader) splitRun(text string) bool {
	run, quote := &r.run, byte(0)
	run.hasQuotes = r.hasQuote(text)
	if run.hasQuotes {
		quote = r.Quote
		if escape := strings.IndexByte(text, r.Escape); r.Escape != r.Quote && escape >= 0 {
			text = text[:strings.LastIndexByte(text[:escape], '\n')+1]
		}
		// Where another character escapes, two quotes are an empty cell or an error.
		if doubled := string([]byte{quote, quote}); r.Escape != r.Quote && strings.Contains(text, doubled) {
			text = text[:strings.LastIndexByte(text[:strings.Index(text, doubled)], '\n')+1]
		}
	}
	if len(text) < wordSize || len(text) > 8*maxRun {
		return false
	}
	run.text, run.marks = text, run.finder.find(run.marks, text, r.Sep[0], quote)
	run.hasGuards = r.guard != guardNothing && strings.IndexByte(text, guardMark) >= 0
	return true
}

// regularRows counts the first lines of the run that have the right width and are neither blank nor comments.
func (r *Reader) regularRows(most int) (n int) {
	run := &r.run
	text, marks, sep := run.text, run.marks, r.Sep[0]
	run.crlf = 0
	if strings.HasSuffix(text, "\r\n") {
		run.crlf = 1
	}
	start, checkEach := 0, run.crlf == 1 || r.Comment != ""
	for last := run.width; n < most && last < len(marks); n, last = n+1, last+run.width {
		end := int(marks[last])
		if text[end] != '\n' || (checkEach || text[start] <= ' ' || text[start] == sep) && !r.isRow(text[start:end+1]) {
			break
		}
		start = end + 1
	}
	// Two short lines could pass for one of the right width, and a lone CR also ends a line.
	text = text[:start]
	if strings.Count(text, "\n") != n || strings.Count(text, "\r") != n*run.crlf ||
		!utf8.ValidString(text) && !r.KeepStrayBytes {
		return 0
	}
	return n
}

func (r *Reader) isRow(line string) bool {
	return (r.run.crlf == 0 || strings.HasSuffix(line, "\r\n")) && !r.isComment(line) &&
		(line[0] > ' ' && line[0] != r.Sep[0] || strings.Trim(line, " \t\r\n"+r.Sep) != "")
}

// withEmptyTails counts the first of n rows that have nothing in the cells beyond the header.
func (r *Reader) withEmptyTails(n int) int {
	run, named := &r.run, len(r.dialect.Header)
	if named == 0 || named == run.width {
		return n
	}
	for row := range n {
		marks := run.marks[row*run.width:]
		if int(marks[run.width]-marks[named]) != run.width-named+run.crlf {
			return row
		}
	}
	return n
}

// fillColumn sets a field in n elements, and returns how many come before the first cell that does not fit.
func (r *Reader) fillColumn(f *field, elements unsafe.Pointer, n int) int {
	run := &r.run
	size, trim := r.elem.Size(), 0
	if f.cell == run.width-1 {
		trim = run.crlf
	}
	from := func(row int) cells {
		return cells{
			unsafe.Pointer(unsafe.StringData(run.text)), unsafe.Pointer(&run.marks[row*run.width+f.cell]),
			4 * uintptr(run.width), trim,
		}
	}
	at := func(row int) unsafe.Pointer { return f.At(unsafe.Add(elements, uintptr(row)*size)) }
	if n > 0 && f.isString && !f.isNullable && r.NullValues == nil {
		from(0).fillStrings(at(0), size, uintptr(n)*size)
		for i := 0; i < n && (run.hasQuotes || run.hasGuards); i++ {
			cell := (*string)(at(i))
			unquoted, _ := r.unquote(*cell)
			*cell = r.guard.remove(unquoted)
		}
		return n
	}
	isDigits := f.isInt64 && !slices.ContainsFunc(r.NullValues, column.IsNumber)
	direct := !f.isString && !f.isNullable && !f.isFreeText && r.NullValues == nil
	for i := 0; i < n; i++ {
		if isDigits {
			i += int(from(i).fillShortIntegers(at(i), size, uintptr(n-i)*size) / size)
			if i == n {
				break
			}
			i += int(from(i).fillIntegers(at(i), size, uintptr(n-i)*size) / size)
			if i == n {
				break
			}
		}
		start, end := from(i).bounds(0)
		cell, quoted := r.unquote(run.text[start:end])
		if direct && cell != "" && cell[0] > ' ' {
			if f.parse(cell, at(i)) != nil {
				return i
			}
		} else if r.store(f, cell, quoted, at(i)) != nil {
			return i
		}
	}
	return n
}

// unquote takes a cell of a run, which the markFinder has checked, out of its quotes.
func (r *Reader) unquote(cell string) (text string, quoted bool) {
	if !r.run.hasQuotes || cell == "" || cell[0] != r.Quote {
		return cell, false
	}
	return r.undouble(cell), true
}

func (r *Reader) undouble(cell string) string {
	inner := cell[1 : len(cell)-1]
	if i := strings.IndexByte(inner, r.Quote); i >= 0 {
		return strings.ReplaceAll(inner, inner[i:i+2], inner[i:i+1])
	}
	return inner
}

// cells is one column of a run. Its loops take most of the time of reading, so they check no bounds:
// regularRows has checked the marks.
type cells struct {
	text, marks unsafe.Pointer
	stride      uintptr // from one row's marks to the next's
	trim        int
}

func (c cells) bounds(offset uintptr) (start, end int) {
	marks := (*[2]int32)(unsafe.Add(c.marks, offset))
	return int(marks[0]) + 1, int(marks[1]) - c.trim
}

// fillStrings sets the fields that lie size apart in the total bytes from first.
//
//go:noinline
func (c cells) fillStrings(first unsafe.Pointer, size, total uintptr) {
	type header struct {
		data   unsafe.Pointer
		length int
	}
	for to, from := uintptr(0), uintptr(0); to < total; to, from = to+size, from+c.stride {
		start, end := c.bounds(from)
		*(*header)(unsafe.Add(first, to)) = header{unsafe.Add(c.text, start), end - start}
	}
}

// fillIntegers is like fillStrings, but stops at the first cell that is not one to eight digits.
// It returns how many bytes past first it came.
func (c cells) fillIntegers(first unsafe.Pointer, size, total uintptr) (to uintptr) {
	if _, end := c.bounds(0); end < wordSize {
		return 0
	}
	for from := uintptr(0); to < total; to, from = to+size, from+c.stride {
		start, end := c.bounds(from)
		if uint(end-start-1) >= wordSize {
			break
		}
		word, ok := digits.Last(wordAt(unsafe.Add(c.text, end-wordSize)), end-start)
		if !ok {
			break
		}
		*(*int64)(unsafe.Add(first, to)) = digits.Join(word)
	}
	return to
}

// fillShortIntegers is fillIntegers for up to four digits, which takes a third less time.
func (c cells) fillShortIntegers(first unsafe.Pointer, size, total uintptr) (to uintptr) {
	if _, end := c.bounds(0); end < halfWordSize {
		return 0
	}
	for from := uintptr(0); to < total; to, from = to+size, from+c.stride {
		start, end := c.bounds(from)
		if uint(end-start-1) >= halfWordSize {
			break
		}
		value, ok := digits.OfHalfWord(halfWordAt(unsafe.Add(c.text, end-halfWordSize)), end-start)
		if !ok {
			break
		}
		*(*int64)(unsafe.Add(first, to)) = value
	}
	return to
}
