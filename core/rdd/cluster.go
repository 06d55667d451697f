package rdd

import (
	"cmp"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/core/scheduler"
	"github.com/ferro/ferro/core/storage"
	"github.com/ferro/ferro/core/wire"
)

// Cluster is a backend, with the shuffle output, cached partitions and broadcasts that its executors hold.
// Its methods do not block, and may be called after Stop.
type Cluster interface {
	scheduler.Backend
	// GrantedCores counts those of executors that are still starting too.
	GrantedCores() int
	// ShuffleStarted reports whether any task has written its part of a shuffle.
	ShuffleStarted(shuffleID int) bool
	ReleaseShuffle(shuffleID int)
	CacheUsage(rdd int) storage.Usage
	// Uncache is storage.Store.Uncache on every executor.
	Uncache(rdd, epoch int)
	// Unshare drops executors' copies of the value that wire.Encoder.Shared sent for an owner.
	Unshare(owner batch.Ref)
}

// Cluster is where the application's tasks run.
func (sc *Context) Cluster() Cluster { return sc.cluster }

func (sc *Context) connect(options Options, budget int64) (Cluster, error) {
	master := conf.MasterURL.Get(sc.conf)
	if master.Kind != conf.Local {
		return options.Connect(sc.conf, sc.env)
	}
	return localCluster{scheduler.NewLocalBackend(master.Cores, budget), sc.env}, nil
}

// taskMemory is the driver's memory under a local master. On a cluster it only stands in for an executor's, for
// planning.
func taskMemory(c *conf.Conf, budget int64) *memory.Manager {
	master := conf.MasterURL.Get(c)
	cores := master.Cores
	if master.Kind != conf.Local {
		budget, cores = conf.ExecutorMemory.Get(c), conf.ExecutorCores.GetOr(c, cmp.Or(cores, usualWorkerCores))
	}
	return memory.NewManager(budget, cores/conf.TaskCPUs.Get(c))
}

const usualWorkerCores = 4

// localCluster is the driver as its own executor.
type localCluster struct {
	scheduler.Backend
	env *compute.Env
}

func (localCluster) GrantedCores() int                  { return 0 }
func (l localCluster) ShuffleStarted(id int) bool       { return l.env.Outputs.Started(id) }
func (l localCluster) ReleaseShuffle(id int)            { l.env.Outputs.Release(id) }
func (l localCluster) CacheUsage(rdd int) storage.Usage { return l.env.Store.Usage(rdd) }
func (l localCluster) Uncache(rdd, epoch int)           { l.env.Store.Uncache(rdd, epoch) }
func (localCluster) Unshare(batch.Ref)                  {}

// Encode writes the broadcast for a task. Its value travels apart, once to each executor.
func (b *Broadcast) Encode(e *wire.Encoder) {
	e.Shared(batch.RefTo(b), func(e *wire.Encoder) {
		e.Int(b.ID)
		e.TypedValue(batch.Value{Type: b.Type, Ref: b.value.First()}, b.wholes)
	})
}

// DecodeBroadcast reads what Broadcast.Encode wrote.
func DecodeBroadcast(d *wire.Decoder) *Broadcast {
	return wire.Shared(d, func(d *wire.Decoder) *Broadcast {
		id, value := d.Int(), d.TypedValue()
		return &Broadcast{ID: id, Type: value.Type, value: value.Ref.Slice()}
	})
}

// Encode writes the accumulator for a task.
func (a *Accumulator) Encode(e *wire.Encoder) {
	e.Once(a, func() {
		e.Text(a.Name)
		e.Accumulator(a.spec)
	})
}

// DecodeAccumulator reads what Accumulator.Encode wrote. Only tasks can use the result.
func DecodeAccumulator(d *wire.Decoder) *Accumulator {
	return wire.Once(d, func(a *Accumulator) { a.Name, a.spec = d.Text(), d.Accumulator() })
}
