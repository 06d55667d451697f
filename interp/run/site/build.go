package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/run/tier"
)

// build is one plugin that is being built, or has been.
type build struct {
	done chan struct{}
	err  error // set before done closes
}

// noBuild is what a code waits for when there is no compiler.
var noBuild = func() chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

// Want notes that an operator holds the code, so that it is built along with the next that needs it.
func (c *Declared) Want() {
	r := c.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.started == nil && c.unfit == nil && !slices.Contains(r.wanted, c) {
		r.wanted = append(r.wanted, c)
	}
}

func (c *Declared) build() <-chan struct{} {
	if _, missing := c.registry.loader.Compiles(); missing != nil {
		return noBuild
	}
	return c.registry.compile(c).done
}

// groupLocked is c with all that is worth compiling in the same plugin: the codes that operators hold, and the other
// sites of their cells.
func (r *Registry) groupLocked(c *Declared) []*Declared {
	var group []*Declared
	methods := c.key.methods
	add := func(other *Declared) {
		if other.started == nil && other.unfit == nil && other.key.methods == methods && !slices.Contains(group, other) {
			group = append(group, other)
		}
	}
	seenCells := map[*decl.Symbol]bool{} // by their first site
	for _, wanted := range append([]*Declared{c}, r.wanted[max(0, len(r.wanted)-tier.MaxWanted):]...) {
		add(wanted)
		siblings := wanted.Site.Shape.Siblings
		if wanted.key.methods != methods || seenCells[siblings[0]] {
			continue
		}
		seenCells[siblings[0]] = true
		for _, sibling := range siblings {
			if !sibling.Shape.IsOpen {
				add(r.ofLocked(sibling, methods, nil))
			}
		}
	}
	// A plugin is cached under its text, so the order must not depend on timing.
	slices.SortFunc(group, func(a, b *Declared) int {
		return cmp.Or(a.Site.ID-b.Site.ID, strings.Compare(a.key.typeScopes, b.key.typeScopes))
	})
	return group
}

// assignLocked gives a group its build.
func (r *Registry) assignLocked(group []*Declared) *build {
	started := &build{done: make(chan struct{})}
	for _, c := range group {
		c.started = started
	}
	r.wanted = slices.DeleteFunc(r.wanted, func(c *Declared) bool { return c.started != nil })
	r.meter.Reset()
	return started
}

// loadCached loads the code's plugin if it has been built before. If not, it reports whether an earlier process began
// that build and ended first. Such a script is too short ever to see the plugin, unless it waits for it once.
func (c *Declared) loadCached() (isOverdue bool) {
	r := c.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, missing := r.loader.Compiles(); c.started != nil || c.isUncached || missing != nil || c.Entry() != nil {
		return false
	}
	group := r.groupLocked(c)
	for _, member := range group {
		member.isUncached = true // or each would write out the whole group's text to learn the same
	}
	text := r.unitOf(group...)
	unit := r.loader.Cached(text)
	if unit == nil {
		return r.loader.Compiler.IsUnfinished(text)
	}
	for _, member := range group {
		member.install(unit)
	}
	close(r.assignLocked(group).done)
	return false
}

// compile starts to build c, unless that has been done.
func (r *Registry) compile(c *Declared) *build {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.started != nil {
		return c.started
	}
	group := r.groupLocked(c)
	started := r.assignLocked(group)
	r.builds.Go(func() {
		defer close(started.done)
		unit, err := r.loader.Compile(r.lifetime, r.unitOf(group...))
		started.err = err
		if err == nil {
			for _, member := range group {
				member.install(unit)
			}
		} else if _, missing := r.loader.Compiles(); missing != nil {
			r.loader.WarnIfInterpreting()
		} else if c.Entry() != nil && r.lifetime.Err() == nil {
			r.warn(staysInterpreted(err))
		}
	})
	return started
}

func staysInterpreted(why error) error {
	return fmt.Errorf("tasks stay in the interpreter, which is much slower: %w", why)
}

// Wait returns once no build is running.
func (r *Registry) Wait() { r.builds.Wait() }
