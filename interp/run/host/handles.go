package host

import (
	"context"
	"errors"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp/run/control"
)

// future is an rdd.Future of any type.
type future struct {
	get    func(context.Context) (batch.Slice, error)
	done   func() bool
	cancel func()
}

func untyped[T any](f *rdd.Future[T], err error) *future {
	check(err)
	get := func(ctx context.Context) (batch.Slice, error) {
		value, err := f.Get(ctx)
		return batch.Of([]T{value}), err
	}
	return &future{get, f.Done, f.Cancel}
}

// handle returns the object behind the first argument, which is a Future, a Shared or an Accumulator.
func handle[T any](c *call) *T {
	p := argument[*T](c, 0)
	if p == nil {
		panic(errors.New("this variable was declared and never given a value"))
	}
	return p
}

func changing(method func(*rdd.RDD) (*rdd.RDD, error)) func(*call) {
	return func(c *call) { c.giveRDD(method(c.rdd(0))) }
}

func handles() operations {
	return operations{
		"Cache":           changing((*rdd.RDD).Cache),
		"Unpersist":       changing((*rdd.RDD).Unpersist),
		"Checkpoint":      changing((*rdd.RDD).Checkpoint),
		"LocalCheckpoint": changing((*rdd.RDD).LocalCheckpoint),
		"Persist":         func(c *call) { c.giveRDD(c.rdd(0).Persist(rdd.StorageLevel(c.number(1)))) },
		"SetName":         func(c *call) { c.giveRDD(c.rdd(0).SetName(c.text(1))) },
		"ID":              func(c *call) { give(c, c.rdd(0).ID()) },
		"Name":            func(c *call) { give(c, c.rdd(0).Name()) },
		"IsCheckpointed":  func(c *call) { give(c, c.rdd(0).IsCheckpointed()) },
		"GetStorageLevel": func(c *call) {
			level, isKept := c.rdd(0).StorageLevel()
			giveBoth(c, int(level), isKept, nil)
		},
		"InPool":           func(c *call) { give(c, c.rdd(0).InPool(c.text(1))) },
		"InGroup":          func(c *call) { give(c, c.rdd(0).InGroup(c.text(1))) },
		"GetNumPartitions": func(c *call) { give(c, must(c.rdd(0).GetNumPartitions(c.ctx))) },
		"ToDebugString":    func(c *call) { give(c, must(c.rdd(0).ToDebugString(c.ctx))) },

		"CountAsync":   func(c *call) { give(c, untyped(c.rdd(0).CountAsync(c.ctx, c.site))) },
		"CollectAsync": func(c *call) { give(c, untyped(c.rdd(0).CollectAsync(c.ctx, c.site))) },
		"TakeAsync":    func(c *call) { give(c, untyped(c.rdd(0).TakeAsync(c.ctx, c.site, c.number(1)))) },
		"ForeachAsync": func(c *call) { give(c, untyped(c.rdd(0).ForeachAsync(c.ctx, c.site, c.function(1)))) },
		"awaitFuture":  func(c *call) { c.giveValue(handle[future](c).get(c.ctx)) },
		"futureIsDone": func(c *call) { give(c, handle[future](c).done()) },
		"cancelFuture": func(c *call) { handle[future](c).cancel() },

		"Broadcast":        func(c *call) { give(c, must(c.Context.Broadcast(c.layout(1), c.value(1)))) },
		"unpersistShared":  func(c *call) { handle[rdd.Broadcast](c).Unpersist() },
		"IntAccumulator":   func(c *call) { give(c, c.Context.IntAccumulator(c.text(1))) },
		"FloatAccumulator": func(c *call) { give(c, c.Context.FloatAccumulator(c.text(1))) },
		"NewAccumulator": func(c *call) {
			give(c, must(c.Context.NewAccumulator(c.text(1), c.layout(2), c.value(2), c.function(3))))
		},
		"accumulatorValue": func(c *call) { c.giveValue(handle[rdd.Accumulator](c).Value(control.Current().Task)) },
		"resetAccumulator": func(c *call) {
			if control.Current().Task != nil {
				panic(errors.New("a task can only Add to an accumulator; Reset it in the driver"))
			}
			handle[rdd.Accumulator](c).Reset()
		},
	}
}
