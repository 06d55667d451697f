package database

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/scalar"
)

// field is a column of an element. What has no direct way to or from a driver's value goes through its text, as in CSV.
type field struct {
	column.Column
	inner      reflect.Type // the type of the value, if there is one
	kind       kind
	nullable   column.Nullable
	isNullable bool
	parse      column.Parser    // for reading
	format     column.Formatter // for saving
}

// fieldsOf returns the fields of an element, named by their db tags. They are for one goroutine.
func fieldsOf(use column.Use, elem reflect.Type) ([]field, error) {
	columns, err := use.Columns(elem, "db")
	if err != nil {
		return nil, err
	}
	fields, options := make([]field, len(columns)), &option.Set{TimeZone: time.UTC}
	for i, c := range columns {
		f := field{Column: c, inner: c.Type}
		f.nullable, f.isNullable = column.AsNullable(c.Type)
		if f.isNullable {
			f.inner = f.nullable.Inner
		}
		f.kind = kindOf(use, f.inner)
		if use == column.Reading {
			f.parse = column.NewParser(f.inner, options)
		} else {
			f.format = column.NewFormatter(f.inner, options)
		}
		if f.parse == nil && f.format == nil {
			return nil, fmt.Errorf("the field %s is a %s, which a table's column cannot hold; use single values, "+
				"in an Option where they may be null", c.Name, c.Type)
		}
		fields[i] = f
	}
	return fields, nil
}

func namesOf(fields []field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// store puts a driver's value into the field of a zero element.
func (f *field) store(element unsafe.Pointer, value any) error {
	p := f.At(element)
	switch {
	case value != nil && f.isNullable:
		p = f.nullable.Fill(p)
	case value == nil && (f.isNullable || f.kind == binary || f.inner.Kind() == reflect.String):
		return nil
	case value == nil:
		return errors.New("is null; make the field an Option")
	}
	if f.storeDirectly(p, value) {
		return nil
	}
	spelled := textOf(value)
	if err := f.parse(spelled, p); err != nil {
		return fmt.Errorf("%q %w", column.Excerpt(spelled), err)
	}
	return nil
}

func (f *field) storeDirectly(p unsafe.Pointer, value any) bool {
	switch value := value.(type) {
	case int64:
		if f.kind == integer && f.inner.Size() == 8 {
			*(*int64)(p) = value
			return true
		}
	case float64:
		if f.kind == float && f.inner.Size() == 8 {
			*(*float64)(p) = value
			return true
		}
	case time.Time:
		if f.kind == instant {
			*(*time.Time)(p) = value.UTC()
			return true
		}
		if hour, minute, second := value.Clock(); f.kind == date && hour+minute+second+value.Nanosecond() == 0 {
			*(*scalar.Date)(p) = scalar.DateOf(value)
			return true
		}
	case []byte:
		if f.kind == binary {
			*(*[]byte)(p) = value // database/sql has copied it
			return true
		}
	case string:
		if f.kind == binary {
			*(*[]byte)(p) = []byte(value)
			return true
		}
	}
	return false
}

// sizeOf counts the bytes of a driver's value if it is text or binary.
func sizeOf(value any) int {
	switch value := value.(type) {
	case string:
		return len(value)
	case []byte:
		return len(value)
	}
	return 0
}

func textOf(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []byte:
		return string(value)
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case time.Time:
		return value.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value)
}

// load returns the field of an element as a value for a driver, which shares no memory with the element.
func (f *field) load(element unsafe.Pointer, d *dialect) (any, error) {
	p := f.At(element)
	if f.isNullable {
		p = f.nullable.Get(p)
		if p == nil {
			return nil, nil
		}
	}
	switch f.kind {
	case integer:
		if column.IsUnsigned(f.inner) {
			return int64(column.LoadUint(p, f.inner.Size())), nil
		}
		return column.LoadInt(p, f.inner.Size()), nil
	case float:
		number := column.Value(f.inner, p).Float()
		if math.IsNaN(number) && d.isFile {
			return nil, errors.New("is NaN, which SQLite would turn into null")
		}
		return number, nil
	case boolean:
		return *(*bool)(p), nil
	case binary:
		return append([]byte{}, *(*[]byte)(p)...), nil
	case instant:
		moment := (*time.Time)(p).UTC()
		if d.isFile { // as SQLite's own functions spell it; its drivers differ
			return moment.Format("2006-01-02 15:04:05.999999999"), nil
		}
		return moment, nil
	default:
		return string(f.format(nil, p)), nil
	}
}
