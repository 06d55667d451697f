package goruntime

import (
	"go/token"
	"hash/crc32"
	"reflect"
	"unsafe"
)

// This file makes the types that package reflect cannot: named ones, with methods, embedded fields or cycles. They are
// real to the runtime, so fmt, encoding/json, errors.As and type switches treat them as they treat compiled types.

// Declaration is what must be known of a type before the types that it is made of, which may refer back to it.
type Declaration struct {
	Text    string // as %T prints it
	Named   bool
	PkgPath string
	// Like has the same kind, layout and equality as the type. For a func it has as many parameters and results.
	Like reflect.Type
	// The sizes of the method sets of T and *T.
	Methods, PointerMethods int
}

// Draft is a type under construction. Other types may be made of it at once; values only when it is complete.
type Draft struct {
	Type    reflect.Type
	value   descriptor
	pointer descriptor
}

type descriptor struct {
	*header
	body     reflect.Value
	uncommon *uncommon
	params   []*header
	methods  []methodEntry
}

// Declare starts a type.
func Declare(d Declaration) *Draft {
	value := newDescriptor(d.Like, d.Text, d.PkgPath, d.Methods)
	if d.Named {
		value.flags |= flagNamed
	}
	pointer := newDescriptor(reflect.TypeFor[*byte](), "*"+d.Text, d.PkgPath, d.PointerMethods)
	(*elemType)(unsafe.Pointer(pointer.header)).elem = value.header
	value.pointerTo = addReflectOff(unsafe.Pointer(pointer.header))
	return &Draft{TypeAt(unsafe.Pointer(value.header)), value, pointer}
}

func newDescriptor(like reflect.Type, text, pkgPath string, methods int) descriptor {
	params := 0
	if like.Kind() == reflect.Func {
		params = like.NumIn() + like.NumOut()
	}
	// The collector must know which words are pointers, so the memory gets a type of its own.
	memory := reflect.New(reflect.StructOf([]reflect.StructField{
		{Name: "Body", Type: bodyOf(like.Kind())},
		{Name: "Uncommon", Type: reflect.TypeFor[uncommon]()},
		{Name: "Params", Type: reflect.ArrayOf(params, reflect.TypeFor[*header]())},
		{Name: "Methods", Type: reflect.ArrayOf(methods+1, reflect.TypeFor[methodEntry]())},
	})).Elem()
	d := descriptor{
		header:   (*header)(memory.Addr().UnsafePointer()),
		body:     memory.Field(0),
		uncommon: memory.Field(1).Addr().Interface().(*uncommon),
		params:   memory.Field(2).Slice(0, params).Interface().([]*header),
		methods:  memory.Field(3).Slice(0, methods).Interface().([]methodEntry),
	}
	d.copyBody(like)
	d.flags = d.flags&^(flagExtraStar|flagNamed) | flagUncommon
	d.hash = crc32.ChecksumIEEE([]byte(text))
	d.text, d.pointerTo = nameNumber(text, ""), 0
	d.uncommon.pkgPath = nameNumber(pkgPath, "")
	d.uncommon.offset = uint32(memory.Field(3).UnsafeAddr() - memory.Field(1).UnsafeAddr())
	addReflectOff(unsafe.Pointer(d.header))
	return d
}

func (d descriptor) copyBody(from reflect.Type) {
	d.body.Set(reflect.NewAt(d.body.Type(), DescriptorOf(from)).Elem())
	switch from.Kind() {
	case reflect.Func:
		for i := range from.NumIn() {
			d.params[i] = headerOf(from.In(i))
		}
		for i := range from.NumOut() {
			d.params[from.NumIn()+i] = headerOf(from.Out(i))
		}
	case reflect.Interface:
		(*interfaceType)(unsafe.Pointer(d.header)).methods = nil // their numbers mean something only in the original
	}
}

// SetUnderlying completes a type that is not an interface.
func (d *Draft) SetUnderlying(underlying reflect.Type) {
	kept := *d.value.header
	d.value.copyBody(underlying)
	*d.value.header = kept
}

// Field is a field of a struct.
type Field struct {
	Name, Tag string
	Type      reflect.Type
	Embedded  bool
}

// SetFields completes a struct, whose unexported fields belong to pkgPath.
func (d *Draft) SetFields(pkgPath string, fields []Field) {
	body := (*structType)(unsafe.Pointer(d.value.header))
	described := make([]structField, len(fields))
	var compared []structField
	for i, f := range fields {
		described[i] = structField{encodeName(f.Name, f.Tag, "", f.Embedded), headerOf(f.Type), body.fields[i].offset}
		if f.Name != "_" {
			compared = append(compared, described[i])
		}
	}
	body.pkgPath, body.fields = encodeName(pkgPath, "", "", false), described
	if body.equal != nil && len(compared) < len(fields) {
		body.equal = equalFields(compared)
	}
}

func equalFields(fields []structField) func(a, b unsafe.Pointer) bool {
	return func(a, b unsafe.Pointer) bool {
		for _, f := range fields {
			if f.typ.size > 0 && !f.typ.equal(unsafe.Add(a, f.offset), unsafe.Add(b, f.offset)) {
				return false
			}
		}
		return true
	}
}

// Method is a method of a type or an interface. Lists of them have the exported ones first, and then go by name.
type Method struct {
	Name, PkgPath string
	Signature     reflect.Type // without the receiver
	// ViaInterface gets the data word of an interface as its receiver, and Direct gets the receiver itself.
	ViaInterface, Direct Slot
}

// SetInterface completes an interface.
func (d *Draft) SetInterface(methods []Method) {
	body := (*interfaceType)(unsafe.Pointer(d.value.header))
	for _, m := range methods {
		body.methods = append(body.methods, interfaceMethod{
			nameNumber(m.Name, m.PkgPath), addReflectOff(DescriptorOf(m.Signature)),
		})
	}
}

// SetMethods gives T and *T as many methods as were declared.
func (d *Draft) SetMethods(ofValue, ofPointer []Method) {
	d.value.setMethods(ofValue)
	d.pointer.setMethods(ofPointer)
}

func (d descriptor) setMethods(methods []Method) {
	for i, m := range methods {
		d.methods[i] = methodEntry{
			nameNumber(m.Name, m.PkgPath), addReflectOff(DescriptorOf(m.Signature)), m.ViaInterface.number(), m.Direct.number(),
		}
		d.uncommon.count++
		if token.IsExported(m.Name) {
			d.uncommon.exported++
		}
	}
}
