package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/units"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/shell/display"
)

const backgroundPrefix = "bg"

var errCancelled = errors.New("cancelled")

// backgroundJob is code that :bg started. Its name is also that of its cell, and of its value.
type backgroundJob struct {
	name, code string
	started    time.Time
	streams    *streams // Those of the input that started it.
	cancel     context.CancelCauseFunc
	done       chan struct{}

	// These are set before done is closed.
	values []interp.Value
	err    error
	took   time.Duration
}

func (job *backgroundJob) isDone() bool {
	select {
	case <-job.done:
		return true
	default:
		return false
	}
}

// backgroundJobs belongs to the goroutine that runs the inputs.
type backgroundJobs struct {
	unsettled []*backgroundJob // running, or ended since the last input
	count     int
	hasFailed bool
}

func isBackground(job status.Job) bool {
	number, ok := strings.CutPrefix(job.CallSite.File, backgroundPrefix)
	_, err := strconv.Atoi(number)
	return ok && err == nil
}

func (sh *Shell) bg(ctx context.Context, code string) error {
	if code == "" {
		return sh.listBackground()
	}
	code = sh.withLead(code)
	job := &backgroundJob{
		name: sh.freeBackgroundName(), code: code, started: time.Now(), streams: sh.streams, done: make(chan struct{}),
	}
	if t, err := sh.session.TypeOf(code); err == nil && !strings.HasPrefix(t, "(") {
		if strings.HasPrefix(t, "RDD[") {
			return errors.New("that is an RDD, which runs nothing; end it with an action, such as Count()")
		}
		job.code = job.name + " := " + code
	}
	run, err := sh.session.Detach(job.name, job.code)
	if err != nil {
		return err
	}
	var jobContext context.Context
	jobContext, job.cancel = context.WithCancelCause(withOutput(context.Background(), sh.out.output))
	sh.background.count++
	sh.background.unsettled = append(sh.background.unsettled, job)
	sh.cells = append(sh.cells, cell{code: job.code, mode: interp.Cell, job: job})
	sh.err.say("[%s] started", job.name)
	jobsBefore, session := sh.sc.Status().Application().Jobs, sh.session
	go func() {
		defer close(job.done)
		job.values, job.err = run(jobContext)
		job.took = time.Since(job.started)
		if sh.options.Kind.isAttended() {
			job.announce(job.streams, session)
		}
	}()
	sh.awaitSubmission(ctx, job, jobsBefore)
	return nil
}

// awaitSubmission gives an action a moment to copy what it captures and to join its pool, before the next input changes
// those.
func (sh *Shell) awaitSubmission(ctx context.Context, job *backgroundJob, jobsBefore int) {
	for time.Since(job.started) < 2*time.Second && ctx.Err() == nil && !job.isDone() &&
		sh.sc.Status().Application().Jobs == jobsBefore {
		time.Sleep(time.Millisecond)
	}
}

// explainUnbound adds a hint to an error about a name that a background job has yet to bind.
func (sh *Shell) explainUnbound(err error) error {
	failure, ok := errors.AsType[*source.Error](err)
	if !ok || failure.Missing == "" {
		return err
	}
	for _, job := range sh.background.unsettled {
		names, _, binds := strings.Cut(job.code, ":=")
		if binds && !job.isDone() && slices.Contains(strings.Fields(strings.ReplaceAll(names, ",", " ")), failure.Missing) {
			failure.Hint = fmt.Sprintf("%s is still being computed in the background; :fg %s waits for it",
				failure.Missing, job.name)
		}
	}
	return err
}

func (sh *Shell) freeBackgroundName() string {
	names := sh.session.Names()
	for ; ; sh.background.count++ {
		name := backgroundPrefix + strconv.Itoa(sh.background.count+1)
		if !slices.ContainsFunc(names, func(v interp.Value) bool { return v.Name == name }) {
			return name
		}
	}
}

func (job *backgroundJob) announce(s *streams, session *interp.Session) {
	switch {
	case errors.Is(job.err, errCancelled):
		s.err.say("[%s] cancelled", job.name)
	case job.err != nil:
		s.err.say("[%s] failed after %s", job.name, units.Duration(job.took))
		s.err.diagnose(session.DiagnosticOf(job.err))
	default:
		s.err.say("[%s] done in %s", job.name, units.Duration(job.took))
		for _, value := range job.values {
			s.out.echo(value)
		}
	}
}

// settle waits for a job and forgets it. A pipe is told of its end only now, so that its output has one order.
func (sh *Shell) settle(job *backgroundJob) {
	<-job.done
	if !sh.options.Kind.isAttended() {
		job.announce(sh.streams, sh.session)
	}
	job.values = nil
	if job.err == nil {
		sh.beginInJournal(job.code, interp.Cell)
		sh.journal.End(true)
	}
	b := &sh.background
	b.hasFailed = b.hasFailed || job.err != nil && !errors.Is(job.err, errCancelled)
	b.unsettled = slices.DeleteFunc(b.unsettled, func(other *backgroundJob) bool { return other == job })
}

// settleAnnounced settles the jobs whose ends have been told.
func (sh *Shell) settleAnnounced() {
	for _, job := range slices.Clone(sh.background.unsettled) {
		if sh.options.Kind.isAttended() && job.isDone() {
			sh.settle(job)
		}
	}
}

// awaitBackground waits for every job, as the end of a pipe does.
func (sh *Shell) awaitBackground() {
	for _, job := range slices.Clone(sh.background.unsettled) {
		select {
		case <-job.done:
			sh.settle(job)
		case <-sh.signals.ctx.Done():
		}
	}
}

func (sh *Shell) cancelBackground() {
	jobs := slices.Clone(sh.background.unsettled)
	for _, job := range jobs {
		job.cancel(errCancelled)
	}
	for _, job := range jobs {
		sh.settle(job)
	}
}

func (sh *Shell) listBackground() error {
	table := display.NewTable()
	for _, job := range sh.background.unsettled {
		if !job.isDone() {
			table.Add(job.name, elapsed(job.started, time.Time{}), job.code)
		}
	}
	sh.out.table(table, "nothing runs in the background")
	return nil
}

// findBackground returns the job of that name, or with none the latest.
func (sh *Shell) findBackground(name string) (*backgroundJob, error) {
	for _, job := range slices.Backward(sh.background.unsettled) {
		if name == "" || name == job.name {
			return job, nil
		}
	}
	if name == "" {
		return nil, errors.New("nothing runs in the background")
	}
	return nil, fmt.Errorf("%s does not run in the background", name)
}

func (sh *Shell) fg(ctx context.Context, name string) error {
	job, err := sh.findBackground(name)
	if err != nil {
		return err
	}
	if sh.monitor != nil {
		defer sh.monitor.Watch(sh.progressView(), func(j status.Job) bool {
			return j.CallSite.File == job.name || !isBackground(j)
		})()
	}
	defer context.AfterFunc(ctx, func() { job.cancel(errCancelled) })()
	sh.settle(job)
	if sh.options.Kind == Notebook {
		return job.err // The cells below need the job's value, so "Run All" must stop here.
	}
	return nil
}

func (sh *Shell) cancel(_ context.Context, argument string) error {
	if argument == "all" {
		sh.cancelBackground()
		sh.sc.CancelAllJobs()
		return nil
	}
	if id, err := strconv.Atoi(argument); err == nil {
		if job, _ := sh.sc.Status().Job(id); job.State != status.Running {
			return fmt.Errorf("job %d is not running; :jobs lists the jobs", id)
		}
		sh.sc.CancelJob(id)
		return nil
	}
	job, err := sh.findBackground(argument)
	if err == nil {
		job.cancel(errCancelled)
		sh.settle(job)
	}
	return err
}
