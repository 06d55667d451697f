//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

var chaosRounds = flag.Int("chaos", 6, "how many faults the chaos test causes")

// TestChaos kills, freezes or drains an executor or a worker at a random moment of each round of shuffles and saves.
func TestChaos(t *testing.T) {
	skipIfShort(t, "it waits for timers")
	r := newRack(t, "spark.network.timeout 3s", "spark.worker.timeout 3s", "spark.locality.wait 100ms", smallInlined)
	r.master()
	workers := []*running{r.worker(), r.worker(), r.worker()}
	script, err := filepath.Abs("testdata/cluster/chaos.script")
	r.check(err)
	driver := r.ferro("run", "--master", r.url, script)
	begin := func(round any) (end func()) {
		driver.say(fmt.Sprint(round))
		driver.await(fmt.Sprintf("begin %v\n", round))
		return func() { driver.await(fmt.Sprintf("end %v\n", round)) }
	}
	begin("cold")()
	start := time.Now()
	begin("calm")()
	length := time.Since(start)

	for round := range *chaosRounds {
		victim := rand.IntN(len(workers))
		worker := workers[victim]
		var executors []int
		r.eventually("the worker has an executor", func() bool { executors = worker.children(); return len(executors) > 0 })
		end := begin(round)
		time.Sleep(rand.N(length))
		switch round % 6 {
		case 0:
			_ = syscall.Kill(executors[0], syscall.SIGKILL) // it may have been replaced
		case 1:
			_ = syscall.Kill(executors[0], syscall.SIGSTOP)
			// Only its worker can end it, and a later round may freeze that.
			r.eventually("its worker has killed it", func() bool { return r.processes()[executors[0]] == 0 })
		case 2:
			worker.signal(syscall.SIGKILL)
			workers[victim] = r.worker()
		case 3:
			worker.signal(syscall.SIGSTOP)
			r.eventually("its executor is given up", func() bool { return r.processes()[executors[0]] == 0 })
		case 4:
			worker.signal(syscall.SIGTERM)
			workers[victim] = r.worker()
		case 5:
			_ = syscall.Kill(executors[0], syscall.SIGTERM)
			time.Sleep(rand.N(20 * time.Millisecond))
			for _, peer := range workers[(victim+1)%len(workers)].children() {
				_ = syscall.Kill(peer, syscall.SIGKILL)
			}
		}
		end()
		worker.signal(syscall.SIGCONT)
	}
	driver.finish(0)
	for _, worker := range workers {
		r.eventually("the executors have ended", func() bool { return len(worker.children()) == 0 })
	}
}
