package ui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/status"
)

type stageRow struct {
	status.Stage
	Duration time.Duration
}

func (s stageRow) Link() string {
	return fmt.Sprintf("stages/stage/?id=%d&attempt=%d", s.ID, s.Attempt)
}

func (s stageRow) Progress() progress {
	return progress{Done: s.Done, Active: s.Tasks.Active, Failed: s.Tasks.Failed, Total: s.NumTasks}
}

func (p *page) stageRows(stages []status.Stage) (rows []stageRow) {
	for _, stage := range stages {
		rows = append(rows, stageRow{stage, p.Elapsed(stage.Submitted, stage.Ended)})
	}
	return rows
}

func showStages(p *page) {
	stages := p.Stages()
	slices.SortFunc(stages, func(a, b status.Stage) int {
		return cmp.Or(first(a.State == status.Active, b.State == status.Active), b.ID-a.ID, b.Attempt-a.Attempt)
	})
	part := newPager(p.request, len(stages))
	p.render("Stages", "stages", struct {
		Rows  []stageRow
		Pager pager
	}{p.stageRows(pageOf(part, stages)), part})
}

type stagePage struct {
	stageRow
	Attempts   []stageRow
	JobIDs     []int
	Forgotten  int // tasks
	Skew       string
	Failures   []failure
	ShowsError bool
	Phases     []phase
	Timeline   timeline
	Spread     []spreadRow
	Executors  []status.ExecutorShare
	Table      taskTable
}

func showStage(p *page) {
	attempts := p.stageRows(p.StageAttempts(p.number("id")))
	index := len(attempts) - 1
	if p.request.FormValue("attempt") != "" {
		index = slices.IndexFunc(attempts, func(s stageRow) bool { return s.Attempt == p.number("attempt") })
	}
	if index < 0 {
		p.forgotten("such attempt of stage", conf.RetainedStages)
		return
	}
	stage := attempts[index]
	tasks, counts := p.TaskList(stage.ID, stage.Attempt), stage.Tasks
	data := stagePage{
		stageRow: stage, Attempts: attempts, Forgotten: max(counts.Completed+counts.Failed+counts.Killed-tasks.Len(), 0),
		Skew: describeSkew(tasks, p.Now), Failures: groupFailures(tasks, stage.Ended), Phases: splitTasksTime(tasks),
		Timeline: drawTimeline(tasks, p.Now), Spread: spread(tasks, &stage.Metrics),
		Executors: p.ByExecutor(tasks), Table: p.taskTable(tasks),
	}
	data.ShowsError = stage.FailureReason != "" && !explains(data.Failures, stage.FailureReason)
	for _, job := range p.Jobs() {
		if slices.Contains(job.StageIDs, stage.ID) {
			data.JobIDs = append(data.JobIDs, job.ID)
		}
	}
	p.render(fmt.Sprint("Stage ", stage.ID), "stage", data)
}
