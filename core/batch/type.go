package batch

import (
	"errors"
	"net/netip"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// kind is what the walkers of this package do with a value. It is coarser than reflect.Kind.
type kind uint8

const (
	kindFlat kind = iota // no pointers at any depth
	kindString
	kindSlice
	kindArray
	kindStruct
	kindPointer
	kindMap
	kindInterface
	kindTime
	kindAddr
	kindShared  // one pointer to something immutable or opaque, never followed
	kindCleared // one pointer that a copy must not inherit
	kindFunc
	kindRefused // one pointer to something that cannot leave the driver
)

// Type is the plan for handling values of one Go type. It is immutable.
type Type struct {
	Reflect reflect.Type
	Size    uintptr
	// Key and Value are set for a Pair. Value and OK are set for an Option.
	Key, Value, OK *Field

	kind    kind
	elem    *Type // of a slice, array, pointer or map
	mapKey  *Type
	fields  []Field
	refusal string // what a kindRefused value is, in the user's words
	slice   reflect.Type
	mover   mover
	leaves  []leaf
	keyErr  error

	plainMap     plainMap // It is nil for most types.
	pointedParts []part

	mutable    bool // It reaches a slice, map, pointer, interface, or something that copying must inspect.
	hasStrings bool
	scattered  bool // reaches a map, pointer or interface
	cyclic     bool // a value may reach itself
	hasTimes   bool // One of its leaves is a time.
	skipsWords bool // it was made by Without
}

// Field is a part of a struct.
type Field struct {
	*Type
	Name   string
	Offset uintptr
}

var (
	types    sync.Map // reflect.Type to *Type
	planning sync.Mutex
)

// TypeOf returns the plan for t.
func TypeOf(t reflect.Type) *Type {
	if known, ok := types.Load(t); ok {
		return known.(*Type)
	}
	planning.Lock()
	defer planning.Unlock()
	fresh := planner{}
	result := fresh.plan(t)
	for _, each := range fresh {
		each.finish()
	}
	for key, each := range fresh {
		types.Store(key, each)
	}
	return result
}

// For returns the plan for T.
func For[T any]() *Type { return TypeOf(reflect.TypeFor[T]()) }

// PairOf returns a type with the layout of Pair[key, value].
func PairOf(key, value *Type) *Type {
	return TypeOf(reflect.StructOf([]reflect.StructField{
		{Name: "Key", Type: key.Reflect, Tag: `ferro:"pair"`},
		{Name: "Value", Type: value.Reflect},
	}))
}

// OptionOf returns a type with the layout of Option[value].
func OptionOf(value *Type) *Type {
	return TypeOf(reflect.StructOf([]reflect.StructField{
		{Name: "Value", Type: value.Reflect, Tag: `ferro:"option"`},
		{Name: "OK", Type: reflect.TypeFor[bool]()},
	}))
}

// StructOf returns a struct type with fields of the given types.
func StructOf(types []*Type) *Type {
	var fields []reflect.StructField
	for i, t := range types {
		fields = append(fields, reflect.StructField{Name: "F" + strconv.Itoa(i), Type: t.Reflect})
	}
	return TypeOf(reflect.StructOf(fields))
}

// SliceOf returns the plan for []elem.
func SliceOf(elem *Type) *Type { return TypeOf(elem.slice) }

var (
	timeType     = reflect.TypeFor[time.Time]()
	addrType     = reflect.TypeFor[netip.Addr]()
	locationType = reflect.TypeFor[*time.Location]()
	regexpType   = reflect.TypeFor[*regexp.Regexp]()
	fileType     = reflect.TypeFor[*os.File]()
	builderType  = reflect.TypeFor[strings.Builder]()
	// Sharing what errors.New returns keeps errors.Is working on a captured sentinel.
	sentinelType = reflect.TypeOf(errors.New(""))

	immutable = map[reflect.Type]bool{
		locationType: true, regexpType: true, sentinelType: true,
		reflect.TypeFor[*strings.Replacer](): true,
		reflect.TypeOf(timeType):             true,
	}
)

// planner holds the types that one call of TypeOf is building, which may refer to each other.
type planner map[reflect.Type]*Type

func (p planner) plan(r reflect.Type) *Type {
	if known, ok := types.Load(r); ok {
		return known.(*Type)
	}
	if t := p[r]; t != nil {
		return t
	}
	t := &Type{Reflect: r, Size: r.Size(), kind: kindOf(r)}
	p[r] = t
	switch {
	case t.kind == kindRefused && r == fileType:
		t.refusal = "a file"
	case t.kind == kindRefused && r.Kind() == reflect.Pointer:
		t.refusal = "a pointer to C memory"
	case t.kind == kindRefused:
		t.refusal = "a channel"
	case t.kind == kindMap:
		t.mapKey, t.elem = p.plan(r.Key()), p.plan(r.Elem())
		t.plainMap = plainMapFor(r)
	case t.kind == kindSlice, t.kind == kindPointer, r.Kind() == reflect.Array:
		t.elem = p.plan(r.Elem())
	case r.Kind() == reflect.Struct && (t.kind == kindStruct || t.kind == kindFlat):
		p.planFields(t)
	}
	return t
}

func (p planner) planFields(t *Type) {
	r := t.Reflect
	t.fields = make([]Field, r.NumField())
	for i := range t.fields {
		f := r.Field(i)
		field := Field{Name: f.Name, Offset: f.Offset}
		switch tag := f.Tag.Get("ferro"); {
		case tag == "driver" && f.Type.Kind() == reflect.UnsafePointer:
			field.Type = special(f.Type, kindRefused)
			field.refusal = "a handle that only the driver can use (sc, an RDD or a Future)"
		case r == builderType && f.Type.Kind() == reflect.Pointer:
			field.Type = special(f.Type, kindCleared) // a Builder points at itself to detect copies
		case f.Name == "atomicMessageInfo" && strings.HasSuffix(r.PkgPath(), "protobuf/internal/impl"):
			field.Type = special(f.Type, kindCleared) // a protobuf message finds its package's tables again when it is used
		case r.PkgPath() == "unique" && f.Type.Kind() == reflect.Pointer:
			field.Type = special(f.Type, kindShared)
		default:
			field.Type = p.plan(f.Type)
		}
		t.fields[i] = field
	}
	if len(t.fields) == 2 {
		switch r.Field(0).Tag.Get("ferro") {
		case "pair":
			t.Key, t.Value = &t.fields[0], &t.fields[1]
		case "option":
			t.Value, t.OK = &t.fields[0], &t.fields[1]
		}
	}
}

func special(r reflect.Type, k kind) *Type {
	t := &Type{Reflect: r, Size: r.Size(), kind: k}
	t.finish()
	return t
}

func kindOf(r reflect.Type) kind {
	switch {
	case !hasPointers(r):
		return kindFlat
	case immutable[r]:
		return kindShared
	case r == fileType, r.Kind() == reflect.Pointer && strings.HasPrefix(r.Elem().Name(), "_Ctype_"):
		return kindRefused
	}
	switch r.Kind() {
	case reflect.String:
		return kindString
	case reflect.Slice:
		return kindSlice
	case reflect.Array:
		return kindArray
	case reflect.Pointer:
		return kindPointer
	case reflect.Map:
		return kindMap
	case reflect.Interface:
		return kindInterface
	case reflect.Func:
		return kindFunc
	case reflect.Chan:
		return kindRefused
	case reflect.UnsafePointer:
		return kindShared
	}
	switch {
	case r.ConvertibleTo(timeType):
		return kindTime
	case r.ConvertibleTo(addrType):
		return kindAddr
	}
	return kindStruct
}

func hasPointers(r reflect.Type) bool {
	switch r.Kind() {
	case reflect.Array:
		return r.Len() > 0 && hasPointers(r.Elem())
	case reflect.Struct:
		for i := range r.NumField() {
			if hasPointers(r.Field(i).Type) {
				return true
			}
		}
		return false
	}
	return r.Kind() > reflect.Complex128
}

// finish derives what depends on every type that t reaches.
func (t *Type) finish() {
	t.slice = reflect.SliceOf(t.Reflect)
	t.mover = moverFor(t.Reflect)
	t.addTraits(t, map[*Type]bool{})
	t.findPointedParts()
	t.keyErr = t.addLeaves(t, 0)
}

// addTraits records in t the traits of part. A type is true in open while its own parts are being visited.
func (t *Type) addTraits(part *Type, open map[*Type]bool) {
	if part == nil || part.kind == kindFlat {
		return
	}
	if inside, seen := open[part]; seen {
		t.cyclic = t.cyclic || inside
		return
	}
	open[part] = true
	switch part.kind {
	case kindString:
		t.hasStrings = true
	case kindSlice:
		t.mutable = true
	case kindPointer, kindMap, kindFunc, kindRefused, kindCleared:
		t.mutable, t.scattered = true, true
	case kindInterface:
		t.mutable, t.scattered, t.hasStrings, t.cyclic = true, true, true, true
	case kindShared:
		t.scattered = true
	}
	t.addTraits(part.elem, open)
	t.addTraits(part.mapKey, open)
	for _, f := range part.fields {
		t.addTraits(f.Type, open)
	}
	open[part] = false
}
