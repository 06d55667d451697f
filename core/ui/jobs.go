package ui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
)

// progress is a bar of tasks.
type progress struct{ Done, Active, Failed, Total int }

type jobRow struct {
	status.Job
	Duration  time.Duration
	CanCancel bool
}

func (p *page) jobRow(job status.Job) jobRow {
	return jobRow{job, p.Elapsed(job.Submitted, job.Ended), p.CanCancel && job.State == status.Running}
}

// Outcome tells a job that was cancelled from one that failed.
func (j jobRow) Outcome() string {
	if j.Cancelled {
		return "cancelled"
	}
	return string(j.State)
}

func (j jobRow) Progress() progress {
	total := j.NumTasks - j.SkippedTasks
	return progress{Done: min(j.Tasks.Completed, total), Active: j.Tasks.Active, Failed: j.Tasks.Failed, Total: total}
}

// first sorts what is true before what is not.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func showJobs(p *page) {
	jobs := p.Jobs()
	slices.SortFunc(jobs, func(a, b status.Job) int {
		return cmp.Or(first(a.State == status.Running, b.State == status.Running), b.ID-a.ID)
	})
	data := struct {
		App               status.Application
		Uptime            time.Duration
		Running, Failures int
		Cluster           executorTotals
		Rows              []jobRow
		Pager             pager
	}{App: p.Application(), Cluster: sumExecutors(p.Executors()), Pager: newPager(p.request, len(jobs))}
	data.Uptime = p.Elapsed(data.App.Started, data.App.Ended)
	for _, job := range jobs {
		if job.State == status.Running {
			data.Running++
		} else if job.State == status.Failed && !job.Cancelled {
			data.Failures++
		}
	}
	for _, job := range pageOf(data.Pager, jobs) {
		data.Rows = append(data.Rows, p.jobRow(job))
	}
	p.render("Jobs", "jobs", data)
}

func showJob(p *page) {
	job, ok := p.Job(p.number("id"))
	if !ok {
		p.forgotten("job", conf.RetainedJobs)
		return
	}
	data := struct {
		jobRow
		Metrics  event.Metrics
		Phases   []phase
		Failures []failure
		Graph    graph
		Rows     []stageRow
		Pager    pager
	}{jobRow: p.jobRow(job)}
	var latest, attempts []status.Stage
	for _, id := range job.StageIDs {
		if own := p.StageAttempts(id); own != nil {
			latest, attempts = append(latest, own[len(own)-1]), append(attempts, own...)
		}
	}
	markSkipped(latest)
	for i, attempt := range attempts {
		data.Metrics.Add(&attempt.Metrics)
		if attempt.State == status.Pending {
			attempts[i] = latest[slices.IndexFunc(latest, func(s status.Stage) bool { return s.ID == attempt.ID })]
		}
		if attempt.State == status.Failed && job.State == status.Failed {
			data.Failures = groupFailures(p.TaskList(attempt.ID, attempt.Attempt))
		}
	}
	data.Graph, data.Phases, data.Pager = drawGraph(latest), splitTime(&data.Metrics, data.Metrics.RunTime),
		newPager(p.request, len(attempts))
	data.Rows = p.stageRows(pageOf(data.Pager, attempts))
	p.render(fmt.Sprint("Job ", job.ID), "job", data)
}

// markSkipped does not wait for the job's end, as the store does: a pending stage is skipped once no pending stage
// reads it. Parents come first in stages.
func markSkipped(stages []status.Stage) {
	awaited := map[int]bool{}
	for i := len(stages) - 1; i >= 0; i-- {
		switch stage := &stages[i]; {
		case stage.State != status.Pending:
		case awaited[stage.ID] || i == len(stages)-1:
			for _, parent := range stage.ParentIDs {
				awaited[parent] = true
			}
		default:
			stage.State = status.Skipped
		}
	}
}
