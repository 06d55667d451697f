package transport

import "github.com/ferro/ferro/core/conf"

// MachineSettings describe a machine, so an executor takes them from its worker and never from its driver.
var MachineSettings = []string{conf.GoPath.Key, conf.CacheDir.Key, conf.CacheSize.Key}

// Launch is what an executor reads from its standard input, as one line of JSON, so that the secret is in no
// command line or environment. The executor exits when its standard input closes.
type Launch struct {
	AppID      string
	ID         int32
	Host       string // to listen on
	Advertised string // by which others reach it
	Cores      int
	Memory     int64
	Scratch    []string          // folders of its own, which go when it does
	Settings   map[string]string // the worker's MachineSettings
	Security   Security
}

// Listening starts the line that an executor prints once a driver can attach. Its address follows.
const Listening = "ferro executor listening on "
