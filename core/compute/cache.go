package compute

import (
	"errors"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/storage"
)

var errLost = errors.New("a partition of a local checkpoint was lost, " +
	"and its lineage is gone: use Checkpoint for data that must survive")

// CacheNote keeps with a cached partition what computing it added to accumulators. The attempt that
// stored it may yet fail, and then whichever task of that action reads it reports the additions instead.
type CacheNote struct {
	Action        int64
	Contributions []Contribution
}

func (t *task) throughCache(n *plan.Node, partition int, yield sink) error {
	id := storage.CacheID{RDD: n.ID, Partition: partition, Epoch: n.Cache.Epoch, Generation: t.CacheGeneration(n.ID)}
	for {
		reader, claim, err := t.env.Store.Cached(t.Context, id, n.Type, n.Cache.Level)
		if err != nil {
			return err
		}
		if claim != nil {
			if borrowed := t.borrow(n, id, claim); borrowed != nil {
				return t.readCached(n.Type, borrowed, yield)
			}
			return t.fillCache(n, partition, claim, yield)
		}
		err = reader.Verify()
		if err == nil {
			return t.readCached(n.Type, reader, yield)
		}
		reader.Close()
		if _, damaged := errors.AsType[*storage.DamagedError](err); !damaged {
			return err
		}
		t.env.Log.Warnf("computing partition %d of RDD %d again: %v", partition, n.ID, err)
		reader.Discard()
	}
}

// readCached counts what it reads as input, as Spark does.
func (t *task) readCached(typ *batch.Type, reader *storage.Reader, yield sink) error {
	t.adopt(reader)
	t.Metrics.InputBytes += reader.Size()
	return t.drain(typ, reader, func(rows batch.Slice) error {
		t.Metrics.InputRecords += int64(rows.Len)
		return yield(rows)
	})
}

func (t *task) adopt(reader *storage.Reader) {
	if note, ok := reader.Note().(CacheNote); ok && note.Action == t.stage.Action {
		t.contributions = append(t.contributions, note.Contributions...)
	}
}

// fillCache stores the whole partition before it passes any on, so a failure further down cannot leave half of one.
func (t *task) fillCache(n *plan.Node, partition int, claim *storage.Claim, yield sink) error {
	defer claim.Release()
	before, streaming := len(t.contributions), false
	// giveUp passes on what has been stored so far; the rest then goes straight through.
	giveUp := func() error {
		t.env.Log.Warnf("not enough memory to cache partition %d of RDD %d, "+
			"so it is computed each time: use Persist(MemoryAndDisk) or more memory", partition, n.ID)
		streaming = true
		reader := claim.Block.Open()
		claim.Release()
		return t.drain(n.Type, reader, yield)
	}
	err := t.compute(n, partition, func(rows batch.Slice) error {
		if streaming {
			return yield(rows)
		}
		err := claim.Write(0, rows)
		if errors.Is(err, storage.ErrNoRoom) {
			return giveUp()
		}
		return err
	})
	if err != nil || streaming {
		return err
	}
	if err := claim.Seal(); errors.Is(err, storage.ErrNoRoom) {
		return giveUp()
	} else if err != nil {
		return err
	}
	if added := t.contributions[before:]; len(added) > 0 {
		claim.Block.Note = CacheNote{t.stage.Action, slices.Clone(added)}
	}
	reader := claim.Block.Open()
	claim.Keep()
	return t.drain(n.Type, reader, yield)
}

// drain pushes the first part of a block into yield, and closes the reader.
func (t *task) drain(typ *batch.Type, reader *storage.Reader, yield sink) error {
	defer reader.Close()
	return t.part(typ, reader, 0)(yield)
}

// part is one part of a block, as a source that can be read many times.
func (t *task) part(typ *batch.Type, reader *storage.Reader, part int) source {
	var buffer batch.Slice
	return func(yield sink) error {
		cursor := reader.Cursor(part)
		cursor.Buffer = buffer
		defer func() { buffer = cursor.Buffer }()
		return cursor.Each(func(rows batch.Slice) error {
			t.env.yieldToCollector()
			if err := t.interrupted(); err != nil {
				return err
			}
			t.passed += typ.RowBytes(typ.Column(rows)) * int64(rows.Len)
			return yield(rows)
		})
	}
}
