package batch

import (
	"strings"
	"sync/atomic"
)

// Directory lets each process of a cluster decode the types that the others have stored inside interfaces.
type Directory interface {
	// Publish is told of a type before any data names it. It must not block or encode elements.
	Publish(name string, t *Type)
	// Find returns a type that another process has published.
	Find(name string) (*Type, error)
}

var directory atomic.Pointer[Directory]

// SetDirectory sets the Directory of the whole process.
func SetDirectory(d Directory) {
	registerBasics() // every process has these
	directory.Store(&d)
}

// Registered returns the type that this process knows by a name, or nil.
func Registered(name string) *Type {
	registerBasics()
	registry.RLock()
	defer registry.RUnlock()
	return registry.types[name]
}

func findElsewhere(name string) *Type {
	d := directory.Load()
	if d == nil {
		return nil
	}
	t, err := (*d).Find(name)
	if err != nil {
		panic(codecFailure{err})
	}
	if t != nil {
		registry.Lock()
		defer registry.Unlock()
		registry.types[strings.Clone(name)] = t
	}
	return t
}
