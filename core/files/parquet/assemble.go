package parquet

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/parquet/page"
)

// An assembler fills dst, which is zero, with all the values that one shape has in the loaded rows. It learns where
// nulls are and how long lists are from the first column below the shape. The other columns must agree with that one,
// so each assembler checks its count before it writes.
type assembler func(dst batch.Column)

func checkCount(found, wanted int) {
	if found != wanted {
		page.Damaged("the columns of one field disagree about its lists or nulls")
	}
}

// bindNested returns the assembler of a shape's values and nulls, and adds the columns that it needs to field.
func (b *binder) bindNested(field *nestedField, shape *Shape, t reflect.Type, path string) (assembler, error) {
	first := len(field.leaves)
	present, err := b.bindPresent(field, shape, t, path)
	switch {
	case err != nil:
		return nil, err
	case len(field.leaves) == first:
		return nil, fmt.Errorf("column %s has none of the field's own fields", path)
	case !shape.Optional:
		return present, nil
	}
	return withNulls(field.leaves[first], shape, batch.TypeOf(t), path, holdsNull(t), present), nil
}

// withNulls spreads the values that are present over dst. A null is a fault of its row unless it is allowed.
func withNulls(probe *nestedLeaf, shape *Shape, t *batch.Type, path string, allowed bool, present assembler) assembler {
	probe.rejectsNull = probe.rejectsNull || !allowed
	var slots []int32
	var values batch.Slice
	return func(dst batch.Column) {
		if !slices.Contains(probe.definitions, shape.slot().definition) { // Only a null of this very shape has that level.
			present(dst)
			return
		}
		slots = page.Resize(slots, len(probe.definitions)+1)
		total, count, place := 0, 0, shape.slot()
		for i, definition := range probe.definitions {
			if place.has(definition, probe.repetitions[i]) {
				slots[count] = int32(total)
				total, count = total+1, count+bit(definition >= shape.definition)
			}
		}
		checkCount(total, dst.Len)
		values = t.Resize(values, count)
		t.Clear(t.Column(values))
		present(t.Column(values))
		t.Scatter(dst, slots[:count], t.Column(values))
		if !allowed {
			probe.rejectNulls(shape, path)
		}
	}
}

func (l *nestedLeaf) rejectNulls(shape *Shape, path string) {
	row, place := -1, shape.slot()
	for i, repetition := range l.repetitions {
		row += bit(repetition == 0)
		if place.has(l.definitions[i], repetition) && l.definitions[i] < shape.definition {
			l.faults.add(row, path, errNull)
		}
	}
}

// bindPresent returns the assembler of a shape's values alone.
func (b *binder) bindPresent(field *nestedField, shape *Shape, t reflect.Type, path string) (assembler, error) {
	if shape.column != nil {
		return b.bindNestedLeaf(field, shape, t, path)
	}
	if nullable, ok := column.AsNullable(t); ok {
		inner, err := b.bindPresent(field, shape, nullable.Inner, path)
		present := presenter(t)
		return func(dst batch.Column) { inner(present(dst)) }, err
	}
	isList := t.Kind() == reflect.Slice || t.Kind() == reflect.Array
	switch {
	case shape.Kind == Record && column.HasFields(t):
		return b.bindRecord(field, shape, t, path)
	case shape.Kind == List && isList:
		return b.bindList(field, shape, t, path)
	case shape.Kind == Map && isList && column.HasFields(t.Elem()):
		return b.bindList(field, shape.AsPairs(), t, path)
	case shape.Kind == Map && t.Kind() == reflect.Map:
		return b.bindMap(field, shape, t, path)
	}
	return nil, mismatch(shape, t, path)
}

// AsPairs describes a map as a list of records, which is how one is read whose keys a Go map cannot have.
func (s *Shape) AsPairs() *Shape {
	key, value := *s.Parts[0], *s.Parts[1]
	key.Name, value.Name = "Key", "Value"
	list := *s
	list.Kind = List
	list.Parts = []*Shape{
		{Kind: Record, Parts: []*Shape{&key, &value}, definition: s.definition + 1, repetition: s.repetition + 1},
	}
	return &list
}

func (b *binder) bindNestedLeaf(field *nestedField, shape *Shape, t reflect.Type, path string) (assembler, error) {
	bound, err := b.bindLeaf(shape, t, path)
	if err != nil {
		return nil, err
	}
	l := &nestedLeaf{leaf: bound, faults: &b.reader.faults, maxRowBytes: b.MaxRowBytes}
	field.leaves = append(field.leaves, l)
	return func(dst batch.Column) {
		checkCount(l.values.Len, dst.Len)
		l.typ.Move(dst, l.typ.Column(l.values))
	}, nil
}

func (b *binder) bindRecord(field *nestedField, shape *Shape, t reflect.Type, path string) (assembler, error) {
	columns, err := column.Reading.Fields(t, tagName)
	if err != nil {
		return nil, err
	}
	parts, err := matchParts(shape, columns, path+".")
	if err != nil {
		return nil, err
	}
	assemblers := make([]assembler, len(columns))
	for i, part := range parts {
		if part == nil {
			assemblers[i] = func(batch.Column) {}
			continue
		}
		assemblers[i], err = b.bindNested(field, part, columns[i].Type, path+"."+part.Name)
		if err != nil {
			return nil, err
		}
	}
	return func(dst batch.Column) {
		for i, assemble := range assemblers {
			assemble(fieldColumn(dst, columns[i].Offset))
		}
	}, nil
}

// bounds returns where the entries of each of the n lists or maps of a shape start among them all, and then their
// total.
func (l *nestedLeaf) bounds(buffer []int, shape *Shape, n int) []int {
	starts, count, total := page.Resize(buffer, len(l.definitions)+1), 0, 0
	own, entry := shape.place(), place{shape.definition + 1, shape.repetition + 1}
	for i, repetition := range l.repetitions[:len(l.definitions)] { // Lists vary in length, so this has no branch.
		starts[count] = total
		count += own.count(l.definitions[i], repetition)
		total += entry.count(l.definitions[i], repetition)
	}
	checkCount(count, n)
	starts[count] = total
	return starts[:count+1]
}

// bindList makes the slices of one run of rows share one array, each with no capacity to spare.
func (b *binder) bindList(field *nestedField, shape *Shape, t reflect.Type, path string) (assembler, error) {
	first := len(field.leaves)
	assembleElements, err := b.bindNested(field, shape.Parts[0], t.Elem(), path+"[]")
	if err != nil {
		return nil, err
	}
	probe, elem := field.leaves[first], batch.TypeOf(t.Elem())
	probe.needsLength = probe.needsLength || t.Kind() == reflect.Array
	empty := elem.Make(0)
	var starts []int
	return func(dst batch.Column) {
		starts = probe.bounds(starts, shape, dst.Len)
		elements := elem.Make(starts[dst.Len])
		assembleElements(elem.Column(elements))
		if t.Kind() == reflect.Array {
			probe.fillArrays(dst, shape, t, path, elem.Column(elements), starts)
			return
		}
		for i := range dst.Len {
			list := empty
			if starts[i] < starts[i+1] {
				list = elem.Sub(elements, starts[i], starts[i+1])
			}
			*(*batch.Slice)(dst.At(i)) = list
		}
	}, nil
}

func (l *nestedLeaf) fillArrays(
	dst batch.Column, shape *Shape, t reflect.Type, path string, elements batch.Column, starts []int,
) {
	var rows []int
	array := batch.TypeOf(t)
	for i := range dst.Len {
		switch length := starts[i+1] - starts[i]; {
		case length != t.Len():
			if rows == nil {
				rows = l.rowsOf(shape.place())
			}
			l.faults.add(rows[i], path, fmt.Errorf("has %d values, not %d", length, t.Len()))
		case length > 0:
			array.Set(dst.At(i), elements.At(starts[i]))
		}
	}
}

func (b *binder) bindMap(field *nestedField, shape *Shape, t reflect.Type, path string) (assembler, error) {
	first := len(field.leaves)
	assembleKeys, err := b.bindNested(field, shape.Parts[0], t.Key(), path+".key")
	if err != nil {
		return nil, err
	}
	assembleValues, err := b.bindNested(field, shape.Parts[1], t.Elem(), path+".value")
	probe := field.leaves[first]
	var starts []int
	return func(dst batch.Column) {
		starts = probe.bounds(starts, shape, dst.Len)
		keys, values := assembled(assembleKeys, t.Key(), starts[dst.Len]),
			assembled(assembleValues, t.Elem(), starts[dst.Len])
		for i := range dst.Len {
			entries := reflect.MakeMapWithSize(t, starts[i+1]-starts[i])
			for entry := starts[i]; entry < starts[i+1]; entry++ {
				entries.SetMapIndex(keys.Index(entry), values.Index(entry))
			}
			*(*unsafe.Pointer)(dst.At(i)) = entries.UnsafePointer()
		}
	}, err
}

// assembled returns a new slice of the n values of type t that assemble gives.
func assembled(assemble assembler, t reflect.Type, n int) reflect.Value {
	values := reflect.MakeSlice(reflect.SliceOf(t), n, n)
	assemble(batch.Column{Data: values.UnsafePointer(), Stride: t.Size(), Len: n})
	return values
}
