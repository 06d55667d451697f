package page

import (
	"io"
	"sync"

	"github.com/parquet-go/bitpack"

	"github.com/ferro/ferro/core/files/parquet/meta"
)

const (
	// padding is the spare capacity that every page has after it, since unpacking bits loads whole words.
	padding = bitpack.PaddingInt64
	// readAhead makes small pages share a read, which over S3 may be a request.
	readAhead = 128 << 10
	// maxPooled keeps a rare huge page from holding on to its memory.
	maxPooled = 16 << 20
)

// File is a file's bytes.
type File struct {
	io.ReaderAt
	Size int64
}

// Bytes reads a range of the file into new memory.
func (f File) Bytes(part meta.Range) []byte {
	f.check(part.Offset, part.Length)
	data := make([]byte, part.Length)
	f.fill(data, part.Offset)
	return data
}

func (f File) check(offset, length int64) {
	if offset < 0 || length < 0 || offset > f.Size || length > f.Size-offset {
		Damaged("it refers to bytes beyond its end")
	}
}

func (f File) fill(data []byte, offset int64) {
	switch n, err := f.ReadAt(data, offset); {
	case n == len(data):
	case err == io.EOF: //nolint:errorlint // a wrapped EOF is a failure
		Damaged("it is cut short")
	default:
		Fail(err)
	}
}

// window reads forwards through a column chunk. Each read starts where the last ended, unless pages were skipped, so
// that a file system which streams can go on with the same response.
type window struct {
	file   File
	end    int64 // of the chunk, which bounds only the reading ahead, since some writers understate it
	offset int64 // of data
	data   []byte
}

// at returns the bytes from offset on, of which there are at least n. They last until the next call.
func (w *window) at(offset int64, n int) []byte {
	w.file.check(offset, int64(n))
	var held []byte
	if skipped := offset - w.offset; skipped >= 0 && skipped <= int64(len(w.data)) {
		held = w.data[skipped:]
		if len(held) >= n {
			return held
		}
	}
	ahead := max(0, min(readAhead, min(w.end, w.file.Size)-offset-int64(n)))
	w.data, w.offset = padded(w.data, n+int(ahead)), offset
	copy(w.data, held)
	w.file.fill(w.data[len(held):], offset+int64(len(held)))
	return w.data
}

// buffers spares each task the page faults of fresh memory.
var buffers sync.Pool

// padded returns n stale bytes with padding after them, in the memory of old if that is large enough.
func padded(old []byte, n int) []byte {
	if old == nil {
		if pooled, ok := buffers.Get().(*[]byte); ok {
			old = *pooled
		}
	}
	if cap(old) < n+padding {
		return make([]byte, n, n+min(n/8, readAhead)+padding)
	}
	return old[:n]
}

func release(buffer []byte) {
	if buffer != nil && cap(buffer) <= maxPooled {
		buffers.Put(&buffer)
	}
}
