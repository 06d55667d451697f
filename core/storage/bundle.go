package storage

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// A bundle is several small chunks that share one entry in a block's index and take one read. Each chunk in it is a
// frame: a header of 8 bytes with its part, rows and size, and then its data. The frames are in order of part, and the
// index lists the bundle under the part of the last.
const (
	frameHeader   = 8
	frameSizeBits = 18
	frameRowsBits = 14 // enough for maxChunkRows and the marks of runs

	// maxBundle bounds a bundle of one part, which is made when a block moves to disk.
	maxBundle = 128 << 10
	// maxMixedBundle bounds a bundle of several parts, through which a reader must search for its own.
	maxMixedBundle = 1 << 10
)

// AppendFrame adds a chunk of at most 128 KiB to a bundle.
func AppendFrame(bundle []byte, part, rows int, data []byte) []byte {
	header := uint64(part)<<(frameRowsBits+frameSizeBits) | uint64(rows)<<frameSizeBits | uint64(len(data))
	return append(binary.LittleEndian.AppendUint64(bundle, header), data...)
}

// CutFrame takes the first chunk off a bundle, which must be undamaged.
func CutFrame(bundle []byte) (part, rows int, data, rest []byte) {
	header := binary.LittleEndian.Uint64(bundle)
	part = int(header >> (frameRowsBits + frameSizeBits))
	rows = int(header >> frameSizeBits & (1<<frameRowsBits - 1))
	end := frameHeader + header&(1<<frameSizeBits-1)
	return part, rows, bundle[frameHeader:end:end], bundle[end:]
}

// bundleLength is how many of the first chunks fit in a bundle of at most limit bytes, and the size of that bundle.
func bundleLength(chunks []chunk, limit int64, mixed bool) (count int, size int64) {
	for i := range chunks {
		c := &chunks[i]
		if size+frameHeader+c.size > limit || c.data == nil || c.isBundle || !mixed && c.part != chunks[0].part {
			return i, size
		}
		size += frameHeader + c.size
	}
	return len(chunks), size
}

// bundleOf writes chunks into buffer, and returns the entry that stands for them all.
func bundleOf(buffer []byte, chunks []chunk) chunk {
	for i := range chunks {
		buffer = AppendFrame(buffer, int(chunks[i].part), int(chunks[i].rows), chunks[i].data)
	}
	first, last := chunks[0].part, chunks[len(chunks)-1].part
	return chunk{
		part: last, earlierParts: last - first, data: buffer, size: int64(len(buffer)), sum: xxh3.Hash(buffer),
		isBundle: true,
	}
}

// bundleTinyLocked bundles the tiny chunks of neighbouring parts, which must be in order. Without this, a map task with
// about one row for each reducer would keep an index several times the size of its rows.
func (b *Block) bundleTinyLocked() {
	var index []chunk
	var headers int64
	for rest := b.chunks; len(rest) > 0; {
		count, size := bundleLength(rest, maxMixedBundle, true)
		// A part is bundled whole or not at all, so that a larger one can still become one bundle on disk.
		for count > 0 && count < len(rest) && rest[count-1].part == rest[count].part {
			count--
			size -= frameHeader + rest[count].size
		}
		if count < 2 {
			for part := rest[0].part; len(rest) > 0 && rest[0].part == part; rest = rest[1:] {
				index = append(index, rest[0])
			}
			continue
		}
		index, rest = append(index, bundleOf(make([]byte, 0, size), rest[:count])), rest[count:]
		headers += int64(count) * frameHeader
	}
	if headers > 0 {
		b.chunks, b.written = index, 0
		b.memory += headers
		b.store.memory.AddBlocks(headers)
	}
}

// bookmark is where the latest cursor started in a bundle of several parts. Reducers come roughly in order, so the next
// can usually go on from there. That spares it the cache misses of searching the index and the bundle.
type bookmark struct {
	frames         []byte // The rest of the bundle, or nil.
	part, lastPart int32  // Frames has all that the bundle has of these parts and those between.
	next           int    // The position in the index after the bundle.
}

// seekLocked returns where a part starts in the index in memory: in some frames, if any, and then at a position.
func (b *Block) seekLocked(part int32) (frames []byte, next int) {
	mark := &b.bookmark
	if mark.frames == nil || part < mark.part || part > mark.lastPart {
		next = searchPart(b.chunks, part)
		if len(b.runs) > 0 || next == len(b.chunks) || b.chunks[next].earlierParts == 0 || b.chunks[next].data == nil {
			return nil, next
		}
		*mark = bookmark{frames: b.chunks[next].data, lastPart: b.chunks[next].part, next: next + 1}
	}
	for mark.part = part; ; {
		first, _, _, rest := CutFrame(mark.frames)
		if int32(first) >= part {
			return mark.frames, mark.next
		}
		mark.frames = rest
	}
}
