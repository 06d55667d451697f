package ui

import (
	"runtime"
	"strings"
	"testing"
)

var pagesOfALargeApplication = []string{
	"/jobs/", "/stages/", "/jobs/job/?id=10000", "/stages/stage/?id=10000", "/stages/stage/?id=10000&sort=-duration",
	"/api/v1/applications/app/jobs", "/api/v1/applications/app/stages/10000/0/taskSummary",
}

func (a *application) runMany() {
	for range 10_000 {
		a.run(2, varied)
	}
	a.run(100_000, varied)
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLargeApplicationHasLevelMemoryAndSmallPages(t *testing.T) {
	empty := liveHeap()
	a := newApplication()
	a.runMany()
	once := liveHeap() - empty
	for _, path := range pagesOfALargeApplication {
		if page := a.get(t, path); len(page) > 300<<10 && !strings.HasPrefix(path, "/api") {
			t.Errorf("%s has %d bytes", path, len(page))
		}
	}
	a.runMany()
	twice := liveHeap() - empty
	t.Logf("the store holds %d MiB, and after as much again %d MiB", once>>20, twice>>20)
	if twice > once+once/10 {
		t.Errorf("the store grew from %d to %d bytes", once, twice)
	}
	if page := a.ask(t, "GET", "/jobs/job/?id=0", 404); !strings.Contains(page, "spark.ui.retainedJobs") {
		t.Errorf("a forgotten job's page does not name the limit:\n%s", page)
	}
}

func BenchmarkPagesOfALargeApplication(b *testing.B) {
	a := newApplication()
	a.runMany()
	for _, path := range pagesOfALargeApplication {
		b.Run(path, func(b *testing.B) {
			for b.Loop() {
				a.get(b, path)
			}
		})
	}
}
