package jsonl

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/scan"
)

// maxRememberedKeys bounds the memory of a file whose keys are data.
const maxRememberedKeys = 4096

// object decodes JSON objects into a struct's columns.
type object struct {
	fields []field
	index  column.Index
	keys   map[string]*key // by their spelling
	start  key             // stands before each object's first key
}

type field struct {
	column.Column
	decode   decodeFunc
	absent   column.Setter // what an absent key gives, if not the zero value
	required bool
}

// key is a key that the file has used. Records mostly have the same keys in the same order, so each key remembers
// the one that followed it last, and that one is recognised by comparing bytes, without being parsed or looked up.
type key struct {
	spelling string // with its quotes and colon
	field    int    // -1 if no field takes it
	match    match
	next     *key
}

// match is how well a key fits a field. A better one replaces a worse one in the same object.
type match byte

const (
	noMatch match = iota
	looseMatch
	exactMatch
)

// object takes, for each column or for none, what the file's folders give it.
func (d *decoders) object(columns []column.Column, folders []column.Setter, mask scan.Mask) (decodeFunc, error) {
	o := &object{index: column.NewIndex(column.Names(columns)), keys: map[string]*key{}}
	for i, c := range columns {
		value := target{Type: c.Type, key: c.Name}
		if mask != nil {
			value.mask = mask[c.Offset : c.Offset+c.Type.Size()]
		}
		decode, err := d.of(value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		f := field{Column: c, decode: decode}
		if folders != nil {
			f.absent = folders[i]
		}
		f.required = f.absent == nil && !c.Optional && !mayBeAbsent(c.Type)
		switch {
		case f.absent != nil && slices.Contains(d.dialect.FolderColumns, c.Name):
			f.decode = refuseFolderColumn
		case !mask.Needs(c.Offset, c.Type) && !column.Reading.MayCall(c.Type): // a method may have effects
			f.decode = func(in *Cursor, _ unsafe.Pointer) error { return in.skip() }
		}
		o.fields = append(o.fields, f)
	}
	return o.read, nil
}

func refuseFolderColumn(*Cursor, unsafe.Pointer) error {
	return misfitf("is given by the file's folder, and the file's first records have no such key")
}

func mayBeAbsent(t reflect.Type) bool {
	return column.IsNullable(t) || t.Kind() == reflect.Slice || t.Kind() == reflect.Map || t.Kind() == reflect.Interface
}

func (o *object) read(in *Cursor, p unsafe.Pointer) error {
	if first := in.Peek(); first == 'n' {
		return cmp.Or(in.skip(), misfitf("is null, not an object; make it an Option"))
	} else if first != '{' {
		return wrongKind(in, "an object")
	}
	var few [64]match
	filled, count := slices.Grow(few[:0], len(o.fields))[:len(o.fields)], 0
	more, err := in.enter('}')
	for k := &o.start; more; more, err = in.next('}') {
		in.Peek()
		if k.next != nil && strings.HasPrefix(in.text[in.at:], k.next.spelling) {
			k = k.next
			in.at += len(k.spelling)
		} else {
			k, err = o.readKey(in, k)
			if err != nil {
				return err
			}
		}
		if k.field < 0 || filled[k.field] > k.match {
			if err := in.skip(); err != nil {
				return err
			}
			continue
		}
		f := &o.fields[k.field]
		switch filled[k.field] {
		case noMatch:
			count++
		case k.match:
			return misfitf("has two keys for the field %s", f.Name)
		default:
			column.Clear(f.Type, f.At(p), 1)
		}
		filled[k.field] = k.match
		if err := f.decode(in, f.At(p)); err != nil {
			return within("."+f.Name, err)
		}
	}
	if err != nil || count == len(filled) {
		return err
	}
	return o.fillAbsent(filled, p)
}

// readKey reads a key that did not follow the previous one last time.
func (o *object) readKey(in *Cursor, previous *key) (*key, error) {
	start := in.at
	name, err := in.key()
	if err != nil {
		return nil, err
	}
	k := o.keys[in.text[start:in.at]]
	if k == nil {
		k = &key{spelling: strings.Clone(in.text[start:in.at]), match: looseMatch}
		k.field, _ = o.index.Find(column.Column{Name: name}) // a key that matches two fields loosely matches neither
		if k.field >= 0 && o.fields[k.field].Name == name {
			k.match = exactMatch
		}
		if len(o.keys) == maxRememberedKeys {
			return k, nil
		}
		o.keys[k.spelling] = k
	}
	previous.next = k
	return k, nil
}

func (o *object) fillAbsent(filled []match, p unsafe.Pointer) error {
	for i, how := range filled {
		switch f := &o.fields[i]; {
		case how != noMatch:
		case f.required:
			return misfitf("has no key for %s; %s", f.Name, o.absenceAdvice(f.Name))
		case f.absent != nil:
			f.absent(p)
		}
	}
	return nil
}

// absenceAdvice looks for a near name among the keys of the object that was read last.
func (o *object) absenceAdvice(field string) string {
	for k, n := o.start.next, 0; k != nil && n < len(o.keys); k, n = k.next, n+1 {
		if name, _ := NewCursor(k.spelling).key(); k.field < 0 && column.IsNear(field, name) {
			return renameAdvice(name)
		}
	}
	return "make the field an Option if it may be absent"
}

func renameAdvice(key string) string {
	return fmt.Sprintf("if it is %q, rename the field or tag it json:%[1]q", key)
}
