package batch

import (
	"encoding/binary"
	"math"
	"time"
)

// A column of times that are all in UTC, or all in the local zone, is a header, then an int64 of Unix seconds for each,
// and then, unless all are zero, a uint32 of nanoseconds for each. Any other goes value by value, and starts with its
// size, which cannot be as large as a header.
const (
	inLocalZone uint64 = 1 << iota
	hasNanoseconds

	timesHeader = math.MaxUint64 &^ (inLocalZone | hasNanoseconds)
)

// encodeTimes reports false if the times are not in one of those zones.
func encodeTimes(out []byte, c Column) (_ []byte, ok bool) {
	header, zone := timesHeader, (*time.Time)(c.At(0)).Location()
	switch zone {
	case time.UTC:
	case time.Local:
		header |= inLocalZone
	default:
		return nil, false
	}
	out, room := extend(out, 8+8*c.Len)
	nanoseconds := 0
	for i := range c.Len {
		t := (*time.Time)(c.At(i))
		if t.Location() != zone {
			return nil, false
		}
		binary.LittleEndian.PutUint64(room[8+8*i:], uint64(t.Unix()))
		nanoseconds |= t.Nanosecond()
	}
	if nanoseconds != 0 {
		header |= hasNanoseconds
	}
	binary.LittleEndian.PutUint64(room, header)
	if nanoseconds != 0 {
		out, room = extend(out, 4*c.Len)
		for i := range c.Len {
			binary.LittleEndian.PutUint32(room[4*i:], uint32((*time.Time)(c.At(i)).Nanosecond()))
		}
	}
	return out, true
}

// startsWithTimes reports whether encodeTimes wrote the next column.
func (s *source) startsWithTimes() bool {
	return len(s.rest) >= 8 && binary.LittleEndian.Uint64(s.rest) >= timesHeader
}

func decodeTimes(in *source, c Column) {
	header, zone := binary.LittleEndian.Uint64(in.take(8)), time.UTC
	if header&inLocalZone != 0 {
		zone = time.Local
	}
	seconds := in.take(8 * c.Len)
	var nanoseconds []byte
	if header&hasNanoseconds != 0 {
		nanoseconds = in.take(4 * c.Len)
	}
	for i := range c.Len {
		var fraction uint32
		if nanoseconds != nil {
			fraction = binary.LittleEndian.Uint32(nanoseconds[4*i:])
		}
		*(*time.Time)(c.At(i)) = time.Unix(int64(binary.LittleEndian.Uint64(seconds[8*i:])), int64(fraction)).In(zone)
	}
}
