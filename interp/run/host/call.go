package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/run/control"
)

// call is one call of a function that package api declares without a body.
type call struct {
	*Host
	ctx  context.Context
	site rdd.CallSite
	// usedFields, unless it is empty, is all that the caller looks at in the elements of the result.
	usedFields []kernel.Path
	// values has pointers to the arguments, then to a value of the type that the function orders by, if it has one, and
	// then to the results.
	values []any
}

type operations map[string]func(c *call)

var table = sync.OnceValue(func() operations {
	all := operations{}
	for _, part := range []operations{contextOperations(), sources(), databaseOperations(), transformations(),
		pairOperations(), tableOperations(), actions(), handles(), testOperations()} {
		maps.Copy(all, part)
	}
	return all
})

// maxSiteText keeps a generated line of a megabyte out of events and pages.
const maxSiteText = 500

func (h *Host) call(name, position string, values []any) {
	scope := control.Current()
	control.Poll()
	c := &call{Host: h, ctx: scope.Context(), values: values, site: rdd.CallSite{Operation: publicName(name)}}
	if position != "" {
		if scope.Kernel != nil {
			panic(fmt.Errorf("%s cannot be called in a task; only the driver makes RDDs and runs jobs", c.site.Operation))
		}
		position, c.usedFields = abi.CutFields(position)
		h.locate(&c.site, position)
	}
	table()[name](c)
}

// locate fills in a call site from the file:line:column that generated code passes.
func (h *Host) locate(site *rdd.CallSite, position string) {
	lastColon := strings.LastIndexByte(position, ':')
	at := control.ParsePosition(position[:lastColon])
	text := h.Sources.ByKey(at.File)
	if text == nil {
		return
	}
	column, _ := strconv.Atoi(position[lastColon+1:])
	whole := text.Line(at.Line)
	line := strings.TrimSpace(whole)
	site.File, site.Line, site.Text = text.Name, at.Line, line[:min(len(line), maxSiteText)]
	site.Offset = max(column-1-strings.Index(whole, line), 0)
}

// publicName is the function that users call to reach a hidden one.
func publicName(name string) string {
	if name == "eachPartition" {
		return "ToLocalIterator"
	}
	return string(unicode.ToUpper(rune(name[0]))) + name[1:]
}

// check panics with err in the user's code. If that code has been stopped it ends the goroutine instead, so that the
// stop cannot be recovered as an ordinary error.
func check(err error) {
	if err != nil {
		control.Poll()
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (c *call) index(i int) int {
	if i < 0 {
		return len(c.values) + i
	}
	return i
}

// address returns the address of value i. A negative i counts from the end.
func (c *call) address(i int) unsafe.Pointer {
	return reflect.ValueOf(c.values[c.index(i)]).UnsafePointer()
}

func (c *call) typeOf(i int) reflect.Type { return reflect.TypeOf(c.values[c.index(i)]).Elem() }

// layout returns the type of value i in the engine's form, and value returns the value itself in that form.
func (c *call) layout(i int) *batch.Type { return batch.TypeOf(c.typeOf(i)) }
func (c *call) value(i int) batch.Slice  { return batch.One(c.address(i)) }

// argument reads value i as a T, which must have its layout.
func argument[T any](c *call, i int) T { return *(*T)(c.address(i)) }

func (c *call) text(i int) string      { return argument[string](c, i) }
func (c *call) number(i int) int       { return argument[int](c, i) }
func (c *call) partitions(i int) []int { return argument[[]int](c, i) }
func (c *call) orderedBy() *batch.Type { return c.layout(-2) }

func (c *call) rdd(i int) *rdd.RDD { return made(argument[*rdd.RDD](c, i)).UsingOnly(c.usedFields) }

func made(r *rdd.RDD) *rdd.RDD {
	if r == nil {
		panic(errors.New("this RDD was declared and never given a value; start from sc.EmptyRDD[T]()"))
	}
	return r
}

func (c *call) function(i int) kernel.Function {
	f, err := c.Closures.Function(argument[unsafe.Pointer](c, i))
	if err != nil {
		panic(fmt.Errorf("%s: %w", c.site.Operation, err))
	}
	return f
}

// elementOf is the T of an RDD[T], a Shared[T] and the like, whose first field is a [0]*T.
func elementOf(handle reflect.Type) reflect.Type { return handle.Field(0).Type.Elem().Elem() }

// element is the type of the elements of the RDD that the call returns.
func (c *call) element() *batch.Type { return batch.TypeOf(elementOf(c.typeOf(-1))) }

// give sets the last result, which must have the layout of a T.
func give[T any](c *call, value T) { *(*T)(c.address(-1)) = value }

func (c *call) giveRDD(r *rdd.RDD, err error) { give(c, must(r, err)) }

func (c *call) giveSlice(s batch.Slice, err error) { give(c, must(s, err)) }

// giveValue sets the last result to the only element of a slice.
func (c *call) giveValue(one batch.Slice, err error) {
	check(err)
	reflect.ValueOf(c.values[len(c.values)-1]).Elem().Set(reflect.NewAt(c.typeOf(-1), one.Data).Elem())
}

// giveBoth sets two results.
func giveBoth[T, U any](c *call, first T, second U, err error) {
	check(err)
	*(*T)(c.address(-2)) = first
	give(c, second)
}

// options is the list of texts that follows a path or a command.
func (c *call) options() []string { return argument[[]string](c, 2) }
