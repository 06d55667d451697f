package scheduler

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func settingsOf(t testing.TB, pairs ...string) *conf.Conf {
	t.Helper()
	c := conf.New()
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if err := c.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

// startLocal returns a scheduler that runs tasks for real.
func startLocal(t testing.TB, master string, listeners ...event.Listener) *Scheduler {
	t.Helper()
	c, bus := settingsOf(t, "spark.master="+master), event.NewBus()
	for _, listener := range listeners {
		bus.Attach(listener)
	}
	bus.Start()
	s, err := New(c, bus, event.NewLogger(io.Discard, event.Warn))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.Start(t.Context(), NewLocalBackend(conf.MasterURL.Get(c).Cores, 0)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func jobOf(partitions int, plan planFunc) *Job {
	return &Job{
		Final: &Node{NumPartitions: partitions}, Plan: plan,
		CallSite: event.CallSite{Operation: "Count", File: "a.ferro", Line: 2},
	}
}

func partitionNumber(tc *executor.TaskContext) (executor.Result, error) {
	return executor.Result{Value: tc.Partition}, nil
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func mentions(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func TestConcurrentJobsReadOneShuffleThatIsWrittenOnce(t *testing.T) {
	s := startLocal(t, "local[4]")
	var mapTasks atomic.Int32
	shuffle := &Shuffle{Parent: &Node{NumPartitions: 50},
		Plan: planFunc(func(tc *executor.TaskContext) (executor.Result, error) {
			mapTasks.Add(1)
			return executor.Result{MapStatus: &executor.MapStatus{Sizes: []int64{1, int64(tc.Partition), 0}}}, nil
		})}
	job := &Job{Final: &Node{ID: 1, NumPartitions: 3, Shuffles: []*Shuffle{shuffle}}, Partitions: []int{1, 0}}
	job.Plan = planFunc(func(tc *executor.TaskContext) (executor.Result, error) {
		outputs, err := tc.MapOutputs(0)
		sum := 0
		for _, output := range outputs {
			sum += int(output.Sizes[tc.Partition])
		}
		return executor.Result{Value: sum}, err
	})
	var jobs sync.WaitGroup
	for range 20 {
		jobs.Go(func() {
			for range 20 {
				if got, err := s.Submit(t.Context(), job).Wait(); err != nil || !cmp.Equal(got, []any{1225, 50}) {
					t.Errorf("got %v, %v", got, err)
				}
			}
		})
	}
	jobs.Wait()
	equal(t, mapTasks.Load(), 50)
}

func TestJobErrorSaysWhereAndKeepsTheUsersFailure(t *testing.T) {
	s := startLocal(t, "local[2,3]")
	failure := &kernel.Failure{Cause: errors.New("boom")}
	_, err := s.Submit(t.Context(), jobOf(4, func(tc *executor.TaskContext) (executor.Result, error) {
		if tc.Partition == 2 {
			panic(failure)
		}
		return executor.Result{}, nil
	})).Wait()
	equal(t, err.Error(), "job 0 failed in stage 0 (Count at a.ferro:2), partition 2, after 3 attempts: boom")
	if got, _ := errors.AsType[*kernel.Failure](err); got != failure {
		t.Errorf("errors.As gave %v", got)
	}
}

func TestTaskThatCallsGoexitIsRetried(t *testing.T) {
	got, err := startLocal(t, "local[1,2]").Submit(t.Context(),
		jobOf(2, func(tc *executor.TaskContext) (executor.Result, error) {
			if tc.Attempt == 0 {
				runtime.Goexit()
			}
			return partitionNumber(tc)
		})).Wait()
	equal(t, err, nil)
	equal(t, got, []any{0, 1})
}

func TestCancelledTaskThatBlocksGivesItsCoreBackWithinASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startLocal(t, "local")
		release := make(chan struct{})
		defer close(release)
		ctx, cancel := context.WithCancel(t.Context())
		blocked := s.Submit(ctx, jobOf(1, func(*executor.TaskContext) (executor.Result, error) {
			<-release
			return executor.Result{}, nil
		}))
		synctest.Wait()
		start := time.Now()
		cancel()
		if _, err := blocked.Wait(); !errors.Is(err, context.Canceled) || time.Since(start) != 0 {
			t.Fatalf("got %v after %v", err, time.Since(start))
		}
		got, _ := s.Submit(t.Context(), jobOf(1, partitionNumber)).Wait()
		<-blocked.Settled()
		if len(got) != 1 || time.Since(start) > time.Second {
			t.Errorf("the next job gave %v after %v", got, time.Since(start))
		}
	})
}

func TestTimerResubmitsAStageAfterAFetchFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shuffle := &Shuffle{Parent: &Node{NumPartitions: 1},
			Plan: planFunc(func(*executor.TaskContext) (executor.Result, error) {
				return executor.Result{MapStatus: &executor.MapStatus{}}, nil
			})}
		job := jobOf(1, func(tc *executor.TaskContext) (executor.Result, error) {
			outputs, _ := tc.MapOutputs(0)
			if outputs[0].TaskID == 0 {
				return executor.Result{}, &executor.FetchError{Source: outputs[0], Cause: io.ErrUnexpectedEOF}
			}
			return executor.Result{Value: tc.Stage.Attempt}, nil
		})
		job.Final.ID, job.Final.Shuffles = 1, []*Shuffle{shuffle}
		got, err := startLocal(t, "local").Submit(t.Context(), job).Wait()
		equal(t, err, nil)
		equal(t, got, []any{1})
	})
}

func TestJobWithAnEndedContextRunsNothing(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("interrupted"))
	_, err := startLocal(t, "local").Submit(ctx, jobOf(1, func(*executor.TaskContext) (executor.Result, error) {
		t.Error("a task ran")
		return executor.Result{}, nil
	})).Wait()
	equal(t, err.Error(), "job 0 was cancelled: interrupted")
}

func TestStopCancelsJobsAndRefusesMore(t *testing.T) {
	s := startLocal(t, "local[2]")
	job := jobOf(4, func(tc *executor.TaskContext) (executor.Result, error) {
		<-tc.Done()
		return executor.Result{}, nil
	})
	before := s.Submit(t.Context(), job)
	equal(t, s.Stop(), nil)
	for _, h := range []*Handle{before, s.Submit(t.Context(), job)} {
		<-h.Settled()
		if _, err := h.Wait(); !errors.Is(err, ErrStopped) {
			t.Errorf("job %d: %v", h.ID(), err)
		}
	}
}

func TestPanicOnTheLoopFailsJobsInsteadOfHanging(t *testing.T) {
	s := startLocal(t, "local", listenerFunc(func(e event.Event) {
		if _, ok := e.(*event.TaskEnd); ok {
			panic("bad listener")
		}
	}))
	for range 2 {
		_, err := s.Submit(t.Context(), jobOf(2, partitionNumber)).Wait()
		mentions(t, err, "bad listener")
	}
}

func TestDefaultParallelismIsTheLocalCores(t *testing.T) {
	equal(t, startLocal(t, "local[3]").DefaultParallelism(), 3)
}

type listenerFunc func(event.Event)

func (f listenerFunc) OnEvent(e event.Event) { f(e) }

type planFunc func(*executor.TaskContext) (executor.Result, error)

func (f planFunc) Run(tc *executor.TaskContext) (executor.Result, error) { return f(tc) }
