package storage

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// moveToDiskLocked appends the chunks that are in memory to the block's file, which is its chunks one after another.
// If it fails they stay where they were.
func (b *Block) moveToDiskLocked() (err error) {
	if b.memory == 0 {
		return nil
	}
	if b.path == "" {
		b.path, err = b.store.disk.newPath()
		if err != nil {
			return err
		}
	}
	file, err := os.OpenFile(b.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return writeError(filepath.Dir(b.path), err)
	}
	moved, end, err := b.writeChunks(file)
	err = errors.Join(err, file.Close())
	if err != nil {
		return writeError(filepath.Dir(b.path), err)
	}
	b.store.memory.AddBlocks(-b.memory)
	clear(b.chunks[b.written:])
	b.chunks = append(b.chunks[:b.written], moved...)
	if len(b.chunks) < cap(b.chunks)/2 {
		b.chunks = slices.Clone(b.chunks)
	}
	b.written, b.memory, b.disk = len(b.chunks), 0, end
	return nil
}

// writeChunks appends the chunks from b.written on to the file. It returns the index entries that replace them, and the
// file's new size.
func (b *Block) writeChunks(file *os.File) (moved []chunk, end int64, err error) {
	end, err = file.Seek(b.disk, 0)
	if err != nil {
		return nil, 0, err
	}
	out := bufio.NewWriterSize(file, int(min(b.memory, 256<<10)))
	rest := b.chunks[b.written:]
	bundles := b.isScattered && b.readers == 0 // Bundling would move the index entries that a reader is at.
	if bundles {
		slices.SortStableFunc(rest, byPart)
	}
	var buffer []byte
	for len(rest) > 0 {
		c, count := rest[0], 1
		if bundles {
			count, _ = bundleLength(rest, maxBundle, false)
			count = max(count, 1)
		}
		if count > 1 {
			c = bundleOf(buffer[:0], rest[:count])
			buffer = c.data
		} else if !c.values.IsNil() {
			data, err := b.typ.Encode(b.typ.Column(c.values))
			if err != nil {
				return nil, 0, err
			}
			c = encodedChunk(int(c.part), int(c.rows), data)
		}
		if c.data != nil {
			_, _ = out.Write(c.data) // Flush repeats the error
			c.data, c.offset = nil, end
			end += c.size
		}
		moved, rest = append(moved, c), rest[count:]
	}
	return moved, end, out.Flush()
}
