package storage

import (
	"cmp"
	"container/list"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/ferro/ferro/core/batch"
)

// Level says where a block may be.
type Level int

// The levels. The first three are the API's, in its order.
const (
	MemoryOnly Level = iota
	MemoryAndDisk
	DiskOnly
)

func (l Level) String() string {
	return [...]string{"Memory Deserialized 1x Replicated", "Disk Memory Deserialized 1x Replicated",
		"Disk Serialized 1x Replicated"}[l]
}

// ErrNoRoom says that a MemoryOnly block has outgrown the memory that can be freed for it.
// What was written is still in it.
var ErrNoRoom = errors.New("not enough memory to cache the partition")

// Block is rows of one type in numbered parts: a map task's output, a cached partition or an operator's spill.
// One goroutine writes and seals it, and then any number read it. At any time it may be moved to its one file.
type Block struct {
	// Note is for the use of whoever writes the block. It must be set before the block is shared.
	Note any

	store       *Store
	typ         *batch.Type
	level       Level
	id          *CacheID // nil unless it is a cached partition
	isScattered bool     // Its rows were spread over many parts, which makes small chunks.

	place *list.Element // in an eviction queue; guarded by the store's mutex

	mu           sync.Mutex
	chunks       []chunk    // The index in memory. It is in order of part once the block is sealed.
	runs         [][]chunk  // The pages of the index that are in the file (index.go).
	pages        int        // How many those are.
	pagedParts   []PartSize // Until the block is sealed, the parts that the runs have rows for.
	bookmark     bookmark
	indexMemory  int64
	written      int // chunks before this one are in the file
	memory, disk int64
	path         string
	checksum     uint64
	readers      int
	isSealed     bool
	removed      bool // Its content is freed once the last reader has closed.
}

// chunk is one encoded batch. It is in data, in values or, when it has neither, in the file.
type chunk struct {
	part, rows   int32
	data         []byte
	values       batch.Slice // The decoded rows, for a cached type that is slow to decode.
	offset, size int64
	sum          uint64
	isBundle     bool
	earlierParts int32 // How far before part a bundle's first frame is.
}

func (c *chunk) inMemory() bool { return c.data != nil || !c.values.IsNil() }

func (c *chunk) firstPart() int32 { return c.part - c.earlierParts }

func byPart(x, y chunk) int { return cmp.Compare(x.part, y.part) }

// sortChunks is a stable sort by part. It sorts numbers and then moves each entry once, since the library's stable sort
// would move the large entries many times.
func sortChunks(chunks []chunk) {
	if slices.IsSortedFunc(chunks, byPart) {
		return
	}
	// The low half of each key is where the entry that belongs in its place is now.
	keys := make([]uint64, len(chunks))
	for i := range chunks {
		keys[i] = uint64(chunks[i].part)<<32 | uint64(i)
	}
	slices.Sort(keys)
	for start := range chunks {
		first, to := chunks[start], start
		for from := int(uint32(keys[to])); from != start && from != to; from = int(uint32(keys[to])) {
			chunks[to], keys[to] = chunks[from], uint64(to)
			to = from
		}
		chunks[to], keys[to] = first, uint64(to)
	}
}

func encodedChunk(part, rows int, data []byte) chunk {
	return chunk{part: int32(part), rows: int32(rows), data: data, size: int64(len(data)), sum: xxh3.Hash(data)}
}

// diskOnlyBuffer is how much a DiskOnly block gathers for one write.
const diskOnlyBuffer = 1 << 20

// reserve makes room in the index for n more chunks.
func (b *Block) reserve(n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.chunks = slices.Grow(b.chunks, n)
}

func (b *Block) add(c chunk) (err error) {
	b.mu.Lock()
	b.chunks = append(b.chunks, c)
	b.memory += c.size
	b.checksum = batch.Mix(c.sum+uint64(c.part)<<32+uint64(c.rows), b.checksum)
	b.store.memory.AddBlocks(c.size)
	b.countIndexLocked()
	first := b.memory == c.size
	if b.level == DiskOnly && b.memory >= diskOnlyBuffer {
		err = b.moveToDiskLocked()
	}
	b.mu.Unlock()
	if first && b.level == MemoryAndDisk {
		b.store.enqueue(b)
	}
	return err
}

// PartSize is the bytes of encoded rows in one part of a block.
type PartSize struct {
	Part  int
	Bytes int64
}

// seal ends writing, and returns the parts that have rows, in order.
func (b *Block) seal() (parts []PartSize, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.IsSortedFunc(b.chunks, byPart) {
		sortChunks(b.chunks)
		b.written = 0
	}
	parts = addPartSizes(b.pagedParts, b.chunks)
	b.pagedParts, b.isSealed = nil, true
	if b.isScattered && len(b.chunks) > smallIndex {
		b.bundleTinyLocked()
	}
	b.countIndexLocked()
	if b.level == DiskOnly {
		err = b.moveToDiskLocked()
	}
	return parts, err
}

// Checksum covers the rows and their order. It is never 0.
func (b *Block) Checksum() uint64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.checksum | 1
}

// Size reports the bytes that the block has in memory and on disk.
func (b *Block) Size() (memory, disk int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.memory, b.disk
}

// Remove frees the block's memory and file, once those who are reading it have finished. It may be called again.
func (b *Block) Remove() {
	b.store.dequeue(b)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.removed = true
	b.freeLocked()
}

func (b *Block) freeLocked() {
	if !b.removed || b.readers > 0 {
		return
	}
	if b.path != "" {
		_ = os.Remove(b.path) // the whole folder goes at exit
	}
	b.store.memory.AddBlocks(-b.memory)
	b.chunks, b.written, b.memory, b.disk, b.path = nil, 0, 0, 0, ""
	b.runs, b.pages, b.pagedParts, b.bookmark = nil, 0, nil, bookmark{}
	b.countIndexLocked()
}
