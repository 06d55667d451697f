package batch

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

// registry names the types that are met inside interfaces.
var registry struct {
	sync.RWMutex
	names map[reflect.Type]string
	types map[string]*Type
}

// Register lets this process decode values of t inside interfaces, and returns the name that they are stored under.
// Encoding registers a type by itself, and the basic types are always known.
func Register(t reflect.Type) string {
	registry.RLock()
	name, known := registry.names[t]
	registry.RUnlock()
	if known {
		return name
	}
	registerBasics()
	return register(t)
}

func register(t reflect.Type) string {
	plan := TypeOf(t)
	name := fmt.Sprintf("%s %x", t, xxh3.HashString(plan.Layout()))
	registry.Lock()
	defer registry.Unlock()
	if registry.names == nil {
		registry.names, registry.types = map[reflect.Type]string{}, map[string]*Type{}
	}
	for registry.types[name] != nil && registry.types[name] != plan {
		name += "'" // another type of the same name and layout
	}
	if d := directory.Load(); d != nil && registry.types[name] == nil {
		(*d).Publish(name, plan)
	}
	registry.names[t], registry.types[name] = name, plan
	return name
}

var registerBasics = sync.OnceFunc(func() {
	for _, value := range []any{
		false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0),
		float32(0), 0.0, complex64(0), 0i, time.Time{}, time.Second, []any{}, map[string]any{},
	} {
		t := reflect.TypeOf(value)
		register(t)
		register(reflect.SliceOf(t))
		register(reflect.MapOf(reflect.TypeFor[string](), t))
	}
	register(addrType)
	register(sentinelType)
})

func registered(name string) *Type {
	t := Registered(name)
	if t == nil {
		t = findElsewhere(name)
	}
	if t == nil {
		typed := strings.ReplaceAll(name[:max(strings.LastIndex(name, " "), 0)], "main.", "")
		panic(codecFailure{fmt.Errorf("the data holds a %s inside an interface, "+
			"a type that this application has not stored yet: "+
			"declare it with the fields that it had, and first run sc.Parallelize([]any{*new(%[1]s)}).Repartition(1).Count()",
			typed)})
	}
	return t
}

// Layout describes t without the names of types, so that stored data can be checked against the type that reads it.
func (t *Type) Layout() string {
	var b strings.Builder
	t.describe(&b, nil)
	return b.String()
}

func (t *Type) describe(b *strings.Builder, enclosing []*Type) {
	for depth, outer := range enclosing {
		if outer == t {
			fmt.Fprintf(b, "^%d", len(enclosing)-depth)
			return
		}
	}
	enclosing = append(enclosing, t)
	switch k := t.Reflect.Kind(); {
	case t.kind == kindTime:
		b.WriteString("time.Time")
	case t.kind == kindAddr:
		b.WriteString("netip.Addr")
	case t.kind == kindShared:
		b.WriteString(t.Reflect.String())
	case k == reflect.Struct:
		b.WriteString("struct{")
		for i, f := range t.fields {
			if i > 0 {
				b.WriteString("; ")
			}
			b.WriteString(fieldName(f.Name) + " ")
			f.describe(b, enclosing)
		}
		b.WriteString("}")
	case t.elem == nil:
		b.WriteString(k.String())
	default:
		switch k {
		case reflect.Map:
			b.WriteString("map[")
			t.mapKey.describe(b, enclosing)
			b.WriteString("]")
		case reflect.Array:
			fmt.Fprintf(b, "[%d]", t.Reflect.Len())
		case reflect.Slice:
			b.WriteString("[]")
		default:
			b.WriteString("*")
		}
		t.elem.describe(b, enclosing)
	}
}

// fieldName is the same for a field in every tier: the interpreter exports a field x as Xx,
// and an embedded type's name may end in a mark that makes it unique.
func fieldName(name string) string {
	name, _, _ = strings.Cut(name, "ǂ")
	return strings.TrimLeft(name, "X")
}
