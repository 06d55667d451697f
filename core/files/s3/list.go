package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/ferro/ferro/core/files/vfs"
)

// Stat takes an empty object that has keys below it for a folder, as the tools that make one mean it.
func (f *FS) Stat(ctx context.Context, path string) (vfs.Info, error) {
	at := locate(path)
	file, missing := vfs.Info{}, error(&fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist})
	if at.key != "" {
		object, err := f.core.StatObject(ctx, at.bucket, at.key, minio.StatObjectOptions{})
		switch err = f.explain(path, err); {
		case err == nil && object.Size > 0:
			return describe(at, object), nil
		case err == nil && !strings.Contains(object.ContentType, "directory"):
			file, missing = describe(at, object), nil
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return vfs.Info{}, err
		}
	}
	for object := range f.core.ListObjectsIter(ctx, at.bucket,
		minio.ListObjectsOptions{Prefix: at.prefix(), Recursive: true, MaxKeys: 1}) {
		return vfs.Info{Path: path, Dir: true}, f.explain(path, object.Err)
	}
	if ctx.Err() != nil {
		return vfs.Info{}, context.Cause(ctx)
	}
	if at.key == "" {
		return vfs.Info{Path: path, Dir: true}, nil
	}
	return file, missing
}

// List refuses a folder that a save is part of the way through publishing.
func (f *FS) List(ctx context.Context, dir string) ([]vfs.Info, error) {
	at := locate(dir)
	objects, err := f.objects(ctx, dir, false)
	if err != nil {
		return nil, err
	}
	var infos []vfs.Info
	for _, object := range objects {
		name := strings.TrimPrefix(object.Key, at.prefix())
		if strings.HasPrefix(name, publishingMarker) {
			return nil, fmt.Errorf("%s is incomplete: a save is committing, or was killed while it did; save it again, "+
				"or delete %s to read what is there", dir, name)
		}
		if strings.Trim(name, "/") != "" {
			infos = append(infos, describe(at, object))
		}
	}
	slices.SortFunc(infos, func(a, b vfs.Info) int { return strings.Compare(a.Path, b.Path) })
	return infos, nil
}

// objects reads every page of a listing.
func (f *FS) objects(ctx context.Context, dir string, recursive bool) ([]minio.ObjectInfo, error) {
	at := locate(dir)
	var objects []minio.ObjectInfo
	for object := range f.core.ListObjectsIter(ctx, at.bucket,
		minio.ListObjectsOptions{Prefix: at.prefix(), Recursive: recursive}) {
		if object.Err != nil {
			return nil, f.explain(dir, object.Err)
		}
		objects = append(objects, object)
	}
	return objects, context.Cause(ctx) // a cancelled listing just ends
}

func describe(at location, object minio.ObjectInfo) vfs.Info {
	key, isDir := strings.CutSuffix(object.Key, "/")
	return vfs.Info{Path: at.root + key, Size: object.Size, Dir: isDir, Version: strings.Trim(object.ETag, `"`)}
}
