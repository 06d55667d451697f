package lines

import (
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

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
