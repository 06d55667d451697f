package interp

import "github.com/ferro/ferro/interp/front/decl"

// Imports maps the names of the packages that cells have imported to their paths.
func (s *Session) Imports() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	paths := map[string]string{}
	for name, symbol := range s.scope.Names {
		if symbol.Kind == decl.Import {
			paths[name] = symbol.Path
		}
	}
	return paths
}
