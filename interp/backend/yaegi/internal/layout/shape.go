// Package layout turns the checker's types into run-time types.
//
// Each type has two forms. Its shape is all that yaegi sees of it: a type with the same bytes, pointers and argument
// registers, but with no names, methods or cycles (shape.go). Its real type is the descriptor that the Go runtime needs
// when a value goes into an interface or a map (real.go).
//
// Package reflect cannot make named types or types with methods, so those are forged: package goruntime builds their
// descriptors at run time. A forged type is never freed. Within a Universe, types that are declared alike share one
// descriptor, so a value from one unit passes a type assertion in another.
package layout

import (
	"fmt"
	"go/types"
	"reflect"
	"strconv"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/symbols"
)

// Unsupported is the panic of a function here that cannot describe a type. It gives the reason.
type Unsupported string

// The shapes that are not numbers, strings, structs or arrays.
var (
	Pointer = reflect.TypeFor[unsafe.Pointer]() // also of maps, channels and funcs
	Slice   = reflect.TypeFor[support.Slice]()
	Iface   = reflect.TypeFor[support.Iface]()
)

var basics = [...]reflect.Type{
	types.Bool: reflect.TypeFor[bool](), types.String: reflect.TypeFor[string](), types.UnsafePointer: Pointer,
	types.Int: reflect.TypeFor[int](), types.Int8: reflect.TypeFor[int8](), types.Int16: reflect.TypeFor[int16](),
	types.Int32: reflect.TypeFor[int32](), types.Int64: reflect.TypeFor[int64](),
	types.Uint: reflect.TypeFor[uint](), types.Uint8: reflect.TypeFor[uint8](), types.Uint16: reflect.TypeFor[uint16](),
	types.Uint32: reflect.TypeFor[uint32](), types.Uint64: reflect.TypeFor[uint64](),
	types.Uintptr: reflect.TypeFor[uintptr](),
	types.Float32: reflect.TypeFor[float32](), types.Float64: reflect.TypeFor[float64](),
	types.Complex64: reflect.TypeFor[complex64](), types.Complex128: reflect.TypeFor[complex128](),
	types.UntypedNil: Pointer,
}

// Types describes the types of one unit.
type Types struct {
	universe *Universe
	imports  []string
	isOwn    func(*types.Package) bool
	shapes   typeutil.Map
	reals    typeutil.Map
	keys     map[string]bool // The keys in the universe of this unit's forged types.
	position func(types.Object) string
}

// New returns the types of a unit. isOwn reports whether a package is interpreted, as opposed to compiled in. Position
// says where the user declared an object.
func New(
	universe *Universe, imports []string, isOwn func(*types.Package) bool, position func(types.Object) string,
) *Types {
	return &Types{universe: universe, imports: imports, isOwn: isOwn, position: position, keys: map[string]bool{}}
}

// Shape returns the shape of t.
func (ts *Types) Shape(t types.Type) reflect.Type {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return basics[types.Default(u).Underlying().(*types.Basic).Kind()]
	case *types.Slice:
		return Slice
	case *types.Interface:
		return Iface
	case *types.Array:
		return reflect.ArrayOf(int(u.Len()), ts.Shape(u.Elem()))
	case *types.Struct:
		if known, ok := ts.shapes.At(u).(reflect.Type); ok {
			return known
		}
		var shape reflect.Type
		if compiled := ts.compiledStruct(u); compiled != nil {
			shape = shapeOfCompiled(compiled)
		} else {
			shape = structOf(u.NumFields(), func(i int) reflect.Type { return ts.Shape(u.Field(i).Type()) })
		}
		ts.shapes.Set(u, shape)
		return shape
	}
	return Pointer
}

// Shapes returns the shapes of a list of parameters or results.
func (ts *Types) Shapes(list *types.Tuple) []reflect.Type {
	shapes := make([]reflect.Type, list.Len())
	for i := range shapes {
		shapes[i] = ts.Shape(list.At(i).Type())
	}
	return shapes
}

// FieldName returns the name in the shape of a struct's field number i.
func (ts *Types) FieldName(s *types.Struct, i int) string {
	if compiled := ts.compiledStruct(s); compiled != nil {
		field, ok := compiled.FieldByName(s.Field(i).Name())
		if !ok || len(field.Index) != 1 {
			panic(Unsupported(fmt.Sprintf("%s has no field %s in this build of ferro", compiled, s.Field(i).Name())))
		}
		i = field.Index[0]
	}
	return fieldName(i)
}

func fieldName(i int) string { return "F" + strconv.Itoa(i) }

func structOf(count int, field func(i int) reflect.Type) reflect.Type {
	fields := make([]reflect.StructField, count)
	for i := range fields {
		fields[i] = reflect.StructField{Name: fieldName(i), Type: field(i)}
	}
	return reflect.StructOf(fields)
}

// compiledStruct returns the standard library's type that declares s, if any.
// Unexported fields vary with the platform and the patch release, so the export data cannot be trusted with its layout.
func (ts *Types) compiledStruct(s *types.Struct) reflect.Type {
	if s.NumFields() == 0 || s.Field(0).Pkg() == nil || ts.isOwn(s.Field(0).Pkg()) {
		return nil
	}
	scope := s.Field(0).Pkg().Scope()
	for _, name := range scope.Names() {
		named, ok := scope.Lookup(name).Type().(*types.Named)
		if ok && named.Obj() == scope.Lookup(name) && named.Underlying() == s {
			return ts.compiled(named)
		}
	}
	return nil
}

// IsCompiled reports whether the running binary defines t.
func (ts *Types) IsCompiled(t *types.Named) bool {
	return t.Obj().Pkg() == nil || !ts.isOwn(t.Obj().Pkg()) && t.TypeArgs().Len() == 0
}

func (ts *Types) compiled(t *types.Named) reflect.Type {
	if t.Obj().Pkg() == nil {
		return reflect.TypeFor[error]()
	}
	found := symbols.Type(t.Obj().Pkg().Path(), t.Obj().Name(), ts.imports)
	if found == nil {
		panic(Unsupported(fmt.Sprintf("the interpreter does not have the type %s", t)))
	}
	return found
}

func shapeOfCompiled(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Slice:
		return Slice
	case reflect.Interface:
		return Iface
	case reflect.Array:
		return reflect.ArrayOf(t.Len(), shapeOfCompiled(t.Elem()))
	case reflect.Struct:
		return structOf(t.NumField(), func(i int) reflect.Type { return shapeOfCompiled(t.Field(i).Type) })
	}
	for _, basic := range basics {
		if basic != nil && basic.Kind() == t.Kind() {
			return basic
		}
	}
	return Pointer
}
