package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

// Source is a file of text, which may be compressed or in another encoding. It is for one goroutine.
type Source struct {
	File     io.ReaderAt
	Name     string
	Size     int64
	Encoding encoding.Encoding // nil for UTF-8, whose stray bytes are kept
	MaxLine  int

	member    *zip.File // in place of File, for a file within a zip archive
	head      []byte    // the first bytes of File, once they have been read
	mediaType string    // what head shows
	closers   []io.Closer

	top        *Scanner // what Top returned last
	topAtStart Scanner  // its state then

	counter *Scanner // how far LineAt has counted
	counted int
}

// Close frees the decompressors of the source's scanners. It leaves File open.
func (s *Source) Close() {
	for _, c := range slices.Backward(s.closers) {
		c.Close()
	}
	s.closers = nil
}

// Scan reads the lines that start in (start, end], and the first line if start is 0.
// A file that can only be read from its beginning belongs wholly to its first range.
func (s *Source) Scan(start, end int64) (*Scanner, error) {
	seekable, err := s.Seekable()
	if err != nil {
		return nil, err
	}
	scanner := s.ScanFrom(start, end)
	switch {
	case !seekable && start > 0:
		scanner.err = io.EOF
	case !seekable:
		scanner.end, scanner.expected = NoEnd, min(s.Size, blockSize)*8
		scanner.source, err = s.Text()
	case start > 0:
		scanner.Next()
	case hasPrefix(s.head, byteOrderMark):
		first := int64(len(byteOrderMark))
		scanner = s.ScanFrom(first, max(end, first))
	}
	return scanner, err
}

// ScanFrom reads the lines that start in [start, end] of a seekable file. A line must start at start.
func (s *Source) ScanFrom(start, end int64) *Scanner {
	return &Scanner{
		source: io.NewSectionReader(s.File, start, NoEnd-start),
		name:   s.Name, maxLine: s.MaxLine, offset: start, end: end, expected: min(end, s.Size) - start,
	}
}

// Top returns a scanner of the whole file, in place of the one that it returned before. If that one has not left its
// first block, nothing is read or decompressed again, so a file's first lines can be looked at many times.
func (s *Source) Top() (*Scanner, error) {
	if s.top != nil && s.top.blocks == s.topAtStart.blocks {
		*s.top = s.topAtStart
		return s.top, s.top.Err()
	}
	scanner, err := s.Scan(0, NoEnd)
	if err != nil {
		return nil, err
	}
	scanner.addBlock()
	s.top, s.topAtStart = scanner, *scanner
	return scanner, scanner.Err()
}

// Seekable reports whether the file's bytes are its text, so that reading can start anywhere.
func (s *Source) Seekable() (bool, error) {
	if s.Encoding != nil || s.member != nil || Compressed(s.Name) {
		return false, nil
	}
	err := s.readHead()
	return s.mediaType == plainText && !isUTF16(s.head), err
}

func (s *Source) readHead() error {
	if s.head != nil {
		return nil
	}
	head := make([]byte, headSize)
	n, err := s.File.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return &readError{s.Name, err}
	}
	s.head, s.mediaType = head[:n], identify(head[:n])
	return nil
}

func hasPrefix(head []byte, prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }

func isUTF16(head []byte) bool { return hasPrefix(head, "\xff\xfe") || hasPrefix(head, "\xfe\xff") }

// Text returns the whole file, decompressed and as UTF-8.
func (s *Source) Text() (io.Reader, error) {
	var stored io.Reader = io.NewSectionReader(s.File, 0, NoEnd)
	if s.member != nil {
		member, err := s.member.Open()
		if err != nil {
			return nil, &readError{s.Name, err}
		}
		stored, s.closers = member, append(s.closers, member)
	}
	text, head, layers, err := s.decompress(stored)
	if err != nil {
		return nil, &readError{s.Name, err}
	}
	switch {
	case s.Encoding != nil:
		text = transform.NewReader(text, unicode.BOMOverride(s.Encoding.NewDecoder()))
	case isUTF16(head) || hasPrefix(head, byteOrderMark):
		text = transform.NewReader(text, unicode.BOMOverride(transform.Nop))
	}
	if layers > 0 || s.member != nil {
		ahead := &readAhead{source: text}
		text, s.closers = ahead, append(s.closers, ahead)
	}
	return namedReader{text, s.Name}, nil
}

// decompress takes off each layer of compression, and returns what is inside with its first bytes.
func (s *Source) decompress(stored io.Reader) (text io.Reader, head []byte, layers int, err error) {
	const mostLayers = 3 // an archive can be made to hold itself
	for bufferSize := int(min(max(s.Size, headSize), 64<<10)); layers <= mostLayers; layers++ {
		in := bufio.NewReaderSize(stored, bufferSize)
		head, err = in.Peek(headSize)
		if err != nil && err != io.EOF {
			return nil, nil, 0, err
		}
		mediaType := identify(head)
		switch {
		case mediaType == plainText && layers == 0 && Compressed(s.Name) && len(head) > 0:
			return nil, nil, 0, errNotCompressed(s.Name, head)
		case mediaType == plainText:
			return in, head, layers, nil
		case decompressors[mediaType] == nil:
			return nil, nil, 0, errUnreadable(s.Name, mediaType)
		}
		inner, err := decompressors[mediaType](in, s.MaxLine)
		if err != nil {
			return nil, nil, 0, err
		}
		stored, s.closers, bufferSize = inner, append(s.closers, inner), 8*headSize
	}
	return nil, nil, 0, fmt.Errorf("it is compressed more than %d times over", mostLayers)
}

// LineAt returns the number of the line that holds an offset of one of the source's scanners. Offsets must
// not go back. It reads the file again from its start, which is why only bad records have line numbers.
func (s *Source) LineAt(offset int64) (_ int, err error) {
	if s.counter == nil {
		s.counter, err = s.Scan(0, NoEnd)
		if err != nil {
			return 0, err
		}
	}
	s.counter.end = offset
	var buffer [64]string
	for n := s.counter.Fill(buffer[:]); n > 0; n = s.counter.Fill(buffer[:]) {
		s.counted += n
	}
	return s.counted, s.counter.Err()
}

type namedReader struct {
	io.Reader
	name string
}

func (r namedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && err != io.EOF {
		err = &readError{r.name, err}
	}
	return n, err
}

// readError gives a failure the name of its file, if it lacks that.
type readError struct {
	name string
	err  error
}

func (e *readError) Unwrap() error { return e.err }

func (e *readError) Error() string {
	switch {
	case strings.Contains(e.err.Error(), e.name):
		return e.err.Error()
	case errors.Is(e.err, io.ErrUnexpectedEOF):
		return e.name + ": the archive is cut short"
	}
	return e.name + ": " + e.err.Error()
}
