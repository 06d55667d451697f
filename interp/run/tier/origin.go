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

	Plugin []byte  // if it is compiled, the content of its file
	Code   uintptr // and an address in that
}

var watcher atomic.Pointer[func(Origin)]

// Watch has f told of each unit that this process loads from now on, before any of its code runs.
func Watch(f func(Origin)) { watcher.Store(&f) }

func announce(unit *Unit, origin Origin) *Unit {
	if f := watcher.Load(); f != nil {
		origin.Key = fmt.Sprintf("%s-%t", hashOf(origin.Text), origin.Plugin != nil)
		unit.Key = origin.Key
		(*f)(origin)
	}
	return unit
}

func hashOf(text string) string { return fmt.Sprintf("%x", xxh3.HashString128(text).Bytes()) }
