package tier

import (
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// Origin is what another process needs to load a unit as this one has, and to find its types.
type Origin struct {
	Key  string // names the text and the tier
	Text string

	Types   map[string]reflect.Type // if it is interpreted
	Exposed map[reflect.Type]bool   // those whose methods it provides

	Plugin string  // if it is compiled, its file
	Code   uintptr // and an address in that
}

var watcher atomic.Pointer[func(Origin)]

// Watch has f told of each unit that this process loads from now on, before any of its code runs.
func Watch(f func(Origin)) { watcher.Store(&f) }

func announce(unit *Unit, origin Origin) *Unit {
	if f := watcher.Load(); f != nil {
		origin.Key = fmt.Sprintf("%x-%t", xxh3.HashString128(origin.Text).Bytes(), origin.Plugin != "")
		unit.Key = origin.Key
		(*f)(origin)
	}
	return unit
}
