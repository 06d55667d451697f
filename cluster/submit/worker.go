package submit

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

// orphanGrace is how long a driver whose worker has gone gives its script to stop.
const orphanGrace = 15 * time.Second

// workerHost is the Host of a driver that a worker has started.
type workerHost struct {
	report  *os.File
	scratch []string
}

// Receive reads the job from the worker that has started this process. From then on, the process sends itself SIGTERM
// when the worker stops it or ends.
func Receive() (*Driver, error) {
	for _, fd := range []int{transport.LaunchFD, transport.ReportFD} {
		var stat syscall.Stat_t
		if syscall.Fstat(fd, &stat) != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFIFO {
			return nil, errors.New("a driver is started by a worker; run `ferro submit`")
		}
		syscall.CloseOnExec(fd)
	}
	var launch transport.DriverLaunch
	worker := os.NewFile(transport.LaunchFD, "launch")
	if err := gob.NewDecoder(worker).Decode(&launch); err != nil {
		return nil, fmt.Errorf("reading the job from the worker: %w", err)
	}
	go func() {
		_, _ = io.Copy(io.Discard, worker) // However it ends, the worker is done with this driver.
		_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
		time.Sleep(orphanGrace)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}()
	overrides := launch.Security.Settings()
	overrides[conf.MasterURL.Key] = "spark://" + strings.Join(launch.Masters, ",")
	overrides[conf.DriverID.Key] = launch.ID
	place := Place{Name: "on the worker's", Scratch: launch.Scratch, Defaults: launch.Settings, Overrides: overrides}
	return NewDriver(launch.Bundle, place, workerHost{os.NewFile(transport.ReportFD, "report"), launch.Scratch})
}

// Report implements Host.
func (w workerHost) Report(err error) {
	defer w.report.Close()
	if err != nil {
		fmt.Fprint(w.report, err)
	} else {
		fmt.Fprint(w.report, transport.DriverReady)
	}
}

// Finish implements Host. It removes the scratch folders, which a worker that was killed cannot.
func (w workerHost) Finish(status int) int {
	for _, dir := range w.scratch {
		_ = os.RemoveAll(dir) // The worker tries too.
	}
	return status
}
