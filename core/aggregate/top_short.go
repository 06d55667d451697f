package aggregate

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// shortTopKeeper is a topKeeper for a few narrow values. They lie in the state itself, best first, so a group needs no
// memory of its own. Its state is how many there are, the prefixes of their keys, and then the items.
type shortTopKeeper struct {
	*topKeeper
	typ         reflect.Type
	itemsOffset uintptr
}

const (
	// maxShortTopBytes bounds what a group of one row wastes.
	maxShortTopBytes = 320
	// maxUnprunedBytes is the widest struct of numbers whose unused fields are not worth leaving out.
	maxUnprunedBytes = 32
)

// newShortTopKeeper returns nil if the values do not suit one. The planner cannot see into its state, so they must have
// been packed already, or have nothing that is worth pruning.
func newShortTopKeeper(call Call, long *topKeeper) *shortTopKeeper {
	value := call.keptType()
	mayBePruned := call.Packing == nil && !value.IsString() && (!value.Flat() || value.Size > maxUnprunedBytes)
	if mayBePruned || call.N < 1 || call.N > maxShortTopBytes/int(long.item.Size+8) {
		return nil
	}
	typ, fields := structOf(reflect.TypeFor[int](), reflect.ArrayOf(call.N, reflect.TypeFor[uint64]()),
		reflect.ArrayOf(call.N, long.item.Reflect))
	return &shortTopKeeper{long, typ, fields[2].Offset}
}

func (k *shortTopKeeper) state() reflect.Type { return k.typ }

// open returns the prefixes that a state has, with room for n, and the place of its items.
func (k *shortTopKeeper) open(state unsafe.Pointer) (prefixes []uint64, items batch.Column) {
	all := unsafe.Slice(fieldAt[uint64](state, unsafe.Sizeof(0)), k.n)
	return all[:*(*int)(state)], batch.Column{Data: unsafe.Add(state, k.itemsOffset), Stride: k.item.Size, Len: k.n}
}

func (k *shortTopKeeper) add(states batch.Column, slots []int32, x, by batch.Column) error {
	k.prefixes = slices.Grow(k.prefixes[:0], by.Len)[:by.Len]
	k.ordered.Prefixes(by, k.prefixes)
	for i, slot := range slots {
		if err := k.offer(states.At(int(slot)), k.prefixes[i], by.At(i), x.At(i)); err != nil {
			return err
		}
	}
	return nil
}

func (k *shortTopKeeper) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		prefixes, items := k.open(others.At(i))
		for j, prefix := range prefixes {
			if err := k.offer(states.At(int(slot)), prefix, items.At(j), items.Field(k.item.Value).At(j)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *shortTopKeeper) offer(state unsafe.Pointer, prefix uint64, key, value unsafe.Pointer) error {
	prefixes, items := k.open(state)
	place := len(prefixes)
	for place > 0 && (prefix > prefixes[place-1] ||
		prefix == prefixes[place-1] && k.ordered.Compare(batch.RefAt(key), items.Ref(place-1)) > 0) {
		place--
	}
	if place == k.n {
		return nil
	}
	prefixes = prefixes[:min(len(prefixes)+1, k.n)]
	*(*int)(state) = len(prefixes)
	for i := len(prefixes) - 1; i > place; i-- {
		prefixes[i] = prefixes[i-1]
		k.item.Set(items.At(i), items.At(i-1))
	}
	prefixes[place] = prefix
	k.item.Key.Set(items.At(place), key)
	return setDetached(k.item.Value.Type, items.Field(k.item.Value).At(place), value)
}

// values is given the count that a state starts with.
func (k *shortTopKeeper) values(count *int) batch.Slice {
	prefixes, items := k.open(unsafe.Pointer(count))
	value := k.item.Value
	values := value.Make(len(prefixes))
	value.Move(value.Column(values), items.Sub(0, values.Len).Field(value))
	return values
}
