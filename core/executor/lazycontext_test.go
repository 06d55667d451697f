package executor

import (
	"context"
	"errors"
	"io"
	"testing"
)

func TestALazyContextEndsAsARealOneDoes(t *testing.T) {
	for _, isWatched := range []bool{false, true} {
		for cause, want := range map[error]error{nil: context.Canceled, io.EOF: io.EOF} {
			lazy := new(lazyContext)
			var child context.Context = lazy
			if isWatched {
				var cancel context.CancelFunc
				child, cancel = context.WithCancel(lazy)
				defer cancel()
			}
			if lazy.Err() != nil || context.Cause(child) != nil {
				t.Fatal("it has ended too soon")
			}
			lazy.end(cause)
			lazy.end(io.ErrClosedPipe)
			<-child.Done()
			if got := context.Cause(child); !errors.Is(got, want) || !errors.Is(child.Err(), context.Canceled) {
				t.Errorf("ended by %v, its cause is %v", cause, got)
			}
		}
	}
}
