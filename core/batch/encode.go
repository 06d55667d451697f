package batch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"
)

// An encoded batch is its columns, one after another, each starting on a multiple of eight bytes:
//
//	flat values    as they are in memory
//	strings        as in encode_strings.go
//	times          as in encode_times.go
//	slices         a uint32 length for each (all ones for nil), then their elements as one column
//	structs        a column for each field
//	anything else  a uint64 size, then value by value as in rows.go
//
// Decoding therefore points strings, and slices of flat values, at the encoded bytes without copying them.

const nilLength = math.MaxUint32

var errTooLong = errors.New("a string or slice of 2^32 or more elements cannot be shuffled or stored")

// Encode returns the bytes of c in new memory. Its error is written for the user.
func (t *Type) Encode(c Column) (encoded []byte, err error) {
	defer catch(&err)
	encoded = t.encode(StaleBytes(t.encodedSize(c))[:0], c)
	if len(encoded) < cap(encoded)-cap(encoded)/8 { // Whoever keeps the bytes counts only their length.
		exact := StaleBytes(len(encoded))
		copy(exact, encoded)
		return exact, nil
	}
	return encoded, nil
}

// EncodeRows is Encode for the given rows of c. It may use *scratch, allocating it as needed.
func (t *Type) EncodeRows(c Column, rows []int32, scratch *Slice) ([]byte, error) {
	if t.kind == kindFlat {
		gathered := t.MakeStale(len(rows))
		t.Gather(t.Column(gathered), c, rows)
		return bytesAt(gathered.Data, uintptr(padded(len(rows)*int(t.Size)))), nil
	}
	*scratch = t.Resize(*scratch, len(rows))
	t.Gather(t.Column(*scratch), c, rows)
	t.PrefetchStrings(t.Column(*scratch))
	return t.Encode(t.Column(*scratch))
}

// codecFailure carries an error out of the recursion of an encoder or decoder.
type codecFailure struct{ error }

func catch(err *error) {
	switch failure := recover().(type) {
	case nil:
	case codecFailure:
		*err = failure.error
	default:
		panic(failure)
	}
}

func padded(n int) int { return (n + 7) &^ 7 }

// encodedSize is exact for most columns of the common types, and a guess for the rest.
func (t *Type) encodedSize(c Column) (size int) {
	switch {
	case t.kind == kindFlat:
		return padded(c.Len * int(t.Size))
	case t.kind == kindString && repeatsAddresses(c):
		return padded(c.Len) + usualDictionaryBytes
	case t.kind == kindString:
		return padded(4*c.Len) + padded(totalLen(c))
	case t.kind == kindTime:
		return 8 + 8*c.Len
	case t.kind == kindSlice && t.elem.kind == kindFlat:
		return padded(4*c.Len) + padded(totalLen(c)*int(t.elem.Size))
	case t.kind == kindStruct:
		for i := range t.fields {
			size += t.fields[i].encodedSize(c.Field(&t.fields[i]))
		}
	}
	return size
}

// extend adds n stale bytes and their padding to out, and returns those n too. The padding is cleared, because equal
// rows must have equal checksums.
func extend(out []byte, n int) (whole, added []byte) {
	start := len(out)
	out = slices.Grow(out, padded(n))[:start+padded(n)]
	clear(out[start+n:])
	return out, out[start : start+n]
}

func (t *Type) encode(out []byte, c Column) []byte {
	var room []byte
	var total int
	if t.kind == kindTime && c.Len > 0 {
		if encoded, ok := encodeTimes(out, c); ok {
			return encoded
		}
	}
	switch {
	case c.Len == 0 || t.Size == 0:
	case t.kind == kindFlat:
		out, room = extend(out, c.Len*int(t.Size))
		if t.skipsWords {
			clear(room)
		}
		t.Move(Column{unsafe.Pointer(&room[0]), t.Size, c.Len}, c)
	case t.kind == kindString:
		out = encodeStrings(out, c)
	case t.kind == kindSlice && t.elem.kind == kindFlat:
		out, total = encodeLengths(out, c, true)
		out, room = extend(out, total*int(t.elem.Size))
		for i := range c.Len {
			s := (*Slice)(c.At(i))
			room = room[copy(room, bytesAt(s.Data, uintptr(s.Len)*t.elem.Size)):]
		}
	case t.kind == kindSlice && !t.cyclic:
		out, _ = encodeLengths(out, c, true)
		out = t.elem.encode(out, t.elem.Column(t.elem.concat(c)))
	case t.kind == kindStruct && !t.cyclic:
		for i := range t.fields {
			out = t.fields[i].encode(out, c.Field(&t.fields[i]))
		}
	default:
		start := len(out)
		w := rowWriter{out: append(out, make([]byte, 8)...)}
		w.column(t, c)
		binary.LittleEndian.PutUint64(w.out[start:], uint64(len(w.out)-start-8))
		out = append(w.out, make([]byte, padded(len(w.out))-len(w.out))...)
	}
	return out
}

// encodeLengths also returns the sum of the lengths.
func encodeLengths(out []byte, c Column, mayBeNil bool) (_ []byte, total int) {
	out, room := extend(out, 4*c.Len)
	lengths := unsafe.Slice((*uint32)(unsafe.Pointer(&room[0])), c.Len)
	for i := range lengths {
		header := (*struct {
			data unsafe.Pointer
			n    uint
		})(c.At(i))
		n := header.n
		if n >= nilLength {
			panic(codecFailure{errTooLong})
		}
		total += int(n)
		if mayBeNil && header.data == nil {
			n = nilLength
		}
		lengths[i] = uint32(n)
	}
	return out, total
}

var errTruncated = errors.New("stored data does not match its type")

// Decode returns the n values that Encode wrote. They may point into encoded, which must never change afterwards,
// and so need Detach before anything writes through them. The result is read-only too: it is either encoded itself
// or *buffer, which is allocated as needed and can be used for the next call.
func (t *Type) Decode(encoded []byte, n int, buffer *Slice) (values Slice, err error) {
	defer catch(&err)
	if uintptr(unsafe.Pointer(unsafe.SliceData(encoded)))%8 != 0 {
		encoded = append(make([]byte, 0, max(len(encoded), 16)), encoded...)
	}
	in := source{encoded}
	if t.kind == kindFlat {
		values = in.view(t, n)
	} else {
		*buffer = t.Resize(*buffer, n)
		values = *buffer
		t.decode(&in, t.Column(values))
	}
	if len(in.rest) > 0 {
		return Slice{}, fmt.Errorf("%w: %d bytes are left over", errTruncated, len(in.rest))
	}
	return values, nil
}

type source struct{ rest []byte }

// take returns the next n bytes and skips their padding.
func (s *source) take(n int) []byte {
	if n < 0 || n > len(s.rest) || padded(n) > len(s.rest) {
		panic(codecFailure{errTruncated})
	}
	taken := s.rest[:n]
	s.rest = s.rest[padded(n):]
	return taken
}

// view returns the next n flat values where they lie.
func (s *source) view(t *Type, n int) Slice {
	raw := s.take(n * int(t.Size))
	if len(raw) == 0 {
		return Slice{unsafe.Pointer(&nothing), n, n}
	}
	return Slice{unsafe.Pointer(&raw[0]), n, n}
}

// lengths returns the next n lengths and their sum.
func (s *source) lengths(n int) (lengths []uint32, total int) {
	lengths = unsafe.Slice((*uint32)(unsafe.Pointer(&s.take(4 * n)[0])), n)
	for _, length := range lengths {
		if length != nilLength {
			total += int(length)
		}
	}
	return lengths, total
}

func (t *Type) decode(in *source, c Column) {
	switch {
	case c.Len == 0 || t.Size == 0:
	case t.kind == kindFlat:
		t.Move(c, t.Column(in.view(t, c.Len)))
	case t.kind == kindString:
		decodeStrings(in, c)
	case t.kind == kindTime && in.startsWithTimes():
		decodeTimes(in, c)
	case t.kind == kindSlice && (!t.cyclic || t.elem.kind == kindFlat):
		t.elem.decodeSlices(in, c)
	case t.kind == kindStruct && !t.cyclic:
		for i := range t.fields {
			t.fields[i].decode(in, c.Field(&t.fields[i]))
		}
	default:
		r := rowReader{in: in.take(int(binary.LittleEndian.Uint64(in.take(8))))}
		r.column(t, c)
	}
}

// decodeSlices fills a column of []t.
func (t *Type) decodeSlices(in *source, c Column) {
	lengths, total := in.lengths(c.Len)
	var all Slice
	if t.kind == kindFlat {
		all = in.view(t, total)
	} else {
		if total > len(in.rest) {
			panic(codecFailure{errTruncated})
		}
		all = t.Make(total)
		t.decode(in, t.Column(all))
	}
	used := 0
	for i, length := range lengths {
		if length == nilLength {
			*(*Slice)(c.At(i)) = Slice{}
			continue
		}
		*(*Slice)(c.At(i)) = t.window(all, used, int(length))
		used += int(length)
	}
}
