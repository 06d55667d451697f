package kubernetes

import "github.com/ferro/ferro/core/conf"

// role holds what differs between a driver's pod and an executor's: the settings that shape it, and the words for it.
type role struct {
	name          string // It is the pod's spark-role label, ferro's subcommand, and a part of the settings' keys.
	pod           string // How a message refers to such a pod.
	useLessMemory string // Advice for a pod that ran out of memory.

	defaultAccount      string // The service account, if neither the settings nor the template name one.
	coresKey, memoryKey string

	template, templateContainer, image, serviceAccount, scheduler, requestCores, limitCores conf.Setting[string]

	overhead       conf.Setting[int64]
	overheadFactor conf.Setting[float64]
}

var executorRole = &role{
	name: "executor", pod: "an executor's pod", useLessMemory: "Use more partitions",
	coresKey: conf.ExecutorCores.Key, memoryKey: conf.ExecutorMemory.Key,
	template: conf.KubePodTemplate, templateContainer: conf.KubeTemplateContainer, image: conf.KubeExecutorImage,
	serviceAccount: conf.KubeServiceAccount, scheduler: conf.KubeScheduler,
	requestCores: conf.KubeRequestCores, limitCores: conf.KubeLimitCores,
	overhead: conf.MemoryOverhead, overheadFactor: conf.MemoryOverheadFactor,
}

var driverRole = &role{
	name: "driver", pod: "the driver's pod", useLessMemory: "Collect less", defaultAccount: "ferro",
	coresKey: conf.DriverCores.Key, memoryKey: conf.DriverMemory.Key,
	template: conf.KubeDriverTemplate, templateContainer: conf.KubeDriverContainer, image: conf.KubeDriverImage,
	serviceAccount: conf.KubeDriverAccount, scheduler: conf.KubeDriverScheduler,
	requestCores: conf.KubeDriverRequestCores, limitCores: conf.KubeDriverLimitCores,
	overhead: conf.DriverMemoryOverhead, overheadFactor: conf.DriverMemoryOverheadFactor,
}
