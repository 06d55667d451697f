package scheduler

import (
	"cmp"
	"slices"
)

// schedulable is a pool or a task set: something that competes for cores with the others in its pool.
type schedulable interface {
	poolShare() *share
	// launchOne starts one task. If it cannot, it will not be asked again in this round.
	launchOne(round int) bool
}

// share is what a pool compares its members by.
type share struct {
	name             string
	weight, minShare int
	running          int // tasks, in it or below it
	jobID, stageID   int // of a task set
	exhaustedIn      int // the last round in which it had nothing to launch
}

func (s *share) poolShare() *share { return s }

// compareFIFO is Spark's FIFOSchedulingAlgorithm. It puts earlier jobs first, and within a job earlier stages.
func compareFIFO(a, b *share) int {
	return cmp.Or(cmp.Compare(a.jobID, b.jobID), cmp.Compare(a.stageID, b.stageID))
}

// compareFair is Spark's FairSchedulingAlgorithm. It puts those below their minimum share first, and then those with
// the fewest tasks for their weight.
func compareFair(a, b *share) int {
	aNeedy, bNeedy := a.running < a.minShare, b.running < b.minShare
	order := cmp.Compare(a.running*b.weight, b.running*a.weight)
	switch {
	case aNeedy && bNeedy:
		order = cmp.Compare(a.running*b.minShare, b.running*a.minShare)
	case aNeedy:
		return -1
	case bNeedy:
		return 1
	}
	if order != 0 {
		return order
	}
	return cmp.Compare(a.name, b.name)
}

// pool is Spark's Pool. It orders its members, which are task sets or, at the root of FAIR scheduling, other pools.
type pool struct {
	share
	fair    bool
	parent  *pool
	members []schedulable // in FIFO order
}

func (p *pool) add(member schedulable) {
	at := len(p.members)
	for at > 0 && compareFIFO(member.poolShare(), p.members[at-1].poolShare()) < 0 {
		at--
	}
	p.members = slices.Insert(p.members, at, member)
}

func (p *pool) addRunning(n int) {
	for ; p != nil; p = p.parent {
		p.running += n
	}
}

// launchOne ranks the members afresh for every task, so shares hold even when many cores come free at once.
func (p *pool) launchOne(round int) bool {
	for {
		member := p.first(round)
		if member == nil {
			return false
		}
		if member.launchOne(round) {
			return true
		}
		member.poolShare().exhaustedIn = round
	}
}

// claimants reports whether any set in the pool has tasks left to start. If one set has the right to every core that
// the pool gets, it returns that one too.
func (p *pool) claimants() (sole *taskSetManager, exist bool) {
	for _, member := range p.members {
		var candidate *taskSetManager
		var claims bool
		switch member := member.(type) {
		case *taskSetManager:
			candidate, claims = member, member.wantsCores() || member.queued > 0
		case *pool:
			candidate, claims = member.claimants()
		}
		switch {
		case !claims:
		case !p.fair:
			return candidate, true
		case exist:
			return nil, true
		default:
			sole, exist = candidate, true
		}
	}
	return sole, exist
}

// first returns the member whose turn it is, among those that may still launch a task in this round, or nil.
func (p *pool) first(round int) (first schedulable) {
	var best *share
	for _, member := range p.members {
		s := member.poolShare()
		if s.exhaustedIn == round {
			continue
		}
		if set, ok := member.(*taskSetManager); ok && !set.wantsCores() {
			continue
		}
		if !p.fair {
			return member
		}
		if best == nil || compareFair(s, best) < 0 {
			first, best = member, s
		}
	}
	return first
}
