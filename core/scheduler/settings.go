package scheduler

import (
	"fmt"
	"math"
	"time"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/units"
)

// settings is what the scheduler needs of a Conf, read once.
type settings struct {
	local                  bool
	parallelism            int // 0 if unset
	taskCPUs               int
	maxTaskFailures        int
	maxConsecutiveAttempts int
	maxStageAttempts       int
	maxResultSize          int64
	reduceLocality         bool
	localityWait           [event.Anywhere]time.Duration
	starvationTimeout      time.Duration
	resourceTimeout        time.Duration
	speculation            *speculationSettings // nil if off
	exclusion              *exclusionSettings   // nil if off
	dynamic                *dynamicSettings     // nil if off
	executorSlots          int                  // 0 if the size of executors is left to the cluster
	yieldAfter             time.Duration
	draining               drainSettings
}

func readSettings(c *conf.Conf) (s settings, err error) {
	master, wait := conf.MasterURL.Get(c), conf.LocalityWait.Get(c)
	s = settings{
		local:                  master.Kind == conf.Local,
		parallelism:            conf.DefaultParallelism.Get(c),
		taskCPUs:               conf.TaskCPUs.Get(c),
		maxTaskFailures:        conf.TaskMaxFailures.Get(c),
		maxConsecutiveAttempts: conf.StageMaxConsecutiveAttempts.Get(c),
		maxStageAttempts:       conf.StageMaxAttempts.GetOr(c, math.MaxInt),
		maxResultSize:          conf.MaxResultSize.Get(c),
		reduceLocality:         conf.ReduceLocality.Get(c),
		localityWait: [...]time.Duration{
			conf.LocalityWaitProcess.GetOr(c, wait), conf.LocalityWaitNode.GetOr(c, wait),
		},
		starvationTimeout: conf.StarvationTimeout.Get(c),
		resourceTimeout:   conf.ResourceTimeout.Get(c),
		yieldAfter:        conf.YieldAfter.Get(c),
		draining:          readDrain(c),
	}
	cores := conf.ExecutorCores.GetOr(c, master.Cores)
	if s.local {
		s.maxTaskFailures, cores = master.MaxFailures, master.Cores
	} else {
		s.speculation, s.exclusion = readSpeculation(c), readExclusion(c)
	}
	if cores > 0 && cores < s.taskCPUs {
		return s, fmt.Errorf("%s is %d, but an executor has only %s",
			conf.TaskCPUs.Key, s.taskCPUs, units.Plural(cores, "core"))
	}
	s.executorSlots = cores / s.taskCPUs
	if !s.local && conf.DynamicAllocation.Get(c) {
		s.dynamic, err = readDynamic(c)
	}
	return s, err
}
