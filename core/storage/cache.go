package storage

import (
	"context"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/event"
)

// CacheID names a cached partition.
type CacheID struct {
	RDD, Partition int
	// Epoch counts the times that the RDD was uncached. A task that started in an earlier epoch stores nothing.
	Epoch int
	// Generation is the scheduler's: it changes when the RDD's input does.
	Generation int
}

type cachedRDD struct {
	epoch   int
	used    bool // some partition has been stored in this epoch
	blocks  map[int]*Block
	pending map[CacheID]chan struct{} // closed when the task that computes the partition is done with it
}

func (s *Store) rddLocked(id int) *cachedRDD {
	r := s.rdds[id]
	if r == nil {
		r = &cachedRDD{blocks: map[int]*Block{}, pending: map[CacheID]chan struct{}{}}
		s.rdds[id] = r
	}
	return r
}

// Claim is the exclusive right to compute a cached partition, for which other tasks wait. It must end with Keep or
// Release.
type Claim struct {
	*Writer
	done chan struct{}
}

// Cached returns a reader of a partition or, if it is not there, a claim on it.
// It waits while another task holds the claim, so that tasks which need a partition at once all see the same rows.
func (s *Store) Cached(ctx context.Context, id CacheID, t *batch.Type, level Level) (*Reader, *Claim, error) {
	for {
		s.mu.Lock()
		r := s.rddLocked(id.RDD)
		b, other := r.blocks[id.Partition], r.pending[id]
		switch {
		case b != nil && *b.id == id:
			if b.place != nil {
				s.cached.MoveToBack(b.place)
			}
			s.mu.Unlock()
			if reader := b.Open(); reader != nil {
				return reader, nil, nil
			}
		case other == nil:
			claim := &Claim{&Writer{Block: &Block{store: s, typ: t, level: level, id: &id}, parts: 1}, make(chan struct{})}
			r.pending[id] = claim.done
			s.mu.Unlock()
			return nil, claim, nil
		default:
			s.mu.Unlock()
			select {
			case <-other:
			case <-ctx.Done():
				return nil, nil, context.Cause(ctx)
			}
		}
	}
}

// Keep makes the sealed block the cached partition.
func (c *Claim) Keep() {
	b := c.Block
	s, id := b.store, *b.id
	s.mu.Lock()
	r := s.rddLocked(id.RDD)
	old := r.blocks[id.Partition]
	current := r.epoch == id.Epoch && (old == nil || old.id.Generation <= id.Generation)
	if current {
		r.blocks[id.Partition], r.used = b, true
		if b.level == MemoryOnly {
			b.place = s.cached.PushBack(b)
		}
	}
	s.mu.Unlock()
	if !current {
		c.Release()
		return
	}
	if old != nil {
		old.Remove()
	}
	s.reportState(id)
	c.end()
}

// Release gives the claim up and removes its block. After Keep it does nothing.
func (c *Claim) Release() {
	if c.done != nil {
		c.Block.Remove()
		c.end()
	}
}

func (c *Claim) end() {
	s, id := c.Block.store, *c.Block.id
	s.mu.Lock()
	delete(s.rddLocked(id.RDD).pending, id)
	s.mu.Unlock()
	close(c.done)
	c.done = nil
}

// Discard drops the cached partition that r reads, because it is damaged.
func (r *Reader) Discard() { r.block.store.drop(r.block) }

func (s *Store) drop(b *Block) {
	s.mu.Lock()
	if r := s.rddLocked(b.id.RDD); r.blocks[b.id.Partition] == b {
		delete(r.blocks, b.id.Partition)
	}
	s.mu.Unlock()
	b.Remove()
	s.reportState(*b.id)
}

func (s *Store) reportState(id CacheID) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	s.mu.Lock()
	b := s.rddLocked(id.RDD).blocks[id.Partition]
	s.mu.Unlock()
	state := event.Block{RDD: id.RDD, Partition: id.Partition, Generation: id.Generation, Dropped: b == nil}
	if b != nil {
		state.Generation = b.id.Generation
		state.MemoryBytes, state.DiskBytes = b.Size()
	}
	s.report(state)
}

// Uncache removes an RDD's partitions, without reporting each, and accepts only those of the given epoch from now on.
func (s *Store) Uncache(rdd, epoch int) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	s.mu.Lock()
	r := s.rddLocked(rdd)
	blocks := r.blocks
	r.epoch, r.used, r.blocks = epoch, false, map[int]*Block{}
	s.mu.Unlock()
	for _, b := range blocks {
		b.Remove()
	}
}

// Usage is what a store holds of one RDD.
type Usage struct {
	Used         bool // some partition was stored, even if it has since been evicted
	Partitions   int
	Memory, Disk int64
}

// Usage adds up an RDD's cached partitions.
func (s *Store) Usage(rdd int) Usage {
	s.mu.Lock()
	r := s.rddLocked(rdd)
	usage := Usage{Used: r.used, Partitions: len(r.blocks)}
	blocks := make([]*Block, 0, len(r.blocks))
	for _, b := range r.blocks {
		blocks = append(blocks, b)
	}
	s.mu.Unlock()
	for _, b := range blocks {
		memory, disk := b.Size()
		usage.Memory += memory
		usage.Disk += disk
	}
	return usage
}
