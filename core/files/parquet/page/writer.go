package page

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/parquet/meta"
)

// A page ends at either of these. A reader can skip no less than a page.
const (
	pageBytes   = 256 << 10
	pageEntries = 32 << 10
)

// Writer writes the chunks of one column. It holds a chunk's compressed pages until Flush.
type Writer struct {
	column *Column
	codec  meta.Codec
	order  order

	// The current page.
	repetitions, definitions, indexes []int32
	plain                             []byte
	pageBounds                        bounds
	pageRows, pageEntries, pageNulls  int

	// The current chunk.
	dictionary     *dictionary // nil once the chunk has gone over to the plain encoding
	dictionaryPage []byte
	pages          [][]byte
	index          []meta.IndexedPage
	chunk          meta.Chunk
	chunkBounds    bounds
	rows           int64

	scratch *Scratch
}

// Scratch is memory that the Writers of one file share.
type Scratch struct{ page, compressed []byte }

// NewWriter returns a Writer of a column whose type is not Int96.
func NewWriter(column *Column, codec meta.Codec, scratch *Scratch) *Writer {
	return &Writer{
		column: column, codec: codec, order: orderOf(column), dictionary: newDictionary(column), scratch: scratch,
	}
}

// Write adds the entries of whole rows, and keeps no hold on them. The column's levels are nil where its greatest is
// 0. Each value is a string if the column is of byte arrays, and is otherwise the bytes of its physical type.
//
// It returns the position of the first string that is not UTF-8, or -1. Other readers would refuse the whole file for
// one, so the Writer must then be abandoned. It is checked here since a dictionary has each string checked only once.
func (w *Writer) Write(rows int, repetitions, definitions []int32, values batch.Column) (notUTF8 int) {
	entries := max(values.Len, len(definitions))
	w.repetitions, w.definitions = append(w.repetitions, repetitions...), append(w.definitions, definitions...)
	w.pageRows, w.pageEntries, w.pageNulls = w.pageRows+rows, w.pageEntries+entries, w.pageNulls+entries-values.Len
	unchecked := values
	if w.dictionary != nil {
		unchecked = w.addIndexes(values)
	}
	if w.column.Logical.Kind == meta.String && firstNotUTF8(unchecked) >= 0 {
		return firstNotUTF8(values)
	}
	if w.dictionary == nil {
		w.plain = appendPlain(w.plain, values, w.column.Width())
		w.pageBounds.widen(w.boundsOf(values), w.order)
	} else if w.dictionary.useless() {
		w.dropDictionary()
	}
	if len(w.plain) >= pageBytes || w.pageEntries >= pageEntries {
		w.endPage()
	}
	return -1
}

func firstNotUTF8(strings batch.Column) int {
	for i := range strings.Len {
		if !utf8.ValidString(*(*string)(strings.At(i))) {
			return i
		}
	}
	return -1
}

// Buffered is roughly the memory that Flush would free.
func (w *Writer) Buffered() int64 {
	size := w.chunk.Size + int64(len(w.plain)+4*(len(w.repetitions)+len(w.definitions)+len(w.indexes)))
	if w.dictionary != nil {
		size += w.dictionary.table.Bytes() + int64(len(w.dictionary.page))
	}
	return size
}

func extend[T any](s []T, n int) []T { return slices.Grow(s, n)[:len(s)+n] }

// appendPlain appends values of a width, or strings if that is 0. Booleans still take a byte each.
func appendPlain(dst []byte, values batch.Column, width int) []byte {
	start := len(dst)
	switch width {
	case 0:
		for i := range values.Len {
			text := *(*string)(values.At(i))
			dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
		}
	case 4:
		dst = extend(dst, 4*values.Len)
		load(view[uint32](dst[start:]), values)
	case 8:
		dst = extend(dst, 8*values.Len)
		load(view[uint64](dst[start:]), values)
	default:
		for i := range values.Len {
			dst = append(dst, bytesAt(values, i, width)...)
		}
	}
	return dst
}

func load[T any](dst []T, values batch.Column) {
	for i := range dst {
		dst[i] = *(*T)(values.At(i))
	}
}

func (w *Writer) endPage() {
	if w.pageEntries == 0 {
		return
	}
	header := meta.PageHeader{Type: meta.DataPage, Entries: w.pageEntries, Encoding: meta.Plain}
	data := appendLevels(w.scratch.page[:0], w.repetitions, w.column.MaxRepetition)
	data = appendLevels(data, w.definitions, w.column.MaxDefinition)
	switch {
	case w.dictionary != nil && len(w.indexes) > 0:
		width := max(1, bitWidth(int32(w.dictionary.table.Len()-1)))
		data = appendHybrid(append(data, byte(width)), w.indexes, width)
		header.Encoding, w.pageBounds = meta.RLEDictionary, w.indexBounds()
	case w.column.Physical == meta.Boolean:
		data = appendBits(data, w.plain)
	default:
		data = append(data, w.plain...)
	}
	page := w.seal(header, data)
	w.scratch.page, w.pages = data, append(w.pages, page)
	w.index = append(w.index, meta.IndexedPage{
		Range: meta.Range{Length: int64(len(page))}, FirstRow: w.rows,
		Statistics: w.pageBounds.statistics(int64(w.pageNulls)),
	})
	w.chunkBounds.widen(w.pageBounds, w.order)
	w.chunk.Entries += int64(w.pageEntries)
	w.chunk.Statistics.Nulls += int64(w.pageNulls)
	w.rows += int64(w.pageRows)
	w.repetitions, w.definitions, w.indexes, w.plain = w.repetitions[:0], w.definitions[:0], w.indexes[:0], w.plain[:0]
	w.pageBounds, w.pageRows, w.pageEntries, w.pageNulls = bounds{}, 0, 0, 0
}

func appendLevels(dst []byte, levels []int32, greatest int32) []byte {
	if greatest == 0 {
		return dst
	}
	start := len(dst)
	dst = appendHybrid(extend(dst, 4), levels, bitWidth(greatest))
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

func appendBits(dst, booleans []byte) []byte {
	for eight := range slices.Chunk(booleans, 8) {
		var packed byte
		for i, bit := range eight {
			packed |= bit << i
		}
		dst = append(dst, packed)
	}
	return dst
}

// seal returns a page as it is stored: compressed, and after its header.
func (w *Writer) seal(header meta.PageHeader, data []byte) []byte {
	compressed := compress(w.codec, w.scratch.compressed, data)
	header.UncompressedSize, header.Size, header.Checksum = len(data), len(compressed), crc32.ChecksumIEEE(compressed)
	page := append(meta.AppendPageHeader(nil, header), compressed...)
	w.scratch.compressed = compressed
	w.chunk.Size += int64(len(page))
	w.chunk.UncompressedSize += int64(len(page) - len(compressed) + len(data))
	return page
}

// Flushed is the metadata of a chunk that has been written.
type Flushed struct {
	Chunk meta.Chunk
	// The encoded page indexes, which go before the footer. There is no ColumnIndex if some page has no bounds.
	ColumnIndex, OffsetIndex []byte
}

// Flush writes the chunk, which is to start at offset in the file, and begins the next.
func (w *Writer) Flush(out io.Writer, offset int64) (Flushed, error) {
	w.endPage()
	if w.dictionary != nil && w.dictionary.table.Len() > 0 {
		w.endDictionary()
	}
	chunk := w.chunk
	chunk.Physical, chunk.Path, chunk.Codec = w.column.Physical, w.column.Path, w.codec
	chunk.Statistics = w.chunkBounds.statistics(chunk.Statistics.Nulls)
	if w.dictionaryPage != nil {
		chunk.DictionaryOffset = offset
	}
	chunk.DataOffset = offset + int64(len(w.dictionaryPage))
	offset = chunk.DataOffset
	for i := range w.index {
		w.index[i].Offset = offset
		offset += w.index[i].Length
	}
	flushed := Flushed{Chunk: chunk, OffsetIndex: meta.AppendOffsetIndex(nil, w.index)}
	if !w.chunkBounds.unknown {
		flushed.ColumnIndex = meta.AppendColumnIndex(nil, w.index)
	}
	for _, page := range append([][]byte{w.dictionaryPage}, w.pages...) {
		if _, err := out.Write(page); err != nil {
			return Flushed{}, err
		}
	}
	*w = *NewWriter(w.column, w.codec, w.scratch)
	return flushed, nil
}
