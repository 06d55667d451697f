package wire

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/ferro/ferro/core/batch"
)

// A shared value is large and never changes, like a broadcast. A message holds only its key. An executor fetches the
// value when it first meets the key, and keeps it until the driver's own has become unreachable.

// Attachments are what a stage names and does not hold: shared values, and the input of single tasks. They are safe for
// concurrent use.
type Attachments struct {
	values  sync.Map // from key to func() ([]byte, error)
	streams sync.Map // from node to streamed

	splits     sync.Map // from number to splitList
	splitLists atomic.Int64
}

// Fetch gets one of the driver's Attachments.
type Fetch func(ctx context.Context, key string) ([]byte, error)

// IsTaskInput reports whether a key that is given to a Fetch names what one task reads, and not a shared value.
func IsTaskInput(key string) bool { return strings.Contains(key, ":") }

// Get encodes what a key names. A shared value is encoded once, however many executors ask.
func (a *Attachments) Get(key string) ([]byte, error) {
	if encode, ok := a.values.Load(key); ok {
		return encode.(func() ([]byte, error))()
	}
	var number, partition int
	if _, err := fmt.Sscanf(key, splitsKey, &number, &partition); err == nil {
		return a.splitsFrom(number, partition)
	}
	return a.piece(key)
}

type sharedTable struct {
	release func(key string)

	mu      sync.Mutex
	keys    map[weak.Pointer[byte]]string // on a driver
	made    int
	recent  []*content               // the large variables that executors keep, the latest first
	fetched map[string]*fetchedValue // on an executor
}

type fetchedValue struct {
	done  chan struct{}
	value any // nil if fetching it failed
}

func (t *sharedTable) keyOf(owner *byte) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	handle := weak.Make(owner)
	if t.keys[handle] == "" {
		if t.keys == nil {
			t.keys = map[weak.Pointer[byte]]string{}
		}
		t.made++
		t.keys[handle] = strconv.Itoa(t.made)
		runtime.AddCleanup(owner, t.forget, handle)
	}
	return t.keys[handle]
}

func (t *sharedTable) forget(handle weak.Pointer[byte]) {
	t.mu.Lock()
	key := t.keys[handle]
	delete(t.keys, handle)
	t.mu.Unlock()
	if key != "" && t.release != nil {
		t.release(key)
	}
}

// Unshare has executors drop the value of that owner. It is sent again if a later message needs it.
func (c *Codec) Unshare(owner batch.Ref) { c.shared.forget(weak.Make(batch.Deref[byte](owner))) }

// Release drops an executor's copy of a shared value.
func (c *Codec) Release(key string) {
	c.shared.mu.Lock()
	defer c.shared.mu.Unlock()
	delete(c.shared.fetched, key)
}

// Shared writes a shared value, which the address of its owner identifies. Write is called later, if at all.
func (e *Encoder) Shared(owner batch.Ref, write func(*Encoder)) {
	if e.attachments == nil {
		Fail(errors.New("a broadcast can only be sent from the driver to a task"))
	}
	codec, attachments := e.codec, e.attachments
	key := codec.shared.keyOf(batch.Deref[byte](owner))
	attachments.values.LoadOrStore(key,
		sync.OnceValues(func() ([]byte, error) { return codec.Encode(attachments, write) }))
	e.Text(key)
}

// Shared reads what Encoder.Shared wrote. Nothing may write to the result.
func Shared[T any](d *Decoder, read func(*Decoder) T) T {
	key := d.Text()
	for {
		entry, mine := d.codec.shared.claim(key)
		if mine {
			d.fill(key, entry, func(d *Decoder) any { return read(d) })
		}
		select {
		case <-entry.done:
		case <-d.ctx.Done():
			Fail(context.Cause(d.ctx))
		}
		if entry.value != nil {
			return entry.value.(T)
		}
	}
}

func (t *sharedTable) claim(key string) (entry *fetchedValue, mine bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	entry = t.fetched[key]
	if entry != nil {
		return entry, false
	}
	if t.fetched == nil {
		t.fetched = map[string]*fetchedValue{}
	}
	t.fetched[key] = &fetchedValue{done: make(chan struct{})}
	return t.fetched[key], true
}

func (d *Decoder) fill(key string, entry *fetchedValue, read func(*Decoder) any) {
	defer close(entry.done)
	var value any
	encoded, err := d.fetch(d.ctx, key)
	if err == nil {
		err = d.codec.Decode(d.ctx, encoded, d.fetch, func(d *Decoder) { value = read(d) })
	}
	if err != nil {
		d.codec.Release(key) // so that another task tries for itself
		Fail(err)
	}
	entry.value = value
}
