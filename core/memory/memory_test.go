package memory

import (
	"testing"
	"testing/fstest"
)

func TestTheLowestLimitIsWhatIsAvailable(t *testing.T) {
	machine := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:  4096 kB\nMemFree: 1 kB\n")}}
	if got := available(machine); got != 4<<20 {
		t.Errorf("the machine has %d bytes", got)
	}
	machine["proc/self/cgroup"] = &fstest.MapFile{Data: []byte("0::/jobs/mine\n")}
	machine["sys/fs/cgroup/jobs/mine/memory.max"] = &fstest.MapFile{Data: []byte("max\n")}
	machine["sys/fs/cgroup/jobs/memory.max"] = &fstest.MapFile{Data: []byte("1000\n")}
	if got := available(machine); got != 1000 {
		t.Errorf("the cgroup has %d bytes", got)
	}
}

func TestOperatorsPushBlocksOut(t *testing.T) {
	m := NewManager(8000, 2)
	m.OnPressure(func() error {
		m.AddBlocks(-m.Excess())
		return nil
	})
	m.AddBlocks(m.Pool())
	var peak int64
	r := m.Reserve(&peak)
	for _, bytes := range []int64{m.Share() + 1, m.Share()} {
		if fits, err := r.Set(bytes); err != nil || fits != (bytes == m.Share()) || m.Excess() > 0 {
			t.Errorf("holding %d: fits is %t, the pool is %d over, error %v", bytes, fits, m.Excess(), err)
		}
	}
	r.Release()
	if operators, blocks := m.Used(); operators != 0 || blocks != m.Pool()-peak || peak != m.Share()+1 {
		t.Errorf("operators hold %d and blocks %d, after a peak of %d", operators, blocks, peak)
	}
}

func TestIdleMemoryIsBorrowedOnlyWhileItIsIdle(t *testing.T) {
	m := NewManager(16000, 8)
	fits := func(r *Reservation, bytes int64) bool {
		ok, _ := r.Set(bytes) // There is nothing to evict.
		return ok
	}
	alone, borrower := m.Reserve(new(int64)), m.Reserve(new(int64))
	alone.TakeTaskShare()
	borrower.Borrow()
	if !fits(borrower, 4000) || fits(borrower, 4001) {
		t.Error("a borrower may have just half of an idle pool")
	}
	if !fits(alone, 1000) || fits(alone, 1001) {
		t.Error("a task's share is an eighth of the pool, whatever others hold")
	}
	if fits(borrower, 4000) {
		t.Error("the borrower was not told to give way")
	}
}

func TestGarbageIsAllowedByTheWorkOfCollecting(t *testing.T) {
	for _, test := range []struct{ live, scanned, budget, percent int64 }{
		{0, 0, 8 << 30, 1600}, {1 << 30, 0, 8 << 30, 25}, {1 << 30, 1 << 30, 8 << 30, 100},
		{256 << 20, 0, 8 << 30, 25}, {256 << 20, 0, 512 << 20, 75}, {512 << 20, 0, 512 << 20, 25},
	} {
		if got := gcPercent(test.live, test.scanned, test.budget); int64(got) != test.percent {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}
