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
	scanner := &Scanner{name: s.Name, maxLine: s.MaxLine, offset: start, end: end, expected: min(end, s.Size) - start}
	switch {
	case !seekable && start > 0:
		scanner.err = io.EOF
	case !seekable:
		scanner.end, scanner.expected = NoEnd, s.Size*8
		scanner.source, err = s.Text()
	case start > 0:
		scanner.source = io.NewSectionReader(s.File, start, NoEnd-start)
		scanner.Next()
	default:
		if bytes.HasPrefix(s.head, []byte(byteOrderMark)) {
			scanner.offset = int64(len(byteOrderMark))
			scanner.end = max(end, scanner.offset)
		}
		scanner.source = io.NewSectionReader(s.File, scanner.offset, NoEnd-scanner.offset)
	}
	return scanner, err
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

// LinesBefore counts the lines that start before an offset of one of the source's scanners.
// It reads the file again, which is why only errors have line numbers.
func (s *Source) LinesBefore(offset int64) (int, error) {
	scanner, err := s.Scan(0, NoEnd)
	if err != nil || scanner.offset >= offset {
		return 0, err
	}
	scanner.end = offset - 1
	count, buffer := 0, make([]string, 1024)
	for n := scanner.Fill(buffer); n > 0; n = scanner.Fill(buffer) {
		count += n
	}
	return count, scanner.Err()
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
