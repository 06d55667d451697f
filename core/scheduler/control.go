package scheduler

import (
	"fmt"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// SetPool creates a FAIR pool, or changes one from its next task on.
func (s *Scheduler) SetPool(info event.PoolInfo) (err error) {
	s.loop.call(func(m *Machine) { err = m.tasks.pools.set(info) })
	return err
}

func (p *pools) set(info event.PoolInfo) error {
	if !p.root.fair {
		return fmt.Errorf("there are no pools while %s is FIFO: start with --conf %[1]s=FAIR", conf.SchedulerMode.Key)
	}
	existing := p.byName[info.Name]
	if existing == nil {
		p.create(info)
		return nil
	}
	existing.weight, existing.minShare, existing.fair = info.Weight, info.MinShare, info.Mode == "FAIR"
	p.bus.Post(&event.PoolAdded{Pool: info})
	return nil
}

// OutputHasChanged reports whether any lost shuffle output has come out different when it was computed again.
// Until then, nothing that is cached can be stale.
func (s *Scheduler) OutputHasChanged() (changed bool) {
	s.loop.call(func(m *Machine) { changed = m.dag.outputs.epoch > 0 })
	return changed
}

// MapOutputs counts the partitions of a shuffle that have been written and not lost.
func (s *Scheduler) MapOutputs(shuffleID int) (n int) {
	s.loop.call(func(m *Machine) {
		if o := m.dag.outputs.shuffles[shuffleID]; o != nil {
			n = len(o.statuses) - o.missing
		}
	})
	return n
}
