package remote

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/interp/run/tier"
)

// units is what this process has loaded, and which of that each of users' types comes from.
type units struct {
	mu      sync.RWMutex
	byKey   map[string]*tier.Origin
	forged  map[reflect.Type]provenance
	plugins []pluginRange
}

// provenance is a unit, and the key of a type in it if it is interpreted.
type provenance struct{ unit, name string }

// pluginRange is the addresses at which a plugin's types may lie.
type pluginRange struct {
	unit     string
	from, to uintptr
}

func watchUnits() *units {
	u := &units{byKey: map[string]*tier.Origin{}, forged: map[reflect.Type]provenance{}}
	tier.Watch(u.add)
	return u
}

func (u *units) add(origin tier.Origin) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.byKey[origin.Key] = &origin
	for name, t := range origin.Types {
		if known, ok := u.forged[t]; !ok || servesBetter(&origin, u.byKey[known.unit], t) {
			u.forged[t] = provenance{origin.Key, name}
		}
	}
	if origin.Plugin != nil {
		from := typesAfter(origin.Code)
		u.plugins = append(u.plugins, pluginRange{origin.Key, from, from + uintptr(len(origin.Plugin))})
	}
}

// servesBetter prefers a unit that provides the type's methods, and then the one that loads faster.
func servesBetter(unit, other *tier.Origin, t reflect.Type) bool {
	if unit.Exposed[t] != other.Exposed[t] {
		return unit.Exposed[t]
	}
	return len(unit.Text) < len(other.Text)
}

func (u *units) get(key string) *tier.Origin {
	u.mu.RLock()
	defer u.mu.RUnlock()
	return u.byKey[key]
}

// sourceOf reports false for a type of the binary itself, or one that package reflect has made.
func (u *units) sourceOf(t reflect.Type) (found provenance, ok bool) {
	u.mu.RLock()
	defer u.mu.RUnlock()
	if found, ok = u.forged[t]; ok {
		return found, true
	}
	address := uintptr(descriptorOf(t))
	start := typesBefore(address)
	for _, p := range u.plugins {
		if p.from == start && address < p.to {
			return provenance{unit: p.unit}, true
		}
	}
	return provenance{}, false
}

// descriptor is how the runtime's description of a type starts.
type descriptor struct {
	_, _ uintptr
	hash uint32 // of the name that the type has in the unit's text, which unlike its printed name is unique
}

func descriptorOf(t reflect.Type) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(&t))[1] }

func hashOf(t reflect.Type) int { return int((*descriptor)(descriptorOf(t)).hash) }

// typesAfter is where the types start of the module that has code at that address: they follow its code.
func typesAfter(code uintptr) (nearest uintptr) {
	sections, _ := typelinks()
	for _, section := range sections {
		if start := uintptr(section); start > code && (nearest == 0 || start < nearest) {
			nearest = start
		}
	}
	return nearest
}

// typesBefore is the last address, up to the given one, at which some module's types start.
func typesBefore(address uintptr) (nearest uintptr) {
	sections, _ := typelinks()
	for _, section := range sections {
		if start := uintptr(section); start <= address {
			nearest = max(nearest, start)
		}
	}
	return nearest
}

// The Go team has promised to keep this reachable: go.dev/issue/67401.
//
//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)
