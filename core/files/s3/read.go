package s3

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/minio/minio-go/v7"

	"github.com/ferro/ferro/core/files/vfs"
)

const (
	smallObject = 256 << 10 // is fetched whole, in one request
	maxRange    = 64 << 20
	maxStreams  = 32 // a Parquet file is read at a place for each column
)

// object reads by ranges, which grow while the reading goes in order.
type object struct {
	ctx     context.Context
	fs      *FS
	info    vfs.Info
	whole   []byte
	streams []*stream // the one used last is last
}

// stream is the response to one request.
type stream struct {
	body              io.ReadCloser
	start, next, stop int64
}

// Open sends no request; each read checks that the object is the one that was listed.
func (f *FS) Open(ctx context.Context, file vfs.Info) (vfs.File, error) {
	return &object{ctx: ctx, fs: f, info: file}, nil
}

func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	n := int(max(0, min(int64(len(p)), o.info.Size-offset)))
	switch {
	case n == 0:
	case o.info.Size > smallObject:
		if err := o.fill(p[:n], offset); err != nil {
			return 0, err
		}
	default:
		if o.whole == nil {
			whole := make([]byte, o.info.Size)
			if err := o.fill(whole, 0); err != nil {
				return 0, err
			}
			o.whole = whole
		}
		copy(p, o.whole[offset:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// fill resumes a response that breaks off. The library itself tries a failed request again.
func (o *object) fill(p []byte, offset int64) error {
	for tries := 0; len(p) > 0; {
		s, err := o.streamAt(offset, int64(len(p)))
		if err != nil {
			return err
		}
		n, err := io.ReadFull(s.body, p[:min(int64(len(p)), s.stop-s.next)])
		p, offset, s.next = p[n:], offset+int64(n), s.next+int64(n)
		if err == nil {
			continue
		}
		s.stop = s.next
		if tries++; tries == maxTries || o.ctx.Err() != nil {
			// Not wrapped: an unexpected EOF here does not mean that the file is cut short.
			return fmt.Errorf("%s: the response broke off: %s", o.info.Path, err.Error())
		}
	}
	return nil
}

func (o *object) streamAt(offset, wanted int64) (*stream, error) {
	if i := slices.IndexFunc(o.streams, func(s *stream) bool { return s.next == offset }); i >= 0 {
		s := o.streams[i]
		o.streams = slices.Delete(o.streams, i, i+1)
		if s.next < s.stop {
			o.streams = append(o.streams, s)
			return s, nil
		}
		s.body.Close()
		wanted = max(wanted, min(4*(s.stop-s.start), maxRange))
	} else if len(o.streams) == maxStreams {
		o.streams[0].body.Close()
		o.streams = o.streams[1:]
	}
	s, err := o.request(offset, min(offset+wanted, o.info.Size))
	if err == nil {
		o.streams = append(o.streams, s)
	}
	return s, err
}

func (o *object) request(start, stop int64) (*stream, error) {
	var options minio.GetObjectOptions
	if err := options.SetRange(start, stop-1); err != nil {
		return nil, err
	}
	at := locate(o.info.Path)
	body, found, _, err := o.fs.core.GetObject(o.ctx, at.bucket, at.key, options)
	switch {
	case minio.ToErrorResponse(err).StatusCode == http.StatusRequestedRangeNotSatisfiable:
		return nil, vfs.ChangedError(o.info.Path)
	case err != nil:
		return nil, o.fs.explain(o.info.Path, err)
	case found.Size != stop-start || describe(at, found).Version != o.info.Version:
		body.Close()
		return nil, vfs.ChangedError(o.info.Path)
	}
	return &stream{body, start, start, stop}, nil
}

func (o *object) Close() error {
	for _, s := range o.streams {
		s.body.Close()
	}
	o.streams = nil
	return nil
}
