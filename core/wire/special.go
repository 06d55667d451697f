package wire

import (
	"io"
	"net/netip"
	"reflect"
	"regexp"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// special holds the encoder and the decoder of a type that cannot be written field by field.
type special struct {
	encode func(*Encoder, unsafe.Pointer)
	decode func(*Decoder, unsafe.Pointer)
}

func specially[T any](encode func(*Encoder, T), decode func(*Decoder) T) *special {
	return &special{
		func(e *Encoder, p unsafe.Pointer) { encode(e, *(*T)(p)) },
		func(d *Decoder, p unsafe.Pointer) { *(*T)(p) = decode(d) },
	}
}

// asElement encodes a type as package batch does.
func asElement(t *batch.Type) *special {
	return &special{
		func(e *Encoder, p unsafe.Pointer) { e.Rows(t, batch.One(p)) },
		func(d *Decoder, p unsafe.Pointer) { t.Set(p, d.Rows(t).Data) },
	}
}

func findSpecial(t reflect.Type) *special {
	switch t {
	case reflect.TypeFor[reflect.Type]():
		return specially((*Encoder).Layout, (*Decoder).Type)
	case reflect.TypeFor[*batch.Type]():
		return specially(encodePlanned, decodePlanned)
	case reflect.TypeFor[kernel.Closure]():
		return specially((*Encoder).Closure, (*Decoder).Closure)
	case reflect.TypeFor[*plan.Node]():
		return specially(encodeNode, decodeNode)
	case reflect.TypeFor[plan.Op]():
		return specially(encodeOp, decodeOp)
	case reflect.TypeFor[scan.Condition]():
		return specially(encodeCondition, decodeCondition)
	case reflect.TypeFor[plan.Rows]():
		return specially(encodeRows, decodeRows)
	case reflect.TypeFor[*time.Location]():
		return specially(encodeLocation, decodeLocation)
	case reflect.TypeFor[*regexp.Regexp](), reflect.TypeOf(io.EOF):
		return asElement(batch.TypeOf(t))
	case reflect.TypeFor[*strings.Replacer]():
		return &special{func(e *Encoder, p unsafe.Pointer) {
			if r := *(**strings.Replacer)(p); r != nil {
				r.Replace("") // it builds its tables on first use, and then never changes
			}
			e.byKind(t, p)
		}, func(d *Decoder, p unsafe.Pointer) { d.byKind(t, p) }}
	}
	switch {
	case t.Kind() != reflect.Struct:
	case t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return specially(encodeTime, decodeTime)
	case t.ConvertibleTo(reflect.TypeFor[netip.Addr]()):
		return asElement(batch.For[netip.Addr]())
	case t.PkgPath() == "unique":
		return &special{encode: func(*Encoder, unsafe.Pointer) { Fail(&batch.CopyError{What: "a unique.Handle"}) }}
	}
	return nil
}

func encodePlanned(e *Encoder, t *batch.Type) {
	if e.Bool(t != nil) {
		e.Layout(t.Reflect)
	}
}

func decodePlanned(d *Decoder) *batch.Type {
	if !d.Bool() {
		return nil
	}
	return batch.TypeOf(d.Type())
}

// Closure writes a closure, or nil.
func (e *Encoder) Closure(c kernel.Closure) {
	if e.Bool(c != nil) {
		e.codec.code.EncodeClosure(e, c)
	}
}

// Closure reads a closure.
func (d *Decoder) Closure() kernel.Closure {
	if !d.Bool() {
		return nil
	}
	return d.codec.code.DecodeClosure(d)
}

// encodeTime drops the monotonic reading, which means nothing in another process.
func encodeTime(e *Encoder, t time.Time) {
	e.Int(int(t.Unix()))
	e.Int(t.Nanosecond())
	encodeLocation(e, t.Location())
}

func decodeTime(d *Decoder) time.Time {
	return time.Unix(int64(d.Int()), int64(d.Int())).In(decodeLocation(d))
}

// encodeLocation sends a zone's rules, so a worker needs no zone database.
func encodeLocation(e *Encoder, zone *time.Location) {
	if !e.Bool(zone == time.UTC) && !e.Bool(zone == time.Local) {
		e.Zone(zone)
	}
}

func decodeLocation(d *Decoder) *time.Location {
	switch {
	case d.Bool():
		return time.UTC
	case d.Bool():
		return time.Local
	}
	return d.Zone()
}

// Zone writes the rules of a zone, even if it is time.Local.
func (e *Encoder) Zone(zone *time.Location) {
	_ = zone.String() // time.Local is loaded on first use
	e.byKind(reflect.TypeFor[*time.Location](), unsafe.Pointer(&zone))
}

// Zone reads what Encoder.Zone wrote.
func (d *Decoder) Zone() (zone *time.Location) {
	d.byKind(reflect.TypeFor[*time.Location](), unsafe.Pointer(&zone))
	return zone
}
