package remote

import (
	"reflect"
	"slices"
	"sync"

	"github.com/ferro/ferro/interp/internal/goruntime"
	"github.com/ferro/ferro/interp/run/tier"
)

// units keeps the units that this process has loaded, and finds the unit that declares each of the user's types.
type units struct {
	mu     sync.RWMutex
	byKey  map[string]*tier.Origin
	forged map[reflect.Type]provenance

	sections []uintptr               // Where the types of the binary and of each plugin start, in ascending order.
	plugins  map[uintptr]pluginTypes // By the start of their section.
}

// provenance is a unit, and the key of a type in it if it is interpreted.
type provenance struct{ unit, name string }

// pluginTypes is the section of a plugin that holds its types.
type pluginTypes struct {
	unit string
	end  uintptr // No type of the plugin lies past this address.
}

func watchUnits() *units {
	u := &units{
		byKey: map[string]*tier.Origin{}, forged: map[reflect.Type]provenance{}, plugins: map[uintptr]pluginTypes{},
	}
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
		u.sections = goruntime.TypeSections()
		following, _ := slices.BinarySearch(u.sections, origin.Code) // A plugin's types follow its code.
		start := u.sections[following]
		u.plugins[start] = pluginTypes{origin.Key, start + uintptr(len(origin.Plugin))}
	}
}

// servesBetter reports whether unit is a better source of t than other. A unit that has the type's methods is better,
// and after that a shorter one, which loads faster.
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

// sourceOf finds the unit that declares t. It reports false for a type of the binary itself, or one that package
// reflect has made.
func (u *units) sourceOf(t reflect.Type) (found provenance, ok bool) {
	u.mu.RLock()
	defer u.mu.RUnlock()
	found, ok = u.forged[t]
	if ok {
		return found, true
	}
	address := uintptr(goruntime.DescriptorOf(t))
	following, _ := slices.BinarySearch(u.sections, address+1)
	if following == 0 {
		return provenance{}, false
	}
	section, ok := u.plugins[u.sections[following-1]]
	return provenance{unit: section.unit}, ok && address < section.end
}
