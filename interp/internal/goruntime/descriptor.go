package goruntime

import (
	"encoding/binary"
	"go/token"
	"reflect"
	"unsafe"
)

// The structs in this file mirror the type descriptors of internal/abi.

type header struct {
	size       uintptr
	ptrBytes   uintptr
	hash       uint32
	flags      uint8
	align      uint8
	fieldAlign uint8
	kind       uint8
	equal      func(a, b unsafe.Pointer) bool
	gcData     *byte
	text       int32
	pointerTo  int32
}

const (
	flagUncommon  = 1 << 0
	flagExtraStar = 1 << 1
	flagNamed     = 1 << 2
)

// These are the flags of a name record, internal/abi.Name.
const (
	nameIsExported = 1 << 0
	nameHasTag     = 1 << 1
	nameHasPackage = 1 << 2
	nameIsEmbedded = 1 << 3
)

type uncommon struct {
	pkgPath  int32
	count    uint16
	exported uint16
	offset   uint32
	_        uint32
}

type methodEntry struct{ name, signature, viaInterface, direct int32 }

// elemType describes a pointer or a slice.
type elemType struct {
	header
	elem *header
}

type arrayType struct {
	Header      header
	Elem, Slice *header
	Length      uintptr
}

type chanType struct {
	Header    header
	Elem      *header
	Direction int
}

type mapType struct {
	header
	key, elem, group *header
	hasher           func(unsafe.Pointer, uintptr) uintptr
	layout           mapLayout
}

// funcType is followed by its uncommon part, if any, and then by its parameter and result types.
type funcType struct {
	header
	in, out uint16
}

type structType struct {
	header
	pkgPath *byte
	fields  []structField
}

type structField struct {
	name   *byte
	typ    *header
	offset uintptr
}

type interfaceType struct {
	header
	pkgPath *byte
	methods []interfaceMethod
}

type interfaceMethod struct{ name, signature int32 }

// bodyOf returns the struct that describes types of a kind.
func bodyOf(kind reflect.Kind) reflect.Type {
	switch kind {
	case reflect.Pointer, reflect.Slice:
		return reflect.TypeFor[elemType]()
	case reflect.Array:
		return reflect.TypeFor[arrayType]()
	case reflect.Chan:
		return reflect.TypeFor[chanType]()
	case reflect.Map:
		return reflect.TypeFor[mapType]()
	case reflect.Func:
		return reflect.TypeFor[funcType]()
	case reflect.Struct:
		return reflect.TypeFor[structType]()
	case reflect.Interface:
		return reflect.TypeFor[interfaceType]()
	}
	return reflect.TypeFor[header]()
}

// addReflectOff gives a pointer the number by which descriptors refer to it, and keeps it alive for good.
// The Go team has promised to keep it reachable: go.dev/issue/67401.
//
//go:linkname addReflectOff reflect.addReflectOff
func addReflectOff(pointer unsafe.Pointer) int32

// DescriptorOf returns the address of t's descriptor, which is the first word of an `any` that holds a t.
func DescriptorOf(t reflect.Type) unsafe.Pointer { return wordsOf(t)[1] }

// TypeAt is the inverse of DescriptorOf.
func TypeAt(descriptor unsafe.Pointer) reflect.Type {
	return reflect.TypeOf(*(*any)(unsafe.Pointer(&[2]unsafe.Pointer{descriptor, nil})))
}

func headerOf(t reflect.Type) *header { return (*header)(DescriptorOf(t)) }

// encodeName makes the runtime's form of a name. A pkgPath qualifies the name of an unexported method.
func encodeName(name, tag, pkgPath string, embedded bool) *byte {
	encoded := binary.AppendUvarint([]byte{0}, uint64(len(name)))
	encoded = append(encoded, name...)
	if token.IsExported(name) {
		encoded[0] |= nameIsExported
	}
	if tag != "" {
		encoded[0] |= nameHasTag
		encoded = append(binary.AppendUvarint(encoded, uint64(len(tag))), tag...)
	}
	if pkgPath != "" && !token.IsExported(name) {
		encoded[0] |= nameHasPackage
		encoded = binary.NativeEndian.AppendUint32(encoded, uint32(nameNumber(pkgPath, "")))
	}
	if embedded {
		encoded[0] |= nameIsEmbedded
	}
	return &encoded[0]
}

func nameNumber(name, pkgPath string) int32 {
	return addReflectOff(unsafe.Pointer(encodeName(name, "", pkgPath, false)))
}
