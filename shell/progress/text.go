package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/shell/display"
)

// Bar is a running stage at one moment.
type Bar struct {
	JobID int
	Stage status.Stage
	now   time.Time
}

// Label names the stage.
func (b Bar) Label() string {
	return fmt.Sprintf("stage %d %s", b.Stage.ID, termtext.Escape(b.Stage.CallSite.Operation))
}

// Total is the number of tasks, and at least 1.
func (b Bar) Total() int { return max(b.Stage.NumTasks, 1) }

// Text draws the bar in one line. Its parts keep their widths, so that nothing jumps about.
func (b Bar) Text(columns int, palette display.Palette) string {
	stage, total := b.Stage, b.Total()
	head := termtext.Pad(termtext.Fit(b.Label(), 20), 20)
	tail := termtext.PadLeft(fmt.Sprintf("%d/%d", stage.Done, total), 2*len(fmt.Sprint(total))+1) +
		"  " + termtext.Pad(b.Pace(), 32)
	room := min(max(columns-termtext.Width(head+tail)-2, 5), 60)
	done := min(room*stage.Done/total, room)
	running := min((room*stage.Tasks.Active+total-1)/total, room-done)
	blocks := palette.Paint(display.Type, strings.Repeat("█", done)+strings.Repeat("▒", running)) +
		palette.Paint(display.Faint, strings.Repeat("·", room-done-running))
	return termtext.Fit(head+" "+blocks+" "+tail, columns)
}

// Pace gives the rate and the time left, or the time so far until a task has ended.
func (b Bar) Pace() string {
	stage, now := b.Stage, b.now
	if stage.FirstLaunch.IsZero() {
		return "waiting for cores"
	}
	elapsed := max(now.Sub(stage.FirstLaunch), time.Millisecond)
	if stage.Done == 0 {
		return units.Duration(elapsed) + " so far"
	}
	rate := fmt.Sprintf("%.1f tasks/s", float64(stage.Done)/elapsed.Seconds())
	if rows := stage.Metrics.InputRecords + stage.Metrics.ShuffleReadRecords; rows > 0 {
		rate = units.Roughly(int64(float64(rows)/elapsed.Seconds())) + " rows/s"
	}
	left := time.Duration(float64(elapsed) * float64(max(stage.NumTasks-stage.Done, 0)) / float64(stage.Done))
	return rate + "  " + units.Duration(left) + " left"
}

// Summary says how a job went: in one line, and one more for each stage in which a task dominated.
func Summary(store *status.Store, job status.Job) string {
	var total event.Metrics
	skew := ""
	for _, id := range job.StageIDs {
		for _, stage := range store.StageAttempts(id) {
			if !stage.Ended.Before(job.Submitted) { // else an earlier job ran it
				total.Add(&stage.Metrics)
				tasks, _ := store.Tasks(stage.ID, stage.Attempt, 0, -1)
				skew += describeSkew(tasks, job.Ended.Sub(job.Submitted))
			}
		}
	}
	parts := []string{units.Duration(job.Ended.Sub(job.Submitted))}
	if rows := cmp.Or(total.InputRecords, total.ShuffleReadRecords); rows > 0 {
		parts = append(parts, units.Roughly(rows)+" rows")
	}
	if skipped := total.Skipped.String(); skipped != "" {
		parts = append(parts, skipped+" skipped")
	}
	if total.ShuffleWriteBytes > 0 {
		parts = append(parts, units.Bytes(total.ShuffleWriteBytes)+" shuffled")
	}
	if total.DiskBytesSpilled > 0 {
		parts = append(parts, units.Bytes(total.DiskBytesSpilled)+" spilled")
	}
	return fmt.Sprintf("job %d %s: %s%s%s",
		job.ID, termtext.Escape(job.CallSite.Operation), strings.Join(parts, ", "), describeTier(total), skew)
}

func describeTier(m event.Metrics) string {
	switch {
	case m.InterpretedTime == 0 && m.NativeTime == 0:
		return ""
	case m.InterpretedTime == 0:
		return ", compiled"
	case m.NativeTime == 0:
		return ", interpreted"
	}
	return ", interpreted, then compiled"
}

// describeSkew names a task that took half of the job's time, and several times as long as is usual in its stage.
func describeSkew(tasks []status.Task, jobTime time.Duration) string {
	tasks = slices.DeleteFunc(tasks, func(t status.Task) bool { return t.State != status.Success })
	if len(tasks) < 2 {
		return ""
	}
	slices.SortFunc(tasks, func(a, b status.Task) int { return cmp.Compare(work(a), work(b)) })
	slowest, median := tasks[len(tasks)-1], tasks[(len(tasks)-1)/2]
	// A first task is slow for having started in the interpreter, and that is not the data's fault.
	warmingUp := slowest.Metrics.InterpretedTime > work(slowest)/2 && median.Metrics.NativeTime > 0
	if work(slowest) < jobTime/2 || work(slowest) < 4*work(median) || warmingUp {
		return ""
	}
	return fmt.Sprintf("\nskew: stage %d, partition %d took %s; median %s",
		slowest.StageID, slowest.Partition, describeTask(slowest), describeTask(median))
}

func work(t status.Task) time.Duration { return t.Metrics.RunTime - t.Metrics.CompileWaitTime }

func describeTask(t status.Task) string {
	if rows := t.Metrics.InputRecords + t.Metrics.ShuffleReadRecords; rows > 0 {
		return fmt.Sprintf("%s (%s rows)", units.Duration(work(t)), units.Roughly(rows))
	}
	return units.Duration(work(t))
}
