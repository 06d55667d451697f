package site

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/lower"
	"github.com/ferro/ferro/interp/run/loop"
	"github.com/ferro/ferro/interp/run/tier"
)

// Registry makes and builds the codes of one shell. It is safe for concurrent use.
type Registry struct {
	table    *decl.Table
	loader   *tier.Loader
	lifetime context.Context
	warn     func(error)

	meter  tier.Meter
	builds sync.WaitGroup

	mu     sync.Mutex
	codes  map[key]*Declared
	wanted []*Declared // given to an operator since the last build
}

// NewRegistry makes an empty registry. Its builds end with lifetime, and warn is told of those that fail.
func NewRegistry(lifetime context.Context, table *decl.Table, loader *tier.Loader, warn func(error)) *Registry {
	return &Registry{table: table, loader: loader, lifetime: lifetime, warn: warn, codes: map[key]*Declared{}}
}

// key tells apart the codes of one site. Its types may have gained methods, and it may lie in a generic function.
type key struct {
	site       *decl.Symbol
	methods    *decl.Methods
	typeScopes string
}

// Declared is a Code on the driver, which has its declarations.
type Declared struct {
	Code
	Site *decl.Symbol
	// Reaches lists the declarations that the code may use, with the methods that only an interface could call.
	Reaches []*decl.Symbol

	key      key
	registry *Registry
	text     string
	uses     decl.Dependencies
	unfit    error // why it cannot run in a task

	loading sync.Mutex

	// These are guarded by the registry's mutex.
	started    *build
	isUncached bool
}

// Of returns the code of a site. Methods is as of the cell that made the function value, and may be nil.
// TypeScopes numbers the decl.TypeScope symbols of a site in a generic function.
func (r *Registry) Of(site *decl.Symbol, methods *decl.Methods, typeScopes []int) *Declared {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.ofLocked(site, site.Shape.Methods.Later(methods), typeScopes)
}

func (r *Registry) ofLocked(site *decl.Symbol, methods *decl.Methods, typeScopes []int) *Declared {
	k := key{site, methods, "[]"}
	if len(typeScopes) > 0 { // Every transformation and action comes here, and few functions are generic.
		k.typeScopes = fmt.Sprint(typeScopes)
	}
	if c := r.codes[k]; c != nil {
		return c
	}
	shape := site.Shape
	c := &Declared{Site: site, key: k, registry: r, unfit: lower.Unfit(site)}
	c.source, c.meter = c, &r.meter
	c.Name, c.Pos = fmt.Sprintf("Site%d_%x", site.ID, xxh3.HashString(k.typeScopes)), shape.Pos
	for _, capture := range shape.Captures {
		c.Captures = append(c.Captures, capture.Name)
	}
	c.uses = decl.Union(site.Uses, loop.Uses)
	var scopeTexts []string
	for _, id := range typeScopes {
		scope := r.table.ByID(id)
		c.uses, scopeTexts = decl.Union(c.uses, scope.Uses), append(scopeTexts, scope.TypeText)
	}
	c.Reaches = decl.Needed(c.uses, methods)
	called := decl.Called(site.Uses)
	var variables []*decl.Symbol
	for _, s := range c.Reaches {
		if s.Kind == decl.Variable {
			variables = append(variables, s)
			c.Variables = append(c.Variables, Variable{ID: s.ID, Name: s.Name, IsCertain: slices.Contains(called, s)})
		}
	}
	c.text = loop.Text(c.Name, shape, scopeTexts, variables)
	c.TextSize = len(c.text)
	r.codes[k] = c
	return c
}

// DirectUnits returns the unit of each of a cell's sites that is an operator's argument.
func (r *Registry) DirectUnits(sites []*decl.Symbol) (units []string) {
	for _, site := range sites {
		if site.Shape.IsDirect && !site.Shape.IsOpen {
			units = append(units, r.unitOf(r.Of(site, nil, nil)))
		}
	}
	return units
}

func (r *Registry) unitOf(codes ...*Declared) string {
	var text strings.Builder
	var exports []string
	var uses decl.Dependencies
	for _, c := range codes {
		text.WriteString(c.text)
		uses.Add(c.uses.Symbols...)
		uses.AddAPI(c.uses.API...)
		run, layouts := loop.Exports(c.Name)
		exports = append(exports, run, layouts)
	}
	return r.table.Unit(text.String(), uses, exports, codes[0].key.methods)
}

// Load makes the code runnable: from the cache, else in the interpreter, else by waiting for the compiler.
func (c *Declared) Load(ctx context.Context) error {
	if c.unfit != nil || c.Entry() != nil {
		return c.unfit
	}
	c.loadPrebuilt()
	if isOverdue := c.loadCached(); isOverdue {
		Codes{&c.Code}.AwaitBuild(ctx)
	}
	if err := c.interpret(); c.Entry() != nil || err != nil {
		return err
	}
	started := c.registry.compile(c)
	select {
	case <-started.done:
		if _, missing := c.registry.loader.Compiles(); missing != nil && c.registry.loader.Mode == tier.Auto {
			return c.interpret() // The build has shown that there is no compiler after all.
		}
		return started.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// interpret leaves the code without an entry if it needs the compiler.
func (c *Declared) interpret() error {
	c.loading.Lock()
	defer c.loading.Unlock()
	if c.Entry() != nil {
		return nil
	}
	unit, err := c.registry.loader.Interpret(c.registry.unitOf(c))
	if unit != nil {
		c.install(unit)
	}
	return err
}
