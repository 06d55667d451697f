package rdd

import (
	"errors"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// A loop that caches an RDD on each turn makes a lineage whose length is the number of turns. Planning and sending all
// of it with each job would make the loop quadratic. So an action takes a shortcut at an RDD that is wholly cached: it
// leaves out the ancestors, and plans the RDD as a plan.CachedOnly.
//
// The ancestors are put back, and the job runs again, if a partition is gone by the time that a task wants it, or if
// shuffle output has come out different, since only the whole lineage tells the scheduler which caches are then stale.
// A job with effects cannot run again, so it has the whole lineage from the start.

// minShortcutDepth is the depth from which a lineage costs enough to risk running a job twice.
const minShortcutDepth = 64

// neededAncestry returns the cached vertices at which an action on final may stop, and the rest of what it needs,
// parents first.
func neededAncestry(final *vertex, mayShorten bool) (cached, rest []*vertex) {
	isShortcut := map[*vertex]bool{}
	rest = ancestry(final, func(v *vertex) bool {
		if mayShorten && !isShortcut[v] && v.allowsShortcut() {
			isShortcut[v] = true
			cached = append(cached, v)
		}
		return isShortcut[v]
	})
	// A checkpoint's job runs while the plan is half built, when ancestors could not be put back.
	if len(cached) > 0 && slices.ContainsFunc(rest, func(v *vertex) bool {
		return v.checkpoint == wantCheckpoint || v.checkpoint == wantLocalCheckpoint
	}) {
		return neededAncestry(final, false)
	}
	return cached, rest
}

// allowsShortcut requires v to be fixed, so that its ancestors' captured values will be the same if they are put back.
func (v *vertex) allowsShortcut() bool {
	return v.depth >= minShortcutDepth && v.fixed && v.cached() && v.checkpoint == noCheckpoint &&
		v.sc.cluster.CacheUsage(v.id).Partitions == v.partitions
}

func (a *action) addShortcut(v *vertex) {
	m := &member{
		v: v, op: plan.CachedOnly{}, partitions: v.partitions, name: v.name, stable: true,
		cache: &plan.Cache{Level: v.cache.level, Epoch: v.cache.epoch},
	}
	a.addMember(m)
	a.shortcuts, a.hadShortcuts = append(a.shortcuts, m), true
}

// run returns the elements of each partition, in order.
func (a *action) run(j job) ([]batch.Slice, error) {
	if a.hadShortcuts && !j.effects {
		results, err := a.runOnce(j)
		if !errors.Is(err, plan.ErrNotCached) && (err != nil || !a.sc.scheduler.OutputHasChanged()) {
			return results, err
		}
	}
	if a.hadShortcuts {
		if err := a.restoreLineage(); err != nil {
			return nil, err
		}
	}
	return a.runOnce(j)
}

// restoreLineage puts back all that the shortcuts left out. It changes their nodes in place, since jobs stand on those.
// Tasks never see them, only copies.
func (a *action) restoreLineage() error {
	a.sc.lineage.Lock()
	defer a.sc.lineage.Unlock()
	for _, shortcut := range a.shortcuts {
		order := ancestry(shortcut.v, func(v *vertex) bool { return v != shortcut.v && a.members[v.id] != nil })
		for _, v := range order {
			m, err := snapshot(v, a.members, nil) // All of these are fixed, so nothing is captured.
			if err != nil {
				return err
			}
			m.node = m.describe(m.op, m.closures, m.parents)
			if v != shortcut.v {
				a.addMember(m)
				continue
			}
			*shortcut.node = *m.node
			shortcut.prepass = m.prepass
		}
	}
	a.shortcuts, a.stages = nil, nil
	return nil
}
