package page

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/ferro/ferro/core/files/parquet/meta"
)

// maxBlockRatio is more than Snappy and LZ4 can ever compress by. A page that claims to expand further gets memory
// only as its data arrives, so that a damaged size cannot exhaust it.
const maxBlockRatio = 256

var errSize = errors.New("its size is not the one stated")

// decompress returns the size bytes that src holds, in the memory of buffer if that is large enough.
func decompress(codec meta.Codec, buffer, src []byte, size int) []byte {
	if size == 0 { // some writers leave out the codec's empty stream
		return padded(buffer, 0)
	}
	dst := padded(buffer, min(size, maxBlockRatio*len(src)))
	var err error
	switch codec {
	case meta.Snappy:
		err = decodeSnappy(dst, src)
	case meta.LZ4, meta.LZ4Raw:
		if codec == meta.LZ4Raw || !decodeHadoopLZ4(dst, src) {
			err = decodeLZ4(dst, src)
		}
	case meta.Zstd:
		dst, err = decodeZstd(dst, src, size)
	case meta.Gzip:
		dst, err = decodeGzip(dst, src, size)
	case meta.Brotli:
		dst, err = readStream(dst, brotli.NewReader(bytes.NewReader(src)), size)
	case meta.LZO:
		Fail(errors.New("ferro cannot read pages that are compressed with LZO"))
	default:
		err = fmt.Errorf("there is no codec %d", codec)
	}
	if err == nil && len(dst) != size {
		err = errSize
	}
	if err != nil {
		Damaged("a page cannot be decompressed: %v", err)
	}
	return dst
}

func decodeSnappy(dst, src []byte) error {
	if size, err := s2.DecodedLen(src); err != nil || size != len(dst) {
		return errSize
	}
	_, err := s2.Decode(dst, src)
	return err
}

func decodeLZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	if err == nil && n != len(dst) {
		return errSize
	}
	return err
}

// decodeHadoopLZ4 reports whether src is in Hadoop's framing. There each block is its uncompressed length and then
// one or more pieces, each after its compressed length.
func decodeHadoopLZ4(dst, src []byte) bool {
	length := func() int {
		if len(src) < 4 {
			return -1
		}
		n := binary.BigEndian.Uint32(src)
		src = src[4:]
		return int(n)
	}
	for len(dst) > 0 {
		left := length()
		if left <= 0 || left > len(dst) {
			return false
		}
		for left > 0 {
			piece := length()
			if piece <= 0 || piece > len(src) {
				return false
			}
			n, err := lz4.UncompressBlock(src[:piece], dst[:left])
			if err != nil {
				return false
			}
			dst, src, left = dst[n:], src[piece:], left-n
		}
	}
	return true
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func decodeZstd(dst, src []byte, size int) ([]byte, error) {
	if len(dst) < size {
		const maxWindow = 128 << 20 // as in the reference decoder
		stream, err := zstd.NewReader(bytes.NewReader(src), zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
		defer stream.Close()
		return readStream(dst, stream, size)
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	dst, err = decoder.DecodeAll(src, dst[:0])
	return slices.Grow(dst, padding), err
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func decodeGzip(dst, src []byte, size int) ([]byte, error) {
	stream := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(stream)
	if err := stream.Reset(bytes.NewReader(src)); err != nil {
		return nil, err
	}
	return readStream(dst, stream, size)
}

// readStream reads to the stream's end, where its checksum is, but stops as soon as it has more than size bytes.
func readStream(dst []byte, stream io.Reader, size int) ([]byte, error) {
	out := bytes.NewBuffer(dst[:0])
	_, err := out.ReadFrom(io.LimitReader(stream, int64(size)+1))
	return slices.Grow(out.Bytes(), padding), err
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	// The window need be no larger than a page. These options are valid, so there is no error.
	encoder, _ := zstd.NewWriter(nil, zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true))
	return encoder
})

var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// compress returns src compressed, in the memory of buffer if that is large enough.
func compress(codec meta.Codec, buffer, src []byte) []byte {
	switch codec {
	case meta.Snappy:
		return s2.EncodeSnappy(buffer[:cap(buffer)], src)
	case meta.Zstd:
		return zstdEncoder().EncodeAll(src, buffer[:0])
	case meta.Gzip:
		out, stream := bytes.NewBuffer(buffer[:0]), gzipWriters.Get().(*gzip.Writer)
		defer gzipWriters.Put(stream)
		stream.Reset(out)
		_, _ = stream.Write(src) // a bytes.Buffer never fails
		_ = stream.Close()
		return out.Bytes()
	}
	return append(buffer[:0], src...)
}
