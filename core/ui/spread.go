package ui

import (
	"fmt"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/ui/web"
	"github.com/ferro/ferro/core/units"
)

// spreadRow is one measure's least value, quartiles and greatest, over the tasks that succeeded.
type spreadRow struct {
	Name   string
	Values []string
}

// spread returns a row of quartiles for each metric, except for those that are zero in the stage's total.
func spread(tasks status.TaskList, total *event.Metrics) (rows []spreadRow) {
	add := func(name string, spell func(int64) string, measure func(*event.TaskEnd) int64) {
		row := spreadRow{Name: name}
		for _, value := range tasks.Quantiles(measure, 0, 0.25, 0.5, 0.75, 1) {
			row.Values = append(row.Values, spell(value))
		}
		if row.Values != nil {
			rows = append(rows, row)
		}
	}
	addMetric := func(name string, spell func(int64) string, measure func(*event.Metrics) int64) {
		if measure(total) > 0 {
			add(name, spell, func(e *event.TaskEnd) int64 { return measure(&e.Metrics) })
		}
	}
	duration := func(n int64) string { return web.Duration(time.Duration(n)) }
	add("Duration", duration, func(e *event.TaskEnd) int64 { return int64(e.Duration()) })
	addMetric("Run time", duration, func(m *event.Metrics) int64 { return int64(m.RunTime) })
	addMetric("CPU time", duration, func(m *event.Metrics) int64 { return int64(m.CPUTime) })
	addMetric("Garbage collection", duration, func(m *event.Metrics) int64 { return int64(m.GCTime) })
	addMetric("Input", units.Bytes, func(m *event.Metrics) int64 { return m.InputBytes })
	addMetric("Input rows", units.Count, func(m *event.Metrics) int64 { return m.InputRecords })
	addMetric("Shuffle read", units.Bytes, func(m *event.Metrics) int64 { return m.ShuffleReadBytes })
	addMetric("Shuffle rows read", units.Count, func(m *event.Metrics) int64 { return m.ShuffleReadRecords })
	addMetric("Shuffle write", units.Bytes, func(m *event.Metrics) int64 { return m.ShuffleWriteBytes })
	addMetric("Shuffle rows written", units.Count, func(m *event.Metrics) int64 { return m.ShuffleWriteRecords })
	addMetric("Output", units.Bytes, func(m *event.Metrics) int64 { return m.OutputBytes })
	addMetric("Output rows", units.Count, func(m *event.Metrics) int64 { return m.OutputRecords })
	addMetric("Peak memory", units.Bytes, func(m *event.Metrics) int64 { return m.PeakMemory })
	addMetric("Spilled to disk", units.Bytes, func(m *event.Metrics) int64 { return m.DiskBytesSpilled })
	return rows
}

// A stage is skewed when its slowest task takes skewRatio times as long as the median, and skewMargin longer.
const (
	skewRatio  = 3
	skewMargin = 200 * time.Millisecond
)

func isSkewed(longest, median time.Duration) bool {
	return longest >= skewRatio*median && longest-median >= skewMargin
}

// describeSkew describes the task that holds the stage up, or has held it up. It returns "" if there is none.
func describeSkew(tasks status.TaskList, now time.Time) string {
	work := func(m *event.Metrics) time.Duration { return m.RunTime - m.CompileWaitTime }
	rows := func(m *event.Metrics) int64 { return m.InputRecords + m.ShuffleReadRecords }
	// Just under a half, so that the median of two tasks is the quicker.
	const middle = 0.499
	times := tasks.Quantiles(func(e *event.TaskEnd) int64 { return int64(work(&e.Metrics)) }, middle, 1)
	if times == nil {
		return ""
	}
	median := time.Duration(times[0])
	// While any task runs, the slowest so far may not be the one to blame. Tasks are listed in the order of launch.
	if running := tasks.In(status.Running).Page(0, 1); len(running) > 0 {
		elapsed := now.Sub(running[0].LaunchTime)
		if !isSkewed(elapsed, median) {
			return ""
		}
		return fmt.Sprintf("Partition %d has been running for %s, and the median task took %s.",
			running[0].Partition, web.Duration(elapsed), web.Duration(median))
	}
	if !isSkewed(time.Duration(times[1]), median) {
		return ""
	}
	var slowest status.Task
	for task := range tasks.In(status.Success).All() {
		if int64(work(&task.Metrics)) == times[1] {
			slowest = *task
		}
	}
	m := &slowest.Metrics
	text := fmt.Sprintf("Partition %d took %s, and the median task %s.",
		slowest.Partition, web.Duration(work(m)), web.Duration(median))
	usualRows := tasks.Quantiles(func(e *event.TaskEnd) int64 { return rows(&e.Metrics) }, middle)[0]
	mostNative := tasks.Quantiles(func(e *event.TaskEnd) int64 { return int64(e.Metrics.NativeTime) }, 1)[0]
	switch {
	case rows(m) > 2*usualRows:
		return text + fmt.Sprintf(" It read %s against %s, so the data is spread unevenly.",
			units.Plural(rows(m), "row"), units.Count(usualRows))
	case m.InterpretedTime > work(m)/2 && mostNative > 0:
		return text + " It ran in the interpreter, before its functions were compiled."
	}
	return text
}
