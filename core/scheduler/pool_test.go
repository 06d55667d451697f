package scheduler

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ferro/ferro/core/event"
)

const fairMode = "spark.scheduler.mode=FAIR"

func allocationFile(t *testing.T, pools string) (setting string) {
	path := filepath.Join(t.TempDir(), "fairscheduler.xml")
	if err := os.WriteFile(path, []byte(`<?xml version="1.0"?><allocations>`+pools+"</allocations>"), 0o600); err != nil {
		t.Fatal(err)
	}
	return "spark.scheduler.allocation.file=" + path
}

// runUntil gives tasks about a second each until a job ends, and returns the task time of each stage.
func (h *harness) runUntil(job *Handle) map[int]time.Duration {
	random := rand.New(rand.NewPCG(1, 2))
	ends, spent := map[*launched]time.Time{}, map[int]time.Duration{}
	for !closed(job.Done()) {
		for _, task := range h.tasks {
			if ends[task].IsZero() {
				d := time.Duration(500+random.IntN(1000)) * time.Millisecond
				ends[task] = h.now.Add(d)
				spent[task.Stage.ID] += d
			}
		}
		next := slices.MinFunc(h.tasks, func(a, b *launched) int { return ends[a].Compare(ends[b]) })
		h.SetTime(ends[next])
		h.succeed(next.String())
	}
	return spent
}

func TestPoolsGetTaskTimeByWeight(t *testing.T) {
	h := newHarness(t, fairMode,
		allocationFile(t, `<pool name="light"/><pool name="weighty"><weight>3</weight></pool>`)).add(4, "a", "b")
	h.run(h.source(2000), PoolProperty, "light")
	spent := h.runUntil(h.run(h.source(1500), PoolProperty, "weighty"))
	if ratio := spent[1].Seconds() / spent[0].Seconds(); ratio < 2.85 || ratio > 3.15 {
		t.Errorf("task time is %.2f to 1", ratio)
	}
}

func TestShortJobOvertakesOnlyUnderFair(t *testing.T) {
	for mode, overtakes := range map[string]bool{"FAIR": true, "FIFO": false} {
		h := newHarness(t, "spark.scheduler.mode="+mode, allocationFile(t, `<pool name="unused"/>`)).add(4, "a")
		h.run(h.source(400))
		h.runUntil(h.run(h.source(8)))
		long, _ := h.store.Job(0)
		if done := long.Tasks.Completed; overtakes && done > 20 || !overtakes && done < 397 {
			t.Errorf("%s: the short job ended after %d tasks of the long one", mode, done)
		}
	}
}

func TestMinimumShareComesBeforeWeightWhenCoresComeFreeTogether(t *testing.T) {
	h := newHarness(t, fairMode, allocationFile(t, `<pool name="big"><weight>100</weight></pool>
		<pool name="needy"><minShare> 3 </minShare></pool>`))
	h.run(h.source(9), PoolProperty, "big")
	h.run(h.source(9), PoolProperty, "needy")
	h.run(h.source(9), PoolProperty, "needy")
	h.add(5, "a").expect("1/0@a 1/1@a 1/2@a 0/0@a 0/1@a")
}

func TestFIFOPutsALaterStageOfAnEarlierJobFirst(t *testing.T) {
	h := newHarness(t).add(1, "a")
	h.run(h.shuffled(h.source(1), 1))
	h.run(h.source(1))
	h.succeed("0/0")
	h.expect("1/0@a")
}

func TestPoolThatHasNoEffectWarnsOnce(t *testing.T) {
	for mode, want := range map[string]string{"FAIR": `pool "etl" is not defined`, "FIFO": `pool "etl" has no effect`} {
		h := newHarness(t, "spark.scheduler.mode="+mode)
		for _, pool := range []string{"etl", "etl", "default", ""} {
			h.run(h.source(1), PoolProperty, pool)
		}
		h.expectLogged(want, 1)
		h.expectLogged("WARN", 1)
	}
}

func TestAllocationFile(t *testing.T) {
	h := newHarness(t, fairMode, allocationFile(t, `
		<pool name="default"><schedulingMode> fair </schedulingMode><weight>2</weight><minShare>3</minShare></pool>
		<pool name="odd"><schedulingMode>LIFO</schedulingMode><weight>0</weight><minShare>1.5</minShare></pool>`))
	pools := h.store.Pools()
	equal(t, pools[0].PoolInfo, event.PoolInfo{Name: "default", Mode: "FAIR", Weight: 2, MinShare: 3})
	equal(t, pools[1].PoolInfo, event.PoolInfo{Name: "odd", Mode: "FIFO", Weight: 1})
	h.expectLogged(`of pool "odd"`, 3)

	for setting, want := range map[string]string{
		allocationFile(t, `<pool name="a">`):                             "is not valid XML",
		allocationFile(t, `<pool/>`):                                     "a pool with no name",
		allocationFile(t, `<pool name="a"/><pool name="a"/>`):            `defines pool "a" twice`,
		"spark.scheduler.allocation.file=" + t.TempDir() + "/absent.xml": "absent.xml: no such file",
	} {
		_, err := NewMachine(settingsOf(t, fairMode, setting), h, h.bus, h.log)
		mentions(t, err, want)
	}
}
