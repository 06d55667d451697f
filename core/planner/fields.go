package planner

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// Fields is a set of parts of a row, none of which contains another. Its methods return new sets.
type Fields []field

type field struct {
	path   kernel.Path
	reader plan.Reader // the first that was found
}

// All is the whole row.
var All = Fields{{}}

// Covers reports whether every part of other is in f.
func (f Fields) Covers(other Fields) bool {
	return !slices.ContainsFunc(other, func(wanted field) bool { return !f.has(wanted.path) })
}

func (f Fields) has(path kernel.Path) bool {
	return slices.ContainsFunc(f, func(own field) bool { return own.path.Contains(path) })
}

// Union returns the parts that are in either set.
func (f Fields) Union(other Fields) Fields {
	f = slices.Clone(f)
	for _, added := range other {
		if !f.has(added.path) {
			f = slices.DeleteFunc(f, func(own field) bool { return added.path.Contains(own.path) })
			f = append(f, added)
		}
	}
	return f
}

// split divides a row into the struct fields that hold something of f and those that hold nothing.
// A slice counts as one field, since files and shuffles store it whole.
func (f Fields) split(row *batch.Type) (used, unused [][]int) {
	var visit func(t *batch.Type, path kernel.Path)
	visit = func(t *batch.Type, path kernel.Path) {
		switch {
		case f.has(path):
			used = append(used, path)
		case !slices.ContainsFunc(f, func(own field) bool { return path.Contains(own.path) }):
			unused = append(unused, path)
		case len(t.Fields()) == 0:
			used = append(used, path)
		default:
			usedBefore, unusedBefore := len(used), len(unused)
			for i, inner := range t.Fields() {
				visit(inner.Type, path.Then(i))
			}
			if len(unused) == unusedBefore { // Its fields are all used, so it counts as one.
				used = append(used[:usedBefore], path)
			}
		}
	}
	visit(row, nil)
	return used, unused
}

// unusedTypes returns the types of the fields that hold nothing of f. It may look into the elements of slices too.
func (f Fields) unusedTypes(row *batch.Type, inSlices bool) (types []*batch.Type) {
	switch {
	case len(f) == 0:
		return []*batch.Type{row}
	case f.has(nil):
		return nil
	case inSlices && row.Elem() != nil:
		return f.within(kernel.Path{kernel.Elements}).unusedTypes(row.Elem(), true)
	}
	for i, inner := range row.Fields() {
		types = append(types, f.within(kernel.Path{i}).unusedTypes(inner.Type, inSlices)...)
	}
	return types
}

// within returns what f has of one part of the row, with paths that start from that part.
func (f Fields) within(part kernel.Path) (inner Fields) {
	for _, own := range f {
		if path, overlaps := own.path.Move(part, nil); overlaps {
			inner = append(inner, field{path, own.reader})
		}
	}
	return inner
}

// weight estimates the bytes that it takes to shuffle a value of type t.
func weight(t *batch.Type) (bytes int) {
	const ofReference = 48
	switch {
	case t.IsReference():
		return ofReference
	case len(t.Fields()) == 0:
		return int(t.Size)
	}
	for _, f := range t.Fields() {
		bytes += weight(f.Type)
	}
	return bytes
}
