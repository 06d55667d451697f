package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A file is joinMagic, its row groups and indexes, a footer, the footer's length, and joinMagic again.
const (
	joinMagic   = "PAR1"
	joinTrailer = int64(4 + len(joinMagic))
)

// Joiner makes one file of several that Writers wrote with the same columns. It copies their bytes without decoding
// any, and moves the offsets in their footers.
type Joiner struct {
	out     io.Writer
	written int64
	footer  *format.FileMetaData // nil until the first file

	// Readers expect all the indexes together before the footer. Until Close, the footer's offsets are into these.
	columnIndexes, offsetIndexes []byte
}

// NewJoiner starts a file. At least one file must be added before Close.
func NewJoiner(out io.Writer) *Joiner { return &Joiner{out: out} }

// Add appends the row groups of a file.
func (j *Joiner) Add(file *os.File) error {
	footer, end, err := footerToJoin(file)
	if err != nil {
		return err
	}
	groups, rows := footer.RowGroups, footer.NumRows
	if j.footer == nil {
		j.footer, footer.RowGroups, footer.NumRows = footer, nil, 0
		err = j.write([]byte(joinMagic))
	} else if !reflect.DeepEqual(footer.Schema, j.footer.Schema) {
		err = errors.New("two partitions were written with different Parquet schemas")
	}
	if err != nil {
		return err
	}
	for _, group := range groups {
		for _, chunk := range group.Columns {
			end = min(end, cmp.Or(chunk.ColumnIndexOffset, end), cmp.Or(chunk.OffsetIndexOffset, end))
		}
	}
	start := int64(len(joinMagic))
	shift := j.written - start
	copied, err := io.Copy(j.out, io.NewSectionReader(file, start, end-start))
	if j.written += copied; err != nil {
		return err
	}
	for _, group := range groups {
		group.FileOffset += shift
		group.Ordinal = int16(min(len(j.footer.RowGroups), math.MaxInt16))
		for i := range group.Columns {
			if err := j.move(file, &group.Columns[i], shift); err != nil {
				return err
			}
		}
		j.footer.RowGroups = append(j.footer.RowGroups, group)
	}
	j.footer.NumRows += rows
	return nil
}

// footerToJoin also returns where the footer starts.
func footerToJoin(file *os.File) (footer *format.FileMetaData, start int64, err error) {
	end, err := file.Seek(-joinTrailer, io.SeekEnd)
	if err != nil {
		return nil, 0, err
	}
	var length uint32
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return nil, 0, err
	}
	footer, start = &format.FileMetaData{}, end-int64(length)
	return footer, start, unmarshalAt(file, start, int64(length), footer)
}

func unmarshalAt(file *os.File, offset, length int64, value any) error {
	content := make([]byte, length)
	if _, err := file.ReadAt(content, offset); err != nil {
		return err
	}
	return thrift.Unmarshal(new(thrift.CompactProtocol), content, value)
}

// move shifts a chunk's offsets, those in its offset index too, and keeps its indexes for Close.
func (j *Joiner) move(file *os.File, chunk *format.ColumnChunk, shift int64) error {
	meta := &chunk.MetaData
	for _, offset := range []*int64{
		&chunk.FileOffset, &meta.DataPageOffset, &meta.IndexPageOffset, &meta.DictionaryPageOffset, &meta.BloomFilterOffset,
	} {
		if *offset != 0 { // zero means that there is none
			*offset += shift
		}
	}
	if chunk.ColumnIndexLength > 0 {
		index := make([]byte, chunk.ColumnIndexLength)
		if _, err := file.ReadAt(index, chunk.ColumnIndexOffset); err != nil {
			return err
		}
		chunk.ColumnIndexOffset = int64(len(j.columnIndexes))
		j.columnIndexes = append(j.columnIndexes, index...)
	}
	if chunk.OffsetIndexLength == 0 {
		return nil
	}
	var index format.OffsetIndex
	if err := unmarshalAt(file, chunk.OffsetIndexOffset, int64(chunk.OffsetIndexLength), &index); err != nil {
		return err
	}
	for i := range index.PageLocations {
		index.PageLocations[i].Offset += shift
	}
	content, err := thrift.Marshal(new(thrift.CompactProtocol), &index)
	if err != nil {
		return err
	}
	chunk.OffsetIndexOffset, chunk.OffsetIndexLength = int64(len(j.offsetIndexes)), int32(len(content))
	j.offsetIndexes = append(j.offsetIndexes, content...)
	return nil
}

// Close writes the indexes and the footer.
func (j *Joiner) Close() error {
	for _, group := range j.footer.RowGroups {
		for i := range group.Columns {
			chunk := &group.Columns[i]
			if chunk.ColumnIndexLength > 0 {
				chunk.ColumnIndexOffset += j.written
			}
			if chunk.OffsetIndexLength > 0 {
				chunk.OffsetIndexOffset += j.written + int64(len(j.columnIndexes))
			}
		}
	}
	if err := j.write(slices.Concat(j.columnIndexes, j.offsetIndexes)); err != nil {
		return err
	}
	content, err := thrift.Marshal(new(thrift.CompactProtocol), j.footer)
	if err != nil {
		return err
	}
	return j.write(append(binary.LittleEndian.AppendUint32(content, uint32(len(content))), joinMagic...))
}

func (j *Joiner) write(content []byte) error {
	n, err := j.out.Write(content)
	j.written += int64(n)
	return err
}
