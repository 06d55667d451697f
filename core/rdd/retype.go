package rdd

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// As gives the same elements under another type of the same layout, whose methods formatting and saving then use.
// Methods is of the kind kernel.Methods, or nil if they use no variables.
func (r *RDD) As(site CallSite, elem *batch.Type, methods kernel.Function) *RDD {
	if elem != r.v.typ {
		r = r.derive(site, elem, narrow{op: passThrough})
	}
	return &RDD{v: r.v, pool: r.pool, group: r.group, methods: ofMethods(methods)}
}

func ofMethods(methods kernel.Function) []function {
	if methods == nil {
		return nil
	}
	return []function{{methods, kernel.Methods}}
}
