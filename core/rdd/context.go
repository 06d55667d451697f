package rdd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/user"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/core/scheduler"
	"github.com/ferro/ferro/core/shuffle"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/storage"
)

// CallSite is the place in the user's code that calls an operation.
type CallSite = event.CallSite

// Options are what a Context needs besides its settings. The zero value works.
type Options struct {
	// Stdout and Stderr get what tasks print, in whole lines. They default to the process's.
	Stdout, Stderr io.Writer
	// Log defaults to one on Stderr at the level of spark.log.level.
	Log *event.Logger
	// Guard wraps calls that may run users' methods, as saves, readers and Pipe do.
	Guard func(task kernel.Task, call func())
	// IsMarking reports whether the garbage collector is in its mark phase.
	IsMarking func() bool
	// Startup, if it ends, makes NewContext give up waiting for a master.
	Startup context.Context
	// Listeners are attached to the bus before the first event, as by event.Bus.Attach.
	Listeners []event.Listener
	// Describe, if set, prints accumulators' totals for the listeners.
	Describe func(batch.Value) string
	// Connect makes the backend for a master that is not local. Env has the driver's log and streams.
	Connect func(settings *conf.Conf, env *compute.Env) (Cluster, error)
}

// Context is Spark's SparkContext: a running application. It is safe for concurrent use.
type Context struct {
	conf      *conf.Conf
	bus       *event.Bus
	status    *status.Store
	env       *compute.Env
	outputs   sync.Map // From the route of a running action to its compute.Output.
	scheduler *scheduler.Scheduler
	cluster   Cluster
	appID     string
	given     map[string]string // the paths of --files, by base name
	describe  func(batch.Value) string
	stop      func() error

	rdds, shuffles, shared, actions atomic.Int64 // the numbers given out so far

	running runningActions

	// lineage guards what changes in every vertex.
	lineage       sync.Mutex
	checkpointDir string

	mu           sync.Mutex
	properties   map[string]string // replaced, never changed
	quote        scheduler.Quoter
	accumulators map[int]weak.Pointer[Accumulator]
}

// NewContext starts an application, in Spark's order. It takes a copy of the settings, and sets the process's
// memory limit from them until Stop.
func NewContext(settings *conf.Conf, options Options) (*Context, error) {
	sc := &Context{
		conf: settings.Clone(), bus: event.NewBus(), describe: options.Describe,
		accumulators: map[int]weak.Pointer[Accumulator]{},
	}
	master := conf.MasterURL.Get(sc.conf)
	if master.Kind != conf.Local && options.Connect == nil {
		return nil, fmt.Errorf("this build of ferro cannot run tasks on %s: use a local master, such as local[*]", master)
	}
	var err error
	sc.given, err = findGivenFiles(conf.Files.Get(sc.conf))
	if err != nil {
		return nil, err
	}
	sc.status = status.New(sc.conf)
	sc.bus.Attach(sc.status)
	for _, listener := range options.Listeners {
		sc.bus.Attach(listener)
	}
	budget := conf.DriverMemory.GetOr(sc.conf, memory.DefaultBudget())
	sc.env = sc.newEnv(options, taskMemory(sc.conf, budget))
	sc.scheduler, err = scheduler.New(sc.conf, sc.bus, sc.env.Log)
	if err == nil {
		sc.cluster, err = sc.connect(options, budget)
	}
	if err == nil {
		sc.appID, err = sc.scheduler.Start(cmp.Or(options.Startup, context.Background()), sc.cluster)
	}
	if err == nil {
		err = sc.conf.Set(conf.AppID.Key, sc.appID)
	}
	if err != nil {
		return nil, errors.Join(err, sc.env.Store.Close())
	}
	stopPacing := memory.Pace(budget)
	sc.stop = sync.OnceValue(func() error {
		defer stopPacing()
		err := sc.scheduler.Stop()
		sc.bus.Post(&event.ApplicationEnd{Time: time.Now()})
		sc.bus.Stop()
		return errors.Join(err, sc.env.Store.Close(), sc.env.Files.Close())
	})
	sc.announce()
	return sc, nil
}

func (sc *Context) newEnv(options Options, manager *memory.Manager) *compute.Env {
	env := &compute.Env{
		OutputOf: sc.routedOutput,
		Memory:   manager, Outputs: shuffle.NewOutputs(), Files: files.New(FileSettings(sc.conf)),
		Log: options.Log, Guard: options.Guard, IsMarking: options.IsMarking,
		Stdout: cmp.Or[io.Writer](options.Stdout, os.Stdout), Stderr: cmp.Or[io.Writer](options.Stderr, os.Stderr),
	}
	if env.Log == nil {
		level, _ := event.ParseLevel(conf.LogLevel.Get(sc.conf)) // it was checked when it was set
		env.Log = event.NewLogger(env.Stderr, level)
	}
	env.Fetcher, env.MeasuresCPU = env.Outputs, conf.MeasureCPU.Get(sc.conf)
	env.Store = storage.NewStore(manager, conf.LocalDir.Get(sc.conf), func(block event.Block) {
		block.ExecutorID = scheduler.DriverExecutorID
		sc.scheduler.UpdateBlock(block)
	})
	return env
}

func (sc *Context) announce() {
	sc.bus.Post(&event.EnvironmentUpdate{
		Settings: sc.conf.Redacted(),
		Runtime:  map[string]string{"Go Version": runtime.Version(), "Platform": runtime.GOOS + "/" + runtime.GOARCH},
	})
	name := os.Getenv("USER")
	if name == "" {
		if current, err := user.Current(); err == nil {
			name = current.Username
		}
	}
	sc.bus.Post(&event.ApplicationStart{Time: time.Now(), AppName: sc.AppName(), AppID: sc.appID, User: name})
	sc.bus.Start()
}

// Stop cancels every job, refuses later ones and removes the application's temporary files. It may be called again.
func (sc *Context) Stop() error { return sc.stop() }

// Conf is the application's settings.
func (sc *Context) Conf() *conf.Conf { return sc.conf }

// Bus carries the application's events.
func (sc *Context) Bus() *event.Bus { return sc.bus }

// Status is what the events have said so far.
func (sc *Context) Status() *status.Store { return sc.status }

// Log is the application's log.
func (sc *Context) Log() *event.Logger { return sc.env.Log }

// Files reaches the application's file systems.
func (sc *Context) Files() *files.System { return sc.env.Files }

// Master is the master URL.
func (sc *Context) Master() string { return conf.MasterURL.Get(sc.conf).URL }

// AppName is the application's name.
func (sc *Context) AppName() string { return conf.AppName.Get(sc.conf) }

// ApplicationID is the id that the backend gave the application.
func (sc *Context) ApplicationID() string { return sc.appID }

// DefaultParallelism is the number of partitions where none is given.
func (sc *Context) DefaultParallelism() int {
	// Cores count once they are granted, or a script would plan its first job before any executor had registered.
	return conf.DefaultParallelism.GetOr(sc.conf, max(sc.scheduler.DefaultParallelism(), sc.cluster.GrantedCores()))
}

// SetLogLevel takes one of Spark's names of levels.
func (sc *Context) SetLogLevel(name string) error {
	level, err := event.ParseLevel(name)
	if err == nil {
		sc.env.Log.SetLevel(level)
	}
	return err
}

// SetQuoter says how the backtraces of failed tasks are put in the user's terms.
func (sc *Context) SetQuoter(quote scheduler.Quoter) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.quote = quote
}

func (sc *Context) quoter() scheduler.Quoter {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return sc.quote
}

// SetLocalProperty sets a property of the jobs that are submitted from now on. The empty value removes it.
func (sc *Context) SetLocalProperty(key, value string) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.properties = with(sc.properties, key, value)
}

func with(properties map[string]string, key, value string) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, properties)
	changed[key] = value
	if value == "" {
		delete(changed, key)
	}
	return changed
}

// SetJobGroup puts the jobs that are submitted from now on in a group.
func (sc *Context) SetJobGroup(id, description string) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.properties = with(with(sc.properties, scheduler.GroupProperty, id), scheduler.DescriptionProperty, description)
}

// next gives out the numbers 0, 1, 2…
func next(counter *atomic.Int64) int { return int(counter.Add(1) - 1) }
