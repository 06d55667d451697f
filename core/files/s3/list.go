package s3

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/ferro/ferro/core/files/remote"
	"github.com/ferro/ferro/core/files/vfs"
)

// Stat takes an empty object that has keys below it for a folder, as the tools that make one mean it.
func (f *FS) Stat(ctx context.Context, path string) (vfs.Info, error) {
	at := locate(path)
	object, headErr := minio.ObjectInfo{}, error(&fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist})
	if at.key != "" {
		object, headErr = f.head(ctx, at)
	}
	// A policy for team/data/* denies the HEAD of team/data, and allows the listing.
	denied := errors.Is(headErr, fs.ErrPermission)
	switch {
	case headErr == nil && object.Size > 0:
		return describe(at, object), nil
	case headErr != nil && !denied && !errors.Is(headErr, fs.ErrNotExist):
		return vfs.Info{}, headErr
	}
	first, err := f.firstKey(ctx, at, at.prefix())
	switch {
	case err != nil:
		return vfs.Info{}, err
	case first != "" || at.key == "":
		return vfs.Info{Path: path, Dir: true}, nil
	case headErr == nil && !strings.Contains(object.ContentType, "directory"):
		return describe(at, object), nil
	case denied:
		if first, _ := f.firstKey(ctx, at, at.key); first == at.key { // it exists, and may not be read
			return vfs.Info{}, headErr
		}
	}
	return vfs.Info{}, &fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist}
}

func (f *FS) head(ctx context.Context, at location) (object minio.ObjectInfo, err error) {
	err = f.call(ctx, at, func(c *client) (err error) {
		object, err = c.StatObject(ctx, at.bucket, at.key, minio.StatObjectOptions{ServerSideEncryption: c.customerKey()})
		return err
	})
	return object, err
}

// firstKey returns the first key with a prefix, or "" if there is none.
func (f *FS) firstKey(ctx context.Context, at location, prefix string) (string, error) {
	for object, err := range f.objects(ctx, at, minio.ListObjectsOptions{Prefix: prefix, Recursive: true, MaxKeys: 1}) {
		return object.Key, err
	}
	return "", nil
}

// List counts the keys under a doubled slash, such as logs//a.txt, as the folder's own.
func (f *FS) List(ctx context.Context, dir string) ([]vfs.Info, error) {
	at := locate(dir)
	var infos []vfs.Info
	for prefixes := []string{at.prefix()}; len(prefixes) > 0; prefixes = prefixes[1:] {
		for object, err := range f.objects(ctx, at, minio.ListObjectsOptions{Prefix: prefixes[0]}) {
			switch {
			case err != nil:
				return nil, err
			case object.Key == prefixes[0]+"/":
				prefixes = append(prefixes, object.Key)
			case object.Key != prefixes[0]:
				infos = append(infos, describe(at, object))
			}
		}
	}
	slices.SortFunc(infos, func(a, b vfs.Info) int { return strings.Compare(a.Path, b.Path) })
	return infos, nil
}

// Markers lists the names that start with an underscore, which is one request.
func (f *FS) Markers(ctx context.Context, dir string) (markers []vfs.Info, _ error) {
	at := locate(dir)
	for object, err := range f.objects(ctx, at, minio.ListObjectsOptions{Prefix: at.prefix() + "_"}) {
		if err != nil {
			return nil, err
		}
		if vfs.IsMarker(strings.TrimPrefix(object.Key, at.prefix())) {
			markers = append(markers, describe(at, object))
		}
	}
	return markers, nil
}

// Walk yields a folder only if an object stands for it.
func (f *FS) Walk(ctx context.Context, dir string) iter.Seq2[string, error] {
	at := locate(dir)
	return func(yield func(string, error) bool) {
		for object, err := range f.objects(ctx, at, minio.ListObjectsOptions{Prefix: at.prefix(), Recursive: true}) {
			if name := strings.TrimPrefix(object.Key, at.prefix()); (name != "" || err != nil) && !yield(name, err) {
				return
			}
		}
	}
}

// objects yields each key of a listing once. After a failed page it goes on from the greatest key that it has yielded,
// which is the end of the last whole page.
func (f *FS) objects(
	ctx context.Context, at location, options minio.ListObjectsOptions,
) iter.Seq2[minio.ObjectInfo, error] {
	return func(yield func(minio.ObjectInfo, error) bool) {
		stopped := false
		err := f.call(ctx, at, func(c *client) error {
			resumed := options.StartAfter
			for object := range c.ListObjectsIter(ctx, at.bucket, options) {
				if object.Err != nil {
					return object.Err
				}
				if object.Key == resumed { // a folder, whose keys come after its own name
					continue
				}
				options.StartAfter = max(options.StartAfter, object.Key)
				stopped = !yield(object, nil)
				if stopped {
					return nil
				}
			}
			return ctx.Err() // a cancelled listing just ends
		})
		if err != nil && !stopped {
			yield(minio.ObjectInfo{}, err)
		}
	}
}

func describe(at location, object minio.ObjectInfo) vfs.Info {
	key, isDir := strings.CutSuffix(object.Key, "/")
	info := vfs.Info{Path: at.root + key, Size: object.Size, Dir: isDir, Version: strings.Trim(object.ETag, `"`)}
	if !isDir {
		info.Modified = object.LastModified.UnixNano()
	}
	return info
}

// Open sends no request; each read checks that the object is the one that was listed.
func (f *FS) Open(ctx context.Context, file vfs.Info) (vfs.File, error) {
	at := locate(file.Path)
	return remote.Open(ctx, file, func(start, stop int64) (io.ReadCloser, error) {
		var body io.ReadCloser
		var found minio.ObjectInfo
		err := f.call(ctx, at, func(c *client) error {
			options := minio.GetObjectOptions{ServerSideEncryption: c.customerKey()}
			err := options.SetRange(start, stop-1)
			if err == nil {
				body, found, _, err = c.GetObject(ctx, at.bucket, at.key, options)
			}
			return err
		})
		switch {
		case responseOf(err).StatusCode == http.StatusRequestedRangeNotSatisfiable:
			return nil, vfs.ChangedError(file.Path)
		case err != nil:
			return nil, err
		case found.Size != stop-start || describe(at, found).Version != file.Version:
			body.Close()
			return nil, vfs.ChangedError(file.Path)
		}
		return body, nil
	}), nil
}
