package jsonl

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ferro/ferro/core/files/column"
)

// maxRememberedKeys bounds the memory of a file whose keys are data.
const maxRememberedKeys = 4096

// object decodes JSON objects into a struct's columns.
type object struct {
	columns []column.Column
	names   []string
	decode  []decodeFunc
	absent  []column.Setter // what an absent key gives; nil where that is an error
	byKey   map[string]int  // the column of each key met so far, or -1
}

// object takes, for each column or for none, what the file's folders give it.
func (d *decoders) object(columns []column.Column, folders []column.Setter) (decodeFunc, error) {
	o := &object{
		columns: columns, names: column.Names(columns), absent: make([]column.Setter, len(columns)), byKey: map[string]int{},
	}
	copy(o.absent, folders)
	for i, c := range columns {
		decode, err := d.of(c.Type)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		o.decode = append(o.decode, decode)
		if o.absent[i] == nil && (c.Optional || mayBeAbsent(c.Type)) {
			o.absent[i] = func(unsafe.Pointer) {}
		}
	}
	return o.read, nil
}

func mayBeAbsent(t reflect.Type) bool {
	return column.IsNullable(t) || t.Kind() == reflect.Slice || t.Kind() == reflect.Map || t.Kind() == reflect.Interface
}

// How a column has been filled from the object that is being read.
const (
	unfilled = iota
	byLooseKey
	byExactKey
)

func (o *object) read(in *jsontext.Decoder, p unsafe.Pointer) error {
	if _, err := enter(in, '{', false); err != nil {
		return err
	}
	var few [32]byte
	filled := slices.Grow(few[:0], len(o.columns))[:len(o.columns)]
	for next := 0; in.PeekKind() != '}'; {
		raw, err := in.ReadValue()
		if err != nil {
			return err
		}
		key := unquoted(raw)
		i := next // keys mostly come in the fields' order
		if i >= len(o.names) || o.names[i] != key {
			i = o.find(key)
		}
		how := byte(byLooseKey)
		if i >= 0 && key == o.names[i] {
			how = byExactKey
		}
		switch {
		case i < 0 || filled[i] > how:
			err = in.SkipValue()
		case filled[i] == how:
			err = &misfit{err: fmt.Errorf("has two keys for the field %s", o.names[i])}
		default:
			if filled[i] != unfilled {
				column.Clear(o.columns[i].Type, o.columns[i].At(p), 1)
			}
			filled[i], next = how, i+1
			if err = o.decode[i](in, o.columns[i].At(p)); err != nil {
				err = within("."+o.names[i], err)
			}
		}
		if err != nil {
			return err
		}
	}
	for i, how := range filled {
		if how == unfilled && o.absent[i] == nil {
			return &misfit{
				err: fmt.Errorf(`has no key for %s; make the field an Option if it may be absent, or tag it json:"key" if the key has another name`, o.names[i]),
			}
		} else if how == unfilled {
			o.absent[i](p)
		}
	}
	return leave(in)
}

func (o *object) find(key string) int {
	i, known := o.byKey[key]
	if !known {
		i, _ = column.Find(o.names, key) // a key that matches two fields loosely matches neither
		if len(o.byKey) < maxRememberedKeys {
			o.byKey[strings.Clone(key)] = i
		}
	}
	return i
}
