package goruntime

import (
	"reflect"
	"sync"
	"unsafe"
)

// Mismatch is an assumption of this package that the running Go does not meet.
type Mismatch struct {
	Part string
	// StopsPlugins says that compiled code depends on it too, and not only the interpreter.
	StopsPlugins bool
}

func (m *Mismatch) Error() string { return "this Go's " + m.Part + " are not as ferro expects" }

// assumptions are ordered so that none runs code that relies on a later one.
var assumptions = []struct {
	Mismatch
	holds func() bool
}{
	{Mismatch{"goroutine labels", true}, labelsAreInherited},
	{Mismatch{"stacks", true}, stackIsMeasured},
	{Mismatch{"func values", true}, relaysWork},
	{Mismatch{"type descriptors", false}, descriptorsMatch},
	{Mismatch{"method tables", false}, itabsMatch},
	{Mismatch{"argument registers", false}, conventionMatches},
	{Mismatch{"run-time errors", false}, errorsMatch},
	{Mismatch{"types made at run time", false}, forgedTypesWork},
}

// Check returns the first assumption that does not hold, or nil.
func Check() *Mismatch { return checkOnce() }

var checkOnce = sync.OnceValue(func() *Mismatch {
	for _, assumption := range assumptions {
		if !holdsWithoutPanic(assumption.holds) {
			return &assumption.Mismatch
		}
	}
	return nil
})

func holdsWithoutPanic(holds func() bool) bool {
	defer func() { _ = recover() }()
	return holds()
}

func labelsAreInherited() bool {
	before, tag := getLabels(), NewTag(0)
	defer setLabels(before)
	Set(tag)
	inChild := make(chan *Tag[int])
	go func() { inChild <- Current[int]() }()
	return <-inChild == tag
}

func stackIsMeasured() bool {
	here, deeper := StackUsed(), stackUsedOneCallDown()
	return here < deeper && deeper < here+1024 && here < 1<<30
}

//go:noinline
func stackUsedOneCallDown() uintptr { return StackUsed() }

func relaysWork() bool {
	factor := 3
	relay := unsafe.Pointer(NewRelay(pointerOf(func(n int) int { return factor * n }), "note"))
	return funcAt[func(int) int](relay)(5) == 15 && AsRelay[string](relay).Value == "note"
}

// conventionMatches passes more integers and floats than there are registers, and an array, which goes on the stack.
func conventionMatches() bool {
	type ints struct{ A, B, C, D, E, F, G, H int }
	type floats struct{ A, B, C, D, E, F, G float64 }
	sent := []any{
		ints{1, 2, 3, 4, 5, 6, 7, 8}, int8(9), [1]int{10}, ints{A: 11, H: 12}, uint16(13), [2]int32{14, 15},
		floats{1, 2, 3, 4, 5, 6, 7}, floats{A: 8, G: 9}, float32(10), 11.0, 12.0,
	}
	var received []any
	callee := func(a ints, b int8, c [1]int, d ints, e uint16, f [2]int32, g, h floats, i float32, j, k float64) {
		received = []any{a, b, c, d, e, f, g, h, i, j, k}
	}
	in, args := make([]reflect.Type, len(sent)), make([]reflect.Value, len(sent))
	for i, arg := range sent {
		in[i], args[i] = reflect.TypeOf(arg), reflect.ValueOf(arg)
	}
	NewConvention(in, nil).Prepare(pointerOf(callee), args).Run(nil)
	return reflect.DeepEqual(received, sent)
}

func errorsMatch() (ok bool) {
	assertion := AssertionError(reflect.TypeFor[any](), reflect.TypeFor[int](), reflect.TypeFor[string](), "")
	defer func() {
		ok = WithBounds(recover(), 3, 2).Error() == "runtime error: index out of range [3] with length 2" &&
			assertion.Error() == "interface conversion: interface {} is int, not string" &&
			PlainError("plain").Error() == "plain"
	}()
	return []bool{}[0]
}
