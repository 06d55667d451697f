package parquet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/scan"
)

// This file serves a scan.Ranking. The statistics of a row group limit how good a value it can hold, so the reader
// starts with the most promising group, and leaves out the rows that cannot beat what the job has found by then.
// Statistics are never taken for the answer, since a writer may give limits that no row reaches.

// ranker judges row groups by the statistics of the field that is ranked.
type ranker struct {
	*scan.Ranking
	field *flatField
}

// newRanker returns nil unless the field is the one that is ranked, and its statistics are in that order.
func newRanker(field *flatField, request Request) *ranker {
	ranking := request.Scan.Ranking
	if ranking == nil || !field.shareable {
		return nil
	}
	if t, offset := ranking.Field.Locate(request.Row); offset != field.offset || t != field.typ.Reflect {
		return nil
	}
	// NaN ranks above every number, so it must not lie hidden beyond a maximum.
	if field.shape.Kind == Float && ranking.Descending && !showsNaN(field.file.footer.CreatedBy) {
		return nil
	}
	return &ranker{ranking, field}
}

// showsNaN reports whether a writer is known to give no statistics for floats among which there is a NaN. The format
// lets it leave NaN out of them instead, and most writers do.
func showsNaN(createdBy string) bool {
	var major, minor int
	_, err := fmt.Sscanf(createdBy, "DuckDB version v%d.%d", &major, &minor)
	return err == nil && (major > 1 || major == 1 && minor >= 3) || strings.HasPrefix(createdBy, "ferro version ")
}

// rangeOf returns the least and the greatest value that a row group may hold.
func (r *ranker) rangeOf(group *meta.RowGroup) (low, high scan.Value, isKnown bool) {
	typ, statistics := r.field.typ, group.Chunks[r.field.shape.index].Statistics
	ends := typ.Column(typ.Make(2))
	hasNulls := statistics.Nulls != 0 && r.field.shape.definition > 0
	if hasNulls || !r.field.convertStatistics(ends, statistics) {
		return low, high, false
	}
	low, high = scan.ValueAt(typ.Reflect, ends.At(0)), scan.ValueAt(typ.Reflect, ends.At(1))
	if !r.IsNegated {
		return low, high, isRange(low, high)
	}
	isKnown = isRange(low, high) && low.Int != math.MinInt64 // That is its own negative.
	return scan.Value{Int: -high.Int, Float: -high.Float}, scan.Value{Int: -low.Int, Float: -low.Float}, isKnown
}

// compare is negative if a ranks before b.
func (r *ranker) compare(a, b scan.Value) int {
	if r.Descending {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// rankGroups finds the best value that each row group may hold, and puts the groups in that order if it may. Those that
// may hold anything, or a bad value, stay in front in the file's order.
func (r *Reader) rankGroups() {
	mayHoldZero := false
	for i, group := range r.groups {
		low, high, isKnown := r.ranker.rangeOf(group.RowGroup)
		mayHoldZero = mayHoldZero || !isKnown || low.Float <= 0 && high.Float >= 0
		if !isKnown || !r.isClean(group.RowGroup) {
			continue
		}
		r.groups[i].best = &low
		if r.ranker.Descending {
			r.groups[i].best = &high
		}
	}
	// Of values that tie the first is kept, and that shows if they are 0 and -0.
	if r.ranker.KeepsOrder || r.ranker.field.shape.Kind == Float && mayHoldZero {
		return
	}
	slices.SortStableFunc(r.groups, func(a, b rowGroup) int {
		if a.best == nil || b.best == nil {
			return cmp.Compare(bit(a.best != nil), bit(b.best != nil))
		}
		return r.ranker.compare(*a.best, *b.best)
	})
}

// isOutranked reports whether no row of a group can rank before the last of those that the job has kept.
func (r *Reader) isOutranked(group rowGroup) bool {
	if group.best == nil {
		return false
	}
	last, isKnown := r.ranker.Last()
	return isKnown && r.ranker.compare(*group.best, last) >= 0
}

// skipOutranked passes the rest of the current row group, and the groups after it, for as long as they are outranked.
func (r *Reader) skipOutranked() {
	if r.isOutranked(r.group) {
		r.left = 0
	}
	for r.left == 0 && len(r.groups) > 0 && r.isOutranked(r.groups[0]) {
		r.groups = r.groups[1:]
		r.request.Skipped.RowGroups++
	}
}
