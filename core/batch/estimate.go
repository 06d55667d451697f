package batch

import "unsafe"

// MaxBytes is about the most memory that the elements of one batch take, unless a single element is larger.
const MaxBytes = 2 << 20

const (
	sampledRows = 4
	// estimateDepth is how many pointers an estimate follows. It keeps the cost small, whatever a value reaches.
	estimateDepth = 3
)

// RowBytes estimates the average memory of the values in c, with what they reach, from a few of them. It is at least 1.
// Bytes is exact, but takes time in proportion to the data.
func (t *Type) RowBytes(c Column) int64 {
	size := max(int64(t.Size), 1)
	if t.kind == kindFlat || c.Len == 0 {
		return size
	}
	count := min(c.Len, sampledRows)
	var reached int64
	for i := range count {
		// The last row is always among them, since it says most about the rows to come.
		reached += t.estimate(c.At(c.Len-1-i*c.Len/count), estimateDepth)
	}
	return size + reached/int64(count)
}

// RowsWithin is how many elements of that size go in one batch.
func RowsWithin(rowBytes int64) int { return int(min(max(MaxBytes/rowBytes, 1), Rows)) }

// estimate guesses what the value at p reaches. The last item of a slice or array stands for all of its items.
func (t *Type) estimate(p unsafe.Pointer, depth int) (bytes int64) {
	if t.kind == kindString {
		return int64(len(*(*string)(p)))
	}
	if depth == 0 || !t.mutable && !t.hasStrings {
		return 0
	}
	switch t.kind {
	case kindStruct:
		for i := range t.fields {
			field := &t.fields[i]
			bytes += field.estimate(unsafe.Add(p, field.Offset), depth)
		}
	case kindArray:
		length := t.Reflect.Len()
		bytes = int64(length) * t.elem.estimate(t.elem.At(Slice{Data: p}, length-1), depth)
	case kindSlice:
		if s := *(*Slice)(p); s.Len > 0 {
			bytes = int64(s.Len) * t.elem.estimateWhole(t.elem.At(s, s.Len-1), depth-1)
		}
	case kindPointer:
		if target := *(*unsafe.Pointer)(p); target != nil {
			bytes = t.elem.estimateWhole(target, depth-1)
		}
	case kindMap:
		bytes = t.estimateMap(p, depth-1)
	case kindInterface:
		if inner := t.value(p).Elem(); inner.IsValid() {
			innerType := TypeOf(inner.Type())
			copied := innerType.Make(1).Data
			innerType.value(copied).Set(inner)
			bytes = innerType.estimateWhole(copied, depth-1)
		}
	}
	return bytes
}

func (t *Type) estimateWhole(p unsafe.Pointer, depth int) int64 {
	return int64(t.Size) + t.estimate(p, depth)
}

// estimateMap looks at every entry or at none. Go gives them in a random order, and a sample would make the cut into
// batches, and with it the order of spilled rows, differ from run to run.
func (t *Type) estimateMap(p unsafe.Pointer, depth int) int64 {
	const fewEntries, guessPerEntry = 16, 32
	count := t.value(p).Len()
	if count > fewEntries {
		return int64(count) * (int64(t.mapKey.Size+t.elem.Size) + guessPerEntry)
	}
	var bytes int64
	keys, values := t.entries(p)
	for i := range count {
		bytes += t.mapKey.estimateWhole(t.mapKey.At(keys, i), depth) + t.elem.estimateWhole(t.elem.At(values, i), depth)
	}
	return bytes
}
