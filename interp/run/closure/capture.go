package closure

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/internal/goruntime"
	"github.com/ferro/ferro/interp/run/control"
	"github.com/ferro/ferro/interp/run/site"
)

// description is what a relay carries. The driver's own function values have the first four fields, and copies of them
// have only the last.
type description struct {
	site       int
	typeScopes []int
	methods    *decl.Methods
	captures   []unsafe.Pointer

	node *node
}

type relay = goruntime.Relay[description]

func newRelay(d description) *relay { return goruntime.NewRelay(nil, d) }

// asRelay returns nil if the func value is no relay.
func asRelay(function unsafe.Pointer) *relay { return goruntime.AsRelay[description](function) }

// Describe replaces the function value in variable with one that says where it came from. In a task it does nothing,
// since no function value of a task can reach an operator.
func Describe(variable unsafe.Pointer, site int, typeScopes []int, captures []unsafe.Pointer) {
	if scope := control.Current(); scope.Kernel == nil {
		value := (*unsafe.Pointer)(variable)
		*value = unsafe.Pointer(goruntime.NewRelay(*value, description{
			site: site, typeScopes: typeScopes, methods: scope.Methods, captures: captures,
		}))
	}
}

// Capturer makes kernel.Functions of a driver's function values. It is safe for concurrent use.
type Capturer struct {
	Table    *decl.Table
	Sites    *site.Registry
	Variable func(id int) unsafe.Pointer // the address of a top-level variable, or nil if it has none

	mu          sync.Mutex
	methodSites map[string]*decl.Symbol // by the names of their methods
}

func (c *Capturer) codeOf(original *relay) *site.Declared {
	d := &original.Value
	return c.Sites.Of(c.Table.ByID(d.site), d.methods, d.typeScopes)
}

type function struct {
	capturer *Capturer
	relay    *relay
}

// Function takes a func value that an operator was given.
func (c *Capturer) Function(value unsafe.Pointer) (kernel.Function, error) {
	if value == nil {
		return nil, errors.New("the function is nil")
	}
	described := asRelay(value)
	if described == nil {
		return nil, undescribed(value)
	}
	c.codeOf(described).Want()
	return function{c, described}, nil
}

// undescribed is the error for a func value that is no relay, because a library made it.
func undescribed(value unsafe.Pointer) error {
	name := "the standard library"
	if fn := runtime.FuncForPC(*(*uintptr)(value)); fn != nil && !strings.HasPrefix(fn.Name(), "reflect.") &&
		!strings.HasPrefix(fn.Name(), "main.") {
		name, _, _ = strings.Cut(fn.Name(), ".func")
	}
	return fmt.Errorf("a function that was made by %s cannot go to a task; make it inside the function that the task runs",
		name)
}

// Capture implements kernel.Function.
func (f function) Capture(into *kernel.Snapshot, _ kernel.Kind) (kernel.Closure, error) {
	if into.Values == nil {
		into.Values = newSnapshot(cmp.Or(into.Context, control.Current().Context()), f.capturer)
	}
	captured := &closure{}
	return captured, into.Values.(*snapshot).capture(f.relay, captured)
}
