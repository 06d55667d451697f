package planner

import (
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/plan"
)

// rankInScans tells a Parquet scan that the job wants only the rows with the first few values of one field, as Max and
// TopBy do. The reader then skips the row groups whose statistics show that they have no such value.
func rankInScans(job Job) *plan.Node {
	rankings := map[*plan.Node]*scan.Ranking{}
	for n := range job.Root.Lineage {
		if top, isTop := n.Op.(plan.Top); isTop {
			findRanking(top, n.Parents[0], rankings)
		}
	}
	if len(rankings) == 0 {
		return job.Root
	}
	return rewrite(job.Root, func(n, original *plan.Node) {
		if op, _ := n.Op.(plan.Scan); rankings[original] != nil && op.Input.Format == files.Parquet {
			op.Input.Scan.Ranking = rankings[original]
			n.Op = op
		}
	})
}

// findRanking records one for the scan that gives a Top its rows, if the key is one of its columns.
func findRanking(top plan.Top, rows *plan.Node, rankings map[*plan.Node]*scan.Ranking) {
	path := key
	if top.WholeKey {
		path = nil
	}
	typ := rows.Type.FieldAt(path).Type
	from, ok := originOf(rows, path)
	if !ok || !scan.CanBound(typ) {
		return
	}
	if column, isNegated, ok := from.column(typ); ok {
		rankings[from.scan] = &scan.Ranking{
			Field: scan.Path(column), IsNegated: isNegated, Descending: top.Descending, KeepsOrder: !top.WholeKey,
		}
	}
}
