package ui

import (
	"slices"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
)

const maxFailureGroups = 5

// failure is the tasks that failed with one message.
type failure struct {
	status.Task // the first
	Count       int
	Frames      []event.CallSite
}

func groupFailures(stage *status.Stage, tasks status.TaskList) (groups []failure) {
	for task := range tasks.In(status.Failed).All() {
		if i := slices.IndexFunc(groups, func(f failure) bool { return f.Error == task.Error }); i >= 0 {
			groups[i].Count++
		} else if len(groups) < maxFailureGroups {
			groups = append(groups, failure{Task: *task, Count: 1, Frames: quoteFrames(stage, task.Backtrace)})
		}
	}
	return groups
}

const maxFrames = 12

// quoteFrames finds the text of those lines of a backtrace on which one of the stage's operations was typed.
func quoteFrames(stage *status.Stage, trace *event.Backtrace) (frames []event.CallSite) {
	if trace == nil {
		return nil
	}
	sites := []event.CallSite{stage.CallSite}
	for _, rdd := range stage.RDDs {
		sites = append(sites, rdd.CallSite)
	}
	for _, frame := range trace.Frames[:min(len(trace.Frames), maxFrames)] {
		quoted := event.CallSite{File: frame.File, Line: frame.Line}
		if i := slices.IndexFunc(sites, func(s event.CallSite) bool { return s.File == frame.File && s.Line == frame.Line }); i >= 0 {
			quoted.Text = sites[i].Text
		}
		frames = append(frames, quoted)
	}
	return frames
}
