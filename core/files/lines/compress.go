package lines

import (
	"bufio"
	"compress/bzip2"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// decompressors are chosen by extension. A nil one is a format that must not be mistaken for text.
var decompressors = map[string]func(io.Reader) (io.ReadCloser, error){
	".gz":      func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
	".bz2":     newBzip2Reader,
	".deflate": zlib.NewReader,
	".zst":     newZstdReader,
	".zstd":    newZstdReader,
	".zip":     nil, ".xz": nil, ".7z": nil, ".lz4": nil, ".snappy": nil, ".tar": nil,
	".tgz": nil, ".xlsx": nil, ".xls": nil,
}

//nolint:unparam // it has the shape of every decompressor
func newBzip2Reader(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }

func newZstdReader(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// Compressed reports whether a file's name says that it is an archive.
func Compressed(name string) bool {
	_, ok := decompressors[extension(name)]
	return ok
}

func decompress(name string, r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	open, ok := decompressors[extension(name)]
	if !ok {
		return io.NopCloser(buffered), nil
	}
	if open == nil {
		return nil, fmt.Errorf("a %s file cannot be read as text; unpack or export it first (gzip, "+
			"zstd and bzip2 are read directly)", extension(name))
	}
	return open(buffered)
}

// Compress wraps w in the named compression, which is "gzip", "zstd" or "none". Closing the result leaves w open.
func Compress(compression string, w io.Writer) (io.WriteCloser, error) {
	switch compression {
	case "gzip":
		return gzip.NewWriter(w), nil
	case "zstd":
		return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	}
	return plainWriter{w}, nil
}

// Extension is what ends the name of a file with the named compression.
func Extension(compression string) string {
	return map[string]string{"gzip": ".gz", "zstd": ".zst"}[compression]
}

type plainWriter struct{ io.Writer }

func (plainWriter) Close() error { return nil }
