package submit

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
)

// Cluster runs submitted drivers. It is for one goroutine.
type Cluster interface {
	// Submit returns once the cluster has accepted a job.
	Submit(ctx context.Context, job *Job) (*protocol.DriverStatus, error)
	// Settle waits while a driver is being started, and returns its status after that.
	Settle(ctx context.Context, status *protocol.DriverStatus) (*protocol.DriverStatus, error)
	// Status says what has become of a driver.
	Status(ctx context.Context, id string) (*protocol.DriverStatus, error)
	// Kill ends a driver, unless it has ended, and returns once its process has gone.
	Kill(ctx context.Context, id string) (*protocol.DriverStatus, error)
	// Logs copies the log of a driver's latest attempt. With follow, it carries on through later attempts until the
	// driver has ended.
	Logs(ctx context.Context, id string, follow bool, out io.Writer) error
	Close()
}

// NewID returns an id for a driver. It is also a valid name in Kubernetes.
func NewID() string {
	return fmt.Sprintf("driver-%s-%s", time.Now().Format("20060102150405"), strings.ToLower(rand.Text()[:6]))
}
