package storage

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// moveToDiskLocked appends the chunks that are in memory to the block's file, and then the index if that is large.
// What cannot be written stays where it was.
func (b *Block) moveToDiskLocked() (err error) {
	if b.memory == 0 && !b.canPageLocked() {
		return nil
	}
	if b.path == "" {
		b.path, err = b.store.disk.newPath()
		if err != nil {
			return err
		}
	}
	defer b.countIndexLocked()
	if b.written < len(b.chunks) {
		var moved []chunk
		var end int64
		err = b.writeFile(func(file *os.File) (err error) {
			moved, end, err = b.writeChunks(file)
			return err
		})
		if err != nil {
			return err
		}
		b.replaceMovedLocked(moved, end)
	}
	if b.canPageLocked() {
		return b.pageIndexLocked()
	}
	return nil
}

// writeFile calls write with the block's file, positioned at its end.
func (b *Block) writeFile(write func(*os.File) error) error {
	file, err := os.OpenFile(b.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.Seek(b.disk, io.SeekStart)
		if err == nil {
			err = write(file)
		}
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return writeError(filepath.Dir(b.path), err)
	}
	return nil
}

// replaceMovedLocked frees the chunks that writeChunks has written.
func (b *Block) replaceMovedLocked(moved []chunk, end int64) {
	b.store.memory.AddBlocks(-b.memory)
	b.bookmark = bookmark{}
	clear(b.chunks[b.written:])
	b.chunks = append(b.chunks[:b.written], moved...)
	if len(b.chunks) < cap(b.chunks)/2 {
		b.chunks = slices.Clone(b.chunks)
	}
	b.written, b.memory, b.disk = len(b.chunks), 0, end
}

// writeChunks appends the chunks from b.written on to the file. It returns the index entries that replace them, and the
// file's new size.
func (b *Block) writeChunks(file *os.File) (moved []chunk, end int64, err error) {
	end = b.disk
	out := bufio.NewWriterSize(file, int(min(b.memory, 256<<10)))
	rest := b.chunks[b.written:]
	bundles := b.isScattered && b.readers == 0 // Bundling would move the index entries that a reader is at.
	if bundles {
		sortChunks(rest)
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
