package meta

import (
	"encoding/binary"
	"errors"
)

// wireType is a type of Thrift's compact protocol.
type wireType byte

const (
	wireStop wireType = iota
	wireTrue
	wireFalse
	wireByte
	wireI16
	wireI32
	wireI64
	wireDouble
	wireBinary
	wireList
	wireSet
	wireMap
	wireStruct
	wireUUID
)

// ErrShort says that the metadata goes on past the bytes that were given.
var ErrShort = errors.New("its metadata is cut short")

var errSyntax = errors.New("its metadata cannot be parsed")

const maxNesting = 32

// decoder reads the compact protocol. A method that finds a value of another type leaves it to be skipped, and
// returns a zero value, as they all do after an error.
type decoder struct {
	data  []byte
	next  wireType // of the value at the front of data; wireStop once that has been read
	depth int
	err   error
}

func newDecoder(data []byte) *decoder { return &decoder{data: data, next: wireStruct} }

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.data = nil
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.data)) {
		d.fail(ErrShort)
		return nil
	}
	taken := d.data[:n:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) byte() byte {
	if taken := d.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

func (d *decoder) unsigned() uint64 {
	value, n := binary.Uvarint(d.data)
	switch {
	case n == 0:
		d.fail(ErrShort)
	case n < 0:
		d.fail(errSyntax)
	default:
		d.data = d.data[n:]
	}
	return value
}

func (d *decoder) signed() int64 {
	zigzag := d.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// expect reports whether the next value's type is from first to last, in which case the caller must read it.
func (d *decoder) expect(first, last wireType) bool {
	if d.next < first || d.next > last || d.err != nil {
		return false
	}
	d.next = wireStop
	return true
}

func (d *decoder) int64() int64 {
	switch {
	case d.expect(wireByte, wireByte):
		return int64(int8(d.byte()))
	case d.expect(wireI16, wireI64):
		return d.signed()
	}
	return 0
}

// int reads a 32-bit integer.
func (d *decoder) int() int { return int(int32(d.int64())) }

// bool reads a field, whose type is its value.
func (d *decoder) bool() bool { return d.next == wireTrue }

// bytes returns a part of the input, which is not nil even if it is empty.
func (d *decoder) bytes() []byte {
	if !d.expect(wireBinary, wireBinary) {
		return nil
	}
	return d.take(d.unsigned())
}

// fields calls read with the id of each field of a struct, and skips those that it does not read.
func (d *decoder) fields(read func(id int)) {
	if !d.expect(wireStruct, wireStruct) {
		return
	}
	for id := 0; d.err == nil; {
		header := d.byte()
		if header == 0 {
			break
		}
		id += int(header >> 4)
		if header>>4 == 0 {
			id = int(d.signed())
		}
		d.next = wireType(header & 15)
		read(id)
		d.skip()
	}
}

// list calls read for each element of a list, and skips those that it does not read.
func (d *decoder) list(read func()) {
	if !d.expect(wireList, wireSet) {
		return
	}
	header := d.byte()
	count := uint64(header >> 4)
	if count == 15 {
		count = d.unsigned()
	}
	for ; count > 0 && d.err == nil; count-- {
		d.element(wireType(header&15), read)
	}
}

// element reads one member of a collection, which always takes at least a byte.
func (d *decoder) element(t wireType, read func()) {
	d.next = t
	switch t {
	case wireStop:
		d.fail(errSyntax)
	case wireTrue, wireFalse:
		d.next = wireByte
	}
	read()
	d.skip()
}

// skip passes the next value, unless that has been read.
func (d *decoder) skip() {
	if d.next == wireStop {
		return
	}
	d.depth++
	if d.depth > maxNesting {
		d.fail(errSyntax)
	}
	switch d.next {
	case wireTrue, wireFalse:
	case wireByte, wireI16, wireI32, wireI64:
		d.int64()
	case wireDouble:
		d.take(8)
	case wireUUID:
		d.take(16)
	case wireBinary:
		d.bytes()
	case wireList, wireSet:
		d.list(func() {})
	case wireStruct:
		d.fields(func(int) {})
	case wireMap:
		d.skipMap()
	default:
		d.fail(errSyntax)
	}
	d.depth--
	d.next = wireStop
}

func (d *decoder) skipMap() {
	count := d.unsigned()
	if count == 0 {
		return
	}
	for types := d.byte(); count > 0 && d.err == nil; count-- {
		d.element(wireType(types>>4), func() {})
		d.element(wireType(types&15), func() {})
	}
}

// encoder writes the compact protocol. The fields of a struct must be written in the order of their ids.
type encoder struct {
	data   []byte
	lastID int
}

// inList, in place of a field id, writes an element of a list.
const inList = 0

func (e *encoder) header(id int, t wireType) {
	if id != inList {
		e.data = append(e.data, byte(id-e.lastID)<<4|byte(t)) // no id that ferro writes is over 15
		e.lastID = id
	}
}

func (e *encoder) int(id, value int) {
	e.header(id, wireI32)
	e.data = binary.AppendVarint(e.data, int64(value))
}

func (e *encoder) int64(id int, value int64) {
	e.header(id, wireI64)
	e.data = binary.AppendVarint(e.data, value)
}

func (e *encoder) byte(id int, value byte) {
	e.header(id, wireByte)
	e.data = append(e.data, value)
}

func (e *encoder) bool(id int, value bool) {
	t := wireFalse
	if value {
		t = wireTrue
	}
	e.header(id, t)
	if id == inList {
		e.data = append(e.data, byte(t))
	}
}

func (e *encoder) bytes(id int, value []byte) {
	e.header(id, wireBinary)
	e.data = append(binary.AppendUvarint(e.data, uint64(len(value))), value...)
}

func (e *encoder) fields(id int, write func()) {
	e.header(id, wireStruct)
	outer := e.lastID
	e.lastID = 0
	write()
	e.data, e.lastID = append(e.data, byte(wireStop)), outer
}

func writeList[T any](e *encoder, id int, t wireType, items []T, write func(T)) {
	e.header(id, wireList)
	e.data = append(e.data, byte(min(len(items), 15))<<4|byte(t))
	if len(items) >= 15 {
		e.data = binary.AppendUvarint(e.data, uint64(len(items)))
	}
	for _, item := range items {
		write(item)
	}
}

func writeStructs[T any](e *encoder, id int, items []T, write func(T)) {
	writeList(e, id, wireStruct, items, func(item T) { e.fields(inList, func() { write(item) }) })
}
