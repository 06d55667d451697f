package parquet

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/parquet/meta"
)

// This file has the column types that no field is saved as unless its tag asks, as in parquet:",type=int32".

// saveTypes are the values of the tag's option.
var saveTypes = map[string]meta.Logical{
	"int8":   {Kind: meta.Integer, Bits: 8},
	"int16":  {Kind: meta.Integer, Bits: 16},
	"int32":  {Kind: meta.Integer, Bits: 32},
	"uint8":  {Kind: meta.Integer, Bits: 8, Unsigned: true},
	"uint16": {Kind: meta.Integer, Bits: 16, Unsigned: true},
	"uint32": {Kind: meta.Integer, Bits: 32, Unsigned: true},
	"time":   {Kind: meta.Time, Unit: time.Microsecond},
	"uuid":   {Kind: meta.UUID},
	"json":   {Kind: meta.JSON},
}

// SaveType returns the tag's type that saves a single value as it is in the file, or "" if it needs none or has none.
func (s *Shape) SaveType() string {
	logical := s.column.Logical
	switch {
	case s.Kind == Int || s.Kind == Uint:
		logical = meta.Logical{Kind: meta.Integer, Bits: s.Bits(), Unsigned: s.Kind == Uint}
	case s.Kind == TimeOfDay && s.unit >= time.Microsecond:
		return "time"
	}
	for name, saved := range saveTypes {
		if saved == logical {
			return name
		}
	}
	return ""
}

// Bits returns the width of an Int, a Uint or a Float.
func (s *Shape) Bits() int {
	if s.column.Logical.Kind == meta.Integer && s.column.Physical == meta.Int32 && s.column.Logical.Bits < 32 {
		return s.column.Logical.Bits
	}
	return 8 * s.column.Width()
}

// canSaveAs reports whether a field of type t may have that type in its tag.
func canSaveAs(saveType string, t reflect.Type) bool {
	isDuration := t == reflect.TypeFor[time.Duration]()
	switch saveTypes[saveType].Kind {
	case meta.Integer:
		return column.IsSigned(t) && t.Bits() == 64 && !isDuration && !column.Saving.IsText(t)
	case meta.Time:
		return isDuration
	case meta.UUID, meta.JSON:
		return column.Saving.IsString(t)
	}
	return false
}

// holdSaveType takes a name that canSaveAs has allowed.
func (c *outputColumn) holdSaveType(name string) {
	c.Logical = saveTypes[name]
	switch c.Logical.Kind {
	case meta.Integer:
		c.Physical, c.encode = meta.Int32, encodeEach(narrower(name))
	case meta.Time:
		c.Physical, c.encode = meta.Int64, encodeEach(timeOfDay)
	case meta.UUID:
		c.Physical, c.Length, c.encode = meta.FixedLenByteArray, 16, encodeEach(uuidBytes)
	default:
		c.Physical, c.encode = meta.ByteArray, encodeEach(validJSON)
	}
}

func narrower(name string) func(*int64) (int32, error) {
	bits := saveTypes[name].Bits
	least, greatest := int64(-1)<<(bits-1), int64(1)<<(bits-1)-1
	if saveTypes[name].Unsigned {
		least, greatest = 0, int64(1)<<bits-1
	}
	return func(n *int64) (int32, error) {
		if *n < least || *n > greatest {
			return 0, fmt.Errorf("%d is out of range for %s; take type=%[2]s out of the field's tag", *n, name)
		}
		return int32(*n), nil
	}
}

func timeOfDay(d *time.Duration) (int64, error) {
	if *d < 0 || *d > 24*time.Hour || *d%time.Microsecond != 0 {
		return 0, fmt.Errorf("%v is no time of day in microseconds; take type=time out of the field's tag", *d)
	}
	return d.Microseconds(), nil
}

func uuidBytes(text *string) (id [16]byte, _ error) {
	digits, err := hex.DecodeString(strings.ReplaceAll(*text, "-", ""))
	if err != nil || len(digits) != len(id) {
		return id, fmt.Errorf("%.100q is not a UUID; take type=uuid out of the field's tag", *text)
	}
	return [16]byte(digits), nil
}

func validJSON(text *string) (string, error) {
	if !json.Valid([]byte(*text)) || !utf8.ValidString(*text) {
		return "", fmt.Errorf("%.100q is not JSON; take type=json out of the field's tag", *text)
	}
	return *text, nil
}
