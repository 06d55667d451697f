package s3

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/ferro/ferro/core/files/vfs"
)

const (
	parallelRequests = 16
	keysPerDelete    = 1000
)

// inParallel calls do for each item, several at a time, and starts no more calls once one has failed. It waits for
// those in flight, or one could take effect after the caller has undone the rest.
func inParallel[T any](items []T, do func(T) error) error {
	var group errgroup.Group
	var failed atomic.Bool
	group.SetLimit(parallelRequests)
	for _, item := range items {
		if failed.Load() {
			break
		}
		group.Go(func() error {
			err := do(item)
			failed.CompareAndSwap(false, err != nil)
			return err
		})
	}
	return group.Wait()
}

// Publish completes the multipart upload of each file, which makes it visible.
func (f *FS) Publish(ctx context.Context, save vfs.Save, files []vfs.Staged) error {
	return inParallel(files, func(file vfs.Staged) error {
		return f.complete(ctx, locate(save.Dir).child(file.Name), file, minio.PutObjectOptions{})
	})
}

// PublishFile completes the upload of a single file. Under vfs.NewFile it asks the server not to replace an object that
// exists. A server that cannot make that check is asked again without it.
func (f *FS) PublishFile(ctx context.Context, save vfs.Save, file vfs.Staged) error {
	at := locate(save.Dir).child(file.Name)
	var options minio.PutObjectOptions
	if save.Mode == vfs.NewFile {
		options.SetMatchETagExcept("*")
	}
	err := f.complete(ctx, at, file, options)
	if responseOf(err).StatusCode == http.StatusNotImplemented {
		err = f.complete(ctx, at, file, minio.PutObjectOptions{})
	}
	if err != nil {
		_ = f.abort(ctx, at, file.Token)
	}
	if failedCondition(err) {
		return vfs.FileExistsError(at.String())
	}
	return err
}

func (f *FS) complete(ctx context.Context, at location, file vfs.Staged, options minio.PutObjectOptions) error {
	if len(file.Parts) == 0 {
		_ = f.abort(ctx, at, file.Token) // it holds nothing
		return f.put(ctx, at, nil, options)
	}
	parts := make([]minio.CompletePart, len(file.Parts))
	for i, tag := range file.Parts {
		parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: tag}
	}
	tries := 0
	err := f.call(ctx, at, func(c *client) error {
		tries++
		options.ServerSideEncryption = c.customerKey()
		_, err := c.CompleteMultipartUpload(ctx, at.bucket, at.key, file.Token, parts, options)
		return err
	})
	if tries > 1 && (responseOf(err).Code == minio.NoSuchUpload || failedCondition(err)) {
		// An earlier try may have succeeded, and its response been lost.
		if object, headErr := f.head(ctx, at); headErr == nil && object.Size == file.Size {
			return nil
		}
	}
	return err
}

// Withdraw takes back the files of a save, published or not. It aborts their uploads before it deletes them, so that a
// driver which is still completing them fails.
func (f *FS) Withdraw(ctx context.Context, save vfs.Save, files []vfs.Staged) error {
	err := inParallel(files, func(file vfs.Staged) error {
		return f.abort(ctx, locate(save.Dir).child(file.Name), file.Token)
	})
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return f.Remove(ctx, save.Dir, vfs.Names(files))
}

// Remove deletes objects in batches. If one key fails, its whole batch is sent again, since deleting twice does no
// harm.
func (f *FS) Remove(ctx context.Context, dir string, names []string) error {
	at := locate(dir)
	return inParallel(slices.Collect(slices.Chunk(names, keysPerDelete)), func(batch []string) error {
		objects := make([]minio.ObjectInfo, len(batch))
		for i, name := range batch {
			objects[i].Key = at.child(name).key
		}
		return f.call(ctx, at, func(c *client) error {
			results, err := c.RemoveObjectsWithIter(ctx, at.bucket, slices.Values(objects), minio.RemoveObjectsOptions{})
			if err != nil {
				return err
			}
			for result := range results {
				if result.Err != nil && responseOf(result.Err).Code != minio.NoSuchKey {
					return result.Err
				}
			}
			return nil
		})
	})
}

// MarkSuccess implements vfs.Store.
func (f *FS) MarkSuccess(ctx context.Context, dir string) error {
	return f.put(ctx, locate(dir).child(vfs.SuccessMarker), nil, minio.PutObjectOptions{})
}

func (f *FS) put(ctx context.Context, at location, content []byte, options minio.PutObjectOptions) error {
	options.DisableContentSha256 = true
	return f.call(ctx, at, func(c *client) error {
		options.ServerSideEncryption = c.encryption
		_, err := c.PutObject(ctx, at.bucket, at.key, bytes.NewReader(content), int64(len(content)),
			digest(content), "", options)
		return err
	})
}

// WriteRecord replaces the commit record if it still holds previous. It reads and compares the record, and then makes
// the write conditional on the ETag that it saw. On a server without conditional writes, two saves that write within
// one round trip of each other can both succeed.
func (f *FS) WriteRecord(ctx context.Context, dir string, previous, next []byte) error {
	at := locate(dir).child(vfs.RecordName)
	present, tag, err := f.readRecord(ctx, at)
	if err != nil {
		return err
	}
	if !bytes.Equal(present, previous) {
		return vfs.ErrConflict
	}
	if next == nil {
		return f.Remove(ctx, dir, []string{vfs.RecordName})
	}
	var options minio.PutObjectOptions
	if previous == nil {
		options.SetMatchETagExcept("*")
	} else {
		options.SetMatchETag(tag)
	}
	err = f.put(ctx, at, next, options)
	if responseOf(err).StatusCode == http.StatusNotImplemented {
		return f.put(ctx, at, next, minio.PutObjectOptions{})
	}
	if !failedCondition(err) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The conflict may be with an earlier try of this very write, whose response was lost.
	present, _, err = f.readRecord(ctx, at)
	if err == nil && !bytes.Equal(present, next) {
		return vfs.ErrConflict
	}
	return err
}

// readRecord returns the commit record and its ETag. The content is nil if there is no record.
func (f *FS) readRecord(ctx context.Context, at location) (content []byte, tag string, err error) {
	err = f.call(ctx, at, func(c *client) error {
		options := minio.GetObjectOptions{ServerSideEncryption: c.customerKey()}
		body, object, _, err := c.GetObject(ctx, at.bucket, at.key, options)
		if err != nil {
			return err
		}
		defer body.Close()
		tag = object.ETag
		content, err = io.ReadAll(body)
		return err
	})
	// S3 answers 403 for a key that is missing, unless the policy allows listing the bucket with no condition.
	if errors.Is(err, fs.ErrPermission) {
		if first, listErr := f.firstKey(ctx, at, at.key); listErr == nil && first != at.key {
			return nil, "", nil
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", nil
	}
	return content, tag, err
}

func failedCondition(err error) bool {
	status := responseOf(err).StatusCode
	return status == http.StatusPreconditionFailed || status == http.StatusConflict
}
