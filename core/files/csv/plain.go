package csv

import (
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
)

// maxRun is the most text that is read at once, which keeps it and its elements in the processor's first cache.
const maxRun = 8 << 10

// plainRun is the short way through the commonest records: one line, no quotes, the right width, and cells that parse.
// It finds the cells of many lines in one pass, and then converts them a column at a time.
type plainRun struct {
	width int // 0 if the options allow no plain lines
	text  string
	marks []int32 // -1, then where each cell of text ends
	crlf  int     // 1 if a CR comes before each LF

	// What to expect, so that little is scanned in vain.
	rows, rowBytes int
}

// allowsPlain reports whether the options leave a line without quotes nothing to do but be split.
func (r *Reader) allowsPlain() bool {
	return r.fields != nil && len(r.Sep) == 1 && r.Sep[0] != 0 && r.Sep[0] < utf8.RuneSelf && !r.TrimLeft && !r.TrimRight
}

// ReadRun fills up to room zero elements from the plain lines that come next, and returns how many.
// Any other record is left to Read.
func (r *Reader) ReadRun(elements unsafe.Pointer, room int) int {
	run := &r.plain
	if run.width == 0 {
		return 0
	}
	text := r.scanner.Peek(min(min(room, run.rows)*run.rowBytes, maxRun))
	if quote := strings.IndexByte(text, r.Quote); quote >= 0 {
		text = text[:strings.LastIndexByte(text[:quote], '\n')+1]
	}
	if len(text) < wordSize || len(text) > 2*maxRun {
		return 0
	}
	run.text, run.marks, r.quoted = text, findMarks(run.marks, text, r.Sep[0]), r.quoted[:0]
	expected := min(room, (len(run.marks)+run.width-2)/run.width)
	regular := r.regularRows(room)
	n, size := regular, r.elem.Size()
	for i := range r.fields {
		n = r.fillColumn(&r.fields[i], elements, n)
	}
	if n < regular {
		column.Clear(r.elem, unsafe.Add(elements, uintptr(n)*size), regular-n)
	}
	for _, set := range r.folders {
		for i := range uintptr(n) {
			set(unsafe.Add(elements, i*size))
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

// regularRows counts the first lines of the run that have the right width and are neither blank nor comments.
func (r *Reader) regularRows(most int) (n int) {
	run := &r.plain
	text, marks, sep := run.text, run.marks, r.Sep[0]
	if run.crlf = 0; strings.HasSuffix(text, "\r\n") {
		run.crlf = 1
	}
	start, wary := 0, run.crlf == 1 || r.Comment != ""
	for last := run.width; n < most && last < len(marks); n, last = n+1, last+run.width {
		end := int(marks[last])
		if text[end] != '\n' || (wary || text[start] <= ' ' || text[start] == sep) && !r.isRow(text[start:end+1]) {
			break
		}
		start = end + 1
	}
	if text = text[:start]; strings.Count(text, "\n") != n || strings.Count(text, "\r") != n*run.crlf ||
		!utf8.ValidString(text) && !r.KeepStrayBytes {
		return 0
	}
	return n
}

func (r *Reader) isRow(line string) bool {
	return (r.plain.crlf == 0 || strings.HasSuffix(line, "\r\n")) && !r.isComment(line) &&
		(line[0] > ' ' && line[0] != r.Sep[0] || strings.Trim(line, " \t\r\n"+r.Sep) != "")
}

// fillColumn sets a field in n elements, and returns how many come before the first cell that does not fit.
func (r *Reader) fillColumn(f *field, elements unsafe.Pointer, n int) int {
	run := &r.plain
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
	if n > 0 && f.isString && !f.isNullable && r.NullValue() == "" {
		from(0).fillStrings(at(0), size, uintptr(n)*size)
		return n
	}
	digits := f.isInt64 && (r.NullValue() == "" || strings.Trim(r.NullValue(), "0123456789") != "")
	for i := 0; i < n; i++ {
		if digits {
			if i += int(from(i).fillIntegers(at(i), size, uintptr(n-i)*size) / size); i == n {
				break
			}
		}
		if start, end := from(i).bounds(0); r.store(f, run.text[start:end], at(i)) != nil {
			return i
		}
	}
	return n
}

// cells is one column of a run. Its loops are most of the time of reading, so they check no bounds: regularRows has.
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

// fillIntegers is like fillStrings, but stops at the first cell that is not one to eight digits, and returns how far it
// came.
func (c cells) fillIntegers(first unsafe.Pointer, size, total uintptr) (to uintptr) {
	if _, end := c.bounds(0); end < wordSize {
		return 0
	}
	for from := uintptr(0); to < total; to, from = to+size, from+c.stride {
		start, end := c.bounds(from)
		if uint(end-start-1) >= wordSize {
			break
		}
		digits, ok := lastDigits(wordAt(unsafe.Add(c.text, end-wordSize)), end-start)
		if !ok {
			break
		}
		*(*int64)(unsafe.Add(first, to)) = valueOf(digits)
	}
	return to
}
