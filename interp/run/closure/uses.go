package closure

import (
	"slices"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/run/site"
)

// Package effects summarises one function at a time, and cannot see through a func value or an interface. Here the
// functions that a closure can call that way are known: those in its variables, and the methods of its types.

// usage adds up what the functions of one closure do with its variables.
type usage struct {
	*reach
	snapshot *snapshot

	found      map[*variable]decl.Use
	broadcasts *variable // stands for all broadcasts
	dynamic    *variable // stands for the memory that calls through func values and interfaces are given or return
	// exposed lists the variables that may be part of that memory.
	exposed []*variable
	acts    bool
}

// noteUses gives a closure its uses and facts, and merges the regions that it may connect.
func (s *snapshot) noteUses(r *reach) {
	u := &usage{reach: r, snapshot: s, found: map[*variable]decl.Use{}, broadcasts: &variable{}, dynamic: &variable{}}
	for i, f := range r.functions {
		isOwn := i == 0
		u.addEffects(&f.declared.Site.Effects, f, isOwn)
		if isOwn && r.isRecursive {
			u.addEffects(&f.declared.Site.Effects, f, false)
		}
		u.noteWrites(f)
		for _, symbol := range f.declared.Reaches {
			u.addEffects(&symbol.Effects, nil, false)
		}
	}
	u.resolveDynamic()

	r.uses, r.isPure = map[*variable]kernel.Use{}, !u.acts
	for v, use := range u.found {
		summary := kernel.Use{Writes: use.Writes, Overwrites: use.Overwrites, Escapes: use.Escapes}
		switch {
		case v == u.dynamic || v == u.broadcasts && !use.Reads:
			continue
		case v == u.broadcasts:
			summary.Region = kernel.Broadcasts
			r.broadcasts = &summary
			s.changesBroadcasts = s.changesBroadcasts || use.Writes || use.Escapes
		default:
			r.uses[v] = summary
			v.mayChange = v.mayChange || use.Writes || use.Escapes
			s.read[v] = s.read[v] || use.Reads
		}
		r.isPure = r.isPure && !use.Writes
	}
	for _, parameter := range r.functions[0].declared.Site.Effects.Parameters {
		r.arguments = append(r.arguments, parameter.Access())
	}
}

// addEffects adds the summary of a site, whose function value is f, or that of a declaration.
// What escapes from the closure's own function goes to the engine. What escapes from any other goes to its caller.
func (u *usage) addEffects(effects *decl.Effects, f *copiedFunction, isOwn bool) {
	var aliased []*variable
	add := func(v *variable, use decl.Use) {
		if use.Escapes && !isOwn {
			u.exposed = append(u.exposed, v)
			use.Escapes = false
		}
		if use.Aliased && use.Writes { // without a write, the two are only mixed in local variables
			aliased = append(aliased, v)
		}
		u.found[v] = u.found[v].With(u.resolveCall(v, use))
	}
	if effects.Broadcasts != (decl.Use{}) {
		add(u.broadcasts, effects.Broadcasts)
	}
	if effects.Dynamic != (decl.Use{}) {
		add(u.dynamic, effects.Dynamic)
	}
	for i, use := range effects.Captures {
		add(f.variables[i], use)
	}
	for symbol, use := range effects.Variables {
		if v := u.lookup(symbol.ID); v != nil {
			add(v, use)
		}
	}
	if slices.Contains(aliased, u.dynamic) {
		u.exposed = append(u.exposed, aliased...)
	}
	u.connect(aliased)
	u.acts = u.acts || effects.Acts
}

// resolveDynamic takes what is done to the dynamic memory as done to every variable that may be part of it.
func (u *usage) resolveDynamic() {
	use := u.found[u.dynamic]
	use.Reads = false
	for _, v := range u.exposed {
		u.found[v] = u.found[v].With(use)
	}
	if use.Aliased && use.Writes {
		u.connect(u.exposed)
	}
}

// connect notes that some variables may come to point into each other.
func (u *usage) connect(variables []*variable) {
	var first *variable
	for _, v := range variables {
		switch {
		case v == u.dynamic || v == u.broadcasts: // they have no region to merge
		case first == nil:
			first = v
		default:
			merge(first, v)
		}
	}
}

// useOfTopLevel adds up what a code's declarations do with a variable.
func useOfTopLevel(code *site.Declared, v *decl.Symbol) decl.Use {
	use := code.Site.Effects.Variables[v]
	for _, symbol := range code.Reaches {
		use = use.With(symbol.Effects.Variables[v])
	}
	return use
}
