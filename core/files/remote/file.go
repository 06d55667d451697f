package remote

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/ferro/ferro/core/files/vfs"
)

const (
	smallFile  = 256 << 10 // is fetched whole, in one request
	maxRange   = 64 << 20
	maxStreams = 32 // a Parquet file is read at a place for each column
	maxBreaks  = 4  // in a row, with no byte between them
)

// Request fetches the bytes of a file from start up to stop. It checks that the file is still the one that was listed,
// and itself tries again if it gets no response.
type Request func(start, stop int64) (io.ReadCloser, error)

// File is a vfs.File that is read by ranges.
type File struct {
	ctx     context.Context
	info    vfs.Info
	request Request
	whole   []byte
	streams []*stream // the one used last is last
}

// stream is the response to one request.
type stream struct {
	body              io.ReadCloser
	start, next, stop int64
}

// Open sends no request yet.
func Open(ctx context.Context, info vfs.Info, request Request) *File {
	return &File{ctx: ctx, info: info, request: request}
}

// ReadAt implements io.ReaderAt, for one goroutine.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n := int(max(0, min(int64(len(p)), f.info.Size-offset)))
	switch {
	case n == 0:
	case f.info.Size > smallFile:
		if err := f.fill(p[:n], offset); err != nil {
			return 0, err
		}
	default:
		if f.whole == nil {
			whole := make([]byte, f.info.Size)
			if err := f.fill(whole, 0); err != nil {
				return 0, err
			}
			f.whole = whole
		}
		copy(p, f.whole[offset:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// fill resumes a response that breaks off.
func (f *File) fill(p []byte, offset int64) error {
	for breaks := 0; len(p) > 0; {
		s, err := f.streamAt(offset, int64(len(p)))
		if err != nil {
			return err
		}
		n, err := io.ReadFull(s.body, p[:min(int64(len(p)), s.stop-s.next)])
		p, offset, s.next = p[n:], offset+int64(n), s.next+int64(n)
		if err == nil {
			continue
		}
		s.stop = s.next
		if n > 0 {
			breaks = 0
		}
		breaks++
		if breaks == maxBreaks || f.ctx.Err() != nil {
			// Not wrapped: an unexpected EOF here does not mean that the file is cut short.
			return fmt.Errorf("%s: the response broke off: %s", f.info.Path, err.Error())
		}
	}
	return nil
}

func (f *File) streamAt(offset, wanted int64) (*stream, error) {
	if i := slices.IndexFunc(f.streams, func(s *stream) bool { return s.next == offset }); i >= 0 {
		s := f.streams[i]
		f.streams = slices.Delete(f.streams, i, i+1)
		if s.next < s.stop {
			f.streams = append(f.streams, s)
			return s, nil
		}
		s.body.Close()
		wanted = max(wanted, min(4*(s.stop-s.start), maxRange))
	} else if len(f.streams) == maxStreams {
		f.streams[0].body.Close()
		f.streams = f.streams[1:]
	}
	stop := min(offset+wanted, f.info.Size)
	body, err := f.request(offset, stop)
	if err != nil {
		return nil, err
	}
	s := &stream{body: body, start: offset, next: offset, stop: stop}
	f.streams = append(f.streams, s)
	return s, nil
}

// Close ends the open responses.
func (f *File) Close() error {
	for _, s := range f.streams {
		s.body.Close()
	}
	f.streams = nil
	return nil
}
