package goruntime

import (
	"context"
	"reflect"
	"runtime/pprof"
	"testing"
	"unsafe"
)

func relayed[F any](f F, note string) F {
	relay := NewRelay(pointerOf(f), note)
	return *(*F)(unsafe.Pointer(&relay))
}

func TestRelayPassesCallsOnAndCarriesItsValue(t *testing.T) {
	k := 10
	f := relayed(func(x int, y float64, big [20]int) (int, float64) { return k*x + big[19], 2 * y }, "scale")
	if n, y := f(4, 1.5, [20]int{19: 2}); n != 42 || y != 3 {
		t.Errorf("got %d, %v; want 42, 3", n, y)
	}
	if got := AsRelay[string](pointerOf(f)); got == nil || got.Value != "scale" {
		t.Errorf("the relay is %v", got)
	}
	plain := func() int { return k }
	if AsRelay[string](*(*unsafe.Pointer)(unsafe.Pointer(&plain))) != nil {
		t.Error("an ordinary closure was taken for a relay")
	}
}

func TestRelayToAndFromReflection(t *testing.T) {
	made := reflect.MakeFunc(reflect.TypeFor[func(string) string](),
		func(in []reflect.Value) []reflect.Value { return in })
	f := relayed(made.Interface().(func(string) string), "")
	if got := reflect.ValueOf(f).Call([]reflect.Value{reflect.ValueOf("x")})[0].String(); got != "x" {
		t.Errorf("got %q", got)
	}
}

func TestDeferredRelayRecovers(t *testing.T) {
	var caught any
	func() {
		defer relayed(func() { caught = recover() }, "")()
		panic("boom")
	}()
	if caught != "boom" {
		t.Errorf("recovered %v", caught)
	}
}

func TestChildrenInheritTheTag(t *testing.T) {
	tag := NewTag("cell")
	Set(tag)
	defer Set[string](nil)
	seen := make(chan *Tag[string])
	go func() { seen <- Current[string]() }()
	if got := <-seen; got != tag {
		t.Errorf("the child has %v", got)
	}
	pprof.Do(t.Context(), pprof.Labels("a", "b"), func(context.Context) {
		if Current[string]() != nil {
			t.Error("real labels were taken for a tag")
		}
	})
}

func sizeAtDepth(n int) uintptr {
	if n > 0 {
		return max(1, sizeAtDepth(n-1))
	}
	return StackUsed()
}

func TestStackUsedGrowsWithDepth(t *testing.T) {
	if size := sizeAtDepth(200_000); size < 2<<20 || size > 64<<20 {
		t.Errorf("200,000 frames are on a stack of %d bytes", size)
	}
}
