package site

import "github.com/ferro/ferro/interp/front/decl"

// What a build holds depends on what has run before it. A plugin that is built ahead of the run cannot know that, so it
// holds the sites of exactly one cell.

// cellCodesLocked returns the codes of a cell's sites, but for those that wait for type arguments or cannot run in
// tasks.
func (r *Registry) cellCodesLocked(sites []*decl.Symbol, methods *decl.Methods) (codes []*Declared) {
	for _, site := range sites {
		if site.Shape.IsOpen {
			continue
		}
		if c := r.ofLocked(site, site.Shape.Methods.Later(methods), nil); c.unfit == nil {
			codes = append(codes, c)
		}
	}
	return codes
}

// CellUnit returns the unit to build ahead for a cell's sites, as a cell with these methods uses them. It may be "".
func (r *Registry) CellUnit(sites []*decl.Symbol, methods *decl.Methods) string {
	if len(sites) == 0 {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if codes := r.cellCodesLocked(sites[0].Shape.Siblings, methods); len(codes) > 0 {
		return r.unitOf(codes...)
	}
	return ""
}

// loadPrebuilt installs the plugin that was built ahead for the code's cell, if there is one.
func (c *Declared) loadPrebuilt() {
	r := c.registry
	if len(r.loader.Prebuilt) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	codes := r.cellCodesLocked(c.Site.Shape.Siblings, c.key.methods)
	if len(codes) == 0 {
		return
	}
	if unit := r.loader.LoadPrebuilt(r.unitOf(codes...)); unit != nil {
		for _, member := range codes {
			member.install(unit)
		}
		close(r.assignLocked(codes).done)
	}
}
