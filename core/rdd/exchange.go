package rdd

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/plan"
)

// exchange is a shuffle. It does not point at its vertex, so its output can go when that becomes unreachable.
type exchange struct {
	sc   *Context
	spec plan.Shuffle
	id   atomic.Int64
}

func (e *exchange) shuffleID() int { return int(e.id.Load()) }

func (e *exchange) release() {
	e.sc.scheduler.ReleaseShuffle(e.shuffleID())
	e.sc.cluster.ReleaseShuffle(e.shuffleID())
}

// renew makes it a new shuffle with no output.
func (e *exchange) renew() {
	e.release()
	e.id.Store(int64(next(&e.sc.shuffles)))
}

// shuffled returns a vertex, to stand before v, that has the rows of parent dealt out by p.
func (v *vertex) shuffled(parent *vertex, p plan.Partitioner, wholeKey bool) *vertex {
	if p.Rule != plan.RoundRobin && plan.Key(parent.typ, wholeKey).HasTimes() {
		parent = v.hidden(plan.Step{Op: plan.NormalizeKeys, Type: parent.typ, WholeKey: wholeKey}, parent)
	}
	reader := v.hidden(plan.Step{Op: plan.Exchange, Type: parent.typ}, parent)
	reader.partitions = p.N
	reader.exchange = &exchange{sc: v.sc, spec: plan.Shuffle{Partitioner: p, WholeKey: wholeKey}}
	reader.exchange.id.Store(int64(next(&v.sc.shuffles)))
	runtime.AddCleanup(reader, func(e *exchange) {
		e.sc.lineage.Lock()
		defer e.sc.lineage.Unlock()
		e.release()
	}, reader.exchange)
	return reader
}

// partitionParents shuffles each parent that is not already partitioned by p, which becomes v's partitioner.
func (v *vertex) partitionParents(p plan.Partitioner) {
	shuffles := map[*vertex]*vertex{} // a join of an RDD with itself shuffles it once
	for i, parent := range v.parents {
		if parent.partitioner == p {
			continue
		}
		if shuffles[parent] == nil {
			shuffles[parent] = v.shuffled(parent, p, false)
		}
		v.parents[i] = shuffles[parent]
	}
	v.partitions, v.partitioner = p.N, p
}

func byHash(n int) plan.Partitioner { return plan.Partitioner{Rule: plan.ByHash, N: n} }

// defaultPartitions is the number for a shuffle whose inputs have no partitioner.
func (v *vertex) defaultPartitions() int {
	return conf.DefaultParallelism.GetOr(v.sc.conf, mostPartitions(v.parents))
}

// choosePartitioner follows Spark's defaultPartitioner when n is 0.
func (v *vertex) choosePartitioner(n int) plan.Partitioner {
	if n > 0 {
		return byHash(n)
	}
	var best plan.Partitioner
	for _, parent := range v.parents {
		if parent.partitioner.N > best.N {
			best = parent.partitioner
		}
	}
	if fallback := v.defaultPartitions(); best.N == 0 || best.N*10 <= mostPartitions(v.parents) && best.N < fallback {
		return byHash(fallback)
	}
	return v.usable(best)
}

// usable returns p, unless that is an RDD's own rule and some parent would have to be shuffled by it.
func (v *vertex) usable(p plan.Partitioner) plan.Partitioner {
	for _, parent := range v.parents {
		if parent.partitioner != p {
			return byHash(p.N)
		}
	}
	return p
}

const maxPartitions = 1 << 24

// partitionCount checks an optional number of partitions, and returns 0 if there is none.
func partitionCount(site CallSite, n []int) (int, error) {
	switch {
	case len(n) == 0:
		return 0, nil
	case len(n) > 1:
		return 0, fmt.Errorf("%s takes one number of partitions, not %d", site.Operation, len(n))
	case n[0] < 1 || n[0] > maxPartitions:
		return 0, fmt.Errorf("%s: the number of partitions must be positive and at most %d, but is %d",
			site.Operation, maxPartitions, n[0])
	}
	return n[0], nil
}
