package aggregate

import (
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// lister keeps every value of a group. Its state is a slice of them.
type lister struct{ typ *batch.Type }

func (l lister) state() reflect.Type { return reflect.SliceOf(l.typ.Reflect) }

func (l lister) add(states batch.Column, slots []int32, x, _ batch.Column) error {
	if !l.typ.Flat() {
		owned, err := l.typ.Clone(x)
		if err != nil {
			return err
		}
		x = l.typ.Column(owned)
	}
	for i, slot := range slots {
		l.typ.Set(grow(l.typ, at[batch.Slice](states, slot)), x.At(i))
	}
	return nil
}

// grow lengthens a list by one value, and returns the address of that.
func grow(t *batch.Type, list *batch.Slice) unsafe.Pointer {
	if list.Len == list.Cap {
		*list, _ = t.Extend(*list, 1)
	} else {
		list.Len++
	}
	return t.At(*list, list.Len-1)
}

func (l lister) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		list, other := at[batch.Slice](states, slot), *at[batch.Slice](others, i)
		*list = l.typ.Append(*list, l.typ.Column(other))
		if err := l.typ.Own(l.typ.Column(*list).Sub(list.Len-other.Len, list.Len)); err != nil {
			return err
		}
	}
	return nil
}

// topKeeper keeps the n values of a group with the largest keys. Of values that tie, it keeps the first.
type topKeeper struct {
	n       int
	item    *batch.Type // A Pair of a key and its value.
	compare func(a, b unsafe.Pointer) int
}

// topList is the state of a topKeeper. It is sorted and cut to n items whenever it reaches 2n.
type topList struct {
	items batch.Slice
	// isFull says that it has been cut. From then on a row must beat item n-1 to be kept.
	isFull bool
}

func newTopKeeper(value, key *batch.Type, n int) *topKeeper {
	return &topKeeper{n: n, item: batch.PairOf(key, value), compare: comparer(key.ForDirection(true))}
}

func (k *topKeeper) state() reflect.Type {
	state, _ := structOf(reflect.SliceOf(k.item.Reflect), reflect.TypeFor[bool]())
	return state
}

func (k *topKeeper) add(states batch.Column, slots []int32, x, by batch.Column) error {
	for i, slot := range slots {
		if err := k.offer(at[topList](states, slot), by.At(i), x.At(i)); err != nil {
			return err
		}
	}
	return nil
}

func (k *topKeeper) merge(states batch.Column, slots []int32, others batch.Column) error {
	for i, slot := range slots {
		items := k.item.Column(at[topList](others, i).items)
		keys, values := items.Field(k.item.Key), items.Field(k.item.Value)
		for j := range items.Len {
			if err := k.offer(at[topList](states, slot), keys.At(j), values.At(j)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *topKeeper) offer(list *topList, key, value unsafe.Pointer) error {
	if k.n == 0 || list.isFull && k.compare(key, k.item.At(list.items, k.n-1)) <= 0 {
		return nil
	}
	item := grow(k.item, &list.items)
	k.item.Key.Set(item, key)
	k.item.Value.Set(unsafe.Add(item, k.item.Value.Offset), value)
	err := k.item.Own(k.item.Column(batch.One(item)))
	if list.items.Len/2 >= k.n {
		list.items, list.isFull = k.item.AppendRows(batch.Slice{}, k.item.Column(list.items), k.best(list)), true
	}
	return err
}

// best returns the rows of the list's n largest items, largest first.
func (k *topKeeper) best(list *topList) []int32 {
	order := k.item.Key.Order(k.item.Column(list.items).Field(k.item.Key), true)
	return order[:min(k.n, len(order))]
}

func (k *topKeeper) values(list *topList) batch.Slice {
	value := k.item.Value
	return value.AppendRows(value.Make(0), k.item.Column(list.items).Field(value), k.best(list))
}
