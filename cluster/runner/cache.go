package runner

import (
	"sync"

	"github.com/ferro/ferro/cluster/blocks"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/storage"
)

// epochs counts how often the driver has uncached each RDD. Each report of a block carries that count, so the driver
// can ignore one that was sent before its latest order to drop the blocks arrived.
type epochs struct {
	advancing sync.Mutex
	current   sync.Map // from RDD to epoch
}

func (e *epochs) of(rdd int) int {
	stored, _ := e.current.Load(rdd)
	epoch, _ := stored.(int)
	return epoch
}

func (e *epochs) advance(store *storage.Store, rdd, epoch int) {
	e.advancing.Lock()
	defer e.advancing.Unlock()
	if epoch > e.of(rdd) {
		store.Uncache(rdd, epoch)
		e.current.Store(rdd, epoch)
	}
}

// catchUp learns from a plan of the uncaching that happened before this executor started.
func (e *epochs) catchUp(store *storage.Store, last *plan.Node) {
	for n := range last.Lineage {
		if n.Cache != nil {
			e.advance(store, n.ID, n.Cache.Epoch)
		}
	}
}

func (s *session) reportBlock(block event.Block) {
	id := storage.CacheID{
		RDD: block.RDD, Partition: block.Partition, Epoch: s.epochs.of(block.RDD), Generation: block.Generation,
	}
	s.link.Send(&protocol.Message{Body: &protocol.Message_BlockUpdate{
		BlockUpdate: &protocol.BlockUpdate{
			Id: blocks.Name(id), Dropped: block.Dropped, MemoryBytes: block.MemoryBytes, DiskBytes: block.DiskBytes,
		},
	}})
}
