package kubernetes

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ferro/ferro/cluster/backend"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// stopTimeout is how long an exit waits for the API server.
const stopTimeout = 10 * time.Second

// driverRoleFile is the manifest of the Role that a driver needs.
const driverRoleFile = "deploy/kubernetes/rbac.yaml"

// Manager implements backend.Manager. One goroutine keeps its fleet, and does all that the methods post to it.
type Manager struct {
	conf     *conf.Conf
	log      *event.Logger
	security transport.Security

	api       *client
	blueprint *executorBlueprint
	granted   int
	stop      context.CancelFunc // ends the goroutines
	abort     context.CancelFunc // ends their calls too
	running   sync.WaitGroup
	watching  atomic.Bool

	mu     sync.Mutex
	posted []func(*fleet)
	wake   chan struct{}
}

// New returns the manager for the master URL in the settings.
func New(c *conf.Conf, log *event.Logger) (*Manager, error) {
	security, err := loadSecurity(c)
	if err != nil {
		return nil, err
	}
	return &Manager{conf: c, log: log, security: security, wake: make(chan struct{}, 1)}, nil
}

// Security is what the driver and its executors guard their connections with.
func (m *Manager) Security() transport.Security { return m.security }

// Start implements backend.Manager. What waiting cannot cure fails here, before there is a pod.
func (m *Manager) Start(
	ctx context.Context, application *protocol.Application, listener backend.Listener,
) (string, error) {
	if err := m.prepare(ctx, application); err != nil {
		return "", err
	}
	f, err := newFleet(m, int(application.MaxCores), listener)
	if err != nil {
		return "", err
	}
	if err := m.api.tryPod(ctx, executorRole, m.blueprint.podFor(1)); err != nil && !isOverQuota(err) {
		return "", err
	}
	if _, err := m.api.listPods(ctx, m.blueprint.selector()); err != nil {
		return "", err
	}
	secret, err := m.blueprint.secret(m.security)
	if err != nil {
		return "", err
	}
	if err := m.api.createSecret(ctx, "the executors' Secret", secret); err != nil {
		if mayHaveHappened(err) {
			m.cleanUp(time.Now().Add(stopTimeout))
		}
		return "", err
	}
	f.calls, m.abort = context.WithCancel(context.WithoutCancel(ctx))
	f.life, m.stop = context.WithCancel(f.calls)
	m.deliver(f)
	m.granted = f.wanted * m.blueprint.cores
	m.running.Go(func() { m.keep(f) })
	m.running.Go(func() { m.watch(f.life) })
	return m.blueprint.appID, nil
}

func (m *Manager) prepare(ctx context.Context, application *protocol.Application) (err error) {
	var driver *corev1.Pod
	m.api, err = connect(m.conf, m.log, driverRoleFile)
	if err == nil {
		driver, err = m.api.ownPod(ctx, m.conf)
	}
	if err != nil {
		return err
	}
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	m.blueprint, err = newExecutorBlueprint(m.conf, "spark-"+hex.EncodeToString(id[:]), application, driver)
	return err
}

func (m *Manager) post(change func(*fleet)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.posted = append(m.posted, change)
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *Manager) deliver(f *fleet) {
	m.mu.Lock()
	posted := m.posted
	m.posted = nil
	m.mu.Unlock()
	for _, change := range posted {
		change(f)
	}
}

func (m *Manager) keep(f *fleet) {
	for f.life.Err() == nil {
		m.deliver(f)
		wait := f.step()
		f.explain()
		select {
		case <-m.wake:
		case <-time.After(wait):
		case <-f.life.Done():
		}
	}
}

// GrantedCores implements backend.Manager. They are those asked for, since Kubernetes promises nothing at once.
func (m *Manager) GrantedCores() int { return m.granted }

// Resize implements backend.Manager.
func (m *Manager) Resize(executors int) { m.post(func(f *fleet) { f.resize(executors) }) }

// Registered implements backend.Manager.
func (m *Manager) Registered(key *protocol.ExecutorKey) {
	m.post(func(f *fleet) { f.registered(key.GetId()) })
}

// Kill implements backend.Manager.
func (m *Manager) Kill(key *protocol.ExecutorKey, reason string) {
	m.post(func(f *fleet) { f.kill(key.GetId(), reason) })
}

// Tracks implements backend.Manager.
func (m *Manager) Tracks(*protocol.ExecutorKey) bool { return m.watching.Load() }

// Report implements backend.Manager. Kubernetes has no use for it.
func (m *Manager) Report(*protocol.Activity) {}

// Stop implements backend.Manager. A call that is under way may finish first, or its pod could be missed.
func (m *Manager) Stop() {
	deadline := time.Now().Add(stopTimeout)
	m.stop()
	defer time.AfterFunc(stopTimeout/2, m.abort).Stop()
	m.running.Wait()
	m.abort()
	m.cleanUp(deadline)
}

func (m *Manager) cleanUp(deadline time.Time) {
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	fields := ""
	if !conf.KubeDeleteOnTermination.Get(m.conf) {
		fields = "status.phase=Pending" // the others end by themselves
	}
	secretErr := m.api.delete(ctx, secrets, m.blueprint.appID)
	if err := cmp.Or(m.api.deletePods(ctx, m.blueprint.selector(), fields), secretErr); err != nil {
		m.log.Warnf("%v. Executors end by themselves; remove what is left with `kubectl delete pods,secrets -n %s -l %s`",
			err, m.api.namespace, m.blueprint.selector())
	}
}
