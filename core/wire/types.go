package wire

import (
	"fmt"
	"reflect"
	"unsafe"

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

// Type writes a type, or nil.
func (e *Encoder) Type(t reflect.Type) {
	if t == nil {
		e.Int(typeNil)
		return
	}
	if number, known := e.types[t]; known {
		e.Int(typeSeen)
		e.Int(number)
		return
	}
	start := len(e.out)
	if e.Int(typeDeclared); !e.codec.code.EncodeType(e, t) {
		e.out = e.out[:start]
		e.ordinaryType(t)
	}
	if e.types == nil {
		e.types = map[reflect.Type]int{}
	}
	e.types[t] = len(e.types)
}

func (e *Encoder) ordinaryType(t reflect.Type) {
	if t.Name() != "" || t.Kind() == reflect.Interface {
		e.Int(typeCompiled)
		e.Text(t.String())
		e.Text(t.PkgPath())
		e.Text(batch.TypeOf(t).Layout())
		return
	}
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
			e.Type(f.Type)
		}
		return
	case reflect.Func:
		e.Bool(t.IsVariadic())
		e.typeList(t.NumIn(), t.In)
		e.typeList(t.NumOut(), t.Out)
		return
	case reflect.Array:
		e.Int(t.Len())
	case reflect.Map:
		e.Type(t.Key())
	case reflect.Chan:
		e.Int(int(t.ChanDir()))
	}
	e.Type(t.Elem())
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
		name, pkgPath, layout := d.Text(), d.Text(), d.Text()
		if t = Compiled(name, pkgPath, layout); t == nil {
			Fail(fmt.Errorf("this ferro has no type %s like the sender's: run the same release, built by the same Go, on the driver and the workers", name))
		}
	default:
		t = d.composedType()
	}
	d.types = append(d.types, t)
	return t
}

func (d *Decoder) composedType() reflect.Type {
	switch reflect.Kind(d.Int()) {
	case reflect.Struct:
		fields := make([]reflect.StructField, d.Int())
		for i := range fields {
			fields[i] = reflect.StructField{Name: d.Text(), PkgPath: d.Text(), Tag: reflect.StructTag(d.Text()), Anonymous: d.Bool(), Type: d.Type()}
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
	}
	return reflect.PointerTo(d.Type())
}

func (d *Decoder) typeList() []reflect.Type {
	list := make([]reflect.Type, d.Int())
	for i := range list {
		list[i] = d.Type()
	}
	return list
}

// Compiled finds a type of the binary, or of a plugin that it has loaded, by what its String, PkgPath and Layout give.
// It returns nil if there is none.
func Compiled(name, pkgPath, layout string) reflect.Type {
	// Only unnamed types are listed, but every named one has its pointer type there.
	for _, word := range typesByString("*" + name) {
		t := reflect.TypeOf(*(*any)(unsafe.Pointer(&[2]unsafe.Pointer{word}))).Elem()
		if t.PkgPath() == pkgPath && batch.TypeOf(t).Layout() == layout {
			return t
		}
	}
	return nil
}

// The Go team has promised to keep this reachable: go.dev/issue/67401.
//
//go:linkname typesByString reflect.typesByString
func typesByString(s string) []unsafe.Pointer
