package ui

import (
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/ui/web"
)

// phase is one of the things that tasks spend time on.
type phase struct {
	Name    string // also its class in the style sheet
	Meaning string
	Time    time.Duration
	Percent float64
}

// splitTime divides the time that some tasks took. Phases with none are left out.
func splitTime(m *event.Metrics, total time.Duration) (phases []phase) {
	shuffle := m.FetchWaitTime + m.ShuffleTime
	all := []phase{
		{Name: "waiting", Meaning: "to reach an executor, to report back, or for the compiler",
			Time: max(total-m.RunTime, 0) + m.CompileWaitTime},
		{Name: "interpreted", Meaning: "your functions, in the interpreter", Time: m.InterpretedTime},
		{Name: "native", Meaning: "your functions, compiled", Time: m.NativeTime},
		{Name: "engine", Meaning: "reading, hashing, sorting and saving",
			Time: max(m.RunTime-m.InterpretedTime-m.NativeTime-m.CompileWaitTime-shuffle, 0)},
		{Name: "shuffle", Meaning: "writing shuffle output, and waiting for it to arrive", Time: shuffle},
	}
	var sum time.Duration
	for _, p := range all {
		sum += p.Time
	}
	for _, p := range all {
		p.Percent = web.Percent(int64(p.Time), int64(sum))
		if p.Time > 0 {
			phases = append(phases, p)
		}
	}
	return phases
}

// splitTasksTime counts the tasks that have ended, since only they have reported.
func splitTasksTime(tasks status.TaskList) []phase {
	var metrics event.Metrics
	var total time.Duration
	for task := range tasks.All() {
		if task.State != status.Running {
			metrics.Add(&task.Metrics)
			total += task.Ended.Sub(task.LaunchTime)
		}
	}
	return splitTime(&metrics, total)
}
