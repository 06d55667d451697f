package lines

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

// Source is a file of text.
type Source struct {
	File     io.ReaderAt
	Name     string // its extension says how it is compressed
	Size     int64
	Encoding encoding.Encoding // nil for UTF-8, whose stray bytes are kept
	MaxLine  int

	head    []byte
	closers []io.Closer
	counter *Scanner
	counted int
}

// Close frees the decompressors of the source's scanners. It leaves File open.
func (s *Source) Close() {
	for _, c := range s.closers {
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
		scanner.end, scanner.expected = NoEnd, s.Size*8
		scanner.source, err = s.Text()
	case start > 0:
		scanner.Next()
	case string(s.head) == byteOrderMark:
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

// Seekable reports whether the file's bytes are its text, so that reading can start anywhere.
func (s *Source) Seekable() (bool, error) {
	if s.Encoding != nil || Compressed(s.Name) {
		return false, nil
	}
	if s.head == nil {
		head := make([]byte, len(byteOrderMark))
		n, err := s.File.ReadAt(head, 0)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, &readError{s.Name, err}
		}
		s.head = head[:n]
	}
	return !bytes.HasPrefix(s.head, []byte("\xff\xfe")) && !bytes.HasPrefix(s.head, []byte("\xfe\xff")), nil
}

// Text returns the whole file, decompressed and as UTF-8.
func (s *Source) Text() (io.Reader, error) {
	if s.Size == 0 && Compressed(s.Name) {
		return nil, &readError{s.Name, io.ErrUnexpectedEOF}
	}
	raw, err := decompress(s.Name, io.NewSectionReader(s.File, 0, NoEnd))
	if err != nil {
		return nil, &readError{s.Name, err}
	}
	s.closers = append(s.closers, raw)
	decoder := transform.Transformer(transform.Nop)
	if s.Encoding != nil {
		decoder = s.Encoding.NewDecoder()
	}
	return namedReader{transform.NewReader(raw, unicode.BOMOverride(decoder)), s.Name}, nil
}

// TextOffset turns an offset in Text into one of the source's scanners.
func (s *Source) TextOffset(offset int64) int64 {
	if seekable, _ := s.Seekable(); seekable && string(s.head) == byteOrderMark {
		return offset + int64(len(byteOrderMark))
	}
	return offset
}

// LineAt returns the number of the line that holds an offset of one of the source's scanners. Offsets must
// not go back. It reads the file again from its start, which is why only bad records have line numbers.
func (s *Source) LineAt(offset int64) (_ int, err error) {
	if s.counter == nil {
		if s.counter, err = s.Scan(0, NoEnd); err != nil {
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

type readError struct {
	name string
	err  error
}

func (e *readError) Unwrap() error { return e.err }

func (e *readError) Error() string {
	switch {
	case errors.Is(e.err, io.ErrUnexpectedEOF) && Compressed(e.name):
		return e.name + ": the archive is cut short"
	case strings.Contains(e.err.Error(), e.name):
		return e.err.Error()
	}
	return e.name + ": " + e.err.Error()
}
