package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
)

// distributions is a value for each quantile of each metric, or a group of such.
type distributions map[string]any

func summariseTasks(r *request) (any, error) {
	attempt, err := r.attempt()
	if err != nil {
		return nil, err
	}
	tasks, quantiles := r.TaskList(attempt.ID, attempt.Attempt).In(status.Success), r.quantiles()
	if tasks.Len() == 0 {
		return nil, refusal{
			http.StatusNotFound, fmt.Sprintf("no tasks reported metrics for %d / %d yet", attempt.ID, attempt.Attempt),
		}
	}
	type end = *event.TaskEnd
	of := func(measure func(end) int64) []int64 { return tasks.Quantiles(measure, quantiles...) }
	unmeasured := make([]int64, len(quantiles))
	return distributions{
		"quantiles":           quantiles,
		"duration":            of(func(e end) int64 { return e.Duration().Milliseconds() }),
		"executorRunTime":     of(func(e end) int64 { return e.Metrics.RunTime.Milliseconds() }),
		"executorCpuTime":     of(func(e end) int64 { return int64(e.Metrics.CPUTime) }),
		"jvmGcTime":           of(func(e end) int64 { return e.Metrics.GCTime.Milliseconds() }),
		"schedulerDelay":      of(func(e end) int64 { return schedulerDelay(e.Duration(), &e.Metrics).Milliseconds() }),
		"resultSize":          of(func(e end) int64 { return e.Metrics.ResultSize }),
		"peakExecutionMemory": of(func(e end) int64 { return e.Metrics.PeakMemory }),
		"memoryBytesSpilled":  of(func(e end) int64 { return e.Metrics.MemoryBytesSpilled }),
		"diskBytesSpilled":    of(func(e end) int64 { return e.Metrics.DiskBytesSpilled }),
		"inputMetrics": distributions{
			"bytesRead":   of(func(e end) int64 { return e.Metrics.InputBytes }),
			"recordsRead": of(func(e end) int64 { return e.Metrics.InputRecords }),
		},
		"outputMetrics": distributions{
			"bytesWritten":   of(func(e end) int64 { return e.Metrics.OutputBytes }),
			"recordsWritten": of(func(e end) int64 { return e.Metrics.OutputRecords }),
		},
		"shuffleReadMetrics": distributions{
			"readBytes":       of(func(e end) int64 { return e.Metrics.ShuffleReadBytes }),
			"readRecords":     of(func(e end) int64 { return e.Metrics.ShuffleReadRecords }),
			"fetchWaitTime":   of(func(e end) int64 { return e.Metrics.FetchWaitTime.Milliseconds() }),
			"remoteBytesRead": of(func(e end) int64 { return e.Metrics.ShuffleRemoteBytes }),
		},
		"shuffleWriteMetrics": distributions{
			"writeBytes":   of(func(e end) int64 { return e.Metrics.ShuffleWriteBytes }),
			"writeRecords": of(func(e end) int64 { return e.Metrics.ShuffleWriteRecords }),
			"writeTime":    of(func(e end) int64 { return int64(e.Metrics.ShuffleTime) }),
		},
		"executorDeserializeTime": unmeasured, "executorDeserializeCpuTime": unmeasured,
		"resultSerializationTime": unmeasured, "gettingResultTime": unmeasured,
	}, nil
}

func (r *request) quantiles() (fractions []float64) {
	for text := range strings.SplitSeq(cmp.Or(r.FormValue("quantiles"), "0.05,0.25,0.5,0.75,0.95"), ",") {
		if fraction, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && fraction >= 0 && fraction <= 1 {
			fractions = append(fractions, fraction)
		} else {
			r.reject("quantiles", text, "a number from 0 to 1")
		}
	}
	return fractions
}
