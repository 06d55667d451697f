package backend

import (
	"context"

	"github.com/ferro/ferro/cluster/protocol"
)

// Manager is a cluster manager: whoever starts an application's executors. Only Start and Stop may block.
type Manager interface {
	// Start asks for executors and returns the application's id. Until Stop the manager tells listener what happens.
	Start(ctx context.Context, application *protocol.Application, listener Listener) (appID string, err error)
	// GrantedCores is how many cores the application was given at once.
	GrantedCores() int
	// Registered says that the driver has reached an executor.
	Registered(key *protocol.ExecutorKey)
	// Kill ends an executor that the driver has given up.
	Kill(key *protocol.ExecutorKey, reason string)
	// Tracks reports whether the manager will say how an executor ended.
	Tracks(key *protocol.ExecutorKey) bool
	// Report passes on whether the application is running jobs.
	Report(activity *protocol.Activity)
	Stop()
}

// Listener is the backend as a Manager sees it.
type Listener interface {
	// ExecutorChanged says that an executor listens for the driver, or has ended.
	ExecutorChanged(update *protocol.ExecutorUpdate)
	// Waiting says why the application has no executor, or is empty if it has.
	Waiting(reason string)
	// Evicted says that no more executors will come.
	Evicted(reason error)
}
