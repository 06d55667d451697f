package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"time"
)

// The numbers of the fields and types in Arrow's Message.fbs and Schema.fbs that lead to a duration's unit.
const (
	arrowMessageHeader = 2
	arrowSchemaFields  = 1
	arrowFieldName     = 0
	arrowFieldTypeTag  = 2
	arrowFieldType     = 3
	arrowFieldChildren = 5
	arrowDurationUnit  = 0
	arrowDurationTag   = 18
)

// arrowUnits finds the durations in the schema that Arrow's writers store, which is a FlatBuffers message in base64.
func arrowUnits(encoded string) units {
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(message) < 8 {
		return nil
	}
	if binary.LittleEndian.Uint32(message) == 1<<32-1 { // the marker that newer writers put before the length
		message = message[4:]
	}
	b := &flatBuffer{data: message[4:], visits: len(message)}
	schema := b.follow(b.field(b.uint(0, 4), arrowMessageHeader))
	fields := units{}
	for _, field := range b.tables(b.field(schema, arrowSchemaFields)) {
		fields[b.text(b.field(field, arrowFieldName))] = b.appendUnits(nil, field, 0)
	}
	return fields
}

func (b *flatBuffer) appendUnits(dst []time.Duration, field, depth int) []time.Duration {
	if children := b.tables(b.field(field, arrowFieldChildren)); len(children) > 0 && depth < maxDepth {
		for _, child := range children {
			dst = b.appendUnits(dst, child, depth+1)
		}
		return dst
	}
	if b.uint(b.field(field, arrowFieldTypeTag), 1) != arrowDurationTag {
		return append(dst, 0)
	}
	unit := b.field(b.follow(b.field(field, arrowFieldType)), arrowDurationUnit)
	if unit == absent {
		return append(dst, time.Millisecond)
	}
	return append(dst, [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, 1}[b.uint(unit, 2)%4])
}

// flatBuffer reads a FlatBuffers message by offsets. What lies outside the message reads as zero, or as absent.
type flatBuffer struct {
	data []byte
	// visits is how much more may be read, since the parts of a damaged message can refer to each other many times over.
	visits int
}

const absent = -1

func (b *flatBuffer) uint(offset, size int) int {
	var value [4]byte
	if offset >= 0 && offset+size <= len(b.data) {
		copy(value[:size], b.data[offset:])
	}
	return int(binary.LittleEndian.Uint32(value[:]))
}

// field returns the offset of a table's field.
func (b *flatBuffer) field(table, number int) int {
	vtable := table - int(int32(b.uint(table, 4)))
	entry := 4 + 2*number
	if table == absent || entry >= b.uint(vtable, 2) || b.uint(vtable+entry, 2) == 0 {
		return absent
	}
	return table + b.uint(vtable+entry, 2)
}

// follow returns the offset of what a field refers to.
func (b *flatBuffer) follow(field int) int {
	if field == absent {
		return absent
	}
	return field + b.uint(field, 4)
}

// vector returns the offset and the length of the vector that a field refers to.
func (b *flatBuffer) vector(field int) (start, length int) {
	header := b.follow(field)
	start, length = header+4, b.uint(header, 4)
	b.visits -= length
	if b.visits < 0 || start+length > len(b.data) {
		return 0, 0
	}
	return start, length
}

func (b *flatBuffer) text(field int) string {
	start, length := b.vector(field)
	return string(b.data[start : start+length])
}

func (b *flatBuffer) tables(field int) (tables []int) {
	start, length := b.vector(field)
	for i := range length {
		tables = append(tables, b.follow(start+4*i))
	}
	return tables
}
