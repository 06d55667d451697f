package closure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/wire"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/internal/goruntime"
	"github.com/ferro/ferro/interp/run/tier"
)

// An executor runs each code in the tier that the driver has it in, so that the two agree on what types are.
// When it has interpreted for long enough it asks the driver to compile, as a local task would.

// Supplier gets an executor the units that its driver has loaded.
type Supplier interface {
	// Load returns the unit of that key.
	Load(ctx context.Context, key string) (*tier.Unit, error)
	// Compile has the driver call Shipper.Compile, and returns what that does.
	Compile(ctx context.Context, number int) (key string, err error)
}

// Shipper writes a driver's closures. The zero value is ready, and it is safe for concurrent use.
type Shipper struct {
	mu      sync.Mutex
	numbers map[*code]int
	codes   []registeredCode
}

type registeredCode struct {
	*code
	registry *Registry
}

// manifest is what an executor needs of a code, besides its unit.
type manifest struct {
	number    int
	name      string
	writes    bool
	shape     decl.Shape // only its position and the names of its captures
	variables []namedVariable
}

type namedVariable struct {
	id      int
	name    string
	certain bool
}

// shipment is the part of a code that only an executor has.
type shipment struct {
	number   int
	asked    sync.Once
	answered chan struct{}
	failed   string // the key of a plugin that could not be had; guarded by the code's loading
}

// Encode writes a closure that this package made.
func (s *Shipper) Encode(e *wire.Encoder, given kernel.Closure) {
	c, ok := given.(*closure)
	if !ok {
		wire.Fail(fmt.Errorf("a function of type %T cannot be sent to an executor", given))
	}
	e.Once(c, func() {
		e.Bool(c.writes)
		e.Bool(c.leavesNoTrace)
		e.Bool(c.effects.SharesOutside)
		wire.Put(e, c.effects.Arguments)
		e.Int(len(c.snapshot.nodes))
		for _, n := range c.snapshot.nodes {
			e.Once(n.relay, func() { s.encodeCode(e, c.registry, n.code) })
		}
		sent := map[int]bool{}
		var variables []wire.Variable
		for _, n := range c.snapshot.nodes {
			layouts, captures := n.code.entry.Load().layouts, n.relay.Value.captures
			for i, address := range captures {
				variables = append(variables, wire.Variable{Type: layouts[i], Address: address})
			}
			for i, v := range n.code.variables {
				if address := c.snapshot.lookup(v.ID); e.Bool(address != nil && !sent[v.ID]) {
					sent[v.ID] = true
					variables = append(variables, wire.Variable{Type: layouts[len(captures)+i], Address: address})
				}
			}
		}
		e.Variables(variables)
	})
}

func (s *Shipper) encodeCode(e *wire.Encoder, r *Registry, c *code) {
	e.Shared(unsafe.Pointer(c), func(e *wire.Encoder) {
		m := manifest{number: s.number(r, c), name: c.name, writes: c.writes, shape: decl.Shape{Pos: c.site.Shape.Pos}}
		for _, capture := range c.site.Shape.Captures {
			m.shape.Captures = append(m.shape.Captures, decl.Capture{Name: capture.Name})
		}
		for _, v := range c.variables {
			m.variables = append(m.variables, namedVariable{v.ID, v.Name, slices.Contains(c.certain, v)})
		}
		wire.Put(e, m)
	})
	e.Text(c.entry.Load().unit.Key)
}

func (s *Shipper) number(r *Registry, c *code) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, known := s.numbers[c]; !known {
		if s.numbers == nil {
			s.numbers = map[*code]int{}
		}
		s.numbers[c], s.codes = len(s.codes), append(s.codes, registeredCode{c, r})
	}
	return s.numbers[c]
}

// Compile builds a code that was sent, and returns the key of its plugin, or nothing if it stays in the interpreter.
func (s *Shipper) Compile(ctx context.Context, number int) (key string, err error) {
	s.mu.Lock()
	codes := s.codes
	s.mu.Unlock()
	if number < 0 || number >= len(codes) {
		return "", errors.New("the driver has sent no such function")
	}
	c := codes[number]
	if _, missing := c.registry.Loader.Compiles(); missing != nil {
		return "", nil
	}
	select {
	case <-c.registry.compile(c.code).done: // it warns of a failure
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	if best := c.entry.Load(); best.isNative() {
		return best.unit.Key, nil
	}
	return "", nil
}

// EncodeFunction writes a func value that the closure being written has captured.
func EncodeFunction(e *wire.Encoder, value unsafe.Pointer) {
	e.Once(goruntime.AsRelay[description](value), func() {
		wire.Fail(errors.New("only a task's own function can take a function with it"))
	})
}

// DecodeFunction reads what EncodeFunction wrote.
func DecodeFunction(d *wire.Decoder) unsafe.Pointer {
	return unsafe.Pointer(wire.Once(d, func(*relay) {}))
}

// Decode reads, in an executor, what Shipper.Encode wrote.
func (r *Registry) Decode(d *wire.Decoder) kernel.Closure {
	return wire.Once(d, func(c *closure) {
		c.registry, c.snapshot = r, &instance{}
		c.writes, c.leavesNoTrace, c.effects.SharesOutside, c.effects.Arguments = d.Bool(),
			d.Bool(), d.Bool(), wire.Get[[]kernel.Access](d)
		for range d.Int() {
			made := wire.Once(d, func(made *relay) { *made = *goruntime.NewRelay(nil, description{code: r.decodeCode(d)}) })
			c.snapshot.nodes = append(c.snapshot.nodes, &node{code: made.Value.code, relay: made})
		}
		var sent []bool
		for _, n := range c.snapshot.nodes {
			for range n.code.variables {
				sent = append(sent, d.Bool())
			}
		}
		for _, n := range c.snapshot.nodes {
			layouts, captures := n.code.entry.Load().layouts, make([]unsafe.Pointer, len(n.code.site.Shape.Captures))
			for i := range captures {
				captures[i] = d.Variable(layouts[i])
			}
			n.relay.Value.captures = captures
			for i, v := range n.code.variables {
				if sent[i] {
					c.snapshot.variables = append(c.snapshot.variables, variable{v.ID, d.Variable(layouts[len(captures)+i])})
				}
			}
			sent = sent[len(n.code.variables):]
		}
	})
}

func (r *Registry) decodeCode(d *wire.Decoder) *code {
	c := wire.Shared(d, func(d *wire.Decoder) *code {
		m := wire.Get[manifest](d)
		c := &code{
			codeKey: codeKey{site: &decl.Symbol{Shape: &m.shape}}, name: m.name, writes: m.writes,
			shipped: &shipment{number: m.number, answered: make(chan struct{})},
		}
		for _, v := range m.variables {
			symbol := &decl.Symbol{ID: v.id, Name: v.name}
			if c.variables = append(c.variables, symbol); v.certain {
				c.certain = append(c.certain, symbol)
			}
		}
		return c
	})
	wire.Fail(r.supply(d.Context(), c, d.Text()))
	return c
}

// supply moves c to the unit of that key, unless it is compiled already. It fails only if c is left with no unit.
func (r *Registry) supply(ctx context.Context, c *code, key string) error {
	c.loading.Lock()
	defer c.loading.Unlock()
	current := c.entry.Load()
	if current != nil && (current.isNative() || key == current.unit.Key || key == c.shipped.failed) {
		return nil
	}
	unit, err := r.Supplier.Load(ctx, key)
	switch {
	case err == nil:
		c.install(unit)
	case current == nil || ctx.Err() != nil:
		return err
	default:
		c.shipped.failed = key
		r.Warn(fmt.Errorf("tasks stay in the interpreter, which is much slower: %w", err))
	}
	return nil
}

func (r *Registry) askForPlugins(nodes []*node) (answered []<-chan struct{}) {
	r.interpreted.Store(0)
	for _, n := range nodes {
		answered = append(answered, n.code.shipped.answered)
		n.code.shipped.asked.Do(func() {
			go func() {
				defer close(n.code.shipped.answered)
				// An error here means that the driver is gone.
				if key, _ := r.Supplier.Compile(r.Lifetime, n.code.shipped.number); key != "" {
					_ = r.supply(r.Lifetime, n.code, key)
				}
			}()
		})
	}
	return answered
}

// variableName is the name of a top-level variable, which an executor knows only if the function's code mentions it.
func (r *runner) variableName(id int) string {
	if table := r.registry.Table; table != nil {
		return table.ByID(id).Name
	}
	for _, n := range r.instance.nodes {
		for _, v := range n.code.variables {
			if v.ID == id {
				return v.Name
			}
		}
	}
	return "of the shell"
}
