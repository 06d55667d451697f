package goruntime

import (
	"reflect"
	"strconv"
	"unsafe"
)

// These are compiled types of each kind, for Check to read through the mirrors.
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

func (s sampleStruct) Error() string { return s.B }

func descriptorsMatch() bool { return headersMatch() && bodiesMatch() }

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
	return (*uncommon)(unsafe.Add(DescriptorOf(t), bodyOf(t.Kind()).Size()))
}

func bodiesMatch() bool {
	integer := headerOf(reflect.TypeFor[int]())
	fields := (*structType)(DescriptorOf(reflect.TypeOf(sampleStruct{a: 1}))).fields
	function := (*funcType)(DescriptorOf(reflect.TypeFor[sampleFunc]()))
	return len(fields) == 2 && fields[1].offset == 8 &&
		unsafe.String(fields[1].name, 3) == unsafe.String(encodeName("B", "", "", false), 3) &&
		(*elemType)(DescriptorOf(reflect.TypeFor[samplePointer]())).elem == integer &&
		(*mapType)(DescriptorOf(reflect.TypeFor[sampleMap]())).elem == integer &&
		function.in == 2 && function.out == 1 &&
		len((*interfaceType)(DescriptorOf(reflect.TypeFor[sampleInterface]())).methods) == 1
}

func itabsMatch() bool {
	var sample error = sampleStruct{B: "called"}
	words := wordsOf(sample)
	table := (*itab)(words[0])
	concrete := headerOf(reflect.TypeFor[sampleStruct]())
	if table.iface != headerOf(reflect.TypeFor[error]()) || table.concrete != concrete || table.hash != concrete.hash {
		return false
	}
	method := funcAt[func(unsafe.Pointer) string](unsafe.Add(words[0], MethodOffset(0)))
	return method(words[1]) == "called" && IsDirect(reflect.TypeFor[sampleMap]()) && !IsDirect(reflect.TypeFor[int]())
}

// forgedTypesWork makes a named map with a method, and uses it through an interface.
func forgedTypesWork() bool {
	underlying := reflect.TypeFor[map[string]int]()
	draft := Declare(Declaration{Text: "main.Forged", Named: true, PkgPath: "main", Like: underlying, Methods: 1})
	draft.SetUnderlying(underlying)
	slot, _ := NewSlot() // It is among the first.
	slot.Bind(pointerOf(func(m map[string]int) string { return strconv.Itoa(m["key"]) }))
	method := Method{Name: "Error", Signature: reflect.TypeFor[func() string](), ViaInterface: slot, Direct: slot}
	draft.SetMethods([]Method{method}, nil)

	value := reflect.MakeMap(draft.Type)
	value.SetMapIndex(reflect.ValueOf("key"), reflect.ValueOf(7))
	err, ok := value.Interface().(error)
	return ok && err.Error() == "7" && draft.Type.Name() == "Forged"
}
