package compute

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ferro/ferro/core/memory"
)

// The clock here is synctest's, which moves only by the sleeps.
func TestTasksNapOnlyWhileMarkingAndNeverStarve(t *testing.T) {
	const batches, eachBatch = 200_000, 10 * time.Microsecond
	const work = batches * eachBatch
	for _, isMarking := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			env := &Env{Memory: memory.NewManager(1<<20, 1), IsMarking: func() bool { return isMarking }}
			start := time.Now()
			for range batches {
				env.yieldToCollector()
				time.Sleep(eachBatch)
			}
			if napped := time.Since(start) - work; (napped > 0) != isMarking || napped > work/2 {
				t.Errorf("marking is %t, and %v of work had %v of naps", isMarking, work, napped)
			}
		})
	}
}
