package goruntime

import (
	"reflect"
	"runtime"
	"unsafe"
)

// The interpreter has to defer functions of any signature. It cannot use reflect.Call, because recover works only in a
// function that the runtime itself calls for a defer. So it lays out the arguments as Go's calling convention does
// (cmd/compile/abi-internal.md), and defers the function as an anyFunc, whose parameters fill every argument register
// and a stretch of the stack.

const (
	stackWords   = 128
	maxRegisters = 16
	wordSize     = unsafe.Sizeof(uintptr(0))
)

type anyFunc = func([stackWords]uintptr,
	uintptr, uintptr, uintptr, uintptr, uintptr, uintptr, uintptr, uintptr,
	uintptr, uintptr, uintptr, uintptr, uintptr, uintptr, uintptr, uintptr,
	float64, float64, float64, float64, float64, float64, float64, float64,
	float64, float64, float64, float64, float64, float64, float64, float64)

// arguments is the machine's state at a call.
type arguments struct {
	ints   [maxRegisters]uintptr
	floats [maxRegisters]float64
	stack  [stackWords]uintptr
}

// move copies a part of an argument to its place in arguments.
type move struct{ from, to, size uintptr }

// Convention says where the arguments of a signature go.
type Convention struct {
	In    []reflect.Type
	moves [][]move
}

// NewConvention returns nil if the arguments and results are too large. Slices and interfaces must be given as structs
// of their words.
func NewConvention(in, out []reflect.Type) *Convention {
	c := &Convention{In: in, moves: make([][]move, len(in))}
	var used registers
	var stack, total uintptr
	for i, t := range in {
		if attempt := used; t.Size() > 0 && attempt.assign(t, 0, &c.moves[i]) {
			used = attempt
			continue
		}
		align := uintptr(t.Align())
		stack = (stack + align - 1) / align * align
		c.moves[i] = []move{{0, unsafe.Offsetof(arguments{}.stack) + stack, t.Size()}}
		stack += t.Size()
	}
	for _, t := range append(in[:len(in):len(in)], out...) { // the callee may spill every argument
		total += t.Size() + wordSize
	}
	if total > stackWords*wordSize {
		return nil
	}
	return c
}

// registers counts the argument registers that are taken.
type registers struct{ ints, floats uintptr }

// assign gives registers to a value that lies at an offset in its argument. It reports false if too few are left, and
// the whole argument then goes on the stack.
func (r *registers) assign(t reflect.Type, offset uintptr, moves *[]move) bool {
	ints, floats := uintptr(9), uintptr(15)
	if runtime.GOARCH == "arm64" {
		ints, floats = 16, 16
	}
	// take splits the value into equal parts, and gives each the next register of one class.
	take := func(next *uintptr, limit, base, parts uintptr) bool {
		for size, i := t.Size()/parts, uintptr(0); i < parts; i++ {
			*moves = append(*moves, move{offset + i*size, base + *next*wordSize, size})
			*next++
		}
		return *next <= limit
	}
	switch t.Kind() {
	case reflect.Float32, reflect.Float64:
		return take(&r.floats, floats, unsafe.Offsetof(arguments{}.floats), 1)
	case reflect.Complex64, reflect.Complex128:
		return take(&r.floats, floats, unsafe.Offsetof(arguments{}.floats), 2)
	case reflect.String:
		return take(&r.ints, ints, 0, 2)
	case reflect.Array:
		return t.Len() == 0 || t.Len() == 1 && r.assign(t.Elem(), offset, moves)
	case reflect.Struct:
		for field := range t.Fields() {
			if !r.assign(field.Type, offset+field.Offset, moves) {
				return false
			}
		}
		return true
	}
	return take(&r.ints, ints, 0, 1)
}

// PendingCall is a call that a defer or go statement has evaluated.
type PendingCall struct {
	fn         unsafe.Pointer
	args       []unsafe.Pointer // copies, which keep what they point to alive
	convention *Convention
}

// Prepare copies the arguments of a call of the func value fn.
func (c *Convention) Prepare(fn unsafe.Pointer, args []reflect.Value) *PendingCall {
	call := &PendingCall{fn, make([]unsafe.Pointer, len(args)), c}
	for i, arg := range args {
		saved := reflect.New(arg.Type())
		saved.Elem().Set(arg)
		call.args[i] = saved.UnsafePointer()
	}
	return call
}

// Run makes the call as a deferred one, while panicking with the given value unless that is nil.
func (c *PendingCall) Run(panicking any) {
	var a arguments
	state := (*[unsafe.Sizeof(a)]byte)(unsafe.Pointer(&a))
	for i, moves := range c.convention.moves {
		for _, m := range moves {
			copy(state[m.to:], unsafe.Slice((*byte)(unsafe.Add(c.args[i], m.from)), m.size))
		}
	}
	defer runtime.KeepAlive(c)
	i, f := &a.ints, &a.floats
	defer funcAt[anyFunc](c.fn)(a.stack,
		i[0], i[1], i[2], i[3], i[4], i[5], i[6], i[7], i[8], i[9], i[10], i[11], i[12], i[13], i[14], i[15],
		f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7], f[8], f[9], f[10], f[11], f[12], f[13], f[14], f[15])
	if panicking != nil {
		panic(panicking)
	}
}
