package batch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/zeebo/xxh3"
)

// A sentinel is an error that code compares by its address, as errors.Is does with io.EOF. A copy of it would be
// another error. So a sentinel is never copied, and it is encoded with a number that means the same to every process:
//
//   - An error that the driver gives to tasks gets a random number, when it is captured, broadcast or parallelized.
//   - A library's variable gets the hash of its name, in each process that has the library.
//
// A process that decodes an unknown number builds the error from its content, and that becomes its own sentinel.
// An error that a task makes has no number, and is data like any other.

type sentinel struct {
	number int
	value  weak.Pointer[byte] // It is weak, since nothing can be compared with an error that is garbage.
}

// location names a sentinel. The size tells a struct from its first field.
type location struct{ at, size uintptr }

type sentinelTable struct {
	// filter has a bit set for each address, so that most other pointers are told apart without the lock.
	filter [256]atomic.Uint64

	mu        sync.RWMutex
	byAddress map[location]sentinel
	byNumber  map[int]weak.Pointer[byte]
	sweepAt   int // the size at which dead entries are next removed
}

// numbered are the sentinels 1, 2 and so on. Object files hold those numbers, so the list must not change.
var numbered = [...]error{
	io.EOF, io.ErrUnexpectedEOF, io.ErrShortWrite, io.ErrShortBuffer, io.ErrClosedPipe,
	strconv.ErrSyntax, strconv.ErrRange,
	fs.ErrInvalid, fs.ErrPermission, fs.ErrExist, fs.ErrNotExist, fs.ErrClosed, context.Canceled, errors.ErrUnsupported,
}

var sentinels = sync.OnceValue(func() *sentinelTable {
	t := &sentinelTable{byAddress: map[location]sentinel{}, byNumber: map[int]weak.Pointer[byte]{}}
	for i, err := range numbered {
		t.put(reflect.ValueOf(err).UnsafePointer(), sentinelType.Elem().Size(), i+1)
	}
	return t
})

func (t *sentinelTable) filterBit(p unsafe.Pointer) (word *atomic.Uint64, bit uint64) {
	hash := uint64(uintptr(p)) * 0x9e3779b97f4a7c15
	return &t.filter[hash>>56], 1 << (hash >> 50 & 63)
}

// numberOf returns the number of the sentinel at p, or 0.
func (t *sentinelTable) numberOf(p unsafe.Pointer, size uintptr) int {
	if word, bit := t.filterBit(p); word.Load()&bit == 0 {
		return 0
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.numberOfLocked(p, size)
}

func (t *sentinelTable) numberOfLocked(p unsafe.Pointer, size uintptr) int {
	if known := t.byAddress[location{uintptr(p), size}]; unsafe.Pointer(known.value.Value()) == p {
		return known.number
	}
	return 0
}

// put records a sentinel. The caller holds the lock.
func (t *sentinelTable) put(p unsafe.Pointer, size uintptr, number int) {
	if len(t.byNumber) >= t.sweepAt {
		t.sweep()
	}
	value := weak.Make((*byte)(p))
	t.byAddress[location{uintptr(p), size}], t.byNumber[number] = sentinel{number, value}, value
	word, bit := t.filterBit(p)
	word.Or(bit)
}

func (t *sentinelTable) sweep() {
	for at, known := range t.byAddress {
		if known.value.Value() == nil {
			delete(t.byAddress, at)
		}
	}
	for number, value := range t.byNumber {
		if value.Value() == nil {
			delete(t.byNumber, number)
		}
	}
	t.sweepAt = 2*len(t.byNumber) + 1024
}

// add makes the value at p a sentinel, unless it is one.
func (t *sentinelTable) add(p unsafe.Pointer, size uintptr) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.numberOfLocked(p, size) == 0 {
		t.put(p, size, rand.Int())
	}
}

// find returns the sentinel that has a number, or nil.
func (t *sentinelTable) find(number int) unsafe.Pointer {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return unsafe.Pointer(t.byNumber[number].Value())
}

// adopt makes a value that has just been decoded the sentinel of its number, unless another goroutine was first.
func (t *sentinelTable) adopt(p unsafe.Pointer, size uintptr, number int) unsafe.Pointer {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.byNumber[number].Value(); known != nil {
		return unsafe.Pointer(known)
	}
	t.put(p, size, number)
	return p
}

// NameSentinel says that err is the value of a library's variable, such as "encoding/csv.ErrFieldCount".
func NameSentinel(name string, err error) {
	value := reflect.ValueOf(err)
	if value.Kind() != reflect.Pointer || value.IsNil() {
		return // it is compared by its content
	}
	t, p, size := sentinels(), value.UnsafePointer(), value.Type().Elem().Size()
	number := int(xxh3.HashString(name)>>1 | 1<<62)
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.numberOfLocked(p, size); known == 0 || known > len(numbered) {
		t.put(p, size, number)
	}
}

// IsSentinel reports whether the pointer p, of type t, is a sentinel.
func (t *Type) IsSentinel(p unsafe.Pointer) bool {
	return t.kind == kindPointer && sentinels().numberOf(p, t.elem.Size) != 0
}

// SetSentinel says whether the error p, of the pointer type t, is a sentinel from now on. A Copier finds those in
// interfaces by itself, but cannot tell that a plain pointer is an error.
func (t *Type) SetSentinel(p unsafe.Pointer, is bool) {
	if t.kind != kindPointer || p == nil {
		return
	}
	if is {
		(&Copier{}).noteSentinel(t, p)
		return
	}
	table := sentinels()
	table.mu.Lock()
	defer table.mu.Unlock()
	delete(table.byAddress, location{uintptr(p), t.elem.Size})
}

var errorType = reflect.TypeFor[error]()

// noteSentinel makes the error p a sentinel, with the errors that it wraps, unless it holds what cannot be encoded.
func (c *Copier) noteSentinel(t *Type, p unsafe.Pointer) {
	switch {
	case t.Reflect == sentinelType:
		sentinels().add(p, sentinelType.Elem().Size())
	case t.kind != kindPointer || t.IsSentinel(p) || c.wrapped == maxWrapped:
	default:
		// A trial copy visits each wrapped error, and fails on what cannot be encoded. The error p is added first, in case
		// one of those refers back to it.
		sentinels().add(p, t.elem.Size)
		trial, copied := Copier{elements: true, fromDriver: true, wrapped: c.wrapped + 1}, t.elem.Make(1)
		t.elem.Set(copied.Data, p)
		if trial.deepenAll(t.elem, copied.Data) != nil {
			t.SetSentinel(p, false)
		}
	}
}

// maxWrapped bounds the recursion through errors that wrap each other. The deeper ones are copied.
const maxWrapped = 50

// plainSentinel writes a result of errors.New, with the number 0 if it is no sentinel.
func (w *rowWriter) plainSentinel(p unsafe.Pointer) {
	w.number(sentinels().numberOf(p, sentinelType.Elem().Size()))
	w.text(reflect.NewAt(sentinelType.Elem(), p).Interface().(error).Error())
}

func (r *rowReader) plainSentinel() unsafe.Pointer {
	number, text := r.number(), r.text()
	if number == 0 {
		return reflect.ValueOf(errors.New(text)).UnsafePointer()
	}
	if known := sentinels().find(number); known != nil {
		return known
	}
	made := errors.New(strings.Clone(text))
	return sentinels().adopt(reflect.ValueOf(made).UnsafePointer(), sentinelType.Elem().Size(), number)
}

// sentinel writes the pointer at p if it is a sentinel, and reports whether it was.
func (w *rowWriter) sentinel(t *Type, p unsafe.Pointer) bool {
	target := *(*unsafe.Pointer)(p)
	if target == nil {
		return false
	}
	number := sentinels().numberOf(target, t.elem.Size)
	if number == 0 || w.wrapped == maxWrapped {
		return false
	}
	if _, repeats := w.seen[origin{uintptr(target), t.elem.Size, reflect.Pointer}]; repeats {
		return false
	}
	w.number(markSentinel)
	w.number(number)
	w.remember(origin{uintptr(target), t.elem.Size, reflect.Pointer})
	// Its content is not postponed, since the reader shows it to other goroutines at once.
	w.wrapped++
	w.descent.Apart(func() { w.value(t.elem, target) })
	w.wrapped--
	return true
}

// sentinel reads what follows markSentinel.
func (r *rowReader) sentinel(t *Type) unsafe.Pointer {
	number, content, index := r.number(), reflect.New(t.elem.Reflect).UnsafePointer(), len(r.seen)
	r.seen = append(r.seen, content)
	r.descent.Apart(func() { r.value(t.elem, content) })
	known := sentinels().find(number)
	if known == nil {
		known = sentinels().adopt(content, t.elem.Size, number)
	}
	r.seen[index] = known
	return known
}
