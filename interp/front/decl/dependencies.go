package decl

import "slices"

// Dependencies lists what some text refers to. Package lower fills it in as it writes the text.
type Dependencies struct {
	Symbols []*Symbol // one may be listed more than once
	API     []string  // names that package api declares or imports
}

// Add adds symbols.
func (d *Dependencies) Add(symbols ...*Symbol) { d.Symbols = append(d.Symbols, symbols...) }

// AddAPI adds the names of the API that are new.
func (d *Dependencies) AddAPI(names ...string) {
	for _, name := range names {
		if !slices.Contains(d.API, name) {
			d.API = append(d.API, name)
		}
	}
}

// Union lists what any of the lists has.
func Union(lists ...Dependencies) (all Dependencies) {
	for _, list := range lists {
		all.Add(list.Symbols...)
		all.AddAPI(list.API...)
	}
	return all
}

// Reach returns the roots and every symbol that can be reached from them through next, in order of declaration.
func Reach(roots []*Symbol, next func(*Symbol) []*Symbol) []*Symbol {
	seen := map[*Symbol]bool{}
	var reached []*Symbol
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s] = true
			reached = append(reached, s)
			queue = append(queue, next(s)...)
		}
	}
	slices.SortFunc(reached, func(a, b *Symbol) int { return a.ID - b.ID })
	return reached
}

// Needed lists what a unit must declare for some text: all that the text leads to, and the methods of those types.
func Needed(uses Dependencies, methods *Methods) []*Symbol {
	return Reach(uses.Symbols, func(s *Symbol) []*Symbol { return slices.Concat(s.Uses.Symbols, methods.Of(s)) })
}

// Called is Needed without the methods that only an interface could call.
func Called(uses Dependencies) []*Symbol {
	return Reach(uses.Symbols, func(s *Symbol) []*Symbol { return s.Uses.Symbols })
}
