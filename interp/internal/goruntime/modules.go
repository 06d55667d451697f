package goruntime

import (
	"reflect"
	"slices"
	"unsafe"
)

// The Go team has promised to keep these two reachable: go.dev/issue/67401.

//go:linkname typesByString reflect.typesByString
func typesByString(name string) []unsafe.Pointer

//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

// TypesNamed lists the types of the binary, and of the plugins that it has loaded, that print as name.
func TypesNamed(name string) (types []reflect.Type) {
	// The runtime lists only unnamed types, but every named one has its pointer type there.
	for _, descriptor := range typesByString("*" + name) {
		types = append(types, TypeAt(descriptor).Elem())
	}
	for _, descriptor := range typesByString(name) {
		types = append(types, TypeAt(descriptor))
	}
	return types
}

// TypeSections returns the addresses at which the types of the binary and of each plugin start, in ascending order.
// Each one's types follow its code. The call takes time in proportion to the number of types.
func TypeSections() []uintptr {
	sections, _ := typelinks()
	starts := make([]uintptr, len(sections))
	for i, section := range sections {
		starts[i] = uintptr(section)
	}
	slices.Sort(starts)
	return starts
}

// HashOf returns a compiled type's hash. It comes from the name that the type has in the source, which RenameTypes
// does not change.
func HashOf(t reflect.Type) uint32 { return headerOf(t).hash }
