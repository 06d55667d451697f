package storage

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/zeebo/xxh3"

	"github.com/ferro/ferro/core/batch"
)

// DamagedError says that a block's file is missing, cut short or changed.
type DamagedError struct {
	Path  string
	Cause error
}

func (e *DamagedError) Error() string { return fmt.Sprintf("%s is damaged: %v", e.Path, e.Cause) }

func (e *DamagedError) Unwrap() error { return e.Cause }

var errChecksum = errors.New("its checksum does not match")

// Reader keeps a sealed block from being freed, and has at most one file open however many cursors it has.
// It is for one goroutine.
type Reader struct {
	block *Block
	path  string // The block's, as of the last look at its index.
	file  *os.File
}

// Open returns a reader of the block, or nil if the block has been removed.
func (b *Block) Open() *Reader {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.removed {
		return nil
	}
	b.readers++
	return &Reader{block: b}
}

// Close must be called once.
func (r *Reader) Close() {
	if r.file != nil {
		r.file.Close()
	}
	b := r.block
	b.mu.Lock()
	b.readers--
	b.freeLocked()
	// If the chunks were evicted while they were being read, the index had to stay behind.
	isIndexLeft := b.memory == 0 && b.canPageLocked()
	b.mu.Unlock()
	if isIndexLeft {
		b.store.enqueue(b)
	}
}

// Note is the block's Note.
func (r *Reader) Note() any { return r.block.Note }

// Size is the block's bytes, in memory and on disk.
func (r *Reader) Size() int64 {
	memory, disk := r.block.Size()
	return memory + disk
}

// chunk returns a copy of the index entry, since eviction may change it.
func (r *Reader) chunk(i int) (c chunk, ok bool) {
	b := r.block
	b.mu.Lock()
	defer b.mu.Unlock()
	if i >= len(b.chunks) {
		return chunk{}, false
	}
	r.path = b.path
	return b.chunks[i], true
}

// load returns the bytes of a chunk that is in the file.
func (r *Reader) load(c *chunk) (data []byte, err error) {
	path := r.path
	if r.file == nil {
		r.file, err = os.Open(path)
		if errors.Is(err, os.ErrNotExist) {
			return nil, &DamagedError{path, err}
		} else if err != nil {
			return nil, err
		}
	}
	data = make([]byte, c.size)
	if _, err := r.file.ReadAt(data, c.offset); err != nil {
		return nil, &DamagedError{path, err}
	}
	if xxh3.Hash(data) != c.sum {
		return nil, &DamagedError{path, errChecksum}
	}
	return data, nil
}

// Verify checks the checksums of a cached partition's chunks on disk. It is for a caller that must find any damage
// before it passes on the first row.
func (r *Reader) Verify() error {
	if _, disk := r.block.Size(); disk == 0 {
		return nil
	}
	for i := 0; ; i++ {
		c, ok := r.chunk(i)
		if !ok {
			return nil
		}
		if !c.inMemory() {
			if _, err := r.load(&c); err != nil {
				return err
			}
		}
	}
}

// Cursor goes through the chunks of one part.
type Cursor struct {
	// Buffer is where rows are decoded. It can be handed on from a finished cursor to a new one.
	Buffer batch.Slice

	reader *Reader
	part   int32 // or allParts

	// What is left of the index, in the order that it is read.
	page  []byte  // The entries of a page.
	pages []chunk // The pages of a run.
	runs  [][]chunk
	next  int // A position in the index in memory.
	// isSorted is set if the block has no runs, so that nothing of a part comes after a later part.
	isSorted bool

	bundle   []byte // The frames that are left of the last entry.
	isCopied bool   // Whether frames are copied out of bundle.
}

const allParts = -1

// Cursor starts at the first row of a part.
func (r *Reader) Cursor(part int) Cursor {
	b := r.block
	b.mu.Lock()
	defer b.mu.Unlock()
	r.path = b.path
	frames, next := b.seekLocked(int32(part))
	return Cursor{reader: r, part: int32(part), runs: b.runs, next: next, bundle: frames, isSorted: len(b.runs) == 0}
}

// advance returns the next chunk, in memory. It has no rows at the end.
func (c *Cursor) advance() (chunk, error) {
	for {
		for len(c.bundle) > 0 {
			part, rows, data, rest := CutFrame(c.bundle)
			if c.isPast(int32(part)) {
				if c.isSorted {
					return chunk{}, nil
				}
				break
			}
			c.bundle = rest
			if int32(part) < c.part {
				continue
			}
			if c.isCopied {
				data = bytes.Clone(data)
			}
			return chunk{part: int32(part), rows: int32(rows), data: data}, nil
		}
		c.bundle = nil
		next, ok, err := c.nextEntry()
		if !ok {
			return chunk{}, err
		}
		// Rows point into their chunk, and must not keep alive what was read from disk for other parts.
		c.isCopied = !next.inMemory() && next.earlierParts > 0
		if !next.inMemory() {
			next.data, err = c.reader.load(&next)
			if err != nil {
				return chunk{}, err
			}
		}
		if !next.isBundle {
			return next, nil
		}
		c.bundle = next.data
	}
}

// isPast reports whether a part comes after all that the cursor reads.
func (c *Cursor) isPast(part int32) bool { return c.part != allParts && part > c.part }

// NextEncoded returns the next chunk as batch.Type.Decode takes it, for sending to another executor.
// It returns 0 rows at the end.
func (c *Cursor) NextEncoded() (data []byte, rows int, err error) {
	next, err := c.advanceEncoded()
	return next.data, int(next.rows), err
}

func (c *Cursor) advanceEncoded() (chunk, error) {
	next, err := c.advance()
	if t := c.reader.block.typ; !next.values.IsNil() {
		next.data, err = t.Encode(t.Column(next.values))
	}
	return next, err
}

// Next returns the next rows, or none at the end. The batch is valid until the next call, while what its rows point to
// stays valid. Both are read-only.
func (c *Cursor) Next() (batch.Slice, error) {
	next, err := c.advance()
	if next.rows == 0 || !next.values.IsNil() {
		return next.values, err
	}
	return c.reader.block.typ.Decode(next.data, int(next.rows), &c.Buffer)
}

// Each passes the rest of the part to yield, until that fails.
func (c *Cursor) Each(yield func(batch.Slice) error) error {
	for {
		rows, err := c.Next()
		if err != nil || rows.Len == 0 {
			return err
		}
		if err := yield(rows); err != nil {
			return err
		}
	}
}
