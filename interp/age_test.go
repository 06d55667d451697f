package interp_test

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp"
)

// BenchmarkOldShell compares a trivial cell in a new shell with one after 5,000 cells, of which 500 compile a closure
// into a plugin of its own. Run it with -benchtime=1x; it takes some minutes.
func BenchmarkOldShell(b *testing.B) {
	settings, _, err := conf.Load(conf.Sources{Conf: []string{"spark.master=local[2]", "ferro.cache.dir=" + b.TempDir()}})
	if err != nil {
		b.Fatal(err)
	}
	sc, err := rdd.NewContext(settings, rdd.Options{Guard: interp.Guard})
	if err != nil {
		b.Fatal(err)
	}
	defer sc.Stop() //nolint:errcheck // nothing is saved
	session := interp.New(interp.Options{Conf: settings, Context: sc, Stderr: io.Discard})
	defer session.Close()
	run := func(format string, args ...any) time.Duration {
		start := time.Now()
		if _, err := session.Run(b.Context(), "cell", fmt.Sprintf(format, args...), interp.Cell); err != nil {
			b.Fatal(session.Explain(err))
		}
		return time.Since(start)
	}
	trivial := func() float64 {
		var times []time.Duration
		for range 51 {
			times = append(times, run("1 + 1"))
		}
		slices.Sort(times)
		return times[25].Seconds() * 1000
	}
	first, young, before := run("1 + 1"), trivial(), residentMiB()
	for i := range 1500 {
		run("type T%d struct{ n int }", i)
		run("func f%d(t T%[1]d) int { return t.n + %[1]d }", i)
		run("v%d := f%[1]d(T%[1]d{1})", i)
	}
	afterCells := residentMiB()
	for i := range 500 {
		// A slice this long makes the task wait for the compiler.
		run("sc.Range(0, 60_000, 1).MapPartitions(xs => xs[:v%d]).Count()", i)
	}
	old := trivial()
	b.ReportMetric(first.Seconds()*1000, "first-ms")
	b.ReportMetric(young, "young-ms")
	b.ReportMetric(old/young, "old/young")
	b.ReportMetric((afterCells-before)*1024/4500, "KiB/cell")
	b.ReportMetric((residentMiB()-afterCells)/500, "MiB/plugin")
}

func residentMiB() float64 {
	runtime.GC()
	content, _ := os.ReadFile("/proc/self/statm")
	pages, _ := strconv.Atoi(append(strings.Fields(string(content)), "", "")[1])
	return float64(pages*os.Getpagesize()) / (1 << 20)
}
