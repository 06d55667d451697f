package column

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// CheckMapKey allows the keys that reflect and compiled code are sure to hash alike.
func CheckMapKey(t reflect.Type) error {
	if key := t.Key(); key.Kind() == reflect.String || IsSigned(key) || IsUnsigned(key) {
		return nil
	}
	return fmt.Errorf("a map's keys must be strings or integers, not %s; use a slice of Pairs", t.Key())
}

// Entry points to copies of a map's key and value.
type Entry struct {
	Key, Value unsafe.Pointer
	key        reflect.Value
}

// Entries lists a map that passes CheckMapKey in the order of its keys, so that the same job writes the same bytes.
func Entries(m reflect.Value) []Entry {
	entries := make([]Entry, 0, m.Len())
	for key, value := range m.Seq2() {
		entries = append(entries, Entry{Addressable(key), Addressable(value), key})
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		switch {
		case a.key.CanInt():
			return cmp.Compare(a.key.Int(), b.key.Int())
		case a.key.CanUint():
			return cmp.Compare(a.key.Uint(), b.key.Uint())
		}
		return cmp.Compare(a.key.String(), b.key.String())
	})
	return entries
}
