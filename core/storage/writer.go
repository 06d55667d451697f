package storage

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
)

const (
	maxChunkRows  = 4 * batch.Rows
	maxStagedRows = 256 << 10

	// A writer stages this many bytes for each part, within these bounds, since each chunk has a cost however small it is.
	stagedPerPart = 1 << 10
	minStagedSize = 4 << 20
	maxStagedSize = 16 << 20

	// Each write may stage a string that keeps a whole read buffer alive, so the number of writes is bounded too.
	readBufferSize  = 256 << 10
	minStagedWrites = 16
	maxStagedWrites = 256
)

// Writer fills a block. It gathers rows until the parts get chunks of a useful size.
// It must end with Seal, or with Remove on its Block.
type Writer struct {
	Block *Block
	Rows  int64 // written so far
	Bytes int64 // in the chunks made so far
	// Filled lists the parts that have rows, in order. Seal sets it.
	Filled []PartSize

	parts      int
	staged     batch.Slice
	targets    []int32 // the part of each staged row, if there are several
	part       int     // If targets is empty, the part of all staged rows.
	stagedSize int64
	writes     int
	order      []int32
	scratch    batch.Slice
}

// NewWriter starts a block that stays in memory while there is room. Scatter deals rows to that many parts. A
// writer that only takes chunks may give 0, and no type.
func (s *Store) NewWriter(t *batch.Type, parts int) *Writer {
	return &Writer{Block: &Block{store: s, typ: t, level: MemoryAndDisk, isScattered: parts != 1}, parts: parts}
}

// Write adds rows to one part. A writer takes either Write or Scatter.
func (w *Writer) Write(part int, rows batch.Slice) error {
	if part != w.part {
		if err := w.Flush(); err != nil {
			return err
		}
		w.part = part
	}
	if w.staged.Len == 0 && rows.Len >= batch.Rows/2 {
		w.Rows += int64(rows.Len)
		return w.writeChunks(rows)
	}
	return w.stage(rows, batch.Rows/2)
}

// Scatter adds rows[i] to part parts[i].
func (w *Writer) Scatter(rows batch.Slice, parts []int32) error {
	if w.parts == 1 {
		return w.Write(0, rows)
	}
	w.targets = append(w.targets, parts[:rows.Len]...)
	return w.stage(rows, min(w.parts*batch.Rows, maxStagedRows))
}

func (w *Writer) stage(rows batch.Slice, limit int) error {
	t := w.Block.typ
	w.staged = t.Append(w.staged, t.Column(rows))
	w.stagedSize += t.Bytes(t.Column(rows))
	w.Rows += int64(rows.Len)
	w.writes++
	share := w.Block.store.memory.Share()
	mostWrites := int(min(max(share/readBufferSize, minStagedWrites), maxStagedWrites))
	mostBytes := min(max(int64(w.parts)*stagedPerPart, minStagedSize), maxStagedSize, share/2)
	if w.staged.Len < limit && w.writes < mostWrites && w.stagedSize < mostBytes {
		return nil
	}
	return w.Flush()
}

// Flush turns the staged rows into chunks.
func (w *Writer) Flush() error {
	staged, targets := w.staged, w.targets
	w.staged.Len, w.targets, w.stagedSize, w.writes = 0, targets[:0], 0, 0
	defer w.forget(staged)
	switch {
	case staged.Len == 0:
		return nil
	case len(targets) == 0:
		return w.writeChunks(staged)
	case !slices.ContainsFunc(targets, func(part int32) bool { return part != targets[0] }): // A hot key has them all.
		w.part = int(targets[0])
		return w.writeChunks(staged)
	}
	return w.writeByPart(w.Block.typ, w.Block.typ.Column(staged), targets, 0)
}

// These are added to the number of rows of a chunk that holds runs, or the strings that the runs after it have numbers
// for. No other chunk has so many.
const (
	RunsMark       = 2 * maxChunkRows
	DictionaryMark = 3 * maxChunkRows
)

// WriteDictionary gives each of some parts a chunk of one row, which is a []string. It comes before ScatterRuns.
func (w *Writer) WriteDictionary(texts []string, parts []int32) error {
	defer func() { w.scratch = batch.Slice{} }()
	return w.writeByPart(batch.For[[]string](), batch.RefTo(&texts).Repeat(len(parts)), parts, DictionaryMark)
}

// ScatterRuns is Scatter for runs, which are Pairs of a key and a slice of values, and stand for so many rows. It must
// come before any other call. The block can then be read only as encoded chunks.
func (w *Writer) ScatterRuns(t *batch.Type, runs batch.Column, parts []int32, rows int) error {
	w.Rows += int64(rows)
	defer func() { w.scratch = batch.Slice{} }() // It has the type of the runs.
	return w.writeByPart(t, runs, parts, RunsMark)
}

// writeByPart makes chunks for the parts that some rows go to, and adds mark to their counts.
func (w *Writer) writeByPart(t *batch.Type, all batch.Column, targets []int32, mark int) error {
	start := 0
	ends := w.sortByPart(targets)
	w.Block.reserve(len(ends))
	for _, end := range ends {
		for start < int(end) {
			rows := w.order[start:min(int(end), start+maxChunkRows)]
			data, err := t.EncodeRows(all, rows, &w.scratch)
			if err == nil {
				err = w.add(encodedChunk(int(targets[rows[0]]), mark+len(rows), data))
			}
			if err != nil {
				return err
			}
			start += len(rows)
		}
	}
	return w.Block.store.makeRoom(w.Block)
}

// sparseRatio is the number of parts for each row above which sorting the rows is cheaper than counting by part.
const sparseRatio = 32

// sortByPart fills w.order with the staged rows by part, and returns where each part that has rows ends in it.
func (w *Writer) sortByPart(targets []int32) (ends []int32) {
	if len(w.order) < len(targets) {
		w.order = make([]int32, cap(targets))
	}
	if len(targets)*sparseRatio < w.parts {
		return sortSparse(targets, w.order)
	}
	if w.parts <= fewParts && len(targets) < 1<<counterBits {
		return sortFew(targets, w.order)
	}
	ends = make([]int32, w.parts)
	for _, part := range targets {
		ends[part]++
	}
	var total int32
	for part, n := range ends {
		ends[part], total = total, total+n
	}
	order := w.order
	for row, part := range targets {
		order[ends[part]] = int32(row)
		ends[part]++
	}
	ends = slices.Compact(ends)
	if ends[0] == 0 {
		return ends[1:]
	}
	return ends
}

// With few parts, one row after another would wait for the same counter in memory. The counters of up to fewParts
// parts fit in one register instead.
const (
	counterBits = 16
	fewParts    = 64 / counterBits
)

// sortFew is sortByPart for few parts, and rows that a counter can number.
func sortFew(targets, order []int32) (ends []int32) {
	shiftOf := func(part int32) int32 { return part * counterBits & 63 }
	var counts, places, total uint64
	for _, part := range targets {
		counts += 1 << shiftOf(part)
	}
	for part := range int32(fewParts) {
		places |= total << shiftOf(part)
		if count := uint16(counts >> shiftOf(part)); count > 0 {
			total += uint64(count)
			ends = append(ends, int32(total))
		}
	}
	for row, part := range targets {
		order[uint16(places>>shiftOf(part))] = int32(row)
		places += 1 << shiftOf(part)
	}
	return ends
}

// sortSparse is sortByPart at a cost that does not depend on the number of parts.
func sortSparse(targets, order []int32) (ends []int32) {
	keys := make([]uint64, len(targets))
	for row, part := range targets {
		keys[row] = uint64(part)<<32 | uint64(row)
	}
	slices.Sort(keys)
	ends = make([]int32, 0, len(keys))
	for i, key := range keys {
		order[i] = int32(uint32(key))
		if i == len(keys)-1 || keys[i+1]>>32 != key>>32 {
			ends = append(ends, int32(i+1))
		}
	}
	return ends
}

// forget clears the buffers of rows that have been written, so that their slices and maps can be collected.
func (w *Writer) forget(staged batch.Slice) {
	if t := w.Block.typ; staged.Len > 0 && t.Mutable() {
		t.Clear(t.Column(staged))
		w.scratch.Len = min(w.scratch.Cap, staged.Len)
		t.Clear(t.Column(w.scratch))
	}
}

func (w *Writer) writeChunks(all batch.Slice) error {
	t := w.Block.typ
	for start := 0; start < all.Len; start += maxChunkRows {
		c, err := w.chunkOf(t.Column(all).Sub(start, min(start+maxChunkRows, all.Len)))
		if err == nil {
			err = w.add(c)
		}
		if err != nil {
			return err
		}
	}
	return w.Block.store.makeRoom(w.Block)
}

func (w *Writer) chunkOf(rows batch.Column) (chunk, error) {
	b := w.Block
	if b.id != nil && b.level != DiskOnly && !b.typ.Viewable() {
		values, err := b.typ.Clone(rows)
		return chunk{part: int32(w.part), rows: int32(rows.Len), values: values, size: b.typ.Bytes(rows)}, err
	}
	data, err := b.typ.Encode(rows)
	return encodedChunk(w.part, rows.Len, data), err
}

func (w *Writer) add(c chunk) error {
	w.Bytes += c.size
	return w.Block.add(c)
}

// Seal ends writing, so that the block can be read. After ErrNoRoom it can be read too.
func (w *Writer) Seal() error {
	err := w.Flush()
	w.staged, w.scratch, w.targets, w.order = batch.Slice{}, batch.Slice{}, nil, nil
	var sealErr error
	w.Filled, sealErr = w.Block.seal()
	if sealErr != nil {
		return sealErr
	}
	return err
}
