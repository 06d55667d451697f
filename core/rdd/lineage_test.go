package rdd_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/scheduler"
)

func TestATurnOfACachedLoopCostsTheSameHoweverLongTheLineageIs(t *testing.T) {
	d := numbers(start(t), 0, 4, 2).cache()
	turn := func() {
		previous := d
		d = mapped(d, func(x int) int { return x + 1 }).cache()
		d.count()
		must(previous.Unpersist())
	}
	testing.AllocsPerRun(99, turn)
	early := testing.AllocsPerRun(19, turn)
	testing.AllocsPerRun(359, turn)
	if late := testing.AllocsPerRun(19, turn); late > 1.5*early {
		t.Errorf("a turn made %v allocations after 100 turns, and %v after 480", early, late)
	}
	equal(t, d.collect(), []int{500, 501, 502, 503})
	must(d.Unpersist())
	equal(t, d.collect(), []int{500, 501, 502, 503})
}

func TestAJobSurvivesLosingTheCacheAtWhichItsLineageWasCut(t *testing.T) {
	sc := start(t, "spark.master", "local[1]")
	d := keyBy(numbers(sc, 0, 6, 3), func(x int) int { return x })
	for i := range 80 {
		d = mapValues(d, func(x int) int { return x + 1 })
		if i%20 == 0 {
			d = reduceByKey(keyBy(values(d), func(x int) int { return x }), plus[int], 3)
		}
	}
	cached := values(d).cache()
	want := cached.collect()
	var drop sync.Once
	var calls atomic.Int32
	got := mapped(cached, func(x int) int {
		calls.Add(1)
		drop.Do(func() { must(cached.Unpersist()) })
		return x
	}).collect()
	equal(t, got, want)
	if int(calls.Load()) <= len(want) {
		t.Error("the job did not run again, so its lineage was not cut")
	}
}

func TestTreesOfUnionsKeepTheirOrder(t *testing.T) {
	sc := start(t)
	d, want := numbers(sc, 0, 1, 1), []int{0}
	for i := 1; i < 300; i++ {
		more := numbers(sc, 2*i, 2*i+2, 1+i%3)
		if i%7 == 0 {
			d, want = typed[int](more.Union(here, d.RDD)), append([]int{2 * i, 2*i + 1}, want...)
		} else {
			d, want = typed[int](d.Union(here, more.RDD)), append(want, 2*i, 2*i+1)
		}
		switch i {
		case 20, 21:
			d, want = typed[int](d.Union(here, d.RDD)), append(want, want...)
		case 100:
			d = d.cache()
		}
	}
	equal(t, d.collect(), want)
}

func TestABadRecordIsNotTriedAgainButAFunctionIs(t *testing.T) {
	type row struct{ N int }
	sc, path := start(t, "spark.master", "local[1,4]"), filepath.Join(t.TempDir(), "rows.csv")
	check(os.WriteFile(path, []byte("N\n1\nx\n"), 0o600))
	attempts := func(d *rdd.RDD) int {
		_, err := d.Collect(bg, here)
		failure, ok := errors.AsType[*scheduler.JobError](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		return failure.Attempts
	}
	input := files.Input{Format: files.CSV, Path: path, Elem: batch.For[row]()}
	equal(t, attempts(must(sc.ReadFiles(here, input, batch.For[row](), nil))), 1)
	equal(t, attempts(mapped(numbers(sc, 0, 1, 1), func(int) int { panic("no") }).RDD), 4)
}
