package closure

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/lower"
	"github.com/ferro/ferro/interp/run/tier"
)

// compileAfter is how long functions are interpreted before the compiler is started. Tiny jobs never start it.
const compileAfter = 30 * time.Millisecond

// Registry holds the code of one shell's sites, in whichever tier each has reached. It is safe for concurrent use.
type Registry struct {
	Table    *decl.Table
	Loader   *tier.Loader
	Variable func(id int) unsafe.Pointer // the driver's own
	Lifetime context.Context             // builds end with it
	Warn     func(error)
	Supplier Supplier // in an executor, it takes the place of Table, Loader and Variable

	mu          sync.Mutex
	codes       map[codeKey]*code
	methodSites map[string]*decl.Symbol // by function
	wanted      []*code                 // given to an operator since the last build
	interpreted atomic.Int64            // time spent so, since the last build
	builds      sync.WaitGroup
}

type codeKey struct {
	site     *decl.Symbol
	methods  *decl.Methods
	typeText string
}

// code is what runs the function values of one site.
type code struct {
	codeKey
	name, text string
	unfit      error
	variables  []*decl.Symbol // the top-level ones that it may use
	certain    []*decl.Symbol // what it uses without going through an interface
	writes     bool           // to what it has captured
	acts       bool           // on the world, so that it cannot be dropped and run again

	loading    sync.Mutex
	entry      atomic.Pointer[entry]
	build      *build    // guarded by the registry
	isUncached bool      // likewise
	shipped    *shipment // in an executor
}

// entry is a code in one tier.
type entry struct {
	unit    *tier.Unit
	run     func(captures []unsafe.Pointer, request unsafe.Pointer)
	layouts []reflect.Type // of the captures, the variables and the last parameter
}

func (e *entry) isNative() bool { return e.unit.Plugin != "" }

type build struct {
	done chan struct{}
	err  error
}

func (r *Registry) codeOf(site *decl.Symbol, methods *decl.Methods, typeText []string) *code {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.codeLocked(site, site.Shape.Methods.Later(methods), typeText)
}

func (r *Registry) codeLocked(site *decl.Symbol, methods *decl.Methods, typeText []string) *code {
	key := codeKey{site, methods, strings.Join(typeText, "\n")}
	if c := r.codes[key]; c != nil {
		return c
	}
	c := &code{
		codeKey: key, name: fmt.Sprintf("Site%d_%x", site.ID, xxh3.HashString(key.typeText)),
		unfit: lower.Unfit(r.Table, site), writes: site.Effects.WritesOutside, acts: site.Effects.Acts,
	}
	mentions := site.Shape.Text() + " " + key.typeText
	for _, capture := range site.Shape.Captures {
		mentions += " " + capture.TypeText
	}
	c.certain = r.Table.Called(site.Shape.Text())
	for _, s := range r.Table.Needed(mentions+" "+site.Shape.Signature, methods) {
		c.writes, c.acts = c.writes || s.Effects.WritesOutside, c.acts || s.Effects.Acts
		if s.Kind == decl.Variable {
			c.variables = append(c.variables, s)
		}
	}
	c.text = siteText(c.name, site.Shape, typeText, c.variables)
	if r.codes == nil {
		r.codes = map[codeKey]*code{}
	}
	r.codes[key] = c
	return c
}

// DirectUnits returns the unit of each of a cell's sites that is an operator's argument.
func (r *Registry) DirectUnits(sites []*decl.Symbol) (units []string) {
	for _, site := range sites {
		if site.Shape.IsDirect && !site.Shape.IsOpen {
			units = append(units, r.unitOf(r.codeOf(site, nil, nil)))
		}
	}
	return units
}

func (r *Registry) unitOf(codes ...*code) string {
	var text strings.Builder
	var exports []string
	for _, c := range codes {
		text.WriteString(c.text)
		exports = append(exports, "run"+c.name, "layouts"+c.name)
	}
	return r.Table.Unit(text.String(), exports, codes[0].methods)
}

func (c *code) install(unit *tier.Unit) {
	e := &entry{unit: unit, run: tier.Function[func([]unsafe.Pointer, unsafe.Pointer)](unit, "run"+c.name)}
	for _, layout := range tier.Function[func() []any](unit, "layouts"+c.name)() {
		e.layouts = append(e.layouts, reflect.TypeOf(layout).Elem())
	}
	if e.isNative() {
		c.entry.Store(e)
	} else {
		c.entry.CompareAndSwap(nil, e)
	}
}

func (r *Registry) want(c *code) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.build == nil && c.unfit == nil && !slices.Contains(r.wanted, c) {
		r.wanted = append(r.wanted, c)
	}
}

// load makes c runnable: from the cache, else in the interpreter, else by waiting for the compiler.
func (r *Registry) load(ctx context.Context, c *code) error {
	if c.unfit != nil || c.entry.Load() != nil {
		return c.unfit
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if r.takeFromCache(c) {
		r.awaitCompiler(ctx, []*node{{code: c}})
	}
	if c.entry.Load() != nil {
		return nil
	}
	unit, err := r.Loader.Interpret(r.unitOf(c))
	if unit != nil {
		c.install(unit)
	}
	if unit != nil || err != nil {
		return err
	}
	started := r.compile(c)
	select {
	case <-started.done:
		return started.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// batchLocked is c with all that is worth compiling beside it: what operators are holding, and the other sites of those
// cells.
func (r *Registry) batchLocked(c *code) []*code {
	var batch []*code
	add := func(other *code) {
		if other.build == nil && other.unfit == nil && other.methods == c.methods && !slices.Contains(batch, other) {
			batch = append(batch, other)
		}
	}
	seen := map[*decl.Symbol]bool{}
	// An older function whose job was tiny would only slow the build.
	for _, wanted := range append([]*code{c}, r.wanted[max(0, len(r.wanted)-maxWanted):]...) {
		add(wanted)
		if siblings := wanted.site.Shape.Siblings; wanted.methods == c.methods && !seen[siblings[0]] {
			seen[siblings[0]] = true
			for _, sibling := range siblings {
				if !sibling.Shape.IsOpen {
					add(r.codeLocked(sibling, c.methods, nil))
				}
			}
		}
	}
	slices.SortFunc(batch, func(a, b *code) int {
		return cmp.Or(a.site.ID-b.site.ID, strings.Compare(a.typeText, b.typeText))
	})
	return batch
}

const maxWanted = 32

func (r *Registry) assignLocked(batch []*code) *build {
	started := &build{done: make(chan struct{})}
	for _, c := range batch {
		c.build = started
	}
	r.wanted = slices.DeleteFunc(r.wanted, func(c *code) bool { return c.build != nil })
	r.interpreted.Store(0)
	return started
}

// takeFromCache also reports whether a plugin that is not there is worth waiting for.
func (r *Registry) takeFromCache(c *code) (isOverdue bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, missing := r.Loader.Compiles(); c.build != nil || c.isUncached || missing != nil || c.entry.Load() != nil {
		return false
	}
	batch := r.batchLocked(c)
	for _, member := range batch {
		member.isUncached = true // or each would write out the whole batch to learn the same
	}
	text := r.unitOf(batch...)
	unit := r.Loader.Cached(text)
	if unit == nil {
		return r.Loader.Compiler.IsUnfinished(text)
	}
	for _, member := range batch {
		member.install(unit)
	}
	close(r.assignLocked(batch).done)
	return false
}

// compile starts to build c, unless that has been done.
func (r *Registry) compile(c *code) *build {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.build != nil {
		return c.build
	}
	batch := r.batchLocked(c)
	started := r.assignLocked(batch)
	r.builds.Go(func() {
		defer close(started.done)
		unit, err := r.Loader.Compile(r.Lifetime, r.unitOf(batch...))
		if started.err = err; err == nil {
			for _, member := range batch {
				member.install(unit)
			}
		} else if c.entry.Load() != nil && r.Lifetime.Err() == nil {
			r.Warn(fmt.Errorf("tasks stay in the interpreter, which is much slower: %w", err))
		}
	})
	return started
}

// Wait returns once no build is running.
func (r *Registry) Wait() { r.builds.Wait() }
