package blocks

import (
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/s2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
)

// compressor has gRPC compress each message as one S2 block. A server answers in the encoding of the request.
type compressor struct{}

func init() { encoding.RegisterCompressor(compressor{}) }

// compressionBetween returns the options of a fetch. Within one machine, copying is cheaper than compressing.
func compressionBetween(host, otherHost string) []grpc.CallOption {
	if host == otherHost {
		return nil
	}
	return []grpc.CallOption{grpc.UseCompressor(compressor{}.Name())}
}

func (compressor) Name() string { return "s2-block" }

func (compressor) Compress(to io.Writer) (io.WriteCloser, error) { return &blockWriter{to: to}, nil }

// maxDecompressed is far more than any message holds. It bounds what a damaged length can allocate.
const maxDecompressed = 64 << 20

func (compressor) Decompress(from io.Reader) (io.Reader, error) {
	var block bytes.Buffer
	if _, err := block.ReadFrom(from); err != nil {
		return nil, err
	}
	if size, err := s2.DecodedLen(block.Bytes()); err == nil && size > maxDecompressed {
		return nil, fmt.Errorf("a compressed message claims to hold %d bytes", size)
	}
	message, err := s2.Decode(nil, block.Bytes())
	return bytes.NewReader(message), err
}

// blockWriter gathers a message, and compresses it when it is closed.
type blockWriter struct {
	bytes.Buffer
	to io.Writer
}

func (w *blockWriter) Close() error {
	_, err := w.to.Write(s2.Encode(nil, w.Bytes()))
	return err
}
