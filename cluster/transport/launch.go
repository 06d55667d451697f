package transport

import "github.com/ferro/ferro/core/conf"

// MachineSettings describe a machine, so an executor takes them from its worker and never from its driver.
var MachineSettings = []string{
	conf.GoPath.Key, conf.CacheDir.Key, conf.CacheSize.Key, conf.KubeToken.Key,
	conf.UIEnabled.Key, conf.UIHost.Key, conf.UIProfiling.Key, conf.ExecutorUIPort.Key,
	conf.PortMaxRetries.Key, conf.Insecure.Key,
}

// Launch describes an executor, as JSON. A worker writes it as one line of standard input, so that the secret is in no
// command line or environment, and the executor exits when that input closes. In a pod it is in LaunchVariable.
type Launch struct {
	AppID      string
	ID         int32
	Host       string // to listen on
	Port       int    // any free one if 0
	Advertised string // by which others reach it
	Cores      int
	Memory     int64
	// Folders of its own, which go when it does; in a pod, where to make them, if not in the temporary folder.
	Scratch  []string
	Settings map[string]string // the worker's MachineSettings
	Security Security
}

// The environment of an executor in a pod. All of an application's pods have one Launch, which the other two complete.
const (
	LaunchVariable = "FERRO_LAUNCH"
	IDVariable     = "FERRO_EXECUTOR_ID"
	HostVariable   = "FERRO_EXECUTOR_HOST"
)

// Listening starts the line that an executor prints once a driver can attach. Its address follows.
const Listening = "ferro executor listening on "
