package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ferro/ferro/core/files/vfs"
)

// While a save runs, its driver keeps an empty upload open, the claim, whose key is claimPrefix and a query string
// that names the save's owner. From a claim whose owner has ended, a later save learns which uploads to abort.
const (
	claimPrefix = "_ferro_save."
	// claimLifetime is when a claim is given up whose owner is on another machine.
	claimLifetime = 7 * 24 * time.Hour
)

// Prepare gives files that may meet others new names, so that the old ones stay until all the new are there. Opening
// the claim also shows, before any task runs, whether the credentials may write here.
func (f *FS) Prepare(ctx context.Context, save vfs.Save) (vfs.Save, func(), error) {
	dir := locate(save.Dir)
	if save.Mode == vfs.Replace && dir.key == "" {
		return save, nil, fmt.Errorf("will not overwrite %s: that would delete the whole bucket", save.Dir)
	}
	if save.Mode.OneFile() { // the only upload is the driver's own
		return save, func() {}, nil
	}
	save.UniqueNames = save.Mode != vfs.Refuse
	id, err := f.startUpload(ctx, dir.child(claimOf(save)))
	if err != nil {
		return save, nil, errors.New(strings.Replace(err.Error(), "/"+claimOf(save), "", 1))
	}
	save.Staging = id
	f.sweep(ctx, save)
	return save, func() {}, nil
}

func claimOf(save vfs.Save) string {
	query := url.Values{"owner": {string(vfs.OwnerOf(save.ID))}}
	if save.UniqueNames {
		query.Set("names", "unique")
	}
	return claimPrefix + query.Encode()
}

// sweep aborts the uploads of the folder's saves whose drivers have died. What it cannot abort stays hidden.
func (f *FS) sweep(ctx context.Context, own vfs.Save) {
	uploads, _, _ := f.uploadsIn(ctx, own)
	for _, claim := range uploads {
		text, isClaim := strings.CutPrefix(claim.Name, claimPrefix)
		query, _ := url.ParseQuery(text)
		owner := vfs.Owner(query.Get("owner"))
		if !isClaim || owner.SaveID() == "" || !owner.Ended() && time.Since(claim.started) < claimLifetime {
			continue
		}
		dead := vfs.Save{Dir: own.Dir, ID: owner.SaveID(), UniqueNames: query.Has("names")}
		if f.abortOwned(ctx, dead, uploads) == nil {
			_ = f.abort(ctx, locate(own.Dir).child(claim.Name), claim.Token)
		}
	}
}

// Discard aborts the save's uploads, those of executors that died included.
func (f *FS) Discard(ctx context.Context, save vfs.Save, names []string) error {
	if save.Staging == "" {
		return nil
	}
	uploads, complete, err := f.uploadsIn(ctx, save)
	if err == nil && !complete {
		uploads, err = f.uploadsByKey(ctx, locate(save.Dir), names)
	}
	if err == nil {
		err = f.abortOwned(ctx, save, uploads)
	}
	return errors.Join(err, f.abort(ctx, locate(save.Dir).child(claimOf(save)), save.Staging))
}

func (f *FS) abortOwned(ctx context.Context, save vfs.Save, uploads []openUpload) error {
	return inParallel(uploads, func(upload openUpload) error {
		if !owns(save, upload.Name) {
			return nil
		}
		return f.abort(ctx, locate(save.Dir).child(upload.Name), upload.Token)
	})
}

// owns tells the save's files from those of other saves, to the folder or to one within it.
func owns(save vfs.Save, name string) bool {
	rest, isPart := strings.CutPrefix(path.Base(name), "part-")
	if !isPart || save.UniqueNames {
		return isPart && strings.Contains(rest, save.ID)
	}
	first, _, nested := strings.Cut(name, "/")
	return !strings.Contains(rest, "-") && (!nested || strings.Contains(first, "="))
}

// openUpload is an upload that has been neither completed nor aborted. Its name is relative to a folder.
type openUpload struct {
	vfs.Staged
	started time.Time
}

// uploadsIn lists the open uploads below the save's folder. The list is complete if it shows the save's own claim.
// MinIO lists uploads only for a whole key or, in its later releases, a whole bucket.
func (f *FS) uploadsIn(ctx context.Context, save vfs.Save) (uploads []openUpload, complete bool, err error) {
	dir := locate(save.Dir)
	showsClaim := func(upload openUpload) bool { return upload.Name == claimOf(save) }
	uploads, err = f.uploads(ctx, dir, dir.prefix())
	if err == nil && !slices.ContainsFunc(uploads, showsClaim) {
		uploads, _ = f.uploads(ctx, dir, "") // a policy may forbid it
	}
	return uploads, slices.ContainsFunc(uploads, showsClaim), err
}

func (f *FS) uploadsByKey(ctx context.Context, dir location, names []string) (all []openUpload, err error) {
	var mu sync.Mutex
	err = inParallel(names, func(name string) error {
		uploads, err := f.uploads(ctx, dir, dir.child(name).key)
		mu.Lock()
		defer mu.Unlock()
		all = append(all, uploads...)
		return err
	})
	return all, err
}

// uploads lists the open uploads with a prefix, and returns those inside dir.
func (f *FS) uploads(ctx context.Context, dir location, prefix string) (uploads []openUpload, err error) {
	err = f.call(ctx, dir, func(c *client) (err error) {
		uploads = nil
		for found := range c.ListIncompleteUploads(ctx, dir.bucket, prefix, true) {
			if found.Err != nil {
				err = found.Err
			} else if name, inside := strings.CutPrefix(found.Key, dir.prefix()); inside {
				uploads = append(uploads, openUpload{vfs.Staged{Name: name, Token: found.UploadID}, found.Initiated})
			}
		}
		if responseOf(err).StatusCode == http.StatusNotFound { // how some servers say that there are none
			return nil
		}
		return err
	})
	return uploads, err
}
