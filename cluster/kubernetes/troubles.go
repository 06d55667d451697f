package kubernetes

import (
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/conf"
)

// troubles holds the obstacles that no existing pod shows, and what the user has been told about all obstacles.
type troubles struct {
	outage  obstacle // The watch cannot reach the API server.
	refusal obstacle // The API server refused to make the latest pod.
	death   obstacle // A pod ended as it started, and no executor has registered since.

	warned  []string // The kinds of obstacle that have had their warning. It is emptied when all is well again.
	waiting string   // The reason for waiting that the listener was last given.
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
