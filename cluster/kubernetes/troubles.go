package kubernetes

import (
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/conf"
)

// troubles are the obstacles that belong to no pod, and what the user has been told.
type troubles struct {
	outage  obstacle // of the watch
	refusal obstacle // of the latest pod
	death   obstacle // at start, with no executor registered since

	warned  []string // the kinds, since all was last well
	waiting string   // as the listener has it
}

// explain warns of new obstacles at once, and keeps the reason ready for a job that has to wait.
func (f *fleet) explain() {
	starting := f.within(pending, announced)
	obstacles := []obstacle{f.outage, f.refusal}
	for _, e := range starting {
		obstacles = append(obstacles, e.obstacle)
	}
	obstacles = slices.DeleteFunc(append(obstacles, f.death), func(o obstacle) bool { return o == obstacle{} })
	for _, o := range obstacles {
		f.warn(o)
	}
	var waiting string
	switch {
	case len(obstacles) > 0:
		waiting = obstacles[0].text
	case len(starting) > 0:
		waiting = fmt.Sprintf("its pods are starting, which is slow on a node that has to pull the image; "+
			"see `kubectl describe pod -n %s %s`", f.api.namespace, starting[0].name)
	case f.wanted == 0 && f.configured == 0:
		waiting = conf.ExecutorInstances.Key + " is 0"
	}
	if len(obstacles)+len(starting)+len(f.within(ended, ended)) == 0 {
		f.warned = nil
	}
	if waiting != f.waiting {
		f.waiting = waiting
		f.listener.Waiting(waiting)
	}
}

func (f *fleet) warn(o obstacle) {
	if !slices.Contains(f.warned, o.kind) && f.life.Err() == nil {
		f.warned = append(f.warned, o.kind)
		f.log.Warnf("%s", o.text)
	}
}
