package kubernetes

import (
	"context"
	"errors"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/ferro/ferro/cluster/submit"
	"github.com/ferro/ferro/cluster/worker"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// InDriverPod reports whether a Job of a Submitter has started this process.
func InDriverPod() bool { return os.Getenv(jobVariable) != "" }

// driverPod implements submit.Host.
type driverPod struct {
	id       string
	parts    int
	settings map[string]string
	folder   string         // The script's working folder.
	stopped  chan os.Signal // It holds a signal once Kubernetes has asked the driver to stop.
}

// ReceiveDriver reads the job of the pod that this process runs in, and changes to a new working folder.
func ReceiveDriver() (*submit.Driver, error) {
	p := &driverPod{id: os.Getenv(jobVariable), stopped: make(chan os.Signal, 1)}
	server := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	p.settings = map[string]string{
		conf.MasterURL.Key: "k8s://https://" + server, conf.KubeNamespace.Key: os.Getenv(namespaceVariable),
		conf.KubeDriverPod.Key: os.Getenv(podVariable), conf.DriverID.Key: p.id + "/" + os.Getenv(podVariable),
	}
	var err error
	p.parts, err = strconv.Atoi(os.Getenv(partsVariable))
	if err != nil {
		return nil, errors.New("a driver's pod is made by `ferro submit`, which sets " + partsVariable)
	}
	bundle, err := readBundle(bundleFolder, p.parts)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "ferro-driver-")
	if err != nil {
		return nil, err
	}
	p.folder = filepath.Join(scratch, "work")
	if err := errors.Join(os.Mkdir(p.folder, 0o700), os.Chdir(p.folder), os.Setenv("PWD", p.folder)); err != nil {
		return nil, err
	}
	place := submit.Place{Name: "in the driver's pod", Scratch: []string{scratch}, Overrides: p.settings}
	return submit.NewDriver(bundle, place, p)
}

// Report implements submit.Host. Kubernetes learns of a failure from the exit status and the end of the log.
func (p *driverPod) Report(error) { signal.Notify(p.stopped, syscall.SIGTERM) }

// Finish implements submit.Host. The Job takes some exit statuses to mean that the driver was lost, so a script that
// chose one of them itself exits with 1.
func (p *driverPod) Finish(status int) int {
	log := event.NewLogger(os.Stderr, event.Warn)
	if worker.HoldsFiles(p.folder) {
		log.Warnf("the script wrote files to relative paths, and they go with its pod: write to a volume, or to S3")
	}
	if slices.Contains(lostStatuses, int32(status)) {
		if len(p.stopped) > 0 {
			return status
		}
		log.Warnf("the script exited with code %d", status)
		status = 1
	}
	if err := p.deleteBundle(log); err != nil {
		log.Warnf("%v. The job's Secrets stay until its Job is deleted", err)
	}
	return status
}

func (p *driverPod) deleteBundle(log *event.Logger) error {
	settings, err := conf.FromMap(p.settings)
	if err != nil {
		return err
	}
	api, err := connect(settings, log, driverRoleFile)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	return api.deleteBundle(ctx, p.id, p.parts)
}
