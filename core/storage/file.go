package storage

import (
	"bufio"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"
)

// A block's file is its chunks, one after another. Small chunks of one part go as a bundle, which has one entry in
// the block's index and takes one read: each chunk in it follows its rows and its size, as two uint32s.
const (
	maxBundle   = 128 << 10
	frameHeader = 8
)

// moveToDiskLocked appends the chunks that are in memory to the file. If it fails they stay where they were.
func (b *Block) moveToDiskLocked() (err error) {
	if b.memory == 0 {
		return nil
	}
	if b.path == "" {
		if b.path, err = b.store.disk.newPath(); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(b.path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return writeError(filepath.Dir(b.path), err)
	}
	moved, end, err := b.writeChunks(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return writeError(filepath.Dir(b.path), err)
	}
	b.store.memory.AddBlocks(-b.memory)
	clear(b.chunks[b.written:])
	if b.chunks = append(b.chunks[:b.written], moved...); len(b.chunks) < cap(b.chunks)/2 {
		b.chunks = slices.Clone(b.chunks)
	}
	b.written, b.memory, b.disk = len(b.chunks), 0, end
	return nil
}

// writeChunks returns what takes the place of the chunks from b.written on.
func (b *Block) writeChunks(file *os.File) (moved []chunk, end int64, err error) {
	if end, err = file.Seek(b.disk, 0); err != nil {
		return nil, 0, err
	}
	out := bufio.NewWriterSize(file, int(min(b.memory, 256<<10)))
	rest := b.chunks[b.written:]
	bundles := b.isScattered && b.readers == 0 // a reader counts on the places in the index
	if bundles {
		slices.SortStableFunc(rest, byPart)
	}
	var buffer []byte
	for len(rest) > 0 {
		c, count := rest[0], 1
		if bundles {
			count = max(bundleLength(rest), 1)
		}
		if count > 1 {
			buffer = appendFrames(buffer[:0], rest[:count])
			c = chunk{part: c.part, data: buffer, size: int64(len(buffer)), sum: xxh3.Hash(buffer), isBundle: true}
		} else if c.values.Data != nil {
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

// bundleLength is how many of the first chunks fit in one bundle.
func bundleLength(chunks []chunk) int {
	var size int64
	for i := range chunks {
		c := &chunks[i]
		if size += frameHeader + c.size; size > maxBundle || c.data == nil || c.part != chunks[0].part {
			return i
		}
	}
	return len(chunks)
}

func appendFrames(bundle []byte, chunks []chunk) []byte {
	for i := range chunks {
		bundle = binary.LittleEndian.AppendUint32(bundle, uint32(chunks[i].rows))
		bundle = binary.LittleEndian.AppendUint32(bundle, uint32(chunks[i].size))
		bundle = append(bundle, chunks[i].data...)
	}
	return bundle
}

// cutFrame takes the first chunk off a bundle whose checksum has matched.
func cutFrame(bundle []byte, part int32) (first chunk, rest []byte) {
	end := frameHeader + binary.LittleEndian.Uint32(bundle[4:])
	return chunk{part: part, rows: int32(binary.LittleEndian.Uint32(bundle)), data: bundle[frameHeader:end:end]},
		bundle[end:]
}
