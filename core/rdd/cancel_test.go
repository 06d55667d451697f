package rdd_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
)

// slowBuild is a function whose capture waits, as for the compiler, and then succeeds even if it was cancelled.
type slowBuild struct {
	kernel.Function
	waiting, built chan struct{}
}

func (f slowBuild) Capture(into *kernel.Snapshot, kind kernel.Kind) (kernel.Closure, error) {
	close(f.waiting)
	<-f.built
	return f.Function.Capture(into, kind)
}

func TestCancellingReachesAnActionThatWaitsForItsBuild(t *testing.T) {
	for name, test := range map[string]struct {
		cancel  func(*rdd.Context)
		commits bool
	}{
		"all":           {cancel: (*rdd.Context).CancelAllJobs},
		"its group":     {cancel: func(sc *rdd.Context) { sc.CancelJobGroup("etl") }},
		"another group": {cancel: func(sc *rdd.Context) { sc.CancelJobGroup("other") }, commits: true},
	} {
		t.Run(name, func(t *testing.T) {
			sc, dir := start(t), filepath.Join(t.TempDir(), "out")
			if err := numbers(sc, 7, 8, 1).SaveAsTextFile(bg, here, dir); err != nil {
				t.Fatal(err)
			}
			f := slowBuild{plain(mapLoop(func(x int) int { return x })), make(chan struct{}), make(chan struct{})}
			source := numbers(sc, 1, 2, 1)
			r, err := source.Map(here, f, source.Elem())
			if err != nil {
				t.Fatal(err)
			}
			ended := make(chan error)
			go func() { ended <- r.InGroup("etl").SaveAsTextFile(bg, here, dir, "mode=overwrite") }()
			<-f.waiting
			test.cancel(sc)
			close(f.built)
			want := "7\n"
			if test.commits {
				want = "1\n"
			}
			if err := <-ended; errors.Is(err, context.Canceled) == test.commits {
				t.Errorf("the save ended with %v", err)
			}
			if got, _ := os.ReadFile(filepath.Join(dir, "part-00000")); string(got) != want {
				t.Errorf("the folder holds %q, want %q", got, want)
			}
		})
	}
}
