// Package lines turns a stored file into text, and cuts the text, or a byte range of it, into lines.
//
// A Source tells by a file's first bytes, never by its name alone, whether it is compressed, a zip archive, or a
// format that must not be taken for text. A Scanner reads the text in blocks that are never written again, so its
// lines are not copied and stay valid for ever. A line belongs to the range in which it starts, so however a file is
// cut, each line is read exactly once. A file that can only be read from its beginning belongs to its first range.
package lines

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/bytemask"
)

// blockSize keeps a block in the processor's cache while its lines are worked on.
const blockSize = 256 << 10

// NoEnd is the end of a range that runs to the end of its file.
const NoEnd = math.MaxInt64

// Scanner reads lines that end in LF, CRLF or CR. They alias blocks that are never written again.
type Scanner struct {
	source   io.Reader
	name     string
	maxLine  int
	expected int64 // bytes that source probably still has, so that a small file gets a small block
	blocks   int   // how many have been read

	whole   string // the block's unread complete lines
	partial string // what follows them
	offset  int64  // of whole in the file
	end     int64  // lines that start after it belong to the next range
	hasCR   bool   // in whole
	err     error  // io.EOF once source is drained
}

// ScanText reads the lines of text that is in memory.
func ScanText(text string) Scanner {
	return Scanner{whole: text, end: NoEnd, hasCR: strings.IndexByte(text, '\r') >= 0, err: io.EOF}
}

// Offset is where the next line starts.
func (s *Scanner) Offset() int64 { return s.offset }

// SetEnd moves the end of the range.
func (s *Scanner) SetEnd(end int64) { s.end = end }

// Done reports whether the next line belongs to a later range.
func (s *Scanner) Done() bool { return s.offset > s.end }

// Err is the error that ended the lines early, if any.
func (s *Scanner) Err() error {
	if s.err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		return nil
	}
	return s.err
}

// Fill reads the range's next lines into dst. It returns 0 at the end, or after an error.
func (s *Scanner) Fill(dst []string) int {
	if !s.More() {
		return 0
	}
	if !s.hasCR {
		return s.fillByLF(dst)
	}
	n := 0
	for ; n < len(dst) && s.whole != "" && !s.Done(); n++ {
		dst[n], _ = s.cut()
	}
	return n
}

// fillByLF is Fill for a block that has no CR. It finds the ends of the lines in a window all at once.
func (s *Scanner) fillByLF(dst []string) (n int) {
	const groups, window = 16, 16 * bytemask.GroupSize
	var masks [groups + 1]uint64
	var ends [window + bytemask.GroupSize]int32
	text, start := s.whole, 0
	lastStart := int(min(s.end-s.offset, int64(len(text)-1))) // Lines that start later are not the range's.
	for from := 0; n < len(dst) && start <= lastStart; from += window {
		if from >= len(text) { // The file's last line has no ending.
			dst[n], n, start = text[start:], n+1, len(text)
			break
		}
		found := bytemask.Either(masks[:], text[from:min(from+window, len(text))], '\n', '\n')
		for _, place := range bytemask.AppendPlaces(ends[:0], found) {
			if n == len(dst) || start > lastStart {
				break
			}
			end := from + int(place)
			dst[n], n, start = text[start:end], n+1, end+1
		}
	}
	s.Skip(start)
	return n
}

// More reports whether the range has another line, and buffers it.
func (s *Scanner) More() bool { return !s.Done() && (s.whole != "" || s.refill()) }

// Peek returns the range's buffered lines that start within the next size bytes, with their endings, and leaves them
// unread.
func (s *Scanner) Peek(size int) string {
	if !s.More() {
		return ""
	}
	last := int(min(int64(size), s.end-s.offset, int64(len(s.whole)-1)))
	_, next := s.firstEnding(s.whole[last:])
	return s.whole[:last+next]
}

// Skip passes whole lines that Peek returned.
func (s *Scanner) Skip(size int) {
	s.whole = s.whole[size:]
	s.offset += int64(size)
}

// SkipTo passes the lines that start before an offset.
func (s *Scanner) SkipTo(offset int64) {
	for s.offset < offset && (s.whole != "" || s.refill()) {
		s.Skip(int(min(offset-s.offset, int64(len(s.whole)))))
	}
}

// Next reads one line, even past the end of the range.
func (s *Scanner) Next() (line, ending string, ok bool) {
	if s.whole == "" && !s.refill() {
		return "", "", false
	}
	line, ending = s.cut()
	return line, ending, true
}

func (s *Scanner) cut() (line, ending string) {
	text := s.whole
	i, next := s.firstEnding(text)
	s.Skip(next)
	return text[:i], text[i:next]
}

// firstEnding returns where the first line of text ends, and where the next starts.
func (s *Scanner) firstEnding(text string) (i, next int) {
	if s.hasCR {
		i = indexEnding(text)
	} else {
		i = strings.IndexByte(text, '\n')
	}
	next = i + 1
	if i < 0 {
		i, next = len(text), len(text)
	} else if text[i] == '\r' && next < len(text) && text[next] == '\n' {
		next++
	}
	return i, next
}

// indexEnding looks a window at a time, or a file with one kind of ending would be searched to its end for the other.
func indexEnding(text string) int {
	const window = 256
	for start := 0; start < len(text); start += window {
		part := text[start:min(start+window, len(text))]
		lf := strings.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := strings.IndexByte(part, '\r'); cr >= 0 {
			return start + cr
		}
		if lf >= 0 {
			return start + lf
		}
	}
	return -1
}

// refill reads until at least one line is complete.
func (s *Scanner) refill() bool {
	for s.whole == "" && s.err == nil {
		s.addBlock()
	}
	return s.whole != ""
}

// addBlock reads one block, when whole is empty.
func (s *Scanner) addBlock() {
	text := s.readBlock()
	if s.Err() != nil || len(text) > s.maxLine && s.firstLineTooLong(text) {
		return
	}
	complete := len(text)
	if s.err == nil {
		// A final CR waits for the next block, which may start with its LF.
		complete = lastEnding(strings.TrimSuffix(text, "\r")) + 1
	}
	s.whole, s.partial = text[:complete], text[complete:]
	s.hasCR = strings.IndexByte(s.whole, '\r') >= 0
}

// Buffered returns the unread lines that are in memory or, if no line is complete, the start of one.
func (s *Scanner) Buffered() string { return cmp.Or(s.whole, s.partial) }

// Rest returns all the unread text, for a format that is not made of lines. The scanner must not be used again.
func (s *Scanner) Rest() io.Reader {
	rest := []io.Reader{strings.NewReader(s.whole), strings.NewReader(s.partial)}
	if s.err == nil {
		s.blocks++ // it has left its block, for the purpose of Source.Top
		rest = append(rest, s.source)
	}
	return namedReader{io.MultiReader(rest...), s.name}
}

// firstLineTooLong sets the error if so. No later line can be too long, because a block adds at most maxLine bytes.
func (s *Scanner) firstLineTooLong(text string) bool {
	if indexEnding(text[:s.maxLine+1]) >= 0 {
		return false
	}
	s.err = fmt.Errorf("%s: the line at byte %d is longer than %d bytes; if the file is text, "+
		"raise ferro.files.maxRecordSize",
		s.name, s.offset, s.maxLine)
	return true
}

func lastEnding(text string) int {
	if len(text) >= blockSize && strings.IndexByte(text, '\n') < 0 && strings.IndexByte(text, '\r') < 0 {
		return -1 // much faster on a very long line
	}
	i := len(text) - 1
	for i >= 0 && text[i] != '\n' && text[i] != '\r' {
		i--
	}
	return i
}

// readBlock returns the partial line and the bytes after it, in new memory.
func (s *Scanner) readBlock() string {
	const least = 512
	s.blocks++
	size := blockSize
	if s.expected >= 0 {
		size = int(min(s.expected+least, blockSize))
	}
	size = min(max(size, len(s.partial)), s.maxLine)
	block := batch.StaleBytes(len(s.partial) + size)
	n := copy(block, s.partial)
	for n < len(block) && s.err == nil {
		var read int
		read, s.err = s.source.Read(block[n:])
		n += read
		s.expected -= int64(read)
	}
	if s.Err() != nil && !errors.As(s.err, new(*readError)) {
		s.err = &readError{s.name, s.err}
	}
	return unsafe.String(unsafe.SliceData(block), n)
}
