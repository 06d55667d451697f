package ui

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/ui/web"
	"github.com/ferro/ferro/core/units"
)

const (
	maxBars    = 600 // Neighbouring tasks are joined into one bar to stay near this.
	maxLanes   = 256
	denseLanes = 24 // more than this are drawn thin
)

// timeline shows when each task ran, with a lane for each core that was in use. Positions are percentages of its width.
type timeline struct {
	Executors []*executorLanes
	Ticks     []tick
	Dense     bool
	Joined    bool // some bars are several tasks
	Hidden    int  // executors
}

type executorLanes struct {
	ID, Host string
	Lanes    [][]*bar
	busy     []time.Time // when each lane is free again
}

type tick struct {
	Left  float64
	Label string
}

type bar struct {
	Left, Width float64
	State       status.State

	start, end     time.Time
	tasks, example int // example is a partition
	taken          time.Duration
	metrics        event.Metrics
}

func drawTimeline(tasks status.TaskList, now time.Time) (t timeline) {
	start, span, lanes := t.placeInLanes(tasks, now)
	if span <= 0 {
		return timeline{}
	}
	total := 0
	for i, e := range t.Executors {
		if total+len(e.busy) > maxLanes && i > 0 {
			t.Executors, t.Hidden = t.Executors[:i], len(t.Executors)-i
			break
		}
		total += len(e.busy)
	}
	var narrow time.Duration
	if tasks.Len() > maxBars {
		narrow = span / time.Duration(min(max(maxBars/total, 2), 200))
	}
	i := 0
	for task := range tasks.All() {
		lane := &lanes[i].executor.Lanes[lanes[i].index]
		t.Joined = addBar(lane, task, endOf(task, now), narrow) || t.Joined
		i++
	}
	for _, e := range t.Executors {
		for _, b := range slices.Concat(e.Lanes...) {
			b.Left, b.Width = web.Percent(int64(b.start.Sub(start)), int64(span)),
				web.Percent(int64(b.end.Sub(b.start)), int64(span))
		}
	}
	t.Dense, t.Ticks = total > denseLanes, ticks(span)
	return t
}

func endOf(task *status.Task, now time.Time) time.Time {
	if task.State != status.Running {
		return task.Ended
	}
	if now.Before(task.LaunchTime) {
		return task.LaunchTime
	}
	return now
}

type lanePlace struct {
	executor *executorLanes
	index    int
}

// placeInLanes gives each task, in the order of launch, the first free lane of its executor.
func (t *timeline) placeInLanes(
	tasks status.TaskList, now time.Time,
) (start time.Time, span time.Duration, places []lanePlace) {
	byID := map[string]*executorLanes{}
	places = make([]lanePlace, 0, tasks.Len())
	for task := range tasks.All() {
		e := byID[task.ExecutorID]
		if e == nil {
			e = &executorLanes{ID: task.ExecutorID, Host: task.Host}
			byID[e.ID], t.Executors = e, append(t.Executors, e)
		}
		lane := slices.IndexFunc(e.busy, func(until time.Time) bool { return !until.After(task.LaunchTime) })
		if lane < 0 {
			lane, e.busy, e.Lanes = len(e.busy), append(e.busy, time.Time{}), append(e.Lanes, nil)
		}
		e.busy[lane], start = endOf(task, now), cmp.Or(start, task.LaunchTime)
		span, places = max(span, e.busy[lane].Sub(start)), append(places, lanePlace{e, lane})
	}
	slices.SortFunc(t.Executors, func(a, b *executorLanes) int { return status.CompareExecutorIDs(a.ID, b.ID) })
	return start, span, places
}

// addBar adds a task to a lane. It extends the lane's last bar if the task is in the same state, and the bar would
// still be shorter than narrow.
func addBar(lane *[]*bar, task *status.Task, end time.Time, narrow time.Duration) (joined bool) {
	var b *bar
	if n := len(*lane); n > 0 {
		b = (*lane)[n-1]
	}
	joined = b != nil && b.State == task.State && end.Sub(b.start) < narrow
	if !joined {
		b = &bar{State: task.State, start: task.LaunchTime, example: task.Partition}
		*lane = append(*lane, b)
	}
	b.end, b.tasks, b.taken = end, b.tasks+1, b.taken+end.Sub(task.LaunchTime)
	b.metrics.Add(&task.Metrics)
	return joined
}

// Phases is nil unless the bar's tasks succeeded.
func (b *bar) Phases() []phase {
	if b.State != status.Success {
		return nil
	}
	return slices.DeleteFunc(splitTime(&b.metrics, b.taken), func(p phase) bool { return p.Percent < 1 })
}

func (b *bar) Title() string {
	what := fmt.Sprint("partition ", b.example)
	if b.tasks > 1 {
		what = units.Plural(b.tasks, "task")
	}
	lines := []string{fmt.Sprintf("%s: %s, %s", what, strings.ToLower(string(b.State)), web.Duration(b.taken))}
	for _, p := range b.Phases() {
		lines = append(lines, p.Name+" "+web.Duration(p.Time))
	}
	return strings.Join(lines, "\n")
}

// ticks are at round times, four to ten of them.
func ticks(span time.Duration) (marks []tick) {
	step := time.Duration(max(math.Pow10(int(math.Log10(float64(span)))-1), 1))
	for _, factor := range []time.Duration{1, 2, 5, 10, 20} {
		if span/(step*factor) < 10 {
			step *= factor
			break
		}
	}
	for at := time.Duration(0); at < span-span/16; at += step { // the last label needs room
		marks = append(marks, tick{web.Percent(int64(at), int64(span)), web.Duration(at)})
	}
	return marks
}
