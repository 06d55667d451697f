package wire

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"weak"

	"github.com/ferro/ferro/core/executor"
)

// What errors.New returns is compared by address, so it gets a number that is the same in every process.
// A captured sentinel that a task panics with is then still itself when it comes back.

var sentinelType = reflect.TypeOf(io.EOF)

// wellKnown are the sentinels that each process has its own of. Their numbers are their places.
var wellKnown = []error{
	nil, io.EOF, io.ErrUnexpectedEOF, io.ErrShortWrite, io.ErrShortBuffer, io.ErrClosedPipe, strconv.ErrSyntax, strconv.ErrRange,
	fs.ErrInvalid, fs.ErrPermission, fs.ErrExist, fs.ErrNotExist, fs.ErrClosed, fs.SkipDir, fs.SkipAll,
	context.Canceled, errors.ErrUnsupported, executor.ErrCommitDenied,
}

// sentinel has the layout of what errors.New returns a pointer to.
type sentinel struct{ text string }

func sentinelOf(err error) *sentinel {
	if err == nil {
		return nil
	}
	return (*sentinel)(reflect.ValueOf(err).UnsafePointer())
}

type sentinelTable struct {
	mu       sync.Mutex
	numbers  map[weak.Pointer[sentinel]]int
	byNumber map[int]weak.Pointer[sentinel]
}

func (t *sentinelTable) addLocked(s *sentinel, number int) {
	if t.numbers == nil {
		t.numbers, t.byNumber = map[weak.Pointer[sentinel]]int{}, map[int]weak.Pointer[sentinel]{}
	}
	t.numbers[weak.Make(s)], t.byNumber[number] = number, weak.Make(s)
}

func encodeSentinel(e *Encoder, s *sentinel) {
	if i := slices.IndexFunc(wellKnown, func(err error) bool { return sentinelOf(err) == s }); e.Bool(i >= 0) {
		e.Int(i)
		return
	}
	t := &e.codec.sentinels
	t.mu.Lock()
	defer t.mu.Unlock()
	number, known := t.numbers[weak.Make(s)]
	if !known {
		number = rand.Int()
		t.addLocked(s, number)
	}
	e.Int(number)
	e.Text(s.text)
}

func decodeSentinel(d *Decoder) *sentinel {
	if d.Bool() {
		return sentinelOf(wellKnown[d.Int()])
	}
	number, text := d.Int(), d.Text()
	t := &d.codec.sentinels
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.byNumber[number].Value()
	if s == nil {
		s = &sentinel{text}
		t.addLocked(s, number)
	}
	return s
}
