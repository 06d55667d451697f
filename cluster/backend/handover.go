package backend

import (
	"google.golang.org/protobuf/proto"

	"github.com/ferro/ferro/cluster/blocks"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/scheduler"
	"github.com/ferro/ferro/core/storage"
)

// CopyBlocks implements scheduler.Fleet.
func (b *Backend) CopyBlocks(transfer *scheduler.Transfer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	receiver := b.executors[transfer.To.ID]
	if receiver == nil {
		return // the scheduler is about to hear that it is lost
	}
	order := &protocol.Transfer{
		Id: transfer.ID, From: &protocol.Place{ExecutorId: transfer.From.ID, Address: transfer.From.Address},
	}
	for _, id := range transfer.Blocks {
		block := &protocol.Block{ShuffleId: int64(id.Owner), TaskId: id.Version}
		if id.Cached {
			cached := storage.CacheID{
				RDD: id.Owner, Partition: id.Partition, Epoch: b.cachedLocked(id.Owner).epoch, Generation: int(id.Version),
			}
			block = &protocol.Block{Cached: blocks.Name(cached)}
		}
		order.Blocks = append(order.Blocks, block)
	}
	receiver.link.Send(&protocol.Message{Body: &protocol.Message_Transfer{Transfer: order}})
}

func (b *Backend) movedOutputs(shuffleID int) ([]byte, error) {
	moved := &protocol.MovedOutputs{ByTask: map[int64]*protocol.Place{}}
	for _, status := range b.driver.MovedOutputs(shuffleID) {
		moved.ByTask[status.TaskID] = &protocol.Place{ExecutorId: status.ExecutorID, Address: status.Address}
	}
	return proto.Marshal(moved)
}

// noteCheckpoints tells the scheduler which cached RDDs have lost their lineage.
// The action that cuts one goes on to read it.
func (b *Backend) noteCheckpoints(last *plan.Node) {
	for n := range last.Lineage {
		if plan.Is[plan.Lost](n) {
			b.driver.LocallyCheckpointed(n.ID)
		}
	}
}
