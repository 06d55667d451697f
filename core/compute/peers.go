package compute

import (
	"context"
	"iter"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/storage"
)

// Peers are the application's other executors.
type Peers interface {
	// Holders returns a way to read each copy that they have of a cached partition.
	Holders(ctx context.Context, id storage.CacheID, action int64) iter.Seq[CacheSource]
}

// CacheSource passes each chunk of a cached partition to yield, and returns what computing it
// added to accumulators if that was in the same action.
type CacheSource func(yield func(encoded []byte, rows int) error) ([]Contribution, error)

// borrow copies a partition from an executor that caches it, and then gives up the claim. It returns nil if it cannot.
// Computing the partition again would be slower, and might give other rows.
func (t *task) borrow(n *plan.Node, id storage.CacheID, claim *storage.Claim) *storage.Reader {
	if t.env.Peers == nil {
		return nil
	}
	for source := range t.env.Peers.Holders(t.Context, id, t.stage.Action) {
		reader, err := t.copyCached(n.Type, source)
		if err == nil {
			claim.Release()
			return reader
		}
		t.env.Log.Infof("cannot read partition %d of RDD %d from another executor: %v", id.Partition, id.RDD, err)
	}
	return nil
}

// copyCached takes all of the partition before any is used, so that a failure half way can still be made good.
func (t *task) copyCached(typ *batch.Type, source CacheSource) (*storage.Reader, error) {
	writer := t.env.Store.NewWriter(typ, 1)
	defer writer.Block.Remove()
	added, err := source(writer.WriteEncoded)
	if err == nil {
		err = writer.Seal()
	}
	if err != nil {
		return nil, err
	}
	writer.Block.Note = CacheNote{t.stage.Action, added}
	return writer.Block.Open(), nil
}
