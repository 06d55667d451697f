package aggregate

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// This file tells the planner which fields the calls look at. Some only carry a value, often a whole row, to their
// result. A field of that value which nothing uses afterwards need not be read from the file.

// carriage says where a part's state has the values that it carries, and what else in that state matters.
type carriage struct {
	values kernel.Path
	rest   []kernel.Path
}

// carriage returns nil if the part looks at its values, or they are empty and so have no place of their own, or it has
// packed them already.
func (p *part) carriage() *carriage {
	if p.x.Type == nil || p.x.Size == 0 || p.packer != nil {
		return nil
	}
	switch p.kind {
	case First:
		return &carriage{values: kernel.Path{1}, rest: []kernel.Path{{0}}}
	case MinBy, MaxBy:
		return &carriage{values: kernel.Path{2}, rest: []kernel.Path{{0}, {1}}}
	case List:
		return &carriage{values: kernel.Path{kernel.Elements}, rest: []kernel.Path{{kernel.Length}}}
	case Top:
		if _, isShort := p.accumulator.(*shortTopKeeper); isShort {
			return nil
		}
		rest := []kernel.Path{{0, kernel.Elements, 0}, {1}, {2}, {3}}
		return &carriage{values: kernel.Path{0, kernel.Elements, 1}, rest: rest}
	}
	return nil
}

// UseOfAdd says what Add does with the fields of a row. Its flows lead into the state.
func (a *Aggregator) UseOfAdd(row *batch.Type) (use kernel.FieldUse) {
	read := func(f batch.Field) {
		if f.Type != nil {
			use.Reads = append(use.Reads, kernel.Read{Field: row.PathTo(f)})
		}
	}
	for i, p := range a.parts {
		read(p.by)
		for _, offset := range p.present {
			read(batch.Field{Type: batch.For[bool](), Offset: offset})
		}
		if c := p.carriage(); c != nil {
			use.Passes = append(use.Passes, kernel.Flow{From: row.PathTo(p.x), To: kernel.Path{i}.Then(c.values...)})
		} else {
			read(p.x)
		}
	}
	return use
}

// UseOfMerge says what Merge does with the fields of a state.
func (a *Aggregator) UseOfMerge() kernel.FieldUse {
	return kernel.FieldUse{Reads: a.readsOfState(), Passes: []kernel.Flow{{}}}
}

// UseOfFinish says what Finish does with the fields of a state. Its flows lead into a row of results.
func (a *Aggregator) UseOfFinish(results *batch.Type) kernel.FieldUse {
	use := kernel.FieldUse{Reads: a.readsOfState()}
	for i, p := range a.parts {
		c := p.carriage()
		if c == nil {
			continue
		}
		for _, result := range p.results {
			flow := kernel.Flow{From: kernel.Path{i}.Then(c.values...), To: results.PathTo(result)}
			if p.kind.GivesList() {
				flow.To = flow.To.Then(kernel.Elements)
			}
			use.Passes = append(use.Passes, flow)
		}
	}
	return use
}

// readsOfState lists all of a state but the values that it carries.
func (a *Aggregator) readsOfState() (reads []kernel.Read) {
	for i, p := range a.parts {
		rest := []kernel.Path{nil}
		if c := p.carriage(); c != nil {
			rest = c.rest
		}
		for _, path := range rest {
			reads = append(reads, kernel.Read{Field: kernel.Path{i}.Then(path...)})
		}
	}
	return reads
}
