package storage

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sort"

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
	defer b.mu.Unlock()
	b.readers--
	b.freeLocked()
}

// Note is the block's Note.
func (r *Reader) Note() any { return r.block.Note }

// Size is the block's bytes, in memory and on disk.
func (r *Reader) Size() int64 {
	memory, disk := r.block.Size()
	return memory + disk
}

// chunk returns a copy of the index entry, since eviction may change it.
func (r *Reader) chunk(i int) (c chunk, path string, ok bool) {
	b := r.block
	b.mu.Lock()
	defer b.mu.Unlock()
	if i >= len(b.chunks) {
		return chunk{}, "", false
	}
	return b.chunks[i], b.path, true
}

// load returns the bytes of a chunk that is in the file.
func (r *Reader) load(c *chunk, path string) (data []byte, err error) {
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

// Verify checks the checksums of all chunks on disk. It is for a caller that must find any damage before it passes on
// the first row.
func (r *Reader) Verify() error {
	if _, disk := r.block.Size(); disk == 0 {
		return nil
	}
	for i := 0; ; i++ {
		c, path, ok := r.chunk(i)
		if !ok {
			return nil
		}
		if !c.inMemory() {
			if _, err := r.load(&c, path); err != nil {
				return err
			}
		}
	}
}

// Cursor goes through the chunks of one part.
type Cursor struct {
	// Buffer is where rows are decoded. It can be handed on from a finished cursor to a new one.
	Buffer batch.Slice

	reader   *Reader
	part     int32 // or allParts
	next     int
	bundle   []byte // The frames that are left of the entry before next.
	isCopied bool   // Whether frames are copied out of bundle.
}

const allParts = -1

// Cursor starts at the first row of a part.
func (r *Reader) Cursor(part int) Cursor {
	b := r.block
	b.mu.Lock()
	defer b.mu.Unlock()
	first := sort.Search(len(b.chunks), func(i int) bool { return int(b.chunks[i].part) >= part })
	return Cursor{reader: r, part: int32(part), next: first}
}

// advance returns the next chunk, in memory. It has no rows at the end.
func (c *Cursor) advance() (chunk, error) {
	for {
		for len(c.bundle) > 0 {
			part, rows, data, rest := CutFrame(c.bundle)
			if c.isPast(int32(part)) {
				return chunk{}, nil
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
		next, path, ok := c.reader.chunk(c.next)
		if !ok || c.isPast(next.part-next.earlierParts) {
			return chunk{}, nil
		}
		c.next++
		// Rows point into their chunk, and must not keep alive what was read from disk for other parts.
		c.isCopied = !next.inMemory() && next.earlierParts > 0
		if !next.inMemory() {
			var err error
			next.data, err = c.reader.load(&next, path)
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
