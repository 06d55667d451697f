// Package remote takes users' code to executors: closures, the units and plugins that they run in, and the types that
// those declare.
//
// An executor loads the same units as its driver, each in the same tier, and fetches them when it first meets their
// keys. A type is named by a unit that has it, so it is the same type, with the same methods, to all the code on either
// side.
package remote

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/wire"
	"github.com/ferro/ferro/interp/internal/goruntime"
	"github.com/ferro/ferro/interp/run/closure"
	"github.com/ferro/ferro/interp/run/tier"
)

// common is the part of wire.Code that is the same on both sides.
type common struct {
	*units
	// need returns a unit that is loaded in this process.
	need func(ctx context.Context, key string) (*tier.Origin, error)
}

// EncodeType implements wire.Code.
func (c common) EncodeType(e *wire.Encoder, t reflect.Type) bool {
	from, declared := c.sourceOf(t)
	if !declared {
		return false
	}
	e.Text(from.unit)
	e.Text(from.name)
	e.Text(t.String())
	e.Int(int(goruntime.HashOf(t)))
	e.Text(batch.TypeOf(t).Layout())
	return true
}

// DecodeType implements wire.Code.
func (c common) DecodeType(d *wire.Decoder) reflect.Type {
	key, name, printed, hash, layout := d.Text(), d.Text(), d.Text(), d.Int(), d.Text()
	origin, err := c.need(d.Context(), key)
	wire.Fail(err)
	if t := origin.Types[name]; t != nil {
		return t
	}
	if origin.Plugin != nil {
		for _, t := range goruntime.TypesNamed(printed) {
			if int(goruntime.HashOf(t)) == hash && batch.TypeOf(t).Layout() == layout {
				return t
			}
		}
	}
	wire.Fail(fmt.Errorf("the type %s is not in the code that should declare it", printed))
	return nil
}

// CompiledTypes implements wire.Code.
func (common) CompiledTypes(name string) []reflect.Type { return goruntime.TypesNamed(name) }

// The kinds of opaque value.
const (
	opaqueFunction = iota
	opaqueBroadcast
	opaqueAccumulator
)

// EncodeOpaque implements wire.Code.
func (common) EncodeOpaque(e *wire.Encoder, t reflect.Type, pointer unsafe.Pointer) {
	switch {
	case t.Kind() == reflect.Func:
		e.Int(opaqueFunction)
		closure.EncodeFunction(e, pointer)
	case strings.HasPrefix(t.Name(), "Shared["):
		e.Int(opaqueBroadcast)
		(*rdd.Broadcast)(pointer).Encode(e)
	case strings.HasPrefix(t.Name(), "Accumulator["):
		e.Int(opaqueAccumulator)
		(*rdd.Accumulator)(pointer).Encode(e)
	default:
		wire.Fail(fmt.Errorf("a %s cannot be sent to another process; use a Shared or an Accumulator under its own type", t))
	}
}

// DecodeOpaque implements wire.Code.
func (common) DecodeOpaque(d *wire.Decoder) unsafe.Pointer {
	switch d.Int() {
	case opaqueFunction:
		return closure.DecodeFunction(d)
	case opaqueBroadcast:
		return unsafe.Pointer(rdd.DecodeBroadcast(d))
	}
	return unsafe.Pointer(rdd.DecodeAccumulator(d))
}
