package aggregate

import (
	"cmp"
	"reflect"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// bestKeeper keeps one row's value for each group: for First, Min, Max, MinBy and MaxBy. Of rows that tie, it keeps the
// first. Its state is a bool that says whether it has a value, then what that is ranked by, and then the value.
// A row that does not replace it so touches little of a wide state.
type bestKeeper struct {
	typ     reflect.Type
	x, by   batch.Field // They are one field for Min and Max.
	compare func(a, b unsafe.Pointer) int
	better  int // The sign that compare gives for a row that replaces the kept one.
	hasBy   bool
}

func newBestKeeper(call Call) *bestKeeper {
	types := []reflect.Type{reflect.TypeFor[bool]()}
	k := &bestKeeper{better: -1, hasBy: call.By.Type != nil}
	if k.hasBy {
		types = append(types, call.By.Reflect)
	}
	typ, fields := structOf(append(types, call.keptType().Reflect)...)
	k.typ, k.by, k.x = typ, fields[1], fields[len(fields)-1]
	if call.Func == Max || call.Func == MaxBy {
		k.better = 1
	}
	if call.Func == First {
		k.compare = func(_, _ unsafe.Pointer) int { return 0 }
	} else {
		k.compare = comparer(k.by.ForDirection(k.better > 0))
	}
	return k
}

// comparer is t.Compare, with shortcuts for the commonest types.
func comparer(t *batch.Type) func(a, b unsafe.Pointer) int {
	switch t.Reflect.Kind() {
	case reflect.Int, reflect.Int64:
		return func(a, b unsafe.Pointer) int { return cmp.Compare(*(*int64)(a), *(*int64)(b)) }
	case reflect.Float64: // Keys put NaN last, and package cmp puts it first.
		return func(a, b unsafe.Pointer) int { return cmp.Compare(-*(*float64)(b), -*(*float64)(a)) }
	case reflect.String:
		return func(a, b unsafe.Pointer) int { return strings.Compare(*(*string)(a), *(*string)(b)) }
	}
	return func(a, b unsafe.Pointer) int { return t.Compare(batch.RefAt(a), batch.RefAt(b)) }
}

func (k *bestKeeper) state() reflect.Type { return k.typ }

func (k *bestKeeper) add(states batch.Column, slots []int32, x, by batch.Column) error {
	if !k.hasBy {
		by = x
	}
	for i, slot := range slots {
		if state := states.At(int(slot)); k.improves(state, by.At(i)) {
			if err := k.keep(state, x.At(i), by.At(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *bestKeeper) merge(states batch.Column, slots []int32, others batch.Column) error {
	x, by := others.Field(&k.x), others.Field(&k.by)
	for i, slot := range slots {
		if state := states.At(int(slot)); *at[bool](others, i) && k.improves(state, by.At(i)) {
			if err := k.keep(state, x.At(i), by.At(i)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *bestKeeper) improves(state, by unsafe.Pointer) bool {
	return !*(*bool)(state) || k.compare(by, unsafe.Add(state, k.by.Offset))*k.better > 0
}

func (k *bestKeeper) keep(state, x, by unsafe.Pointer) error {
	*(*bool)(state) = true
	if k.hasBy {
		if err := setDetached(k.by.Type, unsafe.Add(state, k.by.Offset), by); err != nil {
			return err
		}
	}
	return setDetached(k.x.Type, unsafe.Add(state, k.x.Offset), x)
}

// setDetached copies a value, with whatever it points to that could change.
func setDetached(t *batch.Type, to, from unsafe.Pointer) error {
	t.Set(to, from)
	if !t.Mutable() {
		return nil
	}
	return t.Detach(t.Column(batch.One(to)))
}
