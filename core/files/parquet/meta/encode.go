package meta

import (
	"maps"
	"slices"
)

// createdBy has the form that parquet-java expects of a writer whose statistics it is to trust.
const createdBy = "ferro version 1.0.0 (build 0)"

// AppendFooter appends a FileMetaData, which says that the statistics of every column follow its type's order.
func AppendFooter(dst []byte, footer *Footer) []byte {
	var rows int64
	for _, group := range footer.RowGroups {
		rows += group.Rows
	}
	e := &encoder{data: dst}
	e.fields(inList, func() {
		e.int(1, 1)
		writeStructs(e, 2, footer.Schema, e.schemaElement)
		e.int64(3, rows)
		writeStructs(e, 4, footer.RowGroups, e.rowGroup)
		if len(footer.KeyValues) > 0 {
			writeStructs(e, 5, slices.Sorted(maps.Keys(footer.KeyValues)), func(key string) {
				e.bytes(1, []byte(key))
				e.bytes(2, []byte(footer.KeyValues[key]))
			})
		}
		e.bytes(6, []byte(createdBy))
		columns := slices.DeleteFunc(slices.Clone(footer.Schema), func(e Element) bool { return e.Physical == Group })
		writeStructs(e, 7, columns, func(Element) { e.fields(1, func() {}) })
	})
	return e.data
}

func (e *encoder) schemaElement(element Element) {
	if element.Physical != Group {
		e.int(1, int(element.Physical))
	}
	if element.Physical == FixedLenByteArray {
		e.int(2, element.Length)
	}
	e.int(3, int(element.Repetition))
	e.bytes(4, []byte(element.Name))
	if element.Physical == Group {
		e.int(5, element.Children)
	}
	l := element.Logical
	if l.Kind == 0 {
		return
	}
	converted := l
	converted.Precision, converted.Scale = 0, 0
	if i := slices.Index(convertedTypes, converted); i >= 0 {
		e.int(6, i)
	}
	if l.Kind == Decimal {
		e.int(7, l.Scale)
		e.int(8, l.Precision)
	}
	e.fields(10, func() { e.fields(int(l.Kind), func() { e.logical(l) }) })
}

func (e *encoder) logical(l Logical) {
	switch l.Kind {
	case Decimal:
		e.int(1, l.Scale)
		e.int(2, l.Precision)
	case Integer:
		e.byte(1, byte(l.Bits))
		e.bool(2, !l.Unsigned)
	case Time, Timestamp:
		e.bool(1, l.Instant)
		e.fields(2, func() { e.fields(slices.Index(timeUnits, l.Unit), func() {}) })
	}
}

func (e *encoder) rowGroup(group RowGroup) {
	var size, uncompressed int64
	for _, c := range group.Chunks {
		size, uncompressed = size+c.Size, uncompressed+c.UncompressedSize
	}
	writeStructs(e, 1, group.Chunks, e.chunk)
	e.int64(2, uncompressed)
	e.int64(3, group.Rows)
	e.int64(5, group.Chunks[0].Start())
	e.int64(6, size)
}

func (e *encoder) chunk(c Chunk) {
	e.int64(2, 0)
	e.fields(3, func() { e.columnMetaData(&c) })
	e.int64(4, c.OffsetIndex.Offset)
	e.int(5, int(c.OffsetIndex.Length))
	if c.ColumnIndex.Length > 0 {
		e.int64(6, c.ColumnIndex.Offset)
		e.int(7, int(c.ColumnIndex.Length))
	}
}

func (e *encoder) columnMetaData(c *Chunk) {
	encodings := []Encoding{Plain, RLE}
	if c.DictionaryOffset > 0 {
		encodings = append(encodings, RLEDictionary)
	}
	e.int(1, int(c.Physical))
	writeList(e, 2, wireI32, encodings, func(encoding Encoding) { e.int(inList, int(encoding)) })
	writeList(e, 3, wireBinary, c.Path, func(name string) { e.bytes(inList, []byte(name)) })
	e.int(4, int(c.Codec))
	e.int64(5, c.Entries)
	e.int64(6, c.UncompressedSize)
	e.int64(7, c.Size)
	e.int64(9, c.DataOffset)
	if c.DictionaryOffset > 0 {
		e.int64(11, c.DictionaryOffset)
	}
	e.fields(12, func() {
		e.int64(3, c.Statistics.Nulls)
		if c.Statistics.Max != nil {
			e.bytes(5, c.Statistics.Max)
			e.bytes(6, c.Statistics.Min)
		}
	})
}

// AppendPageHeader appends the header of a DictionaryPage, or of a DataPage whose levels are in RLE.
func AppendPageHeader(dst []byte, h PageHeader) []byte {
	e := &encoder{data: dst}
	e.fields(inList, func() {
		e.int(1, int(h.Type))
		e.int(2, h.UncompressedSize)
		e.int(3, h.Size)
		e.int(4, int(int32(h.Checksum)))
		id := 5
		if h.Type == DictionaryPage {
			id = 7
		}
		e.fields(id, func() {
			e.int(1, h.Entries)
			e.int(2, int(h.Encoding))
			if h.Type == DataPage {
				e.int(3, int(RLE))
				e.int(4, int(RLE))
			}
		})
	})
	return e.data
}

// AppendColumnIndex appends the statistics of a chunk's pages. A page with no Max must hold only nulls.
func AppendColumnIndex(dst []byte, pages []IndexedPage) []byte {
	const unordered = 0
	e := &encoder{data: dst}
	e.fields(inList, func() {
		writeList(e, 1, wireTrue, pages, func(p IndexedPage) { e.bool(inList, p.Statistics.Max == nil) })
		writeList(e, 2, wireBinary, pages, func(p IndexedPage) { e.bytes(inList, p.Statistics.Min) })
		writeList(e, 3, wireBinary, pages, func(p IndexedPage) { e.bytes(inList, p.Statistics.Max) })
		e.int(4, unordered)
		writeList(e, 5, wireI64, pages, func(p IndexedPage) { e.int64(inList, p.Statistics.Nulls) })
	})
	return e.data
}

// AppendOffsetIndex appends the places of a chunk's pages.
func AppendOffsetIndex(dst []byte, pages []IndexedPage) []byte {
	e := &encoder{data: dst}
	e.fields(inList, func() {
		writeStructs(e, 1, pages, func(p IndexedPage) {
			e.int64(1, p.Offset)
			e.int(2, int(p.Length))
			e.int64(3, p.FirstRow)
		})
	})
	return e.data
}
