package kubernetes

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

// networkLag is how long routes and policies may take to catch up with a new pod.
const networkLag = 2 * time.Second

// contact is the driver's attempts to reach an executor whose container runs. They find a ready executor sooner than
// the pod's startup probe does. They also keep an address that does not work from the backend, which dials only once.
type contact struct {
	address, node string
	ready         time.Time // since when its node has said that it listens
	stop          context.CancelFunc
}

// progress orders executors that are pending.
func (e *executor) progress() int {
	switch {
	case e.obstacle != obstacle{}:
		return 0
	case e.contact == nil:
		return 1
	}
	return 2
}

func (f *fleet) approach(e *executor, pod podStatus) {
	container := pod.main()
	if container.State.Running == nil || pod.Status.PodIP == "" {
		e.obstacle = pod.obstacle()
		return
	}
	if e.contact == nil {
		e.obstacle = obstacle{}
		ctx, stop := context.WithCancel(f.life)
		address := net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(conf.KubeExecutorPort.Get(f.conf)))
		e.contact = &contact{address: address, node: pod.Spec.NodeName, stop: stop}
		f.running.Go(func() { f.probe(ctx, e, address) })
	}
	if container.Ready && e.contact.ready.IsZero() {
		e.contact.ready = time.Now()
	}
}

// probe dials an executor until it answers, and posts each outcome to the fleet. It runs on a goroutine of its own.
func (m *Manager) probe(ctx context.Context, e *executor, address string) {
	dialer := transport.NewDialer(m.conf, m.security)
	for failures := 0; ctx.Err() == nil; failures++ {
		tried := time.Now()
		conn, err := dialer.Dial(ctx, address, transport.Executor)
		m.post(func(f *fleet) { f.probed(e, tried, err) })
		if err == nil {
			conn.Close()
			return
		}
		transport.Pause(ctx, transport.Backoff(failures/2))
	}
}

func (f *fleet) probed(e *executor, tried time.Time, err error) {
	switch ready := e.contact.ready; {
	case e.stage != pending:
	case err == nil:
		e.stage, e.obstacle = announced, obstacle{}
		f.listener.ExecutorChanged(&protocol.ExecutorUpdate{
			Key: f.key(e), State: protocol.ExecutorState_RUNNING, Address: e.contact.address,
			Host: e.contact.node, Cores: int32(f.blueprint.cores),
		})
	case transport.IsPermanent(err):
		reason := fmt.Sprintf("the driver %v. Its image is %s (%s)", err, f.blueprint.main.Image, conf.KubeImage.Key)
		f.end(e, ending{protocol.ExecutorState_FAILED, reason}, true)
	case !ready.IsZero() && tried.Sub(ready) > networkLag:
		e.obstacle = obstacle{"network",
			fmt.Sprintf("pod %s is running, but the driver %v. The driver must reach pods' addresses: "+
				"run it in a pod, as deploy/kubernetes/shell.yaml does, and let any NetworkPolicy admit it to that port",
				e.name, err)}
	}
}
