package parquet

import (
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"

	pq "github.com/parquet-go/parquet-go"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
)

// shredder takes elements apart into the values of their columns.
type shredder struct {
	use       column.Use   // Reading only checks a type
	values    [][]pq.Value // for each column
	count     int
	arena     []byte // the bytes of the values
	enclosing []reflect.Type
}

// writeFunc adds the value at p, whose first column values get the given repetition level.
type writeFunc func(p unsafe.Pointer, repeat int)

func (s *shredder) size() int { return 8*s.count + len(s.arena) }

func (s *shredder) add(column int, v pq.Value, repeat, defined int) {
	s.values[column] = append(s.values[column], v.Level(repeat, defined, column))
	s.count++
}

// placeholder returns what adds a null or an empty list to the columns that were made since first.
func (s *shredder) placeholder(first, defined int) func(repeat int) {
	last := len(s.values)
	return func(repeat int) {
		for i := first; i < last; i++ {
			s.add(i, pq.Value{}, repeat, defined)
		}
	}
}

// field takes the definition level and the list depth of its parent. A nil slice or map is a null.
func (s *shredder) field(t reflect.Type, defined, depth int) (pq.Node, writeFunc, error) {
	inner, get := t, func(p unsafe.Pointer) unsafe.Pointer {
		if *(*unsafe.Pointer)(p) == nil {
			return nil
		}
		return p
	}
	if nullable, ok := column.AsNullable(t); ok {
		inner, get = nullable.Inner, nullable.Get
	} else if t.Kind() != reflect.Slice && t.Kind() != reflect.Map {
		return s.value(t, defined, depth)
	}
	first := len(s.values)
	node, write, err := s.value(inner, defined+1, depth)
	if err != nil {
		return nil, nil, err
	}
	null := s.placeholder(first, defined)
	return pq.Optional(node), func(p unsafe.Pointer, repeat int) {
		if p = get(p); p == nil {
			null(repeat)
		} else {
			write(p, repeat)
		}
	}, nil
}

func (s *shredder) value(t reflect.Type, defined, depth int) (pq.Node, writeFunc, error) {
	if node, convert := s.leaf(t); node != nil {
		i := len(s.values)
		s.values = append(s.values, nil)
		return node, func(p unsafe.Pointer, repeat int) { s.add(i, convert(p), repeat, defined) }, nil
	}
	if slices.Contains(s.enclosing, t) {
		return nil, nil, fmt.Errorf("a type that holds itself cannot be Parquet columns; JSON and object files can hold it")
	}
	s.enclosing = append(s.enclosing, t)
	defer func() { s.enclosing = s.enclosing[:len(s.enclosing)-1] }()
	switch kind := t.Kind(); {
	case s.use.IsRecord(t):
		columns, err := s.use.Columns(t, "parquet")
		if err != nil {
			return nil, nil, err
		}
		return s.record(columns, defined, depth)
	case kind == reflect.Slice || kind == reflect.Array:
		return s.list(t, defined, depth)
	case kind == reflect.Map:
		return s.mapping(t, defined, depth)
	}
	return nil, nil, fmt.Errorf("a Parquet column cannot hold a %s", t)
}

func (s *shredder) leaf(t reflect.Type) (pq.Node, func(p unsafe.Pointer) pq.Value) {
	size, kind := t.Size(), t.Kind()
	switch {
	case column.IsTime(t):
		return pq.Timestamp(pq.Microsecond), func(p unsafe.Pointer) pq.Value {
			return pq.Int64Value((*time.Time)(p).UnixMicro())
		}
	case s.use.IsBytes(t):
		return pq.Leaf(pq.ByteArrayType),
			s.bytes(func(dst []byte, p unsafe.Pointer) []byte { return append(dst, *(*[]byte)(p)...) })
	case kind == reflect.String || s.use.IsText(t):
		return pq.Encoded(pq.String(), &pq.RLEDictionary), s.bytes(column.NewFormatter(t, &option.Set{}))
	case kind == reflect.Bool:
		return pq.Leaf(pq.BooleanType), func(p unsafe.Pointer) pq.Value { return pq.BooleanValue(*(*bool)(p)) }
	case kind == reflect.Float32:
		return pq.Leaf(pq.FloatType), func(p unsafe.Pointer) pq.Value { return pq.FloatValue(*(*float32)(p)) }
	case kind == reflect.Float64:
		return pq.Leaf(pq.DoubleType), func(p unsafe.Pointer) pq.Value { return pq.DoubleValue(*(*float64)(p)) }
	case column.IsSigned(t) && size == 8:
		return pq.Int(64), func(p unsafe.Pointer) pq.Value { return pq.Int64Value(*(*int64)(p)) }
	case column.IsUnsigned(t) && size == 8:
		return pq.Uint(64), func(p unsafe.Pointer) pq.Value { return pq.Int64Value(*(*int64)(p)) }
	case column.IsSigned(t):
		return pq.Int(8 * int(size)), func(p unsafe.Pointer) pq.Value { return pq.Int32Value(int32(column.LoadInt(p, size))) }
	case column.IsUnsigned(t):
		return pq.Uint(8 * int(size)), func(p unsafe.Pointer) pq.Value {
			return pq.Int32Value(int32(column.LoadUint(p, size)))
		}
	}
	return nil, nil
}

func (s *shredder) bytes(format column.Formatter) func(p unsafe.Pointer) pq.Value {
	return func(p unsafe.Pointer) pq.Value {
		start := len(s.arena)
		s.arena = format(s.arena, p)
		return pq.ByteArrayValue(s.arena[start:])
	}
}

// orderedGroup keeps a struct's order, where the library's Group sorts by name.
type orderedGroup struct {
	pq.Group
	fields []pq.Field
}

func (g orderedGroup) Fields() []pq.Field { return g.fields }

func (s *shredder) record(columns []column.Column, defined, depth int) (pq.Node, writeFunc, error) {
	group := orderedGroup{Group: pq.Group{}}
	writes := make([]writeFunc, len(columns))
	for i, c := range columns {
		node, write, err := s.field(c.Type, defined, depth)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		group.Group[c.Name], writes[i] = node, write
		group.fields = append(group.fields, pq.Group{c.Name: node}.Fields()...)
	}
	return group, func(p unsafe.Pointer, repeat int) {
		for i, write := range writes {
			write(columns[i].At(p), repeat)
		}
	}, nil
}

func (s *shredder) list(t reflect.Type, defined, depth int) (pq.Node, writeFunc, error) {
	first := len(s.values)
	node, write, err := s.field(t.Elem(), defined+1, depth+1)
	if err != nil {
		return nil, nil, err
	}
	empty := s.placeholder(first, defined)
	return pq.List(node), func(p unsafe.Pointer, repeat int) {
		list := column.Value(t, p)
		if list.Len() == 0 {
			empty(repeat)
		}
		for i := range list.Len() {
			write(list.Index(i).Addr().UnsafePointer(), repeat)
			repeat = depth + 1
		}
	}, nil
}

func (s *shredder) mapping(t reflect.Type, defined, depth int) (pq.Node, writeFunc, error) {
	if err := column.CheckMapKey(t); err != nil {
		return nil, nil, err
	}
	first := len(s.values)
	key, writeKey, _ := s.field(t.Key(), defined+1, depth+1) // it is a string or an integer
	value, writeValue, err := s.field(t.Elem(), defined+1, depth+1)
	if err != nil {
		return nil, nil, err
	}
	empty := s.placeholder(first, defined)
	return pq.Map(key, value), func(p unsafe.Pointer, repeat int) {
		entries := column.Entries(column.Value(t, p))
		if len(entries) == 0 {
			empty(repeat)
		}
		for _, entry := range entries {
			writeKey(entry.Key, repeat)
			writeValue(entry.Value, repeat)
			repeat = depth + 1
		}
	}, nil
}
