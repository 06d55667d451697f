package rdd

import (
	"reflect"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// As gives the same elements under another type of the same layout, whose methods formatting and saving then use.
func (r *RDD) As(site CallSite, elem reflect.Type) *RDD {
	if elem == r.Elem() {
		return r
	}
	return r.derive(site, plan.Step{Op: plan.UnionAligned, Type: batch.TypeOf(elem)}, samePartitions)
}
