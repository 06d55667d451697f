package ui

import (
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/core/status"
)

const maxFailureGroups = 5

// failure is a group of tasks that failed with the same message, on the same element.
type failure struct {
	status.Task // The last of them.
	Count       int
}

func elementOf(task *status.Task) string {
	if task.Backtrace == nil {
		return ""
	}
	return task.Backtrace.Element
}

// groupFailures groups the failed tasks, latest first. Failures after the stage's end go last, so the first group is
// the one that ended the stage.
func groupFailures(tasks status.TaskList, stageEnded time.Time) (groups []failure) {
	latestFirst := tasks.In(status.Failed).SortedBy(func(task *status.Task) int64 {
		if !stageEnded.IsZero() && task.Ended.After(stageEnded) {
			return 0
		}
		return -task.Ended.UnixNano()
	})
	for task := range latestFirst.All() {
		i := slices.IndexFunc(groups, func(f failure) bool {
			return f.Error == task.Error && elementOf(&f.Task) == elementOf(task)
		})
		if i >= 0 {
			groups[i].Count++
		} else if len(groups) < maxFailureGroups {
			groups = append(groups, failure{*task, 1})
		}
	}
	return groups
}

// explains reports whether the first failure is the one that a job's or a stage's own error quotes. That error then
// need not be shown too.
func explains(failures []failure, reason string) bool {
	return len(failures) > 0 && strings.Contains(reason, failures[0].Error)
}
