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
)

// What errors.New returns is compared by address. So that errors.Is still knows a sentinel that has been encoded,
// the standard library's have fixed numbers, and a driver gives one to each that it sends. Any other is only its text.

var sentinels = sync.OnceValue(func() *sentinelTable {
	t := &sentinelTable{}
	// Files of objects hold these numbers, so add only at the end.
	for i, err := range []error{
		io.EOF, io.ErrUnexpectedEOF, io.ErrShortWrite, io.ErrShortBuffer, io.ErrClosedPipe,
		strconv.ErrSyntax, strconv.ErrRange,
		fs.ErrInvalid, fs.ErrPermission, fs.ErrExist, fs.ErrNotExist, fs.ErrClosed, context.Canceled, errors.ErrUnsupported,
	} {
		t.add(reflect.ValueOf(err).UnsafePointer(), i+1)
	}
	return t
})

type sentinelTable struct {
	numbers, byNumber sync.Map
	numberAll         atomic.Bool
	adding            sync.Mutex
}

// NumberSentinels has this process, a driver, keep for good each result of errors.New that it encodes, under a number.
func NumberSentinels() { sentinels().numberAll.Store(true) }

// add returns the sentinel and the number that are in the table afterwards, which another goroutine may have put there.
func (t *sentinelTable) add(p unsafe.Pointer, number int) (unsafe.Pointer, int) {
	t.adding.Lock()
	defer t.adding.Unlock()
	if known, ok := t.numbers.Load(p); ok {
		return p, known.(int)
	}
	kept, _ := t.byNumber.LoadOrStore(number, p)
	t.numbers.Store(kept, number)
	return kept.(unsafe.Pointer), number
}

func (w *rowWriter) sentinel(p unsafe.Pointer) {
	t := sentinels()
	known, _ := t.numbers.Load(p)
	number, _ := known.(int)
	if number == 0 && t.numberAll.Load() {
		_, number = t.add(p, rand.Int())
	}
	w.number(number)
	w.text(reflect.NewAt(sentinelType.Elem(), p).Interface().(error).Error())
}

func (r *rowReader) sentinel() unsafe.Pointer {
	number, text := r.number(), r.text()
	if number == 0 {
		return reflect.ValueOf(errors.New(text)).UnsafePointer()
	}
	if known, ok := sentinels().byNumber.Load(number); ok {
		return known.(unsafe.Pointer)
	}
	p, _ := sentinels().add(reflect.ValueOf(errors.New(strings.Clone(text))).UnsafePointer(), number)
	return p
}
