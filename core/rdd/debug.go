package rdd

import (
	"context"
	"fmt"
	"strings"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/plan"
)

// ToDebugString draws the lineage as Spark does, indenting at each shuffle.
// What is reached twice is drawn in full once.
func (r *RDD) ToDebugString(ctx context.Context) (string, error) {
	if err := r.v.resolve(ctx); err != nil {
		return "", err
	}
	r.v.sc.lineage.Lock()
	defer r.v.sc.lineage.Unlock()
	d := drawing{seen: map[*vertex]bool{}}
	d.stage(r.v, "", "", "")
	return strings.Join(d.lines, "\n"), nil
}

type drawing struct {
	lines []string
	seen  map[*vertex]bool
}

// stage draws the last vertex of a stage. Its line starts with margin and branch, and later ones with margin and rail.
func (d *drawing) stage(v *vertex, margin, branch, rail string) {
	count := fmt.Sprintf("(%d)", v.partitions)
	left := (len(count) - 1) / 2
	d.vertex(v, margin+branch+count+" ", margin+rail+strings.Repeat(" ", left)+"|"+strings.Repeat(" ", len(count)-left))
}

func (d *drawing) vertex(v *vertex, first, rest string) {
	line := first + strings.TrimLeft(fmt.Sprintf("%s %s[%d] at %s", v.name, v.class(), v.id, v.site), " ")
	if d.seen[v] {
		d.lines = append(d.lines, line+" (as above)")
		return
	}
	d.seen[v] = true
	if !v.cached() {
		d.lines = append(d.lines, line+" []")
	} else {
		d.lines = append(d.lines, fmt.Sprintf("%s [%s]", line, v.cache.level))
		if usage := v.sc.cluster.CacheUsage(v.id); usage.Partitions > 0 {
			d.lines = append(d.lines, fmt.Sprintf("%s    CachedPartitions: %d; MemorySize: %s; DiskSize: %s",
				rest, usage.Partitions, conf.FormatSize(usage.Memory), conf.FormatSize(usage.Disk)))
		}
	}
	for _, parent := range v.parents {
		if v.exchange != nil {
			d.stage(parent, strings.TrimSuffix(strings.TrimRight(rest, " "), "|"), "+-", "  ")
		} else {
			d.vertex(parent, rest, rest)
		}
	}
}

// class is the name of the class that Spark has for the operator.
func (v *vertex) class() string {
	if v.checkpoint == checkpointed {
		return "ReliableCheckpointRDD"
	}
	switch v.op.(type) {
	case plan.Parallelize, plan.Range:
		return "ParallelCollectionRDD"
	case plan.Scan:
		return "FileRDD"
	case plan.Query:
		return "JdbcRDD"
	case plan.Exchange:
		return "ShuffledRDD"
	case plan.Lost:
		return "LocalCheckpointRDD"
	case plan.Union:
		return "UnionRDD"
	case plan.Coalesce:
		return "CoalescedRDD"
	case plan.Cartesian:
		return "CartesianRDD"
	case plan.ZipWithIndex:
		return "ZippedWithIndexRDD"
	case plan.Sample:
		return "PartitionwiseSampledRDD"
	case plan.Pipe:
		return "PipedRDD"
	}
	if len(v.parents) < 2 {
		return "MapPartitionsRDD"
	}
	switch v.op.(type) {
	case plan.Join, plan.Group:
		return "CoGroupedRDD"
	case plan.UnionAligned:
		return "PartitionerAwareUnionRDD"
	}
	return "ZippedPartitionsRDD"
}
