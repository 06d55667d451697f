// Package storage keeps encoded rows in memory while they fit the budget, and in checksummed files when they do not.
//
// A Block holds a map task's output, a cached partition or a spill. Its rows are in numbered parts, such as one for
// each reducer, and each part is a series of chunks, which are encoded batches. A Writer fills and seals a block, and
// then any number of Readers can go through its parts.
//
// When the memory pool is over, the Store evicts blocks, oldest first, and shuffle output and spills before cached
// partitions. An evicted block moves to its own file, unless it is MemoryOnly and is dropped. A large index counts
// against the pool and moves to the file too.
//
// The rows of a sealed block never change, and its memory and file are freed only after its last Reader has closed.
// Every chunk that is read from disk is checked, so a damaged file gives a DamagedError and never wrong rows.
package storage

import (
	"container/list"
	"sync"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/memory"
)

// Store holds the blocks of one executor. It is safe for concurrent use.
type Store struct {
	memory *memory.Manager
	disk   *disk
	report func(event.Block)
	swept  chan struct{}

	// reporting is held while a cached partition's state is read and reported, so that reports cannot overtake each other.
	reporting sync.Mutex

	mu sync.Mutex
	// The blocks with something in memory, oldest first. Shuffle output and spills make way before cached partitions do.
	transient, cached list.List
	rdds              map[int]*cachedRDD
}

// NewStore returns a store whose files go under localDirs, or else the temporary folder, and starts to remove
// what killed processes left there. It calls report when a cached partition is stored, moved or evicted.
func NewStore(manager *memory.Manager, localDirs []string, report func(event.Block)) *Store {
	s := &Store{
		memory: manager, disk: newDisk(localDirs), report: report, swept: make(chan struct{}), rdds: map[int]*cachedRDD{},
	}
	manager.OnPressure(func() error { return s.makeRoom(nil) })
	go func() {
		defer close(s.swept)
		s.disk.sweep()
	}()
	return s
}

// Close removes the store's files.
func (s *Store) Close() error {
	<-s.swept
	return s.disk.close()
}

func (s *Store) queueOf(b *Block) *list.List {
	if b.id != nil {
		return &s.cached
	}
	return &s.transient
}

func (s *Store) enqueue(b *Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.place == nil {
		b.place = s.queueOf(b).PushBack(b)
	}
}

func (s *Store) dequeue(b *Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dequeueLocked(b)
}

func (s *Store) dequeueLocked(b *Block) {
	if b.place != nil {
		s.queueOf(b).Remove(b.place)
		b.place = nil
	}
}

// makeRoom evicts blocks until the pool is no longer over. Growing is the block that is being written, if any.
func (s *Store) makeRoom(growing *Block) error {
	for s.memory.Excess() > 0 {
		victim := s.takeVictim(growing)
		if victim == nil {
			if growing != nil && growing.level == MemoryOnly {
				return ErrNoRoom
			}
			return nil
		}
		if err := s.evict(victim); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) takeVictim(growing *Block) *Block {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, queue := range []*list.List{&s.transient, &s.cached} {
		for e := queue.Front(); e != nil; e = e.Next() {
			b := e.Value.(*Block)
			// A scan of an RDD that does not fit would otherwise evict each partition just before it is needed.
			if growing != nil && growing.id != nil && b.id != nil && b.id.RDD == growing.id.RDD && b != growing {
				continue
			}
			s.dequeueLocked(b)
			return b
		}
	}
	return nil
}

func (s *Store) evict(b *Block) error {
	if b.level == MemoryOnly {
		s.drop(b)
		return nil
	}
	b.mu.Lock()
	err := b.moveToDiskLocked()
	b.mu.Unlock()
	if err != nil {
		s.enqueue(b)
	} else if b.id != nil {
		s.reportState(*b.id)
	}
	return err
}
