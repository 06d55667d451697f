// Package meta reads and writes the metadata of a Parquet file: its footer, page headers and page indexes.
//
// These are the structures of the format's parquet.thrift, cut down to what ferro uses, and the numbers in decode.go
// and encode.go are that file's field ids. Decoding never allocates by a count that the input states, so damaged
// metadata costs memory only in proportion to its own length. Whether the values make sense is for callers to check.
package meta

// Magic starts and ends every Parquet file that is not encrypted.
const Magic = "PAR1"

// Footer describes a whole file.
type Footer struct {
	Schema    []Element // the tree, depth first, starting with its root
	RowGroups []RowGroup
	KeyValues map[string]string
	CreatedBy string
	// TypeOrdered says, for each column, whether its statistics follow the order of its logical type.
	TypeOrdered []bool
}

// Element is a node of the schema: a column, or a group of the Children elements that follow it.
type Element struct {
	Name       string
	Physical   Physical
	Length     int // of a FixedLenByteArray
	Repetition Repetition
	Children   int
	Logical    Logical
}

// Physical is how a column's values are stored.
type Physical int

// The physical types.
const (
	Group Physical = iota - 1 // an element that is not a column
	Boolean
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedLenByteArray
)

// Width is the number of bytes in a decoded value of the column, or 0 if that varies. A Boolean takes one byte.
func (e *Element) Width() int {
	return [...]int{1, 4, 8, 12, 4, 8, 0, e.Length}[e.Physical]
}

// Repetition says how many values an element has within its parent.
type Repetition int

// The repetitions.
const (
	Required Repetition = iota
	Optional
	Repeated
)

// RowGroup is a range of rows, stored as one chunk for each column.
type RowGroup struct {
	Rows   int64
	Chunks []Chunk
}

// Chunk is the pages of one column in one row group.
type Chunk struct {
	Codec            Codec
	Entries          int64 // values and nulls
	Size             int64 // in the file
	UncompressedSize int64
	DictionaryOffset int64 // 0 if not stated
	DataOffset       int64
	Statistics       Statistics
	ColumnIndex      Range
	OffsetIndex      Range
	Encrypted        bool
	External         bool // the pages are in another file

	// These are only written.
	Physical Physical
	Path     []string
}

// Start is the offset of the chunk's first page.
func (c *Chunk) Start() int64 {
	if c.DictionaryOffset > 0 && (c.DictionaryOffset < c.DataOffset || c.DataOffset == 0) {
		return c.DictionaryOffset
	}
	return c.DataOffset
}

// Range is a part of the file. Its Length is 0 if there is none.
type Range struct{ Offset, Length int64 }

// Statistics describe the values of a chunk or of a page.
type Statistics struct {
	// Min and Max are nil if unknown. They are bounds, which need not be among the values.
	Min, Max []byte
	Signed   bool  // Min and Max come from an old writer, which compared numbers and bytes as signed
	Nulls    int64 // negative if unknown
}

// NoStatistics says nothing about the values.
var NoStatistics = Statistics{Nulls: -1}

// Codec is how pages are compressed.
type Codec int

// The codecs.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	LZO
	Brotli
	LZ4 // in Hadoop's framing, or by older writers in none
	Zstd
	LZ4Raw
)

// Encoding is how the values or the levels of a page are laid out.
type Encoding int

// The encodings.
const (
	Plain                Encoding = 0
	PlainDictionary      Encoding = 2
	RLE                  Encoding = 3
	BitPacked            Encoding = 4
	DeltaBinaryPacked    Encoding = 5
	DeltaLengthByteArray Encoding = 6
	DeltaByteArray       Encoding = 7
	RLEDictionary        Encoding = 8
	ByteStreamSplit      Encoding = 9
)

// PageType is what a page holds.
type PageType int

// The page types that have values.
const (
	DataPage       PageType = 0
	DictionaryPage PageType = 2
	DataPageV2     PageType = 3
)

// PageHeader comes before each page.
type PageHeader struct {
	Type             PageType
	Size             int // in the file
	UncompressedSize int
	Checksum         uint32
	HasChecksum      bool
	Entries          int // values and nulls
	Encoding         Encoding
	Statistics       Statistics

	// A DataPage states how its levels are encoded.
	DefinitionEncoding, RepetitionEncoding Encoding
	// A DataPageV2 states their lengths, and never compresses them.
	DefinitionSize, RepetitionSize int
	Stored                         bool // nor are the values compressed
}

// IndexedPage is what the column index and the offset index of a chunk say about one of its data pages.
type IndexedPage struct {
	Range
	FirstRow   int64
	Statistics Statistics
}
