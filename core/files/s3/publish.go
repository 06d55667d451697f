package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/ferro/ferro/core/files/vfs"
)

// publishingMarker starts the name of an object that exists while a save publishes. S3 cannot change many
// keys at once, and without it a driver killed at that moment would leave a mix that readers took for whole.
const publishingMarker = "_INCOMPLETE-"

const parallelRequests = 16

// Prepare gives files that replace others new names, so that the old ones stay until all the new are there.
func (f *FS) Prepare(_ context.Context, save vfs.Save) (vfs.Save, error) {
	if save.Mode == vfs.Replace && locate(save.Dir).key == "" {
		return save, fmt.Errorf("will not overwrite %s: that would delete the whole bucket", save.Dir)
	}
	save.UniqueNames = save.Mode != vfs.Refuse
	return save, nil
}

// Publish completes the uploads, and only then deletes what they replace.
func (f *FS) Publish(ctx context.Context, save vfs.Save, files []vfs.Staged) error {
	old, err := f.replaced(ctx, save, files)
	if err != nil {
		return err
	}
	marker := publishingMarker + save.ID
	if err := f.touch(ctx, save.Dir, marker); err != nil {
		return err
	}
	if started, err := f.complete(ctx, save, files); err != nil {
		if undo := f.remove(ctx, save.Dir, started); undo != nil {
			return errors.Join(err, undo)
		}
		return errors.Join(err, f.remove(ctx, save.Dir, []string{marker}))
	}
	if err := f.remove(ctx, save.Dir, old); err != nil {
		return err
	}
	if err := f.touch(ctx, save.Dir, vfs.SuccessMarker); err != nil {
		return err
	}
	if err := f.remove(ctx, save.Dir, []string{marker}); err != nil {
		return err
	}
	_ = f.Discard(ctx, save) // the save has succeeded, and what remains is hidden
	return nil
}

// replaced lists the names, relative to the folder, that the save deletes.
func (f *FS) replaced(ctx context.Context, save vfs.Save, files []vfs.Staged) ([]string, error) {
	if save.Mode == vfs.Append {
		return nil, nil
	}
	objects, err := f.objects(ctx, save.Dir, true)
	if err != nil {
		return nil, err
	}
	if save.Mode == vfs.Refuse && len(objects) > 0 {
		return nil, vfs.ExistsError(save.Dir)
	}
	written := map[string]bool{}
	for _, file := range files {
		written[path.Dir(file.Name)] = true
	}
	var names []string
	for _, object := range objects {
		name := strings.TrimPrefix(object.Key, locate(save.Dir).prefix())
		replaced := save.Mode == vfs.Replace
		for dir := path.Dir(name); dir != "." && dir != "/" && !replaced; dir = path.Dir(dir) {
			replaced = written[dir]
		}
		if replaced && name != "" && !strings.HasSuffix(name, "/") {
			names = append(names, name)
		}
	}
	return names, nil
}

// complete returns the names of the files that may have become visible.
func (f *FS) complete(ctx context.Context, save vfs.Save, files []vfs.Staged) (started []string, err error) {
	var group errgroup.Group
	var failed atomic.Bool // requests in flight are left to end, or one could land after the undoing
	group.SetLimit(parallelRequests)
	for _, file := range files {
		if failed.Load() {
			break
		}
		started = append(started, file.Name)
		group.Go(func() error {
			err := f.completeFile(ctx, save.Dir, file)
			failed.CompareAndSwap(false, err != nil)
			return err
		})
	}
	return started, group.Wait()
}

func (f *FS) completeFile(ctx context.Context, dir string, file vfs.Staged) error {
	if len(file.Parts) == 0 {
		return f.touch(ctx, dir, file.Name)
	}
	parts := make([]minio.CompletePart, len(file.Parts))
	for i, tag := range file.Parts {
		parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: tag}
	}
	at := locate(dir + "/" + file.Name)
	_, err := f.core.CompleteMultipartUpload(ctx, at.bucket, at.key, file.Token, parts, minio.PutObjectOptions{})
	return f.explain(at.root+at.key, err)
}

func (f *FS) touch(ctx context.Context, dir, name string) error {
	at := locate(dir + "/" + name)
	_, err := f.core.PutObject(ctx, at.bucket, at.key, strings.NewReader(""), 0, "", "",
		minio.PutObjectOptions{DisableContentSha256: true})
	return f.explain(dir, err)
}

func (f *FS) remove(ctx context.Context, dir string, names []string) error {
	at := locate(dir)
	objects := make([]minio.ObjectInfo, len(names))
	for i, name := range names {
		objects[i].Key = at.prefix() + name
	}
	results, err := f.core.RemoveObjectsWithIter(ctx, at.bucket, slices.Values(objects), minio.RemoveObjectsOptions{})
	if err != nil {
		return f.explain(dir, err)
	}
	for result := range results {
		if result.Err != nil {
			return f.explain(dir, result.Err)
		}
	}
	return nil
}

// Discard aborts the save's uploads, those of executors that died included.
func (f *FS) Discard(ctx context.Context, save vfs.Save) error {
	at := locate(save.Dir)
	var group errgroup.Group
	group.SetLimit(parallelRequests)
	for pending := range f.core.ListIncompleteUploads(ctx, at.bucket, at.prefix(), true) {
		// Some servers answer 404 when there are no uploads.
		if pending.Err != nil && minio.ToErrorResponse(pending.Err).StatusCode != http.StatusNotFound {
			return errors.Join(f.explain(save.Dir, pending.Err), group.Wait())
		}
		if pending.Err == nil && owns(save, strings.TrimPrefix(pending.Key, at.prefix())) {
			group.Go(func() error {
				err := f.core.AbortMultipartUpload(ctx, at.bucket, pending.Key, pending.UploadID)
				if minio.ToErrorResponse(err).Code == minio.NoSuchUpload {
					return nil
				}
				return f.explain(save.Dir, err)
			})
		}
	}
	return group.Wait()
}

// owns tells the save's files from those of a save to a folder within its own.
func owns(save vfs.Save, name string) bool {
	if save.UniqueNames {
		return strings.Contains(name, save.ID)
	}
	first, _, nested := strings.Cut(name, "/")
	return strings.HasPrefix(path.Base(name), "part-") && (!nested || strings.Contains(first, "="))
}
