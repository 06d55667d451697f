package conf

import "time"

// ExecutorEnvPrefix starts the keys that set executors' environment variables, such as spark.executorEnv.TZ.
const ExecutorEnvPrefix = "spark.executorEnv."

// The master and workers of a standalone cluster.
var (
	SpreadOut = define("spark.deploy.spreadOutApps", "true", boolean(),
		"Whether the master spreads an application's cores over all workers, or fills one worker before the next.")
	DefaultCores = define("spark.deploy.defaultCores", "", integer(1),
		"The most cores that the master gives an application that does not set `spark.cores.max`. If unset, all.")
	MaxExecutorRetries = define("spark.deploy.maxExecutorRetries", "10", integer(-1),
		"The master fails an application that has no executor once this many in a row have died before registering. -1 "+
			"means never.")
	RetainedApplications = define("spark.deploy.retainedApplications", "200", integer(0),
		"How many finished applications, and how many finished drivers, the master remembers.")
	WorkerTimeout = define("spark.worker.timeout", "60s", positive(duration(time.Second)),
		"A worker and its master give each other up after this much silence.")
	WorkerDrainTimeout = define("ferro.worker.drainTimeout", "120s", duration(time.Second),
		"How long a worker that was sent SIGTERM waits for its executors to finish their tasks and hand over their "+
			"blocks. 0 stops them at once.")
	WorkerCleanup = define("spark.worker.cleanup.enabled", "true", boolean(),
		"Whether a worker deletes the logs of applications that finished long ago.")
	WorkerCleanupInterval = define("spark.worker.cleanup.interval", "1800s", positive(duration(time.Second)),
		"How often a worker looks for old logs.")
	WorkerCleanupTTL = define("spark.worker.cleanup.appDataTtl", "604800s", duration(time.Second),
		"How long a worker keeps the logs of a finished application.")
	ExecutorCommand = define("ferro.worker.executorCommand", "", text("words with spaces between"),
		"The command by which a worker starts an executor, such as `nice /opt/ferro executor`. If unset, "+
			"the worker's own binary with the argument `executor`.")
)

// Submitted drivers.
var (
	DeployMode = define("spark.submit.deployMode", "client", oneOf("client", "cluster"),
		"Whether `ferro run` runs the driver itself, or submits it to the cluster. Also `--deploy-mode`.")
	Supervise = define("spark.driver.supervise", "false", boolean(),
		"Whether a submitted driver that is lost is started again. Also `--supervise`.")
	DriverID = define("ferro.driver.id", "", text("any text"),
		"The id of a submitted driver, a slash, and the number of its attempt or, on Kubernetes, its pod. "+
			"It is set at start-up, for reading only.")
)

// The network.
var (
	NetworkTimeout = define("spark.network.timeout", "120s", positive(duration(time.Second)),
		"A driver and its executor, a driver and its master, or two executors give each other up after this much silence.")
	HeartbeatInterval = define("spark.executor.heartbeatInterval", "10s", positive(duration(time.Millisecond)),
		"The time between heartbeats. It is shortened to a quarter of the timeout that they serve.")
	ConnectTimeout = define("ferro.network.connectTimeout", "3s", positive(duration(time.Millisecond)),
		"How long one attempt to connect may take. A driver makes three attempts on each master.")
	RemoveDelay = define("spark.standalone.executorRemoveDelayOnDisconnection", "5s", duration(time.Millisecond),
		"How long a driver whose executor has disconnected waits to hear the reason from the master.")
	FetchRetries = define("spark.shuffle.io.maxRetries", "3", integer(0),
		"How often a fetch of shuffle output is tried again after the network fails. An executor that refuses the "+
			"connection is not tried again.")
	FetchRetryWait = define("spark.shuffle.io.retryWait", "5s", duration(time.Second),
		"The wait between attempts of a fetch.")
	MaxSizeInFlight = define("spark.reducer.maxSizeInFlight", "48m", positive(size(MiB)),
		"About the most shuffle data that is on its way to one task.")
	MaxInlineShuffle = define("ferro.shuffle.maxInlineSize", "32k", size(1),
		"The size up to which a shuffle's rows travel through the driver with the tasks, so that reducers need not fetch "+
			"them. Each map task has an equal share. 0 turns that off.")
)

// Security.
var (
	Authenticate = define("spark.authenticate", "false", boolean(),
		"Whether both ends of every connection must prove that they know the secret. Giving a secret turns it on unless "+
			"this is set.")
	Secret = define("spark.authenticate.secret", "", text("any text"),
		"The secret that the master, workers and drivers share. Also the environment variable `FERRO_SECRET`.")
	SecretFile = define("spark.authenticate.secret.file", "", text("a path"),
		"A file that holds the secret.")
	Encrypt = define("spark.network.crypto.enabled", "true", boolean(),
		"Whether processes that have a secret encrypt their connections, and their web pages beyond loopback. "+
			"It needs no certificates.")
	TLS = define("spark.ssl.rpc.enabled", "false", boolean(),
		"Whether connections use TLS with certificates.")
	TLSCertChain = define("spark.ssl.rpc.certChain", "", text("a path"),
		"The PEM certificate chain of a master, or of a worker's executors.")
	TLSPrivateKey = define("spark.ssl.rpc.privateKey", "", text("a path"),
		"The PEM private key of that certificate.")
	TLSTrustStore = define("spark.ssl.rpc.trustStore", "", text("a path"),
		"The PEM certificates to trust. If unset, the system's.")
	Insecure = define("ferro.network.insecure", "false", boolean(),
		"Lets a process that has no secret listen beyond loopback, and accept the machine's other accounts. "+
			"Whoever can reach it can then run code on the workers.")
)
