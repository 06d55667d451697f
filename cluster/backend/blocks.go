package backend

import (
	"maps"

	"github.com/ferro/ferro/cluster/blocks"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/storage"
)

// cachedRDD is what executors have reported of one RDD since it was last uncached.
type cachedRDD struct {
	epoch      int
	used       bool
	partitions map[int]map[*remoteExecutor]event.Block
}

func (b *Backend) cachedLocked(rdd int) *cachedRDD {
	if b.cached[rdd] == nil {
		b.cached[rdd] = &cachedRDD{}
	}
	return b.cached[rdd]
}

func (b *Backend) updateBlock(e *remoteExecutor, update *protocol.BlockUpdate) {
	id := blocks.CacheID(update.Id)
	block := event.Block{
		RDD: id.RDD, Partition: id.Partition, Generation: id.Generation, ExecutorID: e.id,
		Dropped: update.Dropped, MemoryBytes: update.MemoryBytes, DiskBytes: update.DiskBytes,
	}
	b.mu.Lock()
	r := b.cachedLocked(id.RDD)
	current := r.epoch == id.Epoch
	if current {
		r.record(e, block)
	}
	b.mu.Unlock()
	if current {
		b.driver.UpdateBlock(block)
	}
}

func (r *cachedRDD) record(e *remoteExecutor, block event.Block) {
	r.used = true
	if block.Dropped {
		delete(r.partitions[block.Partition], e)
		return
	}
	if r.partitions == nil {
		r.partitions = map[int]map[*remoteExecutor]event.Block{}
	}
	if r.partitions[block.Partition] == nil {
		r.partitions[block.Partition] = map[*remoteExecutor]event.Block{}
	}
	r.partitions[block.Partition][e] = block
}

func (b *Backend) forgetBlocksLocked(e *remoteExecutor) {
	for _, r := range b.cached {
		for copies := range maps.Values(r.partitions) {
			delete(copies, e)
		}
	}
}

// locate returns the id and the address of each executor, besides the one that asks, that caches a partition.
func (b *Backend) locate(asker *remoteExecutor, id storage.CacheID) (holders []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.cachedLocked(id.RDD)
	for e, block := range r.partitions[id.Partition] {
		if e != asker && r.epoch == id.Epoch && block.Generation == id.Generation {
			holders = append(holders, e.id, e.Address)
		}
	}
	return holders
}

// CacheUsage implements rdd.Cluster.
func (b *Backend) CacheUsage(rdd int) storage.Usage {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.cachedLocked(rdd)
	usage := storage.Usage{Used: r.used}
	for _, copies := range r.partitions {
		usage.Partitions += min(len(copies), 1)
		for _, block := range copies {
			usage.Memory, usage.Disk = usage.Memory+block.MemoryBytes, usage.Disk+block.DiskBytes
		}
	}
	return usage
}

// Uncache implements rdd.Cluster.
func (b *Backend) Uncache(rdd, epoch int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.cached[rdd] = &cachedRDD{epoch: epoch}
	b.tellAllLocked(&protocol.Message{
		Body: &protocol.Message_Uncache{Uncache: blocks.Name(storage.CacheID{RDD: rdd, Epoch: epoch})},
	})
}

// ShuffleStarted implements rdd.Cluster.
func (b *Backend) ShuffleStarted(shuffleID int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.shuffles[shuffleID]
}

// ReleaseShuffle implements rdd.Cluster.
func (b *Backend) ReleaseShuffle(shuffleID int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.shuffles, shuffleID)
	b.tellAllLocked(&protocol.Message{Body: &protocol.Message_ReleaseShuffle{ReleaseShuffle: int64(shuffleID)}})
}

// Unshare implements rdd.Cluster.
func (b *Backend) Unshare(owner batch.Ref) { b.codec.Unshare(owner) }
