package tier

import (
	"fmt"
	"reflect"
	"sync"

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

// origins lists the units that this process has loaded. A driver may connect to a cluster long after it has loaded
// some.
var origins struct {
	sync.Mutex
	loaded   []Origin
	watchers []func(Origin)
}

// Watch has f told of each unit that this process has loaded, and of each later one before any of its code runs.
func Watch(f func(Origin)) {
	origins.Lock()
	defer origins.Unlock()
	for _, origin := range origins.loaded {
		f(origin)
	}
	origins.watchers = append(origins.watchers, f)
}

// announce gives a unit its key, and tells the watchers.
func announce(unit *Unit, origin Origin) *Unit {
	origin.Key = fmt.Sprintf("%s-%t", hashOf(origin.Text), origin.Plugin != nil)
	unit.Key = origin.Key
	origins.Lock()
	defer origins.Unlock()
	origins.loaded = append(origins.loaded, origin)
	for _, watcher := range origins.watchers {
		watcher(origin)
	}
	return unit
}

func hashOf(text string) string { return fmt.Sprintf("%x", xxh3.HashString128(text).Bytes()) }
