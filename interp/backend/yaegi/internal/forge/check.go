package forge

import (
	"errors"
	"reflect"
	"sync"
	"unsafe"
)

// Compiled types of each kind, to read through the mirrors.
type (
	sampleStruct struct {
		a byte
		B string
	}
	samplePointer   *int
	sampleSlice     []int
	sampleArray     [3]int
	sampleChan      <-chan int
	sampleMap       map[string]int
	sampleFunc      func(int, string) bool
	sampleInterface interface{ Error() string }
)

func (sampleStruct) Error() string { return "" }

// Check reports whether the running Go describes types as this package expects.
// Nothing else here may be used if it does not.
var Check = sync.OnceValue(func() error {
	if firstStub() == nil {
		return errors.New("the interpreter supports only amd64 and arm64")
	}
	if !headersMatch() || !bodiesMatch() {
		return errors.New("the interpreter does not know how this release of Go describes types")
	}
	return nil
})

// headersMatch finds each sample's uncommon part, which follows its body, and so checks the size of every mirror.
func headersMatch() bool {
	for _, t := range []reflect.Type{
		reflect.TypeFor[sampleStruct](), reflect.TypeFor[samplePointer](), reflect.TypeFor[sampleSlice](),
		reflect.TypeFor[sampleArray](), reflect.TypeFor[sampleChan](), reflect.TypeFor[sampleMap](),
		reflect.TypeFor[sampleFunc](), reflect.TypeFor[sampleInterface](),
	} {
		h := headerOf(t)
		if h.size != t.Size() || reflect.Kind(h.kind) != t.Kind() || int(h.align) != t.Align() ||
			(h.equal != nil) != t.Comparable() || h.flags&(flagUncommon|flagNamed) != flagUncommon|flagNamed {
			return false
		}
		if uncommonOf(t).pkgPath != uncommonOf(reflect.TypeFor[sampleStruct]()).pkgPath {
			return false
		}
	}
	u := uncommonOf(reflect.TypeFor[sampleStruct]())
	return u.count == 1 && u.exported == 1
}

func uncommonOf(t reflect.Type) *uncommon {
	return (*uncommon)(unsafe.Add(Word(t), bodyOf(t.Kind()).Size()))
}

func bodiesMatch() bool {
	integer := headerOf(reflect.TypeFor[int]())
	fields := (*structType)(Word(reflect.TypeOf(sampleStruct{a: 1}))).fields
	function := (*funcType)(Word(reflect.TypeFor[sampleFunc]()))
	return len(fields) == 2 && fields[1].offset == 8 &&
		unsafe.String(fields[1].name, 3) == unsafe.String(encodeName("B", "", "", false), 3) &&
		(*elemType)(Word(reflect.TypeFor[samplePointer]())).elem == integer &&
		(*mapType)(Word(reflect.TypeFor[sampleMap]())).elem == integer &&
		function.in == 2 && function.out == 1 &&
		len((*interfaceType)(Word(reflect.TypeFor[sampleInterface]())).methods) == 1
}
