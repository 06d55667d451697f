package executor

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// recorder is a driver that passes on the outcomes.
type recorder chan *Outcome

func (r recorder) TaskEnded(outcome *Outcome) { r <- outcome }

func launch(e *Executor, id int64, plan planFunc) {
	e.Launch([]*Task{{ID: id, Stage: &Stage{Plan: plan}}})
}

type nilError struct{ text string }

func (e *nilError) Error() string { return e.text }

func TestEveryWayOfEndingIsReportedWithItsMetrics(t *testing.T) {
	boom := errors.New("boom")
	driver := make(recorder, 1)
	e := New("0", "host", 1, driver)
	defer e.Stop()
	for i, test := range []struct {
		name string
		body func(*TaskContext) error
		want string
	}{
		{"error", func(*TaskContext) error { return boom }, "boom"},
		{"panic with an error", func(*TaskContext) error { panic(boom) }, "boom"},
		{"panic with text", func(*TaskContext) error { panic("oops") }, "internal error: oops"},
		{"runtime error", func(tc *TaskContext) error { return []error{}[tc.Partition] },
			"internal error: runtime error: index out of range"},
		{"broken error", func(*TaskContext) error { return (*nilError)(nil) }, errBrokenError.Error()},
		{"Goexit", func(*TaskContext) error { runtime.Goexit(); return nil }, errGoexit.Error()},
		{"panic during Goexit", func(*TaskContext) error { defer panic(boom); runtime.Goexit(); return nil }, "boom"},
		{"Fail and Goexit", func(tc *TaskContext) error { tc.Fail(boom); runtime.Goexit(); return nil }, "boom"},
		{"Fail and return", func(tc *TaskContext) error { tc.Fail(boom); return nil }, "boom"},
		{"missing input", func(tc *TaskContext) error { _, err := tc.MapOutputs(7); return err },
			"the output of shuffle 7 is missing"},
		{"success", func(*TaskContext) error { return nil }, ""},
	} {
		launch(e, int64(i), func(tc *TaskContext) (Result, error) {
			tc.Metrics.InputRecords = 3
			return Result{Value: "result"}, test.body(tc)
		})
		got, succeeds := <-driver, test.want == ""
		if (got.Err == nil) != succeeds || !succeeds && !strings.HasPrefix(got.Err.Error(), test.want) {
			t.Errorf("%s: got error %v, want %q", test.name, got.Err, test.want)
		}
		if got.TaskID != int64(i) || got.Metrics.InputRecords != 3 || (got.Result.Value != nil) != succeeds {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}

func TestKilledTaskGivesNoResultAndIsReportedOnce(t *testing.T) {
	for _, heedsContext := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			driver := make(recorder, 2)
			e := New("0", "host", 1, driver)
			launch(e, 1, func(tc *TaskContext) (Result, error) {
				<-tc.Done()
				if !heedsContext {
					time.Sleep(time.Minute)
				}
				return Result{Value: "half an answer"}, nil
			})
			synctest.Wait()
			start := time.Now()
			e.Kill(1, "enough")
			e.Stop()
			got := <-driver
			killed, _ := errors.AsType[*KilledError](got.Err)
			if killed == nil || *killed != (KilledError{Reason: "enough", Abandoned: !heedsContext}) ||
				got.Result.Value != nil || time.Since(start) > abandonAfter {
				t.Errorf("got %+v after %v", got, time.Since(start))
			}
			time.Sleep(time.Hour)
			if len(driver) > 0 {
				t.Errorf("a second report: %+v", <-driver)
			}
		})
	}
}

func TestQueuedTasksStartInOrderUnlessRecalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		driver, release := make(recorder, 5), make(chan struct{})
		e := New("0", "host", 2, driver)
		defer e.Stop()
		started := make(chan int64, 5)
		for id := range int64(5) {
			launch(e, id, func(tc *TaskContext) (Result, error) {
				started <- tc.ID
				<-release
				return Result{}, nil
			})
		}
		synctest.Wait()
		if len(started) != 2 || <-started+<-started != 1 || e.Backlog() != 4 {
			t.Fatalf("tasks 0 and 1 should run alone, and the backlog is %d", e.Backlog())
		}
		release <- struct{}{}
		if next := <-started; next != 2 {
			t.Errorf("task %d started before task 2", next)
		}
		if got := e.Recall(); !slices.Equal(got, []int64{3, 4}) {
			t.Errorf("recalled %v", got)
		}
		close(release)
		synctest.Wait()
		if len(driver) != 3 || len(started) != 0 || e.Backlog() != 0 {
			t.Errorf("%d reports, %d more starts and a backlog of %d", len(driver), len(started), e.Backlog())
		}
	})
}

type planFunc func(*TaskContext) (Result, error)

func (f planFunc) Run(tc *TaskContext) (Result, error) { return f(tc) }
