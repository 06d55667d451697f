package decl

import (
	"maps"
	"slices"
)

// Scope is what the names at the prompt mean now.
type Scope struct {
	Names   map[string]*Symbol
	Methods *Methods
}

// NewScope makes an empty scope.
func NewScope() *Scope { return &Scope{Names: map[string]*Symbol{}, Methods: &Methods{}} }

// Methods is an immutable snapshot of the methods that have been declared, by receiver type.
type Methods struct {
	byType map[*Symbol][]*Symbol
	latest int
}

// With returns m and some more methods.
func (m *Methods) With(added []*Symbol) *Methods {
	if len(added) == 0 {
		return m
	}
	next := &Methods{byType: map[*Symbol][]*Symbol{}}
	maps.Copy(next.byType, m.byType)
	for _, method := range added {
		next.byType[method.Receiver] = append(slices.Clip(next.byType[method.Receiver]), method)
		next.latest = max(next.latest, method.ID)
	}
	return next
}

// Of lists a type's methods, those that were declared again included.
func (m *Methods) Of(t *Symbol) []*Symbol { return m.byType[t] }

// Named lists the methods that have one of the names. If T.m has been declared several times, even on different types
// named T, only the latest is listed.
func (m *Methods) Named(names []string) []*Symbol {
	latest := map[[2]string]*Symbol{}
	for receiver, methods := range m.byType {
		for _, method := range methods {
			if key := [2]string{receiver.Name, method.Name}; slices.Contains(names, method.Name) &&
				(latest[key] == nil || latest[key].ID < method.ID) {
				latest[key] = method
			}
		}
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b *Symbol) int { return a.ID - b.ID })
}

// IsCurrent reports whether no later method has taken the name of this one.
func (m *Methods) IsCurrent(method *Symbol) bool {
	return !slices.ContainsFunc(m.byType[method.Receiver], func(other *Symbol) bool {
		return other.Name == method.Name && other.ID > method.ID
	})
}

// Later returns whichever of m and other came later. other may be nil.
func (m *Methods) Later(other *Methods) *Methods {
	if other != nil && other.latest > m.latest {
		return other
	}
	return m
}
