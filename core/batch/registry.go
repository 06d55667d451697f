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
	// Object files hold this name, so it must stay what the first release made.
	name := fmt.Sprintf("%s %x", t, xxh3.HashString(plan.LayoutWithoutX()))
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
