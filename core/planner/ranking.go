package planner

import (
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/plan"
)

// rankInScans tells a Parquet scan that the job wants only the first few values of one field, as Max does. The reader
// then skips the row groups whose statistics show that they have no such value.
func rankInScans(job Job) *plan.Node {
	top, isTop := job.Root.Op.(plan.Top)
	if !isTop || !top.WholeKey {
		return job.Root
	}
	from, ok := originOf(job.Root.Parents[0], nil)
	if !ok || !scan.Comparable(job.Root.Type.Reflect) {
		return job.Root
	}
	column, isNegated, ok := from.column(job.Root.Type)
	if !ok {
		return job.Root
	}
	return rewrite(job.Root, func(n, original *plan.Node) {
		if op, _ := n.Op.(plan.Scan); original == from.scan && op.Input.Format == files.Parquet {
			op.Input.Scan.Ranking = &scan.Ranking{Field: scan.Path(column), IsNegated: isNegated, Descending: top.Descending}
			n.Op = op
		}
	})
}
