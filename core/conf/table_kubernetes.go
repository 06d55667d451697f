package conf

import (
	"math"
	"time"
)

// Kubernetes: the API server and the driver's credentials.
var (
	KubeNamespace = define("spark.kubernetes.namespace", "", text("a name"),
		"The namespace of the pods. If unset, that of the kubeconfig's context or the driver's pod, else `default`.")
	KubeContext = define("spark.kubernetes.context", "", text("a name"),
		"The context of the kubeconfig to use. If unset, one whose server is the master URL's, else the current one.")
	KubeCACertFile = define("spark.kubernetes.authenticate.caCertFile", "", text("a path"),
		"The PEM certificates by which the API server is trusted, in place of the kubeconfig's.")
	KubeClientCertFile = define("spark.kubernetes.authenticate.clientCertFile", "", text("a path"),
		"The PEM certificate that the driver shows the API server, in place of the kubeconfig's user.")
	KubeClientKeyFile = define("spark.kubernetes.authenticate.clientKeyFile", "", text("a path"),
		"The PEM private key of that certificate.")
	KubeToken = define("spark.kubernetes.authenticate.oauthToken", "", text("any text"),
		"The token that the driver shows the API server, in place of the kubeconfig's user. It is not sent to executors.")
	KubeTokenFile = define("spark.kubernetes.authenticate.oauthTokenFile", "", text("a path"),
		"A file that holds that token.")
	KubeDriverPod = define("spark.kubernetes.driver.pod.name", "", text("a name"),
		"The driver's pod, which owns its executors' pods, so that they are deleted with it. If unset, "+
			"a driver that uses its pod's service account goes by its host name.")
	KubePollingInterval = define("spark.kubernetes.executor.apiPollingInterval", "30s",
		positive(duration(time.Millisecond)),
		"How often the driver lists its pods, besides watching them.")
)

// Kubernetes: how many executors there are.
var (
	ExecutorInstances = define("spark.executor.instances", "", integer(0),
		"How many executors an application has on Kubernetes. If unset, 2. Also `--num-executors`.")
	MaxExecutorFailures = define("spark.executor.maxNumFailures", "", integer(1),
		"On Kubernetes, an application that has no executor fails once this many in a row have died at start. If unset, "+
			"twice its executors, and at least 3.")
	KubeMaxPendingPods = define("spark.kubernetes.allocation.maxPendingPods", "", integer(1),
		"The most pods that may be waiting to start at once. If unset, any number.")
	KubeDeleteOnTermination = define("spark.kubernetes.executor.deleteOnTermination", "true", boolean(),
		"Whether the pod of an executor that has ended is deleted. Turn it off to read its log.")
)

// Kubernetes: an executor's pod.
var (
	KubeImage = define("spark.kubernetes.container.image", "", text("an image"),
		"The image of executors and submitted drivers, with your release of `ferro` on its PATH. If unset, that of the "+
			"pod template, else of the pod that ferro runs in.")
	KubeExecutorImage = define("spark.kubernetes.executor.container.image", "", text("an image"),
		"Overrides `spark.kubernetes.container.image`.")
	KubePullPolicy = define("spark.kubernetes.container.image.pullPolicy", "IfNotPresent",
		oneOf("Always", "IfNotPresent", "Never"),
		"When a node pulls the image.")
	KubePullSecrets = define("spark.kubernetes.container.image.pullSecrets", "", list("names"),
		"The Secrets with which the image is pulled.")
	KubePodTemplate = define("spark.kubernetes.executor.podTemplateFile", "", text("a path"),
		"A Pod, in YAML or JSON, that executors' pods start from.")
	KubeTemplateContainer = define("spark.kubernetes.executor.podTemplateContainerName", "", text("a name"),
		"The container of the template that is the executor. If unset, the first.")
	KubePodNamePrefix = define("spark.kubernetes.executor.podNamePrefix", "", text("a name"),
		"What comes before `-exec-ID` in a pod's name. If unset, the application's name and a random part.")
	KubeServiceAccount = define("spark.kubernetes.authenticate.executor.serviceAccountName", "", text("a name"),
		"The service account of executors. If neither this nor the template names one, they get no token for the API server.")
	KubeScheduler = define("spark.kubernetes.executor.scheduler.name", "", text("a name"),
		"The scheduler that places executors' pods.")
	KubeRequestCores = define("spark.kubernetes.executor.request.cores", "", text("a quantity such as 2, 0.5 or 500m"),
		"The CPU that a pod requests. If unset, `spark.executor.cores`, which on Kubernetes is 1 unless it is set.")
	KubeLimitCores = define("spark.kubernetes.executor.limit.cores", "", text("a quantity such as 2, 0.5 or 500m"),
		"The CPU limit of a pod. If unset, none.")
	MemoryOverhead = define("spark.executor.memoryOverhead", "", size(MiB),
		"What a pod's memory request and limit add to `spark.executor.memory`. If unset, a share of that, and at least 384m.")
	MemoryOverheadFactor = define("spark.executor.memoryOverheadFactor", "0.1", number(0, math.Inf(1)),
		"The share of `spark.executor.memory` that is added if `spark.executor.memoryOverhead` is unset.")
	KubeGracePeriod = define("spark.kubernetes.executor.terminationGracePeriodSeconds", "", duration(time.Second),
		"How long an executor whose pod is deleted has to drain before it is killed. If unset, the template's, "+
			"else `ferro.drain.timeout` and 10 s more.")
	KubeExecutorPort = define("spark.blockManager.port", "7079", integer(1),
		"The port on which an executor in a pod serves its driver and its peers.")
)

// ExecutorUIPort is where executors serve metrics, in a pod or under a worker.
var ExecutorUIPort = define("ferro.executor.ui.port", "4080", integer(0),
	"The first port that an executor tries for `/metrics` and `/healthz`. Set it on the worker or, for Kubernetes, "+
		"the driver. 0 means any free one, except in a pod.")

// Kubernetes: the pod of a submitted driver.
var (
	DriverCores = define("spark.driver.cores", "1", integer(1),
		"The CPU that a submitted driver's pod requests.")
	KubeDriverImage = define("spark.kubernetes.driver.container.image", "", text("an image"),
		"Overrides `spark.kubernetes.container.image` for a submitted driver.")
	KubeDriverTemplate = define("spark.kubernetes.driver.podTemplateFile", "", text("a path"),
		"A Pod, in YAML or JSON, that a submitted driver's pod starts from.")
	KubeDriverContainer = define("spark.kubernetes.driver.podTemplateContainerName", "", text("a name"),
		"The container of that template that is the driver. If unset, the first.")
	KubeDriverAccount = define("spark.kubernetes.authenticate.driver.serviceAccountName", "", text("a name"),
		"The service account with which a submitted driver makes its executors. If unset, the template's, else `ferro`.")
	KubeDriverScheduler = define("spark.kubernetes.driver.scheduler.name", "", text("a name"),
		"The scheduler that places a submitted driver's pod.")
	KubeDriverRequestCores = define("spark.kubernetes.driver.request.cores", "", text("a quantity such as 2, 0.5 or 500m"),
		"Overrides `spark.driver.cores`.")
	KubeDriverLimitCores = define("spark.kubernetes.driver.limit.cores", "", text("a quantity such as 2, 0.5 or 500m"),
		"The CPU limit of a submitted driver's pod. If unset, none.")
	DriverMemoryOverhead = define("spark.driver.memoryOverhead", "", size(MiB),
		"What a submitted driver's pod adds to `spark.driver.memory`, which there is 2g unless it is set. "+
			"If unset, a share of that, and at least 384m.")
	DriverMemoryOverheadFactor = define("spark.driver.memoryOverheadFactor", "0.1", number(0, math.Inf(1)),
		"The share of `spark.driver.memory` that is added if `spark.driver.memoryOverhead` is unset.")
)
