package jsonl

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/scan"
)

// decodeFunc reads the next value into the zero value at p.
type decodeFunc func(in *Cursor, p unsafe.Pointer) error

// misfit is a JSON value that the type cannot hold.
type misfit struct {
	path string // from the record to the value, such as .tags[2]
	err  error
}

func (m *misfit) Unwrap() error { return m.err }

func (m *misfit) Error() string {
	if m.path == "" {
		return "the record " + m.err.Error()
	}
	return "column " + strings.TrimPrefix(m.path, ".") + ": " + m.err.Error()
}

func misfitf(format string, args ...any) error { return &misfit{err: fmt.Errorf(format, args...)} }

// within adds a step to the front of a misfit's path.
func within(step string, err error) error {
	if m, ok := errors.AsType[*misfit](err); ok {
		m.path = step + m.path
	}
	return err
}

// wrongKind passes the next value, and reports that it is not what the type needs.
func wrongKind(in *Cursor, wanted string) error {
	raw, err := in.raw()
	if err != nil {
		return err
	}
	return misfitf("%s is not %s", column.Excerpt(raw), wanted)
}

// decoders builds the decodeFuncs of one reader.
type decoders struct {
	options  *option.Set
	dialect  *Dialect
	building map[reflect.Type]*decodeFunc // lets a type hold itself
}

// target is a value to decode.
type target struct {
	reflect.Type
	key  string    // the name of the nearest field, by which conventions are settled
	mask scan.Mask // the bytes of the value that are needed
}

// inner is a value that t points to or holds many of, all of which is needed.
func (t target) inner(inner reflect.Type) target { return target{Type: inner, key: t.key} }

func (d *decoders) of(t target) (decodeFunc, error) {
	if t.mask != nil { // a type can hold itself only through a value that has no mask
		return d.build(t)
	}
	if known, ok := d.building[t.Type]; ok {
		return func(in *Cursor, p unsafe.Pointer) error { return (*known)(in, p) }, nil
	}
	var decode decodeFunc
	var err error
	d.building[t.Type] = &decode
	decode, err = d.build(t)
	delete(d.building, t.Type)
	return decode, err
}

func (d *decoders) build(t target) (decodeFunc, error) {
	if nullable, ok := column.AsNullable(t.Type); ok {
		return d.nullable(t, nullable)
	}
	switch kind := t.Kind(); {
	case column.Reading.IsJSON(t.Type):
		return unmarshaler(t.Type), nil
	case column.Reading.IsString(t.Type):
		return decodeString, nil
	case column.NewParser(t.Type, d.options) != nil:
		return d.single(t), nil
	case kind == reflect.Struct:
		columns, err := column.Reading.Columns(t.Type, "json")
		if err != nil {
			return nil, err
		}
		return d.object(columns, nil, t.mask)
	case kind == reflect.Slice:
		return d.slice(t)
	case kind == reflect.Array:
		return d.array(t)
	case kind == reflect.Map:
		return d.mapping(t)
	case kind == reflect.Interface && t.NumMethod() == 0:
		return func(in *Cursor, p unsafe.Pointer) (err error) {
			*(*any)(p), err = readAny(in)
			return err
		}, nil
	}
	return nil, fmt.Errorf("JSON cannot hold a %s", t.Type)
}

func (d *decoders) nullable(t target, n column.Nullable) (decodeFunc, error) {
	value := t.inner(n.Inner)
	if t.mask != nil && t.Kind() == reflect.Struct {
		value.mask = t.mask[:n.Inner.Size()]
	}
	decode, err := d.of(value)
	isNull := column.NullTest(n.Inner, d.options)
	if column.Reading.IsJSON(n.Inner) {
		isNull = nil
	}
	return func(in *Cursor, p unsafe.Pointer) error {
		switch first := in.Peek(); {
		case first == 'n':
			return in.skip()
		case isNull != nil && (first == '"' || first == 'N' || d.options.NullValues != nil && first != '{' && first != '['):
			start := in.at
			if text, err := in.Scalar(); err != nil || isNull(text) {
				return err
			}
			in.at = start
		}
		return decode(in, n.Fill(p))
	}, err
}

func unmarshaler(t reflect.Type) decodeFunc {
	return func(in *Cursor, p unsafe.Pointer) error {
		raw, err := in.raw()
		if err != nil {
			return err
		}
		// The method's error is not wrapped, since it says nothing about the line's own syntax.
		if err := reflect.NewAt(t, p).Interface().(json.Unmarshaler).UnmarshalJSON([]byte(raw)); err != nil {
			return misfitf("%s is not a %s: %s", column.Excerpt(raw), column.NameOf(t), err.Error())
		}
		return nil
	}
}

// decodeString also takes a number or a bool as its text, since that is how postcodes and long ids arrive.
func decodeString(in *Cursor, p unsafe.Pointer) (err error) {
	switch in.Peek() {
	case '{', '[':
		return wrongKind(in, "a string")
	case 'n':
		return in.skip()
	}
	*(*string)(p), err = in.Scalar()
	return err
}

// single decodes a number, bool, time or text. It takes a value in quotes or out of them.
// Only one in quotes can have a decimal comma.
func (d *decoders) single(t target) decodeFunc {
	parseQuoted := d.dialect.Convention(t.key).Parser(t.Type, d.options)
	pointOnly := *d.options
	pointOnly.Decimal = '.'
	parseBare := column.NewParser(t.Type, &pointOnly)
	wanted := "a string"
	if column.IsNumeric(t.Type) {
		wanted = "a number"
	} else if t.Kind() == reflect.Bool {
		wanted = "true or false"
	}
	return func(in *Cursor, p unsafe.Pointer) error {
		parse := parseBare
		switch in.Peek() {
		case '{', '[':
			return wrongKind(in, wanted)
		case 'n':
			if err := in.skip(); err != nil || t.Kind() == reflect.Slice || t.Kind() == reflect.String {
				return err
			}
			return misfitf("is null; make the field an Option")
		case '"':
			parse = parseQuoted
		}
		start := in.at
		text, err := in.Scalar()
		if err != nil {
			return err
		}
		if err := parse(text, p); err != nil {
			advice := column.NullAdvice(text, t.Type, d.options)
			return misfitf("%s %w%s", column.Excerpt(in.text[start:in.at]), err, advice)
		}
		return nil
	}
}

type sliceHeader struct {
	data             unsafe.Pointer
	length, capacity int
}

func (d *decoders) slice(t target) (decodeFunc, error) {
	element, err := d.of(t.inner(t.Elem()))
	size, empty := t.Elem().Size(), reflect.MakeSlice(t.Type, 0, 0).UnsafePointer()
	const mostGuessed = 8
	guess := 1 // of the length, from the slice before
	return func(in *Cursor, p unsafe.Pointer) error {
		if first := in.Peek(); first == 'n' {
			return in.skip()
		} else if first != '[' {
			return wrongKind(in, "an array")
		}
		list := (*sliceHeader)(p)
		list.data = empty
		more, err := in.enter(']')
		for ; more; more, err = in.next(']') {
			if list.length == list.capacity {
				column.Value(t.Type, p).Grow(guess)
			}
			list.length++
			if err := element(in, unsafe.Add(list.data, uintptr(list.length-1)*size)); err != nil {
				return within("["+strconv.Itoa(list.length-1)+"]", err)
			}
		}
		guess = min(max(list.length, 1), mostGuessed)
		return err
	}, err
}

func (d *decoders) array(t target) (decodeFunc, error) {
	element, err := d.of(t.inner(t.Elem()))
	return func(in *Cursor, p unsafe.Pointer) error {
		if in.Peek() != '[' {
			return wrongKind(in, "an array")
		}
		n := 0
		err := in.Elements(func() error {
			if n == t.Len() {
				return misfitf("has more than %d values", n)
			}
			if err := element(in, unsafe.Add(p, uintptr(n)*t.Elem().Size())); err != nil {
				return within("["+strconv.Itoa(n)+"]", err)
			}
			n++
			return nil
		})
		if err == nil && n < t.Len() {
			return misfitf("has %d values, not %d", n, t.Len())
		}
		return err
	}, err
}

func (d *decoders) mapping(t target) (decodeFunc, error) {
	if err := column.CheckMapKey(t.Type); err != nil {
		return nil, err
	}
	parseKey := column.NewParser(t.Key(), d.options)
	decodeValue, err := d.of(t.inner(t.Elem()))
	return func(in *Cursor, p unsafe.Pointer) error {
		if first := in.Peek(); first == 'n' {
			return in.skip()
		} else if first != '{' {
			return wrongKind(in, "an object")
		}
		entries, key, value := reflect.MakeMap(t.Type), reflect.New(t.Key()), reflect.New(t.Elem())
		column.Value(t.Type, p).Set(entries)
		return in.Members(func(name string) error {
			key.Elem().SetZero()
			value.Elem().SetZero()
			if err := parseKey(name, key.UnsafePointer()); err != nil {
				return misfitf("has the key %q, which %w", name, err)
			}
			if err := decodeValue(in, value.UnsafePointer()); err != nil {
				return within("."+name, err)
			}
			entries.SetMapIndex(key.Elem(), value.Elem())
			return nil
		})
	}, err
}
