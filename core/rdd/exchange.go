package rdd

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/planner"
)

// exchange is the output of a shuffle. It does not point at its vertex, so it can go when that becomes unreachable.
// It is guarded by the context's lineage mutex.
type exchange struct {
	sc *Context
	// versions has a shuffle for each set of fields that jobs have needed. Each carries all that those before it do.
	// Older ones stay, because a running job may read them.
	versions []shuffleVersion
	// isClaimed is false until a job is planned, and the first version can still take any fields.
	isClaimed bool

	// sifted is the same shuffle without some rows, which a filter after a join would drop. Only the first job can ask
	// for one. Its bounds are on the rows of that join.
	sifted *exchange
	bounds []scan.Bound

	// derived, if a job has asked for it before any output was written, carries values that are made of the rows.
	derived *derivedShuffle
}

type derivedShuffle struct {
	id, from int // From is the version, sifted or not, whose rows op is given.
	op       plan.Project
}

// derive returns the shuffle that carries what op makes of the rows of a version, if there is one or there may be.
func (e *exchange) derive(from int, op plan.Project) (id int, ok bool) {
	if e.derived == nil && !e.started() {
		e.derived = &derivedShuffle{next(&e.sc.shuffles), from, op}
	}
	if e.derived == nil || e.derived.from != from || !e.derived.op.Equal(op) {
		return 0, false
	}
	return e.derived.id, true
}

type shuffleVersion struct {
	id     int
	fields planner.Fields
}

// maxNarrowVersions bounds how often a map stage runs again. The version after them carries every field.
const maxNarrowVersions = 2

func (e *exchange) latest() shuffleVersion { return e.versions[len(e.versions)-1] }

func (e *exchange) variant(isSifted bool) *exchange {
	if isSifted {
		return e.sifted
	}
	return e
}

// boundsFor returns the bounds of the sifted variant that serves a job which has some, or nil if it needs every row.
func (e *exchange) boundsFor(wanted []scan.Bound) []scan.Bound {
	if e.sifted == nil && !e.isClaimed {
		return wanted
	}
	isUnwanted := func(b scan.Bound) bool { return !slices.ContainsFunc(wanted, b.Equal) }
	if e.sifted == nil || slices.ContainsFunc(e.sifted.bounds, isUnwanted) {
		return nil
	}
	return e.sifted.bounds
}

// commonBounds is boundsFor for the shuffles of one join. It returns nil unless they all agree.
func commonBounds(members map[int]*member, exchanges []int, wanted []scan.Bound) []scan.Bound {
	common := members[exchanges[0]].v.exchange.boundsFor(wanted)
	for _, id := range exchanges[1:] {
		if !slices.EqualFunc(members[id].v.exchange.boundsFor(wanted), common, scan.Bound.Equal) {
			return nil
		}
	}
	return common
}

// fieldsFor returns the fields of the version that serves a job which wants some.
func (e *exchange) fieldsFor(wanted planner.Fields) planner.Fields {
	switch carried := e.latest().fields; {
	case !e.isClaimed:
		return wanted
	case carried.Covers(wanted) || len(e.versions) < maxNarrowVersions:
		return carried.Union(wanted)
	}
	return planner.All
}

// carry returns a version with at least the wanted fields.
func (e *exchange) carry(wanted planner.Fields) shuffleVersion {
	if fields := e.fieldsFor(wanted); !e.isClaimed {
		e.isClaimed, e.versions[0].fields = true, fields
	} else if !e.latest().fields.Covers(fields) {
		e.versions = append(e.versions, shuffleVersion{next(&e.sc.shuffles), fields})
	}
	return e.latest()
}

// started reports whether any task has written output.
func (e *exchange) started() bool {
	return e.sifted != nil && e.sifted.started() || e.derived != nil && e.sc.cluster.ShuffleStarted(e.derived.id) ||
		slices.ContainsFunc(e.versions, func(v shuffleVersion) bool { return e.sc.cluster.ShuffleStarted(v.id) })
}

func (sc *Context) releaseShuffle(id int) {
	sc.scheduler.ReleaseShuffle(id)
	sc.cluster.ReleaseShuffle(id)
}

func (e *exchange) release() {
	for _, version := range e.versions {
		e.sc.releaseShuffle(version.id)
	}
	if e.sifted != nil {
		e.sifted.release()
	}
	if e.derived != nil {
		e.sc.releaseShuffle(e.derived.id)
	}
}

// renew makes it a new shuffle with no output.
func (e *exchange) renew() {
	e.release()
	e.versions, e.isClaimed, e.sifted, e.derived = []shuffleVersion{{id: next(&e.sc.shuffles)}}, false, nil, nil
}

// shuffled returns a vertex that has the rows of parent dealt out by p. Only PartitionByFunc gives a function.
func (b builder) shuffled(parent *vertex, p plan.Partitioner, wholeKey bool, functions ...function) *vertex {
	if p.Rule != plan.RoundRobin && plan.Key(parent.typ, wholeKey).HasTimes() {
		parent = b.step(parent.typ, plan.NormalizeKeys{WholeKey: wholeKey}, nil, parent)
	}
	reader := b.sc.newVertex(b.site, parent.typ, nil, recipe{
		op:        plan.Exchange{Shuffle: plan.Shuffle{Partitioner: p, WholeKey: wholeKey, Parts: 1}},
		functions: functions, parents: []*vertex{parent}, partitions: p.N,
	})
	reader.exchange = &exchange{sc: b.sc}
	reader.exchange.renew()
	runtime.AddCleanup(reader, func(e *exchange) {
		e.sc.lineage.Lock()
		defer e.sc.lineage.Unlock()
		e.release()
	}, reader.exchange)
	return reader
}

// partitioned runs op on inputs that are partitioned by p. It shuffles each that is not so already.
func (b builder) partitioned(op plan.Op, inputs []*vertex, p plan.Partitioner) recipe {
	r := recipe{op: op, partitions: p.N, partitioner: p}
	for i, input := range inputs {
		if first := slices.Index(inputs, input); first < i { // a join of an RDD with itself shuffles it once
			input = r.parents[first]
		} else if input.partitioner != p {
			input = b.shuffled(input, p, false)
		}
		r.parents = append(r.parents, input)
	}
	return r
}

func byHash(n int) plan.Partitioner { return plan.Partitioner{Rule: plan.ByHash, N: n} }

// defaultPartitions is the number for a shuffle whose inputs have no partitioner.
func (b builder) defaultPartitions(inputs []*vertex) int {
	return conf.DefaultParallelism.GetOr(b.sc.conf, mostPartitions(inputs))
}

// choosePartitioner follows Spark's defaultPartitioner when n is 0.
func (b builder) choosePartitioner(inputs []*vertex, n int) plan.Partitioner {
	if n > 0 {
		return byHash(n)
	}
	var best plan.Partitioner
	for _, input := range inputs {
		if input.partitioner.N > best.N {
			best = input.partitioner
		}
	}
	fallback := b.defaultPartitions(inputs)
	if best.N == 0 || best.N*10 <= mostPartitions(inputs) && best.N < fallback {
		return byHash(fallback)
	}
	return usable(best, inputs)
}

// usable returns p, unless that is an RDD's own rule and some input would have to be shuffled by it.
func usable(p plan.Partitioner, inputs []*vertex) plan.Partitioner {
	if !allHave(p, inputs) {
		return byHash(p.N)
	}
	return p
}

func allHave(p plan.Partitioner, inputs []*vertex) bool {
	return !slices.ContainsFunc(inputs, func(input *vertex) bool { return input.partitioner != p })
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
