package page

import (
	"errors"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/ferro/ferro/core/files/parquet/meta"
)

// MaxRun is the most entries that one call of Read takes.
const MaxRun = 1024

// skipBytes bounds the values that are decoded at once only to be skipped.
const skipBytes = 1 << 20

// maxHeader leaves room for writers that put whole values in a page's statistics.
const maxHeader = 256 << 20

// Reader reads the chunks of one column. It decompresses a page only when one of its entries is read, so that
// skipping a whole page costs only its header.
type Reader struct {
	// Dictionary holds the values that a Run's indexes refer to. It is complete once Left has been called on a chunk.
	Dictionary Values

	column *Column
	chunk  *meta.Chunk
	window window
	next   int64 // the offset of the next page's header
	unseen int64 // entries in the chunk after the current page

	header       meta.PageHeader
	start        int64 // of the current page's header
	left         int   // entries in the current page
	skipped      int   // entries that Skip has passed and the decoders have not
	loaded       bool
	expandedSize int // of the page's values, once it is loaded

	repetitions, definitions, indexes hybrid
	values                            valueDecoder // nil in a page of indexes
	ahead                             []int32      // repetition levels that are decoded and not yet read

	page                                            []byte
	repetitionBuffer, definitionBuffer, indexBuffer []int32
	buffer, dictionaryBuffer                        Buffer
	dictionaryPage                                  []byte
}

// Run is consecutive entries of one page. It lasts until the Reader is next used.
type Run struct {
	Len         int
	Definitions []int32 // nil if every entry has a value
	// The values are either in Values, or in the Dictionary at Indexes, which is then not nil.
	Values  Values
	Indexes []int32
}

// Count is the number of entries that have a value.
func (r *Run) Count() int { return r.Values.Len + len(r.Indexes) }

// NewReader returns a Reader that has no chunk yet.
func NewReader(file File, column *Column) *Reader {
	return &Reader{column: column, window: window{file: file}}
}

// Open starts on a chunk of the column.
func (r *Reader) Open(chunk *meta.Chunk) {
	switch {
	case chunk.Encrypted:
		Fail(errors.New("ferro cannot read an encrypted column"))
	case chunk.External:
		Fail(errors.New("it holds only the metadata of other files"))
	}
	r.chunk, r.next, r.unseen, r.left, r.Dictionary = chunk, chunk.Start(), chunk.Entries, 0, Values{}
	r.window.end = r.next + chunk.Size
}

// Close lets other readers use this one's memory.
func (r *Reader) Close() {
	release(r.window.data)
	release(r.page)
	r.window.data, r.page = nil, nil
}

// Left returns the number of entries that are left in the current page, after moving to the next page if there are
// none. It returns 0 at the end of the chunk.
func (r *Reader) Left() int {
	for r.left == 0 && r.unseen > 0 {
		r.readHeader()
		switch r.header.Type {
		case meta.DictionaryPage:
			r.readDictionary()
		case meta.DataPage, meta.DataPageV2:
			r.left, r.skipped, r.loaded, r.ahead = r.header.Entries, 0, false, nil
			r.unseen -= int64(r.left)
			if r.unseen < 0 {
				Damaged("a column has more values than its metadata says")
			}
		}
	}
	return r.left
}

// Unread returns the offset of the current page and the statistics in its header, if none of it has been read yet.
func (r *Reader) Unread() (offset int64, statistics meta.Statistics, ok bool) {
	return r.start, r.header.Statistics, !r.loaded
}

// Entries is the number of entries in the whole of the current page.
func (r *Reader) Entries() int { return r.header.Entries }

func (r *Reader) readHeader() {
	r.start = r.next
	rest := min(r.window.file.Size-r.start, maxHeader)
	for wanted := int64(1); ; {
		data := r.window.at(r.start, int(wanted))
		header, length, err := meta.DecodePageHeader(data)
		if errors.Is(err, meta.ErrShort) && int64(len(data)) < rest {
			wanted = min(2*int64(len(data)), rest)
			continue
		}
		if err != nil || header.Size < 0 || header.UncompressedSize < 0 || header.Entries < 0 {
			Damaged("the header of a page cannot be parsed")
		}
		r.header, r.next = header, r.start+int64(length+header.Size)
		return
	}
}

// stored returns the current page as it is in the file.
func (r *Reader) stored() []byte {
	data := r.window.at(r.next-int64(r.header.Size), r.header.Size)[:r.header.Size]
	if r.header.HasChecksum && crc32.ChecksumIEEE(data) != r.header.Checksum {
		Damaged("a page does not match its checksum")
	}
	return data
}

// expand decompresses a part of the current page.
func (r *Reader) expand(data []byte, size int) []byte {
	if r.chunk.Codec == meta.Uncompressed || r.header.Stored {
		return data
	}
	if size < 0 {
		Damaged("a page is smaller than its levels")
	}
	r.page = decompress(r.chunk.Codec, r.page, data, size)
	return r.page
}

func (r *Reader) readDictionary() {
	if r.unseen != r.chunk.Entries || r.header.Encoding != meta.Plain && r.header.Encoding != meta.PlainDictionary {
		Damaged("a dictionary is out of place, or has an unknown encoding")
	}
	r.dictionaryPage = append(r.dictionaryPage[:0], r.expand(r.stored(), r.header.UncompressedSize)...)
	r.Dictionary = plainDecoder(r.column, r.dictionaryPage, &r.dictionaryBuffer)(r.header.Entries)
}

// load readies the decoders of the current page, at its first entry that has been neither read nor skipped.
func (r *Reader) load() {
	if !r.loaded {
		r.loaded = true
		r.startValues(r.startLevels())
	}
	for r.skipped > 0 {
		n := min(r.skipped, MaxRun, 1+skipBytes*r.header.Entries/max(r.expandedSize, 1))
		r.skipped -= n
		r.skipRepetitions(n)
		if _, count := r.readDefinitions(n); r.values == nil {
			r.indexes.skip(count)
		} else {
			r.values(count)
		}
	}
}

// startLevels decompresses the current page, and returns the part of it that has the values.
func (r *Reader) startLevels() []byte {
	h, c, data := &r.header, r.column, r.stored()
	var repetitions, definitions []byte
	if h.Type == meta.DataPageV2 {
		repetitions, data = cut(data, h.RepetitionSize)
		definitions, data = cut(data, h.DefinitionSize)
		data = r.expand(data, h.UncompressedSize-h.RepetitionSize-h.DefinitionSize)
	} else {
		data = r.expand(data, h.UncompressedSize)
		repetitions, data = cutLevels(data, h.RepetitionEncoding, h.Entries, c.MaxRepetition)
		definitions, data = cutLevels(data, h.DefinitionEncoding, h.Entries, c.MaxDefinition)
	}
	r.repetitions = newHybrid(repetitions, bitWidth(c.MaxRepetition), int(c.MaxRepetition)+1)
	r.definitions = newHybrid(definitions, bitWidth(c.MaxDefinition), int(c.MaxDefinition)+1)
	return data
}

func bitWidth(greatest int32) int { return bits.Len32(uint32(greatest)) }

func cutLevels(data []byte, encoding meta.Encoding, count int, greatest int32) (levels, rest []byte) {
	switch {
	case greatest == 0:
		return nil, data
	case encoding == meta.BitPacked:
		return legacyLevels(data, count, bitWidth(greatest))
	}
	return cutPrefixed(data)
}

func (r *Reader) startValues(data []byte) {
	r.values, r.expandedSize = nil, 0
	switch {
	case !r.indexed():
		r.values, r.expandedSize = newValueDecoder(r.column, &r.header, data, &r.buffer)
	case len(data) == 0: // a page of nulls
		r.indexes = hybrid{}
	default:
		r.indexes = newHybrid(data[1:], int(data[0]), r.Dictionary.Len)
	}
}

func (r *Reader) indexed() bool {
	return r.header.Encoding == meta.RLEDictionary || r.header.Encoding == meta.PlainDictionary
}

// ValueBytes is about the average size of the current page's values.
func (r *Reader) ValueBytes() int {
	switch {
	case r.indexed():
		return len(r.Dictionary.Data) / max(r.Dictionary.Len, 1)
	case r.header.Encoding == meta.DeltaByteArray: // its values can be far larger than the page
		r.load()
		return r.expandedSize / r.header.Entries
	}
	return r.header.UncompressedSize / r.header.Entries
}

// Repetitions returns the repetition levels of the next few entries, without reading them. They are all in one page,
// and there are none only at the end of the chunk.
func (r *Reader) Repetitions() []int32 {
	if r.Left() == 0 {
		return nil
	}
	r.load()
	if len(r.ahead) == 0 {
		r.repetitionBuffer = Resize(r.repetitionBuffer, min(r.left, MaxRun))
		r.ahead = r.repetitionBuffer
		if r.column.MaxRepetition > 0 {
			r.repetitions.read(r.ahead)
		}
	}
	return r.ahead
}

func (r *Reader) skipRepetitions(n int) {
	known := min(n, len(r.ahead))
	r.ahead = r.ahead[known:]
	if r.column.MaxRepetition > 0 {
		r.repetitions.skip(n - known)
	}
}

// readDefinitions also returns how many of the entries have values. If all do, the levels are nil.
func (r *Reader) readDefinitions(n int) (levels []int32, count int) {
	greatest := r.column.MaxDefinition
	if greatest == 0 || r.definitions.skipRepeats(greatest, n) {
		return nil, n
	}
	r.definitionBuffer = Resize(r.definitionBuffer, n)
	r.definitions.read(r.definitionBuffer)
	for _, level := range r.definitionBuffer {
		if level == greatest {
			count++
		}
	}
	if count == n {
		return nil, n
	}
	return r.definitionBuffer, count
}

// Read returns the next n entries. n must be positive, and at most both Left and MaxRun.
func (r *Reader) Read(n int) Run {
	r.load()
	r.left -= n
	r.skipRepetitions(n)
	definitions, count := r.readDefinitions(n)
	run := Run{Len: n, Definitions: definitions}
	if r.values != nil {
		run.Values = r.values(count)
		return run
	}
	r.indexBuffer = slices.Grow(r.indexBuffer[:0], n)[:count]
	r.indexes.read(r.indexBuffer)
	run.Indexes = r.indexBuffer
	return run
}

// Skip passes the next n entries, which may be in many pages. It returns how many pages it never decompressed.
func (r *Reader) Skip(n int) (pages int) {
	for n > 0 {
		step := min(n, r.MustHaveMore())
		n, r.left, r.skipped = n-step, r.left-step, r.skipped+step
		if r.left == 0 && !r.loaded {
			pages++
		}
	}
	return pages
}

// MustHaveMore is Left, where the chunk is known to have another entry.
func (r *Reader) MustHaveMore() int {
	if r.Left() == 0 {
		Damaged("a column has fewer values than the file has rows")
	}
	return r.left
}
