package ui

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/units"
)

// progress is a bar of tasks.
type progress struct{ Done, Active, Failed, Total int }

type jobRow struct {
	status.Job
	Duration  time.Duration
	CanCancel bool
	Waiting   string // Why none of its tasks is running, if none is.
}

func (p *page) jobRow(job status.Job) jobRow {
	isRunning := job.State == status.Running
	row := jobRow{Job: job, Duration: p.Elapsed(job.Submitted, job.Ended), CanCancel: p.CanCancel && isRunning}
	if isRunning && job.Tasks.Active == 0 {
		row.Waiting = p.whyWaiting()
	}
	return row
}

func (p *page) whyWaiting() string {
	if reason := p.Application().Waiting; reason != "" {
		return "Waiting for an executor: " + reason
	}
	if cluster := sumExecutors(p.Executors()); cluster.Busy > 0 {
		return "Waiting for a core, while other jobs run " + units.Plural(cluster.Busy, "task")
	}
	return ""
}

// Outcome tells a job that was cancelled from one that failed.
func (j jobRow) Outcome() string {
	if j.Cancelled {
		return "cancelled"
	}
	return string(j.State)
}

func (j jobRow) Progress() progress {
	return progress{Done: j.DoneTasks, Active: j.Tasks.Active, Failed: j.Tasks.Failed, Total: j.NumTasks - j.SkippedTasks}
}

// StagesToRun leaves out those that are skipped.
func (j jobRow) StagesToRun() int { return len(j.StageIDs) - j.Stages.Skipped }

// first is a comparison that sorts true before false.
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
		Phases     []phase
		Failures   []failure
		ShowsError bool
		Graph      graph
		Rows       []stageRow
		Pager      pager
	}{jobRow: p.jobRow(job)}
	var latest, attempts []status.Stage
	for _, id := range job.StageIDs {
		if own := p.StageAttempts(id); own != nil {
			if last := &own[len(own)-1]; last.State == status.Pending && slices.Contains(job.SkippedStageIDs, id) {
				last.State = status.Skipped
			}
			latest, attempts = append(latest, own[len(own)-1]), append(attempts, own...)
		}
	}
	for _, attempt := range attempts {
		if attempt.State == status.Failed && job.State == status.Failed && !job.Cancelled {
			data.Failures = groupFailures(p.TaskList(attempt.ID, attempt.Attempt), attempt.Ended)
		}
	}
	data.ShowsError = job.Error != "" && !explains(data.Failures, job.Error)
	data.Graph, data.Phases, data.Pager = drawGraph(latest), splitTime(&data.Metrics, data.Metrics.RunTime),
		newPager(p.request, len(attempts))
	data.Rows = p.stageRows(pageOf(data.Pager, attempts))
	p.render(fmt.Sprint("Job ", job.ID), "job", data)
}
