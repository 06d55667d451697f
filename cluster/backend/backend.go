package backend

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/user"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ferro/ferro/cluster/fileservice"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/swarm"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/scheduler"
	"github.com/ferro/ferro/core/wire"
)

// Backend is Spark's CoarseGrainedSchedulerBackend. With a standaloneAppClient as its Manager, it is Spark's
// StandaloneSchedulerBackend. It implements rdd.Cluster, and is safe for concurrent use.
type Backend struct {
	conf    *conf.Conf
	env     *compute.Env
	code    wire.Code
	codec   *wire.Codec
	manager Manager
	dialer  transport.Dialer
	session string

	driver    scheduler.Driver
	ctx       context.Context // ends at Stop
	stop      context.CancelFunc
	running   sync.WaitGroup
	files     fileservice.Catalog
	tracker   swarm.Tracker
	given     []*protocol.GivenFile
	zone      *time.Location // The time zone that executors start with.
	zoneMoved atomic.Bool    // time.Local has changed since, so every stage carries it.
	types     sync.Map       // by name, the descriptions of types that executors have stored inside interfaces
	printing  sync.Mutex

	mu        sync.Mutex
	executors map[string]*remoteExecutor // by id, until they are lost
	granted   int
	stages    map[*executor.Stage]*remoteStage
	stageKeys map[int64]*remoteStage
	lastStage int64
	idleSince time.Time
	uiURL     string
	shuffles  map[int]bool // those that have output
	cached    map[int]*cachedRDD
}

// New returns the backend for the master URL in the settings. Env has the driver's log and streams.
func New(c *conf.Conf, env *compute.Env, code wire.Code) (*Backend, error) {
	security, err := transport.LoadSecurity(c)
	if err != nil {
		return nil, err
	}
	switch url := conf.MasterURL.Get(c); url.Kind {
	case conf.Standalone:
		return NewWith(newStandaloneAppClient(c, url.Addresses, security, env.Log), security, c, env, code), nil
	case conf.LocalCluster:
		security = localSecurity(c, security)
		client := newStandaloneAppClient(c, nil, security, env.Log)
		return NewWith(&localCluster{standaloneAppClient: client, conf: c, security: security}, security, c, env, code), nil
	default:
		return nil, fmt.Errorf("%s is not a standalone cluster", url)
	}
}

// NewWith returns a backend whose executors come from the given manager.
func NewWith(manager Manager, security transport.Security, c *conf.Conf, env *compute.Env, code wire.Code) *Backend {
	b := &Backend{
		conf: c, env: env, code: code, manager: manager, dialer: transport.NewDialer(c, security),
		session: rand.Text(), zone: time.Local,
		executors: map[string]*remoteExecutor{}, stages: map[*executor.Stage]*remoteStage{},
		stageKeys: map[int64]*remoteStage{},
		idleSince: time.Now(), shuffles: map[int]bool{}, cached: map[int]*cachedRDD{},
	}
	b.ctx, b.stop = context.WithCancel(context.Background())
	b.codec = wire.NewCodec(code, func(key string) {
		b.tracker.Release(key)
		b.tellAll(&protocol.Message{Body: &protocol.Message_ReleaseShared{ReleaseShared: key}})
	})
	return b
}

// Start implements scheduler.Backend.
func (b *Backend) Start(ctx context.Context, driver scheduler.Driver) (appID string, err error) {
	b.given, err = b.files.Give(conf.Files.Get(b.conf))
	if err != nil {
		return "", err
	}
	b.driver = driver
	batch.SetDirectory(typeDirectory{b})
	appID, err = b.manager.Start(ctx, Describe(b.conf), b)
	if err != nil {
		return "", err
	}
	b.mu.Lock()
	b.granted = b.manager.GrantedCores()
	b.mu.Unlock()
	b.running.Go(b.reportActivity)
	return appID, nil
}

// Describe returns what a cluster manager is told of the application that has these settings.
func Describe(c *conf.Conf) *protocol.Application {
	host, _ := os.Hostname() // it is only for display
	name := os.Getenv("USER")
	if current, err := user.Current(); name == "" && err == nil {
		name = current.Username
	}
	env := map[string]string{}
	for key, value := range c.All() {
		if variable, ok := strings.CutPrefix(key, conf.ExecutorEnvPrefix); ok {
			env[variable] = value
		}
	}
	application := &protocol.Application{
		Name: protocol.Text(conf.AppName.Get(c)), User: protocol.Text(name), Host: protocol.Text(host), ExecutorEnv: env,
		MaxCores: int32(conf.CoresMax.Get(c)), ExecutorCores: int32(conf.ExecutorCores.Get(c)),
		ExecutorMemory: conf.ExecutorMemory.Get(c), DriverId: protocol.Text(conf.DriverID.Get(c)),
	}
	if !conf.ExecutorMemory.IsSet(c) {
		application.MemoryPerCore = application.ExecutorMemory
	}
	return application
}

// SetExitStatus gives the status that the driver is about to exit with, for a manager that records it at Stop.
func (b *Backend) SetExitStatus(status int) {
	if manager, ok := b.manager.(interface{ SetExitStatus(int) }); ok {
		manager.SetExitStatus(status)
	}
}

// Stop implements scheduler.Backend. An executor exits when its connection ends.
func (b *Backend) Stop() error {
	b.mu.Lock()
	b.stop()
	b.mu.Unlock()
	b.manager.Stop()
	b.running.Wait()
	return nil
}

// GrantedCores implements rdd.Cluster.
func (b *Backend) GrantedCores() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.granted
}

// Waiting implements Listener.
func (b *Backend) Waiting(reason string) { b.driver.ExplainWait(reason) }

// Evicted implements Listener.
func (b *Backend) Evicted(reason error) { b.driver.Evicted(reason) }

// SetUIURL names the application's web page to the cluster manager.
func (b *Backend) SetUIURL(url string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.uiURL = url
}

// activityInterval keeps a stream of small jobs from becoming a stream of messages to the master.
const activityInterval = 500 * time.Millisecond

// reportActivity tells the manager whenever the application turns busy or idle, or its web page moves.
func (b *Backend) reportActivity() {
	type state struct {
		idleSince time.Time // zero while stages run
		uiURL     string
	}
	for reported := (state{idleSince: time.Now()}); transport.Pause(b.ctx, activityInterval); {
		b.mu.Lock()
		now := state{b.idleSince, b.uiURL}
		b.mu.Unlock()
		if now != reported {
			reported = now
			b.manager.Report(&protocol.Activity{
				Busy: now.idleSince.IsZero(), IdleMillis: time.Since(now.idleSince).Milliseconds(), UiUrl: now.uiURL,
			})
		}
	}
}

func (b *Backend) tellAll(message *protocol.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tellAllLocked(message)
}

func (b *Backend) tellAllLocked(message *protocol.Message) {
	for _, e := range b.executors {
		if e.link != nil {
			e.link.Send(message)
		}
	}
}
