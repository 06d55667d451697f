package parquet

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unicode/utf8"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
)

// entries are what some rows hold at one node of the schema. The levels are nil where they would all be 0. Each entry
// with the node's own definition level has a value. The others stand for a null or an empty list further up.
type entries struct {
	rows                     int
	repetitions, definitions []int32
	values                   batch.Column
}

func (e *entries) count() int { return max(len(e.definitions), e.values.Len) }

func level(levels []int32, i int) int32 {
	if levels == nil {
		return 0
	}
	return levels[i]
}

// A shredder writes entries to the columns below its node.
type shredder func(entries) error

// schemaBuilder turns Go types into a schema, and into the shredders that fill it.
type schemaBuilder struct {
	use       column.Use // Reading only checks a type
	options   *option.Set
	elements  []meta.Element
	columns   []*outputColumn
	enclosing []reflect.Type
}

func newSchemaBuilder(use column.Use, options *option.Set) *schemaBuilder {
	return &schemaBuilder{use: use, options: options}
}

// site is a node that is about to be added to the schema.
type site struct {
	page.Column
	flags []string // of the tag of the nearest field
}

// child returns the site of a required node within s.
func (s site) child(name string) site {
	s.Element, s.Path = meta.Element{Name: name}, append(slices.Clip(s.Path), name)
	return s
}

func (b *schemaBuilder) group(at site, kind meta.LogicalKind, children int) {
	at.Physical, at.Logical.Kind, at.Children = meta.Group, kind, children
	b.elements = append(b.elements, at.Element)
}

func (b *schemaBuilder) root(columns []column.Column) (shredder, error) {
	var at site
	at.Name = "ferro"
	return b.record(at, columns)
}

func (b *schemaBuilder) record(at site, columns []column.Column) (shredder, error) {
	b.group(at, 0, len(columns))
	fields := make([]shredder, len(columns))
	for i, c := range columns {
		if !utf8.ValidString(c.Name) {
			return nil, fmt.Errorf("the column name %q is not UTF-8, which Parquet requires", c.Name)
		}
		child := at.child(c.Name)
		child.flags = c.Flags
		var err error
		fields[i], err = b.field(child, c.Type)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	return func(e entries) error {
		records := e.values
		for i, shred := range fields {
			e.values = fieldColumn(records, columns[i].Offset)
			if err := shred(e); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// field adds a type whose values may be null, as None, a nil pointer, a nil slice and a nil map are.
func (b *schemaBuilder) field(at site, t reflect.Type) (shredder, error) {
	inner := t
	if nullable, ok := column.AsNullable(t); ok {
		inner = nullable.Inner
	} else if t.Kind() != reflect.Slice && t.Kind() != reflect.Map {
		return b.value(at, t)
	}
	parent := at.MaxDefinition
	at.Repetition, at.MaxDefinition = meta.Optional, parent+1
	shred, err := b.value(at, inner)
	if err != nil {
		return nil, err
	}
	nulls := &nullRemover{typ: t, inner: batch.TypeOf(inner)}
	return func(e entries) error { return shred(nulls.remove(e, parent)) }, nil
}

// nullRemover turns the nulls among some entries' values into definition levels.
type nullRemover struct {
	typ                  reflect.Type
	inner                *batch.Type
	definitions, present []int32
	values               batch.Slice
}

func (r *nullRemover) remove(e entries, parent int32) entries {
	isOption, ok := r.typ.Kind() == reflect.Struct, uintptr(0)
	if isOption {
		ok = r.typ.Field(1).Offset
	}
	definitions, present := page.Resize(r.definitions, e.count()), page.Resize(r.present, e.values.Len)
	next, count := 0, 0
	for i := range definitions {
		definitions[i] = level(e.definitions, i)
		if definitions[i] < parent {
			continue
		}
		var has int
		if p := e.values.At(next); isOption {
			has = bit(*(*bool)(unsafe.Add(p, ok)))
		} else {
			has = bit(*(*unsafe.Pointer)(p) != nil)
		}
		present[count] = int32(next)
		definitions[i], count, next = parent+int32(has), count+has, next+1
	}
	r.definitions, r.present = definitions, present
	e.definitions, e.values = definitions, r.innerValues(e.values, present[:count])
	return e
}

func (r *nullRemover) innerValues(values batch.Column, present []int32) batch.Column {
	isPointer := r.typ.Kind() == reflect.Pointer
	if !isPointer && len(present) == values.Len {
		return values // an Option starts with its value
	}
	r.values = r.inner.Resize(r.values, len(present))
	inner := r.inner.Column(r.values)
	if !isPointer {
		r.inner.Gather(inner, values, present)
		return inner
	}
	for i, position := range present {
		r.inner.Set(inner.At(i), *(*unsafe.Pointer)(values.At(int(position))))
	}
	return inner
}

func (b *schemaBuilder) value(at site, t reflect.Type) (shredder, error) {
	if c, err := b.newColumn(at, t); err != nil {
		return nil, err
	} else if c != nil {
		b.elements, b.columns = append(b.elements, c.Element), append(b.columns, c)
		return c.write, nil
	}
	if slices.Contains(b.enclosing, t) {
		return nil, errors.New("a type that holds itself cannot be Parquet columns; JSON and object files can hold it")
	}
	b.enclosing = append(b.enclosing, t)
	defer func() { b.enclosing = b.enclosing[:len(b.enclosing)-1] }()
	switch kind := t.Kind(); {
	case b.use.IsRecord(t):
		if _, err := parseFlags(at.flags, t); err != nil {
			return nil, err
		}
		columns, err := b.use.Columns(t, tagName)
		if err != nil {
			return nil, err
		}
		return b.record(at, columns)
	case kind == reflect.Slice || kind == reflect.Array:
		return b.list(at, t)
	case kind == reflect.Map:
		return b.mapping(at, t)
	}
	return nil, fmt.Errorf("a Parquet column cannot hold a %s", t)
}

// repeated adds the two groups that wrap a list's or a map's entries, and returns the inner one.
func (b *schemaBuilder) repeated(at site, kind meta.LogicalKind, name string, children int) site {
	b.group(at, kind, 1)
	entry := at.child(name)
	entry.Repetition, entry.MaxDefinition, entry.MaxRepetition = meta.Repeated, at.MaxDefinition+1, at.MaxRepetition+1
	b.group(entry, 0, children)
	return entry
}

// expand gives each list or map of e an entry for each of its elements, in the memory of into's levels. add is called
// with each, and returns its length.
func expand(e entries, entry site, into *entries, add func(collection unsafe.Pointer) int) {
	repetitions, definitions, next := into.repetitions[:0], into.definitions[:0], 0
	for i := range e.count() {
		definition, length := level(e.definitions, i), 0
		if definition == entry.MaxDefinition-1 {
			length = add(e.values.At(next))
			next++
		}
		repetitions = append(repetitions, level(e.repetitions, i))
		definitions = append(definitions, definition+int32(bit(length > 0)))
		for range length - 1 {
			repetitions, definitions = append(repetitions, entry.MaxRepetition), append(definitions, entry.MaxDefinition)
		}
	}
	into.rows, into.repetitions, into.definitions = e.rows, repetitions, definitions
}

func (b *schemaBuilder) list(at site, t reflect.Type) (shredder, error) {
	entry := b.repeated(at, meta.List, "list", 1)
	shred, err := b.field(entry.child("element"), t.Elem())
	if err != nil {
		return nil, err
	}
	elem, isArray := batch.TypeOf(t.Elem()), t.Kind() == reflect.Array
	var expanded entries
	var elements batch.Slice
	return func(e entries) error {
		elements.Len = 0
		expand(e, entry, &expanded, func(p unsafe.Pointer) int {
			var list batch.Slice
			if isArray {
				list = batch.Slice{Data: p, Len: t.Len()}
			} else {
				list = *(*batch.Slice)(p)
			}
			elements = elem.Append(elements, elem.Column(list))
			return list.Len
		})
		expanded.values = elem.Column(elements)
		return shred(expanded)
	}, nil
}

func (b *schemaBuilder) mapping(at site, t reflect.Type) (shredder, error) {
	if err := column.CheckMapKey(t); err != nil {
		return nil, err
	}
	entry := b.repeated(at, meta.Map, "key_value", 2)
	keySite := entry.child("key")
	keySite.flags = nil // they are for the values
	shredKeys, err := b.field(keySite, t.Key())
	if err != nil {
		return nil, err
	}
	shredValues, err := b.field(entry.child("value"), t.Elem())
	if err != nil {
		return nil, err
	}
	key, value := batch.TypeOf(t.Key()), batch.TypeOf(t.Elem())
	var expanded entries
	var keys, values batch.Slice
	return func(e entries) error {
		keys.Len, values.Len = 0, 0
		expand(e, entry, &expanded, func(p unsafe.Pointer) int {
			sorted := column.Entries(column.Value(t, p))
			for _, pair := range sorted {
				keys, values = key.Append(keys, batch.Repeat(pair.Key, 1)), value.Append(values, batch.Repeat(pair.Value, 1))
			}
			return len(sorted)
		})
		expanded.values = key.Column(keys)
		if err := shredKeys(expanded); err != nil {
			return err
		}
		expanded.values = value.Column(values)
		return shredValues(expanded)
	}, nil
}
