package batch

import (
	"maps"
	"reflect"
	"unsafe"
)

// plainMap works on the commonest maps, which are sets and counts, several times faster than package reflect does.
// A map does not record its type, so one whose keys hash alike and whose entries have the same words can stand for it.
type plainMap interface {
	list(m unsafe.Pointer, keys, values Slice)
	fill(m unsafe.Pointer, keys, values Slice)
	clone(m unsafe.Pointer) unsafe.Pointer
}

// plainMapFor returns nil for any other map.
func plainMapFor(r reflect.Type) plainMap {
	switch key := r.Key(); key.Kind() {
	case reflect.String:
		return plainMapOf[string](r.Elem())
	case reflect.Int, reflect.Int64, reflect.Uint, reflect.Uint64:
		if key.Size() == 8 {
			return plainMapOf[uint64](r.Elem())
		}
	}
	return nil
}

func plainMapOf[K comparable](value reflect.Type) plainMap {
	switch {
	case value.Kind() == reflect.String:
		return mapOf[K, string]{}
	case value.Kind() == reflect.Bool:
		return mapOf[K, bool]{}
	case hasPointers(value):
	case value.Size() == 0:
		return mapOf[K, struct{}]{}
	case value.Size() == 8:
		return mapOf[K, uint64]{}
	}
	return nil
}

type mapOf[K comparable, V any] struct{}

func (mapOf[K, V]) at(m unsafe.Pointer) map[K]V { return *(*map[K]V)(unsafe.Pointer(&m)) }

func (t mapOf[K, V]) list(m unsafe.Pointer, keys, values Slice) {
	allKeys, allValues := As[K](keys)[:0], As[V](values)[:0]
	for key, value := range t.at(m) {
		allKeys, allValues = append(allKeys, key), append(allValues, value)
	}
}

func (t mapOf[K, V]) fill(m unsafe.Pointer, keys, values Slice) {
	entries, allValues := t.at(m), As[V](values)
	for i, key := range As[K](keys) {
		entries[key] = allValues[i]
	}
}

func (t mapOf[K, V]) clone(m unsafe.Pointer) unsafe.Pointer {
	copied := maps.Clone(t.at(m))
	return *(*unsafe.Pointer)(unsafe.Pointer(&copied))
}

// entries lists the map at p, in no particular order.
func (t *Type) entries(p unsafe.Pointer) (keys, values Slice) {
	m := t.value(p)
	keys, values = t.mapKey.Make(m.Len()), t.elem.Make(m.Len())
	if t.plainMap != nil {
		t.plainMap.list(m.UnsafePointer(), keys, values)
		return keys, values
	}
	for i, each := 0, m.MapRange(); each.Next(); i++ {
		t.mapKey.value(t.mapKey.At(keys, i)).SetIterKey(each)
		t.elem.value(t.elem.At(values, i)).SetIterValue(each)
	}
	return keys, values
}

// MakeMap returns a new map of type t. Of equal keys it keeps the last one's value.
func (t *Type) MakeMap(keys, values Column) unsafe.Pointer {
	m := reflect.MakeMapWithSize(t.Reflect, keys.Len)
	t.fillMap(m, t.mapKey.Append(Slice{}, keys), t.elem.Append(Slice{}, values))
	return m.UnsafePointer()
}

// fillMap adds entries to a map of type t.
func (t *Type) fillMap(m reflect.Value, keys, values Slice) {
	if t.plainMap != nil {
		t.plainMap.fill(m.UnsafePointer(), keys, values)
		return
	}
	for i := range keys.Len {
		m.SetMapIndex(t.mapKey.value(t.mapKey.At(keys, i)), t.elem.value(t.elem.At(values, i)))
	}
}

// copyPlainMap returns a copy of the plain map at p. Its strings are copies too if withStrings is set.
func (t *Type) copyPlainMap(p unsafe.Pointer, withStrings bool) unsafe.Pointer {
	if !withStrings || !t.hasStrings {
		return t.plainMap.clone(*(*unsafe.Pointer)(p))
	}
	keys, values := t.entries(p)
	if t.mapKey.IsString() {
		ownStrings(t.mapKey.Column(keys))
	}
	if t.elem.IsString() {
		ownStrings(t.elem.Column(values))
	}
	copied := reflect.MakeMapWithSize(t.Reflect, keys.Len)
	t.fillMap(copied, keys, values)
	return copied.UnsafePointer()
}
