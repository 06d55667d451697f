// Package closure turns the function values that reach an operator into kernels.
//
// Every function value that the user's code makes is a relay: it jumps to the real function, and also names the site
// that made it and the addresses of its free variables. The life of such a value has three steps.
//
//  1. An action copies those variables into a snapshot, following the function values in them (snapshot.go). All
//     functions of the action go into one snapshot, so what they share in the driver they share there.
//  2. The snapshot falls into regions, which no pointer leads between. Each closure says what it may do to each region
//     (uses.go), and from that the engine finds the regions that some function of a task may write to.
//  3. A task copies those regions, once for all its functions, and reads the rest in place (task.go). A runner then
//     calls the site's own loop on batches (runner.go), in whichever tier that has reached (pacing.go).
//
// Nothing writes to a snapshot once its action has been captured. Tasks never call the driver's own function values.
package closure

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/run/loop"
	"github.com/ferro/ferro/interp/run/site"
	"github.com/ferro/ferro/interp/run/tier"
)

// closure is a function with all that it can reach in a snapshot.
type closure struct {
	nodes    []*node // the function itself is first, and the rest are function values in its variables
	codes    site.Codes
	topLevel []namedVariable
	facts

	uses       map[*variable]kernel.Use // without their regions, which merge until the action has been captured
	broadcasts *kernel.Use              // nil if it uses none

	pacer   tier.Pacer
	analyze func() kernel.Facts // only in the driver
}

// facts is what is known of a closure as a whole.
type facts struct {
	arguments []kernel.Access
	// isPure is set if it neither acts on the world nor writes to what it has captured.
	isPure bool
}

// variable is a copy of one of the driver's variables, top-level or local.
type variable struct {
	layout  reflect.Type
	address unsafe.Pointer
	region  *region
	// wholes is shared by all variables of a snapshot. It lists the memory that they reach in more than one way.
	wholes *batch.Wholes

	isAliased bool // it has memory in common with another variable
	mayChange bool // a function of the action may write to it, or hand it to one that does
}

// namedVariable is a top-level variable, with the number that code asks for it by.
type namedVariable struct {
	id int
	*variable
}

// node is a copy of a function value.
type node struct {
	code      *site.Code
	relay     *relay
	variables []*variable      // what it has captured, in the snapshot
	captures  []unsafe.Pointer // their addresses, or those of a task's copies of them

	mu     sync.Mutex
	target atomic.Pointer[site.Entry] // that the relay leads to
}

func newNode(code *site.Code) *node {
	n := &node{code: code}
	n.relay = newRelay(description{node: n})
	return n
}

// capture gives the node its variables.
func (n *node) capture(variables []*variable, address func(*variable) unsafe.Pointer) {
	n.variables = variables
	for _, v := range variables {
		n.captures = append(n.captures, address(v))
	}
}

func inSnapshot(v *variable) unsafe.Pointer { return v.address }

// refresh leads the relay to the best tier that its code has reached, and reports whether that is the compiler's.
// Both tiers work on the same variables.
func (n *node) refresh() (isNative bool) {
	if best := n.code.Entry(); best == n.target.Load() {
		return best.IsNative()
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	best := n.code.Entry()
	var function unsafe.Pointer
	best.Run(n.captures, &loop.Request{Kind: loop.GiveFunction, Out: unsafe.Pointer(&function)})
	atomic.StorePointer(&n.relay.Target, function)
	n.target.Store(best)
	return best.IsNative()
}

func (c *closure) add(n *node) {
	c.nodes, c.codes = append(c.nodes, n), append(c.codes, n.code)
}

// lookup returns the top-level variable of that number, or nil.
func (c *closure) lookup(id int) *variable {
	if i := slices.IndexFunc(c.topLevel, func(v namedVariable) bool { return v.id == id }); i >= 0 {
		return c.topLevel[i].variable
	}
	return nil
}

// Access implements kernel.Closure.
func (c *closure) Access(i int) kernel.Access {
	if i >= len(c.arguments) {
		return kernel.Writes
	}
	return c.arguments[i]
}

// Uses implements kernel.Closure.
func (c *closure) Uses() (uses []kernel.Use) {
	if len(c.uses) == 0 && c.broadcasts == nil {
		return nil
	}
	byRegion := map[kernel.Region]kernel.Use{}
	for v, use := range c.uses {
		known := byRegion[v.region.id]
		byRegion[v.region.id] = kernel.Use{
			Region: v.region.id, Writes: known.Writes || use.Writes, Overwrites: known.Overwrites || use.Overwrites,
			Escapes: known.Escapes || use.Escapes,
		}
	}
	if c.broadcasts != nil {
		uses = append(uses, *c.broadcasts)
	}
	return slices.AppendSeq(uses, maps.Values(byRegion))
}
