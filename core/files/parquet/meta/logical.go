package meta

import "time"

// Logical is what an element's values mean. The zero value adds nothing to the physical type.
type Logical struct {
	Kind             LogicalKind
	Precision, Scale int           // of a Decimal
	Unit             time.Duration // of a Time or a Timestamp
	Instant          bool          // a Timestamp is in UTC, and is no local time
	Bits             int           // of an Integer
	Unsigned         bool
}

// LogicalKind is a member of the format's LogicalType union, by its field id.
type LogicalKind int

// The logical types that change how ferro reads a value.
const (
	String    LogicalKind = 1
	Map       LogicalKind = 2
	List      LogicalKind = 3
	Enum      LogicalKind = 4
	Decimal   LogicalKind = 5
	Date      LogicalKind = 6
	Time      LogicalKind = 7
	Timestamp LogicalKind = 8
	Interval  LogicalKind = 9 // its id is only reserved, so files give it as a converted type
	Integer   LogicalKind = 10
	Null      LogicalKind = 11
	JSON      LogicalKind = 12
	UUID      LogicalKind = 14
	Float16   LogicalKind = 15
)

// convertedTypes are the meanings of the numbers that older files have in place of logical types.
var convertedTypes = []Logical{
	{Kind: String}, {Kind: Map}, {Kind: Map}, {Kind: List}, {Kind: Enum}, {Kind: Decimal}, {Kind: Date},
	{Kind: Time, Unit: time.Millisecond, Instant: true}, {Kind: Time, Unit: time.Microsecond, Instant: true},
	{Kind: Timestamp, Unit: time.Millisecond, Instant: true}, {Kind: Timestamp, Unit: time.Microsecond, Instant: true},
	{Kind: Integer, Bits: 8, Unsigned: true}, {Kind: Integer, Bits: 16, Unsigned: true},
	{Kind: Integer, Bits: 32, Unsigned: true}, {Kind: Integer, Bits: 64, Unsigned: true},
	{Kind: Integer, Bits: 8}, {Kind: Integer, Bits: 16}, {Kind: Integer, Bits: 32}, {Kind: Integer, Bits: 64},
	{Kind: JSON}, {}, {Kind: Interval},
}

// timeUnits are the members of the TimeUnit union, by field id.
var timeUnits = []time.Duration{1: time.Millisecond, 2: time.Microsecond, 3: time.Nanosecond}

// Suits reports whether the format allows the element's logical type on its physical type.
func (e *Element) Suits() bool {
	const mostDigits = 1000 // far more than any system writes, and it keeps the arithmetic on a value small
	switch l := e.Logical; l.Kind {
	case String, Enum, JSON:
		return e.Physical == ByteArray || e.Physical == FixedLenByteArray
	case Map, List:
		return e.Physical == Group
	case Decimal:
		return l.Scale >= -mostDigits && l.Scale <= mostDigits &&
			(e.Physical == Int32 || e.Physical == Int64 || e.Physical >= ByteArray)
	case Date:
		return e.Physical == Int32
	case Time:
		return l.Unit != 0 && (e.Physical == Int32 || e.Physical == Int64)
	case Timestamp:
		return l.Unit != 0 && e.Physical == Int64
	case Integer:
		return e.Physical == Int32 || e.Physical == Int64
	case Interval:
		return e.Physical == FixedLenByteArray && e.Length == 12
	case UUID:
		return e.Physical == FixedLenByteArray && e.Length == 16
	case Float16:
		return e.Physical == FixedLenByteArray && e.Length == 2
	}
	return true
}
