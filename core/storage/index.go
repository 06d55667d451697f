package storage

import (
	"cmp"
	"encoding/binary"
	"os"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"github.com/ferro/ferro/core/batch"
)

// A block whose rows are scattered over many parts has many small chunks, so its index can rival its rows in size. The
// index therefore counts against the memory budget, and follows the chunks to the block's file. There it is a run:
// entries in order of part, cut into pages. Memory keeps one entry for each page.
//
// A block that moves to disk several times while it is written has several runs. The rows of a part are those of each
// run in turn, and then those that the index in memory lists.
const (
	// smallIndex is the number of entries up to which an index is not worth making smaller.
	smallIndex = 8

	entriesPerPage = 128
	// An entry in a page has the chunk's part, earlierParts and rows in 4 bytes each, and then its offset, size and sum
	// in 8 bytes each. A bundle has 0 rows.
	entryBytes = 36
)

var (
	chunkBytes    = int64(batch.For[chunk]().Size)
	partSizeBytes = int64(batch.For[PartSize]().Size)
)

// countIndexLocked brings the memory budget up to date with the size of the index.
func (b *Block) countIndexLocked() {
	if !b.isScattered {
		return
	}
	bytes := int64(cap(b.chunks)+b.pages)*chunkBytes + int64(cap(b.pagedParts))*partSizeBytes
	if bytes != b.indexMemory {
		b.store.memory.AddBlocks(bytes - b.indexMemory)
		b.indexMemory = bytes
	}
}

// canPageLocked reports whether the index in memory is worth moving to disk, and no reader depends on it.
func (b *Block) canPageLocked() bool {
	return b.isScattered && b.readers == 0 && len(b.chunks) > smallIndex
}

// pageIndexLocked appends the index to the file as a run. All of its chunks must be in the file already.
func (b *Block) pageIndexLocked() error {
	sortChunks(b.chunks)
	run := make([]chunk, 0, (len(b.chunks)+entriesPerPage-1)/entriesPerPage)
	encoded := make([]byte, 0, len(b.chunks)*entryBytes)
	for entries := range slices.Chunk(b.chunks, entriesPerPage) {
		start := len(encoded)
		for i := range entries {
			encoded = appendEntry(encoded, &entries[i])
		}
		first, last := entries[0].firstPart(), entries[len(entries)-1].part
		run = append(run, chunk{
			part: last, earlierParts: last - first,
			offset: b.disk + int64(start), size: int64(len(encoded) - start), sum: xxh3.Hash(encoded[start:]),
		})
	}
	err := b.writeFile(func(file *os.File) error {
		_, err := file.Write(encoded)
		return err
	})
	if err != nil {
		return err
	}
	if !b.isSealed {
		b.pagedParts = addPartSizes(b.pagedParts, b.chunks)
	}
	b.runs, b.pages = append(b.runs, run), b.pages+len(run)
	b.chunks, b.written = nil, 0
	b.disk += int64(len(encoded))
	return nil
}

func appendEntry(page []byte, c *chunk) []byte {
	for _, n := range [...]int32{c.part, c.earlierParts, c.rows} {
		page = binary.LittleEndian.AppendUint32(page, uint32(n))
	}
	for _, n := range [...]uint64{uint64(c.offset), uint64(c.size), c.sum} {
		page = binary.LittleEndian.AppendUint64(page, n)
	}
	return page
}

func decodeEntry(entry []byte) chunk {
	order := binary.LittleEndian
	c := chunk{
		part: int32(order.Uint32(entry)), earlierParts: int32(order.Uint32(entry[4:])),
		rows: int32(order.Uint32(entry[8:])), offset: int64(order.Uint64(entry[12:])),
		size: int64(order.Uint64(entry[20:])), sum: order.Uint64(entry[28:]),
	}
	c.isBundle = c.rows == 0
	return c
}

// addPartSizes adds the bytes of chunks to a list of parts. Both are in order of part, and so is the result.
func addPartSizes(parts []PartSize, chunks []chunk) []PartSize {
	needsSort := len(parts) > 0
	parts = slices.Grow(parts, len(chunks))
	for i := range chunks {
		parts = append(parts, PartSize{int(chunks[i].part), chunks[i].size})
	}
	if needsSort {
		slices.SortFunc(parts, func(a, b PartSize) int { return cmp.Compare(a.Part, b.Part) })
	}
	merged := parts[:0]
	for _, next := range parts {
		if last := len(merged) - 1; last >= 0 && merged[last].Part == next.Part {
			merged[last].Bytes += next.Bytes
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// searchPart returns the position of the first entry that may have rows of a part or of a later one.
func searchPart(entries []chunk, part int32) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].part >= part })
}

// nextEntry returns the next index entry that may have rows for the cursor. It reports false at the end.
func (c *Cursor) nextEntry() (entry chunk, ok bool, err error) {
	for {
		switch {
		case len(c.page) > 0:
			entry, c.page = decodeEntry(c.page), c.page[entryBytes:]
			if c.isPast(entry.firstPart()) {
				c.page = nil
			} else if entry.part >= c.part {
				return entry, true, nil
			}
		case len(c.pages) > 0 && !c.isPast(c.pages[0].firstPart()):
			c.page, err = c.reader.load(&c.pages[0])
			if err != nil {
				return chunk{}, false, err
			}
			c.pages = c.pages[1:]
		case len(c.runs) > 0:
			c.pages, c.runs = c.runs[0][searchPart(c.runs[0], c.part):], c.runs[1:]
		default:
			entry, ok = c.reader.chunk(c.next)
			if !ok || c.isPast(entry.firstPart()) {
				return chunk{}, false, nil
			}
			c.next++
			return entry, true, nil
		}
	}
}
