package infer

import (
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
	kinds              uint // has a bit for each parquet.Kind
	wholeDigits, scale int  // the most that a number has before and after its point
	nanoseconds        bool
	local, instant     bool
	longInterval       bool
}

func (s *statedTypes) add(file *parquet.File, shape *parquet.Shape) (err error) {
	const digitsOfUint64 = 20
	s.kinds |= 1 << shape.Kind
	switch shape.Kind {
	case parquet.Int, parquet.Uint:
		s.wholeDigits = max(s.wholeDigits, digitsOfUint64)
	case parquet.Decimal:
		precision, scale := shape.Digits()
		s.wholeDigits, s.scale = max(s.wholeDigits, precision-scale), max(s.scale, scale)
	case parquet.Time:
		s.nanoseconds = s.nanoseconds || shape.Unit() == time.Nanosecond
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
// was. Any single value can be read as a string.
func (s *statedTypes) goType() (name string, flags []string) {
	switch precision := max(s.wholeDigits+s.scale, 1); {
	case s.only(parquet.Bool):
		return "bool", nil
	case s.only(parquet.Int):
		return "int", nil
	case s.only(parquet.Uint):
		return "uint64", nil
	case s.only(parquet.Int, parquet.Uint, parquet.Decimal) && precision <= scalar.MaxDigits:
		return "Decimal", []string{fmt.Sprint("precision=", precision), fmt.Sprint("scale=", s.scale)}
	case s.only(parquet.Int, parquet.Uint, parquet.Decimal):
		return "string", nil
	case s.only(parquet.Int, parquet.Uint, parquet.Decimal, parquet.Float):
		return "float64", nil
	case s.only(parquet.Bytes):
		return "[]byte", nil
	case s.only(parquet.Date):
		return "Date", nil
	case s.only(parquet.Date, parquet.Time):
		return "time.Time", s.timeFlags()
	case s.only(parquet.TimeOfDay, parquet.Duration, parquet.Interval) && !s.longInterval:
		return "time.Duration", nil
	}
	return "string", nil
}

func (s *statedTypes) timeFlags() (flags []string) {
	if s.nanoseconds {
		flags = append(flags, "unit=ns")
	}
	if s.local && !s.instant {
		flags = append(flags, "local")
	}
	return flags
}
