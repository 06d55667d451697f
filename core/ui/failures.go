package ui

import (
	"slices"

	"github.com/ferro/ferro/core/status"
)

const maxFailureGroups = 5

// failure is the tasks that failed with one message.
type failure struct {
	status.Task // the first
	Count       int
}

func groupFailures(tasks status.TaskList) (groups []failure) {
	for task := range tasks.In(status.Failed).All() {
		if i := slices.IndexFunc(groups, func(f failure) bool { return f.Error == task.Error }); i >= 0 {
			groups[i].Count++
		} else if len(groups) < maxFailureGroups {
			groups = append(groups, failure{*task, 1})
		}
	}
	return groups
}
