package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/ferro/ferro/core/files/vfs"
)

// A record whose owner is not known to have ended is taken over once it has stood unchanged for basePatience, and
// patiencePerFile for each file that it names. That is safe at any time. The wait only lets a live commit finish.
const (
	basePatience    = 15 * time.Second
	patiencePerFile = 10 * time.Millisecond
	longestPause    = 500 * time.Millisecond
)

// transaction is a folder's record, held by this process.
type transaction struct {
	store  vfs.Store
	dir    string
	record record
	stored []byte // the record as the store has it; nil if there is none
}

// lock returns once the folder's record is an empty pending one of this owner.
func lock(ctx context.Context, store vfs.Store, dir string, owner vfs.Owner) (*transaction, error) {
	var watched vfs.Info
	var since time.Time
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		t := &transaction{store: store, dir: dir}
		file, err := t.load(ctx)
		if file != watched {
			watched, since = file, time.Now().Add(-max(file.Age(), 0))
		}
		if err == nil && (t.stored == nil || t.record.abandoned(time.Since(since))) {
			err = t.takeOver(context.WithoutCancel(ctx), owner)
			if err == nil {
				return t, nil
			}
		}
		if err != nil && !errors.Is(err, vfs.ErrConflict) && !errors.Is(err, errMoving) {
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// load reads the folder's record, if it has one.
func (t *transaction) load(ctx context.Context) (vfs.Info, error) {
	markers, err := t.store.Markers(ctx, t.dir)
	file, found := findMarker(markers, vfs.RecordName)
	if found {
		t.record, t.stored, err = readRecord(ctx, t.store, file)
	}
	return file, err
}

func (r record) abandoned(unchangedFor time.Duration) bool {
	patience := basePatience + patiencePerFile*time.Duration(len(r.Add)+len(r.Remove))
	return r.State == ended || r.Owner.Ended() || unchangedFor > patience
}

// takeOver shuts out the record's owner, if any, settles its commit, and starts an empty one.
func (t *transaction) takeOver(ctx context.Context, owner vfs.Owner) error {
	if t.stored != nil && t.record.State != ended {
		inherited := t.record
		inherited.Owner = owner
		if err := t.write(ctx, inherited); err != nil {
			return err
		}
		if err := t.settle(ctx); err != nil {
			return fmt.Errorf("cannot clear up after an earlier save to %s: %w", t.dir, err)
		}
	}
	return t.write(ctx, record{Version: version, State: pending, Owner: owner})
}

func (t *transaction) write(ctx context.Context, next record) error {
	content, err := next.encode()
	if err != nil {
		return err
	}
	if err := t.store.WriteRecord(ctx, t.dir, t.stored, content); err != nil {
		return fmt.Errorf("cannot save to %s: %w", t.dir, err)
	}
	t.record, t.stored = next, content
	return nil
}

// settle deletes the files that the record hides, so that the folder is right without it.
func (t *transaction) settle(ctx context.Context) error {
	r := t.record
	if len(r.Add) > 0 {
		if err := t.store.Withdraw(ctx, vfs.Save{Dir: t.dir, ID: r.Save}, r.staged()); err != nil {
			return err
		}
	}
	if len(r.Remove) > 0 {
		if err := t.store.Remove(ctx, t.dir, convert[string](r.Remove)); err != nil {
			return err
		}
	}
	if r.complete() {
		return t.store.MarkSuccess(ctx, t.dir)
	}
	return nil
}

// unlock drops a record that has been settled. A writer that may not delete leaves one that hides nothing.
func (t *transaction) unlock(ctx context.Context) error {
	err := t.store.WriteRecord(ctx, t.dir, t.stored, nil)
	if errors.Is(err, fs.ErrPermission) {
		return t.write(ctx, record{Version: version, State: ended, Owner: t.record.Owner})
	}
	return err
}

// finish clears up after the commit point.
func (t *transaction) finish(ctx context.Context) error {
	if err := t.settle(ctx); err != nil {
		return fmt.Errorf("the new rows are saved in %s and ferro reads only them, but other tools may still see old ones, "+
			"until a later save has cleared up: %w", t.dir, err)
	}
	_ = t.unlock(ctx) // a record that stays hides nothing any more, and the next save drops it
	return nil
}

// fail ends a commit that met an error. It goes by the stored record, because a write that reported an error may have
// taken effect, and another save may have taken over.
func (t *transaction) fail(ctx context.Context, cause error) error {
	stored := &transaction{store: t.store, dir: t.dir}
	if _, err := stored.load(ctx); err != nil {
		return cause
	}
	if stored.record.Owner != t.record.Owner {
		return fmt.Errorf("cannot save to %s: %w while this one was stalled; run this one again", t.dir, vfs.ErrConflict)
	}
	if stored.record.State == committed {
		return stored.finish(ctx)
	}
	if stored.settle(ctx) == nil { // or else the record goes on hiding the new files
		_ = stored.unlock(ctx)
	}
	return cause
}
