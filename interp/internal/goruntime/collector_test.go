package goruntime

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"
)

func TestIsMarkingFollowsTheCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.GC()
	if IsMarking() {
		t.Fatal("it is marking after a collection has ended")
	}
	var wasSeen atomic.Bool
	go func() {
		for !IsMarking() {
			runtime.Gosched()
		}
		wasSeen.Store(true)
	}()
	for collections := 0; !wasSeen.Load(); collections++ {
		if collections == 100_000 {
			t.Fatal("no collection was seen to mark")
		}
		runtime.GC()
	}
}
