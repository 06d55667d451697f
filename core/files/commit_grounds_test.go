package files

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ferro/ferro/core/files/vfs"
)

// fuse lets a number of steps through, and then stands for a driver that has been killed.
type fuse struct{ left atomic.Int64 }

func (f *fuse) blows() bool { return f.left.Add(-1) < 0 }

func (f *fuse) blown() bool { return f.left.Load() < 0 }

var errKilled = errors.New("the driver was killed")

// mortalDisk takes one step for each file that it changes.
type mortalDisk struct {
	vfs.Local
	fuse       *fuse
	cannotSwap bool // as on NFS, and for a mount point
}

func (d mortalDisk) step(do func() error) error {
	if d.fuse.blows() {
		return errKilled
	}
	return do()
}

func eachStep[T any](d mortalDisk, items []T, do func([]T) error) error {
	for one := range slices.Chunk(items, 1) {
		if err := d.step(func() error { return do(one) }); err != nil {
			return err
		}
	}
	return nil
}

func (d mortalDisk) Prepare(ctx context.Context, save vfs.Save) (vfs.Save, func(), error) {
	save, release, err := d.Local.Prepare(ctx, save)
	if d.cannotSwap && save.Swappable {
		save.Swappable, save.UniqueNames = false, true
	}
	return save, release, err
}

func (d mortalDisk) Discard(ctx context.Context, save vfs.Save, names []string) error {
	return d.step(func() error { return d.Local.Discard(ctx, save, names) })
}

func (d mortalDisk) WriteRecord(ctx context.Context, dir string, previous, next []byte) error {
	return d.step(func() error { return d.Local.WriteRecord(ctx, dir, previous, next) })
}

func (d mortalDisk) Publish(ctx context.Context, save vfs.Save, files []vfs.Staged) error {
	return eachStep(d, files, func(one []vfs.Staged) error { return d.Local.Publish(ctx, save, one) })
}

func (d mortalDisk) Withdraw(ctx context.Context, save vfs.Save, files []vfs.Staged) error {
	return eachStep(d, files, func(one []vfs.Staged) error { return d.Local.Withdraw(ctx, save, one) })
}

func (d mortalDisk) Remove(ctx context.Context, dir string, names []string) error {
	return eachStep(d, names, func(one []string) error { return d.Local.Remove(ctx, dir, one) })
}

func (d mortalDisk) MarkSuccess(ctx context.Context, dir string) error {
	return d.step(func() error { return d.Local.MarkSuccess(ctx, dir) })
}

func (d mortalDisk) MoveIn(ctx context.Context, save vfs.Save, files []vfs.Staged) (moved bool, err error) {
	if d.fuse.blows() {
		return false, errKilled
	}
	return d.Local.MoveIn(ctx, save, files)
}

func (d mortalDisk) Swap(ctx context.Context, save vfs.Save, files []vfs.Staged) error {
	return d.step(func() error { return d.Local.Swap(ctx, save, files) })
}

// ground is a place where drivers can be killed.
type ground struct {
	reader *System
	driver func(*fuse) *System
	place  place
}

func diskGround(t *testing.T, cannotSwap bool) ground {
	return ground{local, func(f *fuse) *System {
		s := New(Settings{})
		s.Local = mortalDisk{fuse: f, cannotSwap: cannotSwap}
		return s
	}, localPlace(t)}
}

// s3Ground takes one step for each request that changes something. A driver is known by its access key.
func s3Ground(t *testing.T) ground {
	b := fakeBucket(t)
	var fuses sync.Map
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		_, signed, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
		key, _, _ := strings.Cut(signed, "/")
		f, mortal := fuses.Load(key)
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		return mortal && !reads && f.(*fuse).blows() && answer(w, http.StatusBadRequest, "Killed")
	})
	return ground{b.System, func(f *fuse) *System {
		settings := b.settings
		settings.S3.AccessKey = fmt.Sprintf("driver%p", f)
		fuses.Store(settings.S3.AccessKey, f)
		return New(settings)
	}, b.place}
}
