// Package wire turns what passes between a driver and its executors into bytes: plans, types, captured values and
// outcomes.
//
// Values are written by reflection, and keep their sharing and cycles (values.go), while rows use the encoding of
// package batch. A message has no field names or tags, so both sides must have the same Schema. Users' closures and
// types are left to a Code, which package interp/run/remote implements. A large value, such as a broadcast, is only
// named in a message, and each executor fetches it once (shared.go). So is the input of a stage with many splits, of
// which each task fetches its own (splits.go).
//
// Decoded values may point into their message, so its bytes must never change. Encoders and Decoders return no errors.
// They panic through Fail, and the Codec that made them turns that into an error.
package wire

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
)

// Code encodes and decodes users' closures and types, of which this package knows nothing. It is safe for concurrent
// use.
type Code interface {
	// EncodeLibraries names the compiled packages that the user has imported. DecodeLibraries loads them. A stage may
	// rely on one that nothing in it mentions, such as a database driver.
	EncodeLibraries(e *Encoder)
	DecodeLibraries(d *Decoder)
	EncodeClosure(e *Encoder, c kernel.Closure)
	DecodeClosure(d *Decoder) kernel.Closure
	// EncodeType writes a type that users' code declares. For any other it writes nothing and reports false.
	EncodeType(e *Encoder, t reflect.Type) bool
	DecodeType(d *Decoder) reflect.Type
	// CompiledTypes lists the types of the binary and of its plugins that print as name.
	CompiledTypes(name string) []reflect.Type
	// EncodeOpaque writes a pointer that is not nil: a func of type t, or the handle in a broadcast or accumulator of type
	// t.
	EncodeOpaque(e *Encoder, t reflect.Type, pointer unsafe.Pointer)
	DecodeOpaque(d *Decoder) unsafe.Pointer
	// Answer replies, on the driver, to what an executor's Code gave its Ask.
	Answer(ctx context.Context, question []byte) ([]byte, error)
}

// Ask is how an executor's Code calls the driver's. A long answer, such as a plugin, must be the same each time, since
// it is asked for in pieces, and may come from another executor.
type Ask func(ctx context.Context, question []byte) ([]byte, error)

// Codec is what one process remembers between messages. It is safe for concurrent use.
type Codec struct {
	code Code

	shared       sharedTable
	accumulators sync.Map // from id to *batch.Type
}

// NewCodec returns a codec. On a driver, release is told the key of each shared value that executors can drop.
func NewCodec(code Code, release func(key string)) *Codec {
	return &Codec{code: code, shared: sharedTable{release: release}}
}

// Encoder writes one message.
type Encoder struct {
	codec       *Codec
	out         []byte
	types       map[typeKey]int
	seen        map[origin]written
	marks       int
	attachments *Attachments
	once        map[any]int

	// A trial encoding only identifies a value by its content. It gives equal maps equal bytes, and it leaves out
	// functions and handles, but sets metOpaque if it meets one.
	trial, metOpaque bool
}

// Decoder reads one message. What it returns may point into that, so the bytes must never change.
type Decoder struct {
	codec *Codec
	ctx   context.Context
	fetch Fetch
	in    []byte
	at    int
	types []reflect.Type
	seen  []batch.Slice
	once  []any
}

type failure struct{ error }

// Fail gives up on the message that is being encoded or decoded, unless err is nil.
func Fail(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// catch turns any panic into an error, and not only one from Fail, because package reflect refuses a type by panicking.
func catch(err *error) {
	switch value := recover().(type) {
	case nil:
	case failure:
		*err = value.error
	default:
		*err = fmt.Errorf("%v", value)
	}
}

// Encode calls write and returns the message. Attachments may be nil if write adds no shared value.
func (c *Codec) Encode(attachments *Attachments, write func(*Encoder)) (encoded []byte, err error) {
	defer catch(&err)
	e := &Encoder{codec: c, attachments: attachments, out: make([]byte, 0, 256)}
	write(e)
	return e.out, nil
}

var errMalformed = errors.New("a message does not match its type: the driver and its executors may be different " +
	"releases of ferro")

// Decode calls read, which must consume the whole message. Fetch may be nil if the message names no shared value.
func (c *Codec) Decode(ctx context.Context, encoded []byte, fetch Fetch, read func(*Decoder)) (err error) {
	defer catch(&err)
	d := &Decoder{codec: c, ctx: ctx, fetch: fetch, in: encoded}
	read(d)
	if d.at != len(encoded) {
		return errMalformed
	}
	return nil
}

// Context ends when the message is no longer wanted.
func (d *Decoder) Context() context.Context { return d.ctx }

// Int writes a number.
func (e *Encoder) Int(n int) { e.out = binary.AppendVarint(e.out, int64(n)) }

// Int reads a number.
func (d *Decoder) Int() int {
	n, used := binary.Varint(d.in[d.at:])
	if used <= 0 {
		Fail(errMalformed)
	}
	d.at += used
	return int(n)
}

// Bool writes b and returns it.
func (e *Encoder) Bool(b bool) bool {
	e.out = append(e.out, 0)
	if b {
		e.out[len(e.out)-1] = 1
	}
	return b
}

// Bool reads a bool.
func (d *Decoder) Bool() bool { return d.take(1)[0] == 1 }

// Text writes a string.
func (e *Encoder) Text(s string) {
	e.Int(len(s))
	e.out = append(e.out, s...)
}

// Text reads a string.
func (d *Decoder) Text() string {
	raw := d.take(d.Int())
	return unsafe.String(unsafe.SliceData(raw), len(raw))
}

func (d *Decoder) take(n int) []byte {
	if n < 0 || n > len(d.in)-d.at {
		Fail(errMalformed)
	}
	d.at += n
	return d.in[d.at-n : d.at : d.at]
}

// Rows writes elements, by column.
func (e *Encoder) Rows(t *batch.Type, rows batch.Slice) {
	e.Int(rows.Len)
	if rows.Len == 0 {
		return
	}
	encoded, err := t.Encode(t.Column(rows))
	Fail(err)
	e.Int(len(encoded))
	// The rows are aligned to 8 bytes, so that the decoder can use them in place.
	e.out = append(append(e.out, make([]byte, -len(e.out)&7)...), encoded...)
}

// Rows reads elements.
func (d *Decoder) Rows(t *batch.Type) batch.Slice {
	n := d.Int()
	if n == 0 {
		return batch.Slice{}
	}
	size := d.Int()
	d.take(-d.at & 7)
	rows, err := t.Decode(d.take(size), n, new(batch.Slice))
	Fail(err)
	return rows
}

// Once calls write the first time that a key occurs in a message, and afterwards writes only a reference to that. Write
// may itself call Once with the same key, so cycles are allowed.
func (e *Encoder) Once(key any, write func()) {
	number, known := e.once[key]
	if e.Bool(known) {
		e.Int(number)
		return
	}
	if e.once == nil {
		e.once = map[any]int{}
	}
	e.once[key] = len(e.once)
	write()
}

// Once reads what Encoder.Once wrote. Read fills in a new T.
func Once[T any](d *Decoder, read func(*T)) *T {
	if d.Bool() {
		return d.once[d.Int()].(*T)
	}
	value := new(T)
	d.once = append(d.once, value)
	read(value)
	return value
}

// Host is what an executor gives its Code.
type Host struct {
	Conf *conf.Conf
	Log  *event.Logger
	Ask  Ask
	// Scratch is a private folder that goes when the executor does.
	Scratch string
	// FilePath finds the executor's copy of a file that was given with --files.
	FilePath func(name string) (string, error)
}
