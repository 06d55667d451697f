package wire

import (
	"fmt"
	"reflect"

	"github.com/ferro/ferro/core/batch"
)

// A type is written in one of these ways.
const (
	typeNil = iota
	typeSeen
	typeDeclared // by users' code
	typeCompiled // into the binary, and found by name
	typeComposed // of other types
)

// typeKey is a type, and whether it is written exactly or only by its layout.
type typeKey struct {
	t     reflect.Type
	exact bool
}

// Type writes a type, or nil. The reader gets the identical type, which has its methods and matches in a type switch.
func (e *Encoder) Type(t reflect.Type) { e.typeFor(typeKey{t, true}) }

// Layout writes a type whose identity does not matter, but only its memory layout, field names, tags and methods.
// Decoder.Type reads it. Where it can, the reader builds an equivalent type, and so need not load the code that
// declares this one.
func (e *Encoder) Layout(t reflect.Type) { e.typeFor(typeKey{t, t == nil || !hasLookAlike(t)}) }

func (e *Encoder) typeFor(key typeKey) {
	if key.t == nil {
		e.Int(typeNil)
		return
	}
	if number, known := e.types[key]; known {
		e.Int(typeSeen)
		e.Int(number)
		return
	}
	if key.exact {
		e.exactType(key.t)
	} else {
		e.composedType(key.t, e.Layout)
	}
	if e.types == nil {
		e.types = map[typeKey]int{}
	}
	e.types[key] = len(e.types)
}

func (e *Encoder) exactType(t reflect.Type) {
	start := len(e.out)
	e.Int(typeDeclared)
	if e.codec.code.EncodeType(e, t) {
		return
	}
	e.out = e.out[:start]
	if t.Name() == "" && t.Kind() != reflect.Interface {
		e.composedType(t, e.Type)
		return
	}
	e.Int(typeCompiled)
	e.Text(t.String())
	e.Text(t.PkgPath())
	e.Text(batch.TypeOf(t).Layout())
}

func (e *Encoder) composedType(t reflect.Type, part func(reflect.Type)) {
	e.Int(typeComposed)
	e.Int(int(t.Kind()))
	switch t.Kind() {
	case reflect.Struct:
		e.Int(t.NumField())
		for f := range t.Fields() {
			e.Text(f.Name)
			e.Text(f.PkgPath)
			e.Text(string(f.Tag))
			e.Bool(f.Anonymous)
			part(f.Type)
		}
	case reflect.Func:
		e.Bool(t.IsVariadic())
		e.typeList(t.NumIn(), t.In)
		e.typeList(t.NumOut(), t.Out)
	case reflect.Array:
		e.Int(t.Len())
		part(t.Elem())
	case reflect.Map:
		part(t.Key())
		part(t.Elem())
	case reflect.Chan:
		e.Int(int(t.ChanDir()))
		part(t.Elem())
	case reflect.Slice, reflect.Pointer:
		part(t.Elem())
	}
}

func (e *Encoder) typeList(n int, at func(int) reflect.Type) {
	e.Int(n)
	for i := range n {
		e.Type(at(i))
	}
}

// Type reads a type.
func (d *Decoder) Type() (t reflect.Type) {
	switch d.Int() {
	case typeNil:
		return nil
	case typeSeen:
		return d.types[d.Int()]
	case typeDeclared:
		t = d.codec.code.DecodeType(d)
	case typeCompiled:
		t = d.compiledType()
	default:
		t = d.composedType()
	}
	d.types = append(d.types, t)
	return t
}

func (d *Decoder) compiledType() reflect.Type {
	name, pkgPath, layout := d.Text(), d.Text(), d.Text()
	for _, t := range d.codec.code.CompiledTypes(name) {
		if t.PkgPath() == pkgPath && batch.TypeOf(t).Layout() == layout {
			return t
		}
	}
	panic(failure{
		fmt.Errorf("this ferro has no type %s like the sender's: run the same release, built by the same Go, "+
			"on the driver and the workers", name),
	})
}

func (d *Decoder) composedType() reflect.Type {
	switch kind := reflect.Kind(d.Int()); kind {
	case reflect.Struct:
		fields := make([]reflect.StructField, d.Int())
		for i := range fields {
			fields[i] = reflect.StructField{
				Name: d.Text(), PkgPath: d.Text(), Tag: reflect.StructTag(d.Text()), Anonymous: d.Bool(), Type: d.Type(),
			}
		}
		return reflect.StructOf(fields)
	case reflect.Func:
		variadic := d.Bool()
		return reflect.FuncOf(d.typeList(), d.typeList(), variadic)
	case reflect.Array:
		return reflect.ArrayOf(d.Int(), d.Type())
	case reflect.Map:
		return reflect.MapOf(d.Type(), d.Type())
	case reflect.Chan:
		return reflect.ChanOf(reflect.ChanDir(d.Int()), d.Type())
	case reflect.Slice:
		return reflect.SliceOf(d.Type())
	case reflect.Pointer:
		return reflect.PointerTo(d.Type())
	default:
		return basicType(kind)
	}
}

func (d *Decoder) typeList() []reflect.Type {
	list := make([]reflect.Type, d.Int())
	for i := range list {
		list[i] = d.Type()
	}
	return list
}
