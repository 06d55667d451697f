package infer

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ferro/ferro/core/files/parquet"
	"github.com/ferro/ferro/core/scalar"
)

// AddParquet shows t a part of a file's schema. Most writers call every column optional, so only one
// that holds a null becomes an Option.
func AddParquet(t *Type, file *parquet.File, shape *parquet.Shape) (err error) {
	t.values++
	if shape.Optional && !t.null {
		t.null, err = file.HasNulls(shape)
		if err != nil {
			return err
		}
	}
	switch shape.Kind {
	case parquet.Record:
		t.AddRecord()
		for _, part := range shape.Parts {
			if err := AddParquet(t.Field(part.Name), file, part); err != nil {
				return err
			}
		}
		return nil
	case parquet.List, parquet.Map:
		return addCollection(t, file, shape)
	case parquet.Null: // it has no values, so another file may give it any type
		return nil
	}
	if err := t.stated.add(file, shape); err != nil {
		return err
	}
	t.declared, t.flags = t.stated.goType()
	return nil
}

// mapKeys are the Go types for the keys that a map can have in every format.
var mapKeys = map[parquet.Kind]string{
	parquet.String: "string", parquet.Bytes: "string", parquet.Int: "int", parquet.Uint: "uint64",
}

// addCollection makes a map with other keys a slice of its entries.
func addCollection(t *Type, file *parquet.File, shape *parquet.Shape) error {
	t.kinds |= list
	if t.element == nil {
		t.element = &Type{}
	}
	if shape.Kind == parquet.Map {
		t.key = mapKeys[shape.Parts[0].Kind]
		if t.key == "" {
			shape = shape.AsPairs()
		}
	}
	return AddParquet(t.element, file, shape.Parts[len(shape.Parts)-1])
}

// statedTypes is what the schemas of several files say of one column.
type statedTypes struct {
	kinds              uint          // has a bit for each parquet.Kind
	wholeDigits, scale int           // the most that a number has before and after its point
	finestUnit         time.Duration // of a time
	saveType           string        // as Shape.SaveType, while every file agrees
	doubles            bool          // a float has 64 bits
	local, instant     bool
	longInterval       bool
	hasUint64          bool
}

func (s *statedTypes) add(file *parquet.File, shape *parquet.Shape) (err error) {
	const digitsOfUint64 = 20
	if s.kinds == 0 {
		s.saveType = shape.SaveType()
	} else if s.saveType != shape.SaveType() {
		s.saveType = ""
	}
	s.kinds |= 1 << shape.Kind
	switch shape.Kind {
	case parquet.Float:
		s.doubles = s.doubles || shape.Bits() == 64
	case parquet.Int, parquet.Uint:
		s.hasUint64 = s.hasUint64 || shape.Kind == parquet.Uint && shape.Bits() == 64
		s.wholeDigits = max(s.wholeDigits, digitsOfUint64)
	case parquet.Decimal:
		precision, scale := shape.Digits()
		s.wholeDigits, s.scale = max(s.wholeDigits, precision-scale), max(s.scale, scale)
	case parquet.Time:
		unit := cmp.Or(shape.Unit(), time.Microsecond) // INT96 has none
		s.finestUnit = min(cmp.Or(s.finestUnit, unit), unit)
		s.local, s.instant = s.local || shape.Local(), s.instant || !shape.Local()
	case parquet.Interval:
		if !s.longInterval {
			s.longInterval, err = file.ExceedsDuration(shape)
		}
	}
	return err
}

// only reports whether every file has given the column one of these kinds.
func (s *statedTypes) only(kinds ...parquet.Kind) bool {
	others := s.kinds
	for _, kind := range kinds {
		others &^= 1 << kind
	}
	return others == 0
}

// goType returns the narrowest type that holds the column of every file, and the options of the tag that saves it as it
// was. Any single value can be read as a string. A narrow integer is an int, so that sums and products do not overflow.
func (s *statedTypes) goType() (name string, flags []string) {
	if s.saveType != "" {
		flags = []string{"type=" + s.saveType}
	}
	switch precision := max(s.wholeDigits+s.scale, 1); {
	case s.only(parquet.Bool):
		return "bool", nil
	case s.only(parquet.Int, parquet.Uint) && !s.hasUint64:
		return "int", flags
	case s.only(parquet.Uint):
		return "uint64", nil
	case s.only(parquet.Int, parquet.Uint, parquet.Decimal) && precision <= scalar.MaxDigits:
		return "Decimal", []string{fmt.Sprint("precision=", precision), fmt.Sprint("scale=", s.scale)}
	case s.only(parquet.Int, parquet.Uint, parquet.Decimal):
		return "string", nil
	case s.only(parquet.Float) && !s.doubles:
		return "float32", nil
	case s.only(parquet.Int, parquet.Uint, parquet.Decimal, parquet.Float):
		return "float64", nil
	case s.only(parquet.Bytes):
		return "[]byte", nil
	case s.only(parquet.Date):
		return "Date", nil
	case s.only(parquet.Date, parquet.Time):
		return "time.Time", s.timeFlags()
	case s.only(parquet.TimeOfDay, parquet.Duration, parquet.Interval) && !s.longInterval:
		return "time.Duration", flags
	}
	return "string", flags
}

func (s *statedTypes) timeFlags() (flags []string) {
	switch s.finestUnit {
	case time.Nanosecond:
		flags = append(flags, "unit=ns")
	case time.Millisecond:
		flags = append(flags, "unit=ms")
	}
	if s.local && !s.instant {
		flags = append(flags, "local")
	}
	return flags
}
