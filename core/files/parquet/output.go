package parquet

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"strings"

	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
)

// output is a file that is being written: the magic number, the pages of each row group, the page indexes, the footer,
// the footer's length, and the magic number again.
type output struct {
	out    io.Writer
	offset int64
	groups []meta.RowGroup
	chunks [][]page.Flushed // of each group
}

func (o *output) Write(data []byte) (int, error) {
	n, err := o.out.Write(data)
	o.offset += int64(n)
	return n, err
}

func (o *output) start() error {
	_, err := o.Write([]byte(meta.Magic))
	return err
}

// addGroup records a row group whose pages have been written.
func (o *output) addGroup(rows int64, chunks []page.Flushed) {
	o.groups, o.chunks = append(o.groups, meta.RowGroup{Rows: rows}), append(o.chunks, chunks)
}

func (o *output) finish(schema []meta.Element, scales shownScales) error {
	var tail []byte
	add := func(index []byte) meta.Range {
		tail = append(tail, index...)
		return meta.Range{Offset: o.offset + int64(len(tail)-len(index)), Length: int64(len(index))}
	}
	for g, chunks := range o.chunks {
		for _, flushed := range chunks {
			flushed.Chunk.ColumnIndex = add(flushed.ColumnIndex)
			o.groups[g].Chunks = append(o.groups[g].Chunks, flushed.Chunk)
		}
	}
	for g, chunks := range o.chunks {
		for c, flushed := range chunks {
			o.groups[g].Chunks[c].OffsetIndex = add(flushed.OffsetIndex)
		}
	}
	footer := &meta.Footer{Schema: schema, RowGroups: o.groups}
	if len(scales) > 0 {
		encoded, _ := json.Marshal(scales) // it cannot fail on such a map
		footer.KeyValues = map[string]string{shownScalesKey: string(encoded)}
	}
	start := len(tail)
	tail = meta.AppendFooter(tail, footer)
	tail = binary.LittleEndian.AppendUint32(tail, uint32(len(tail)-start))
	_, err := o.Write(append(tail, meta.Magic...))
	return err
}

// shownScales has, for the path of each column of decimals, the most digits after the point that one of them printed
// with. It is stored in the footer, so that 19.90 is read back as it was from a column with a scale of 18.
type shownScales map[string]int

const shownScalesKey = "ferro.shownScales"

func (s shownScales) add(c *page.Column, scale int) {
	if path := strings.Join(c.Path, "."); c.Logical.Kind == meta.Decimal {
		s[path] = max(s[path], min(scale, c.Logical.Scale))
	}
}
