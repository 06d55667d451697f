package lines

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A decompressor may keep up to maxWindow bytes of what it has produced.
type decompressor func(in *bufio.Reader, maxWindow int) (io.ReadCloser, error)

var decompressors = map[string]decompressor{
	"application/gzip":            eachStream(openGzipStream),
	"application/zlib":            eachStream(zlib.NewReader),
	"application/zstd":            openZstd,
	"application/x-bzip2":         simply(bzip2.NewReader),
	"application/x-lz4":           simply(func(in io.Reader) io.Reader { return lz4.NewReader(in) }),
	"application/x-snappy-framed": simply(func(in io.Reader) io.Reader { return s2.NewReader(in) }),
}

func simply(open func(io.Reader) io.Reader) decompressor {
	return func(in *bufio.Reader, _ int) (io.ReadCloser, error) { return io.NopCloser(open(in)), nil }
}

func openGzipStream(in io.Reader) (io.ReadCloser, error) {
	stream, err := gzip.NewReader(in)
	if err == nil {
		stream.Multistream(false) // the library would refuse the zeros that may follow
	}
	return stream, err
}

// eachStream reads a file of several compressed streams, as cat makes, which may be padded with zeros, as on tape.
func eachStream(open func(io.Reader) (io.ReadCloser, error)) decompressor {
	return func(in *bufio.Reader, _ int) (io.ReadCloser, error) {
		first, err := open(in)
		return io.NopCloser(&streams{in, open, first}), err
	}
}

type streams struct {
	in      *bufio.Reader // an io.ByteReader, so that a stream reads nothing past its end
	open    func(io.Reader) (io.ReadCloser, error)
	current io.Reader // nil between streams
}

func (s *streams) Read(p []byte) (int, error) {
	for s.current == nil {
		switch next, err := s.in.Peek(1); {
		case err != nil:
			return 0, err
		case next[0] == 0:
			_, _ = s.in.Discard(1) // it is buffered
		default:
			stream, err := s.open(s.in)
			if err != nil {
				return 0, err
			}
			s.current = stream
		}
	}
	n, err := s.current.Read(p)
	if err == io.EOF {
		s.current, err = nil, nil
	}
	return n, err
}

// openZstd lowers a window that is larger than maxWindow, as that of zstd --long=31 is. The decoder would allocate all
// of it, though most files refer back much less far. If this one does not, the decoder reports it.
func openZstd(in *bufio.Reader, maxWindow int) (io.ReadCloser, error) {
	const windowAt, leastWindowLog = 5, 10 // RFC 8878, section 3.1.1.1
	maxWindow = max(maxWindow, 128<<20)    // what zstd itself allows without a flag
	peeked, _ := in.Peek(zstd.HeaderMaxSize)
	head := bytes.Clone(peeked)
	_, _ = in.Discard(len(head)) // it is buffered
	var header zstd.Header
	tooLarge := header.Decode(head) == nil && !header.Skippable && header.WindowSize > uint64(maxWindow)
	for exponent := byte(0); tooLarge && 1<<(leastWindowLog+exponent) <= maxWindow; exponent++ {
		head[windowAt] = exponent << 3
	}
	decoder, err := zstd.NewReader(io.MultiReader(bytes.NewReader(head), in),
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(maxWindow)))
	if err != nil {
		return nil, err
	}
	return zstdReader{decoder.IOReadCloser(), tooLarge}, nil
}

type zstdReader struct {
	io.ReadCloser
	windowLowered bool
}

func (z zstdReader) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !ended && z.windowLowered ||
		errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = fmt.Errorf("%w; it needs a long window, so raise ferro.files.maxRecordSize to that of zstd --long", err)
	}
	return n, err
}
