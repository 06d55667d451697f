package status

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ferro/ferro/core/event"
)

// rddRecord is the state of an RDD that has at least one cached block.
type rddRecord struct {
	CachedRDD
	blocks map[blockKey]event.Block
	copies map[int]int // by partition
}

type blockKey struct {
	partition  int
	executorID string
}

// CachedRDDs returns the RDDs that have a cached partition, by id.
func (s *Store) CachedRDDs() []CachedRDD {
	s.mu.Lock()
	rdds := make([]CachedRDD, 0, len(s.rdds))
	for _, rdd := range s.rdds {
		rdds = append(rdds, rdd.CachedRDD)
	}
	s.mu.Unlock()
	slices.SortFunc(rdds, func(a, b CachedRDD) int { return cmp.Compare(a.ID, b.ID) })
	return rdds
}

// Blocks returns the cached partitions of an RDD, by partition and executor.
func (s *Store) Blocks(rddID int) (blocks []event.Block) {
	s.mu.Lock()
	if rdd := s.rdds[rddID]; rdd != nil {
		blocks = slices.Collect(maps.Values(rdd.blocks))
	}
	s.mu.Unlock()
	slices.SortFunc(blocks, func(a, b event.Block) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.ExecutorID, b.ExecutorID))
	})
	return blocks
}

// describeCached updates the names and storage levels of the cached RDDs among infos.
func (s *Store) describeCached(infos []event.RDDInfo) {
	for _, info := range infos {
		if rdd := s.rdds[info.ID]; rdd != nil {
			rdd.RDDInfo = info
		}
	}
}

// findRDD looks among the stages for an RDD's description, in the active ones first, where it nearly always is.
func (s *Store) findRDD(id int) event.RDDInfo {
	search := func(attempts []*attemptRecord) *event.RDDInfo {
		for _, attempt := range attempts {
			if i := slices.IndexFunc(attempt.RDDs,
				func(info event.RDDInfo) bool { return info.ID == id && info.StorageLevel != "" }); i >= 0 {
				return &attempt.RDDs[i]
			}
		}
		return nil
	}
	if info := search(s.active); info != nil {
		return *info
	}
	for _, stage := range s.stages {
		if info := search(stage.attempts); info != nil {
			return *info
		}
	}
	return event.RDDInfo{ID: id}
}

func (s *Store) blockUpdated(block event.Block) {
	rdd := s.rdds[block.RDD]
	if rdd == nil {
		if block.Dropped {
			return
		}
		rdd = &rddRecord{
			CachedRDD: CachedRDD{RDDInfo: s.findRDD(block.RDD)}, blocks: map[blockKey]event.Block{}, copies: map[int]int{},
		}
		s.rdds[block.RDD] = rdd
	}
	key := blockKey{block.Partition, block.ExecutorID}
	if old, ok := rdd.blocks[key]; ok {
		delete(rdd.blocks, key)
		s.account(rdd, old, -1)
	}
	if !block.Dropped {
		rdd.blocks[key] = block
		s.account(rdd, block, 1)
	}
	if len(rdd.blocks) == 0 {
		delete(s.rdds, block.RDD)
	}
}

func (s *Store) dropBlocks(rddID int, match func(event.Block) bool) {
	rdd := s.rdds[rddID]
	if rdd == nil {
		return
	}
	for _, block := range rdd.blocks {
		if match(block) {
			block.Dropped = true
			s.blockUpdated(block)
		}
	}
}

// account adds a block to the totals, or with a sign of -1 takes it off them.
func (s *Store) account(rdd *rddRecord, block event.Block, sign int) {
	memory, disk := int64(sign)*block.MemoryBytes, int64(sign)*block.DiskBytes
	rdd.copies[block.Partition] += sign
	if rdd.copies[block.Partition] == 0 {
		delete(rdd.copies, block.Partition)
	}
	rdd.CachedPartitions = len(rdd.copies)
	rdd.MemoryUsed += memory
	rdd.DiskUsed += disk
	if executor := s.executors[block.ExecutorID]; executor != nil {
		executor.Blocks += sign
		executor.MemoryUsed += memory
		executor.DiskUsed += disk
	}
}
