package meta

// The numbers in this file are the ids of fields in Apache Parquet's parquet.thrift. Fields with other ids are skipped.

// DecodeFooter reads a FileMetaData. The statistics in the result point into data.
func DecodeFooter(data []byte) (*Footer, error) {
	d, footer := newDecoder(data), &Footer{KeyValues: map[string]string{}}
	d.fields(func(id int) {
		switch id {
		case 2:
			d.list(func() { footer.Schema = append(footer.Schema, d.schemaElement()) })
		case 4:
			d.list(func() { footer.RowGroups = append(footer.RowGroups, d.rowGroup()) })
		case 5:
			d.list(func() { d.keyValue(footer.KeyValues) })
		case 6:
			footer.CreatedBy = string(d.bytes())
		case 7:
			d.list(func() { footer.TypeOrdered = append(footer.TypeOrdered, d.unionMember() == 1) })
		}
	})
	return footer, d.err
}

// unionMember returns the id of the field that a union has.
func (d *decoder) unionMember() (member int) {
	d.fields(func(id int) { member = id })
	return member
}

func (d *decoder) keyValue(into map[string]string) {
	var pair [3]string
	d.fields(func(id int) {
		if id == 1 || id == 2 {
			pair[id] = string(d.bytes())
		}
	})
	into[pair[1]] = pair[2]
}

func (d *decoder) schemaElement() Element {
	e := Element{Physical: Group}
	var converted Logical
	d.fields(func(id int) {
		switch id {
		case 1:
			e.Physical = Physical(d.int())
		case 2:
			e.Length = d.int()
		case 3:
			e.Repetition = Repetition(d.int())
		case 4:
			e.Name = string(d.bytes())
		case 5:
			e.Children = d.int()
		case 6:
			if n := d.int(); n >= 0 && n < len(convertedTypes) {
				converted = convertedTypes[n]
			}
		case 7:
			converted.Scale = d.int()
		case 8:
			converted.Precision = d.int()
		case 10:
			e.Logical = d.logical()
		}
	})
	// Some writers of intervals give them the logical type of a column of nulls, since they have none of their own.
	if e.Logical.Kind == 0 || converted.Kind == Interval {
		e.Logical = converted
	}
	return e
}

func (d *decoder) logical() (l Logical) {
	d.fields(func(member int) {
		l.Kind = LogicalKind(member)
		timed := l.Kind == Time || l.Kind == Timestamp
		d.fields(func(id int) {
			switch {
			case l.Kind == Decimal && id == 1:
				l.Scale = d.int()
			case l.Kind == Decimal && id == 2:
				l.Precision = d.int()
			case l.Kind == Integer && id == 1:
				l.Bits = d.int()
			case l.Kind == Integer && id == 2:
				l.Unsigned = !d.bool()
			case timed && id == 1:
				l.Instant = d.bool()
			case timed && id == 2:
				if unit := d.unionMember(); unit >= 0 && unit < len(timeUnits) {
					l.Unit = timeUnits[unit]
				}
			}
		})
	})
	return l
}

func (d *decoder) rowGroup() (group RowGroup) {
	d.fields(func(id int) {
		switch id {
		case 1:
			d.list(func() { group.Chunks = append(group.Chunks, d.chunk()) })
		case 3:
			group.Rows = d.int64()
		}
	})
	return group
}

func (d *decoder) chunk() Chunk {
	c := Chunk{Statistics: NoStatistics}
	d.fields(func(id int) {
		switch id {
		case 1:
			c.External = len(d.bytes()) > 0
		case 3:
			d.columnMetaData(&c)
		case 4:
			c.OffsetIndex.Offset = d.int64()
		case 5:
			c.OffsetIndex.Length = d.int64()
		case 6:
			c.ColumnIndex.Offset = d.int64()
		case 7:
			c.ColumnIndex.Length = d.int64()
		case 8:
			c.Encrypted = true
		}
	})
	return c
}

func (d *decoder) columnMetaData(c *Chunk) {
	d.fields(func(id int) {
		switch id {
		case 4:
			c.Codec = Codec(d.int())
		case 5:
			c.Entries = d.int64()
		case 6:
			c.UncompressedSize = d.int64()
		case 7:
			c.Size = d.int64()
		case 9:
			c.DataOffset = d.int64()
		case 11:
			c.DictionaryOffset = d.int64()
		case 12:
			c.Statistics = d.statistics()
		}
	})
}

func (d *decoder) statistics() Statistics {
	s := NoStatistics
	var signedMin, signedMax []byte
	d.fields(func(id int) {
		switch id {
		case 1:
			signedMax = d.bytes()
		case 2:
			signedMin = d.bytes()
		case 3:
			s.Nulls = d.int64()
		case 5:
			s.Max = d.bytes()
		case 6:
			s.Min = d.bytes()
		}
	})
	if s.Min == nil && s.Max == nil {
		s.Min, s.Max, s.Signed = signedMin, signedMax, true
	}
	return s
}

// DecodePageHeader reads the header at the front of data, and returns its length. Its statistics point into data.
func DecodePageHeader(data []byte) (h PageHeader, length int, err error) {
	d := newDecoder(data)
	h.Statistics = NoStatistics
	d.fields(func(id int) {
		switch id {
		case 1:
			h.Type = PageType(d.int())
		case 2:
			h.UncompressedSize = d.int()
		case 3:
			h.Size = d.int()
		case 4:
			h.Checksum, h.HasChecksum = uint32(d.int()), true
		case 5, 7: // a dictionary page's header starts as a data page's does
			d.dataPageHeader(&h)
		case 8:
			d.dataPageHeaderV2(&h)
		}
	})
	return h, len(data) - len(d.data), d.err
}

func (d *decoder) dataPageHeader(h *PageHeader) {
	d.fields(func(id int) {
		switch id {
		case 1:
			h.Entries = d.int()
		case 2:
			h.Encoding = Encoding(d.int())
		case 3:
			h.DefinitionEncoding = Encoding(d.int())
		case 4:
			h.RepetitionEncoding = Encoding(d.int())
		case 5:
			h.Statistics = d.statistics()
		}
	})
}

func (d *decoder) dataPageHeaderV2(h *PageHeader) {
	d.fields(func(id int) {
		switch id {
		case 1:
			h.Entries = d.int()
		case 4:
			h.Encoding = Encoding(d.int())
		case 5:
			h.DefinitionSize = d.int()
		case 6:
			h.RepetitionSize = d.int()
		case 7:
			h.Stored = !d.bool()
		case 8:
			h.Statistics = d.statistics()
		}
	})
}

// DecodePageIndex returns the statistics of a chunk's data pages, by the pages' offsets. They point into columnIndex.
// An index only saves work, so one that is damaged gives no statistics.
func DecodePageIndex(columnIndex, offsetIndex []byte) map[int64]Statistics {
	var allNull []bool
	var mins, maxes [][]byte
	var nulls []int64
	d := newDecoder(columnIndex)
	d.fields(func(id int) {
		switch id {
		case 1:
			d.list(func() { allNull = append(allNull, d.int() == int(wireTrue)) })
		case 2:
			d.list(func() { mins = append(mins, d.bytes()) })
		case 3:
			d.list(func() { maxes = append(maxes, d.bytes()) })
		case 5:
			d.list(func() { nulls = append(nulls, d.int64()) })
		}
	})
	offsets := DecodeOffsetIndex(offsetIndex)
	if n := len(offsets); d.err != nil || len(allNull) != n || len(mins) != n || len(maxes) != n {
		return nil
	}
	pages := make(map[int64]Statistics, len(offsets))
	for i, page := range offsets {
		s := NoStatistics
		if !allNull[i] {
			s.Min, s.Max = mins[i], maxes[i]
		}
		if len(nulls) == len(offsets) {
			s.Nulls = nulls[i]
		}
		pages[page.Offset] = s
	}
	return pages
}

// DecodeOffsetIndex returns the places of a chunk's data pages, or nil if the index is damaged.
func DecodeOffsetIndex(data []byte) (pages []IndexedPage) {
	d := newDecoder(data)
	d.fields(func(id int) {
		if id == 1 {
			d.list(func() { pages = append(pages, d.pageLocation()) })
		}
	})
	if d.err != nil {
		return nil
	}
	return pages
}

func (d *decoder) pageLocation() (page IndexedPage) {
	d.fields(func(id int) {
		switch id {
		case 1:
			page.Offset = d.int64()
		case 2:
			page.Length = d.int64()
		case 3:
			page.FirstRow = d.int64()
		}
	})
	return page
}
