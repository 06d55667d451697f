package master

import (
	"fmt"
	"strings"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/units"
)

const namedHolders = 5

// whyWaiting tells the user why an application has no executor. It returns "" once the driver has reached one.
func (m *Machine) whyWaiting(app *application) string {
	switch {
	case app.registered > 0 || app.demand == 0:
		return ""
	case app.startFailures > 0 && len(m.workers) > 0:
		return app.describeStartFailures()
	case len(app.executors) > 0:
		return fmt.Sprintf("the master has granted %s, which the driver has yet to reach",
			units.Plural(len(app.executors), "executor"))
	case m.mustAwaitWorkers(app) || len(m.workers) == 0 && len(m.awaitedWorkers) > 0:
		return fmt.Sprintf("the master has changed, and waits for %s to come back (%s)",
			units.Plural(len(m.awaitedWorkers), "worker"), conf.RecoveryTimeout.Key)
	case len(m.workers) == 0:
		return "the master has no workers; start one with `ferro worker`"
	case m.allDraining():
		return "every worker is draining; start another with `ferro worker`"
	case app.maxCores < app.unit():
		return fmt.Sprintf("each executor needs %s (%s), but the application may have only %d in all (%s)",
			units.Plural(app.unit(), "core"), conf.ExecutorCores.Key, app.maxCores, conf.CoresMax.Key)
	}
	if reason := m.whyTooLarge(app); reason != "" {
		return reason
	}
	return m.whoHolds(app)
}

func (m *Machine) allDraining() bool {
	for _, w := range m.workers {
		if !w.draining {
			return false
		}
	}
	return true
}

func (a *application) describeStartFailures() string {
	return fmt.Sprintf("%s died at start, the last %s", units.Plural(a.startFailures, "executor"), a.lastFailure)
}

func (m *Machine) whyTooLarge(app *application) string {
	var cores int
	for _, w := range m.workers {
		if w.draining {
			continue
		}
		if w.isLargeEnoughFor(app) {
			return ""
		}
		cores = max(cores, int(w.Cores))
	}
	if reason := m.whyNoMemory(app.ExecutorMemory, conf.ExecutorMemory); reason != "" {
		return "each executor " + reason
	}
	if cores < app.unit() {
		return fmt.Sprintf("each executor needs %s (%s), but the largest worker has %d",
			units.Plural(app.unit(), "core"), conf.ExecutorCores.Key, cores)
	}
	return fmt.Sprintf("no worker has both the %s and the %s that each executor needs",
		units.Plural(app.unit(), "core"), conf.FormatSize(app.ExecutorMemory))
}

// whyNoMemory says, as a sentence without its subject, that no worker has as much memory as a setting asks for. It
// returns "" if one has, or if there are no workers to judge by.
func (m *Machine) whyNoMemory(needed int64, setting conf.Setting[int64]) string {
	var largest int64
	for _, w := range m.awaitedWorkers {
		largest = max(largest, w.Memory)
	}
	for _, w := range m.workers {
		largest = max(largest, w.Memory)
		if largest >= needed {
			break
		}
	}
	if largest == 0 || largest >= needed {
		return ""
	}
	return fmt.Sprintf("needs %s (%s), but the largest worker has %s",
		conf.FormatSize(needed), setting.Key, conf.FormatSize(largest))
}

func (a *application) memory() (total int64) {
	for _, e := range a.executors {
		total += e.memory
	}
	return total
}

func (m *Machine) whoHolds(app *application) string {
	var cores, free int
	for _, w := range m.workers {
		if !w.draining {
			cores, free = cores+int(w.Cores), free+w.freeCores
		}
	}
	var holders []string
	for _, other := range m.queue {
		if other.cores == 0 {
			continue
		}
		activity := "running jobs"
		if !other.idleSince.IsZero() {
			activity = fmt.Sprint("idle for ", m.now.Sub(other.idleSince).Truncate(time.Second))
		}
		holders = append(holders, fmt.Sprintf("%s (%s, %s) holds %s and %s", other.id, other.describe(), activity,
			units.Plural(other.cores, "core"), conf.FormatSize(other.memory())))
	}
	if len(holders) == 0 {
		holders = []string{"executors of finished applications are still exiting"}
	} else if more := len(holders) - namedHolders; more > 0 {
		holders = append(holders[:namedHolders], fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("no worker has %s and %s free (%d of %s in use): %s",
		units.Plural(app.unit(), "core"), conf.FormatSize(app.ExecutorMemory), cores-free,
		units.Plural(cores, "core"), strings.Join(holders, "; "))
}

func (a *application) describe() string { return fmt.Sprintf("%q of %s on %s", a.Name, a.User, a.Host) }
