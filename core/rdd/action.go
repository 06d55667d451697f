package rdd

import (
	"context"
	"errors"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/profile"
	"github.com/ferro/ferro/core/scheduler"
)

// action is one call of an action: a snapshot of a lineage with its captured values, and the jobs that run over it.
type action struct {
	sc         *Context
	ctx        context.Context
	site       CallSite
	id         int64
	properties map[string]string
	closures   []kernel.Closure // of the action's own functions
	unregister func()           // takes the action out of the context's running ones

	lineage    []*member       // parents first
	members    map[int]*member // by ID
	final      *member
	usedFields []kernel.Path // of its elements, by the caller; empty for all
	steps      int           // made by then

	shortcuts    []*member // Those whose ancestors are still left out. See shortcut.go.
	hadShortcuts bool

	stages map[*plan.Node]stage // by the root of each job so far

	counted  map[countKey]bool
	dropped  int               // malformed records
	handle   *scheduler.Handle // of the latest job
	onSubmit func()            // if set, is called once, after the first job is submitted
}

// member is a vertex as one action sees it.
type member struct {
	v       *vertex
	parents []*member

	op         plan.Op
	partitions int
	closures   []kernel.Closure
	name       string
	cache      *plan.Cache
	prepass    *prepass
	checkpoint checkpointState

	stable       bool // every later action will compute the same from it
	held, stored bool
	replacement  *int // the shuffle that the planner runs in place of its own, until the action ends

	node *plan.Node
}

// begin captures the values of r's functions and of the action's own. It must be followed by end.
func (r *RDD) begin(ctx context.Context, site CallSite, own ...function) (*action, error) {
	sc := r.v.sc
	a := &action{sc: sc, site: site, id: int64(next(&sc.actions)), properties: r.properties(), usedFields: r.usedFields}
	cancellable, remove := sc.running.add(ctx, site, a.properties[scheduler.GroupProperty])
	a.ctx = cancellable
	if recording := a.recording(); recording != nil && recording.ProfiledFiles != "" {
		a.properties = with(a.properties, profile.Property, recording.ProfiledFiles)
	}
	stopRouting := a.routeOutput()
	a.unregister = func() {
		stopRouting()
		remove()
		a.ctx = ctx // a save commits after its action has ended
	}
	if err := a.capture(r.v, own); err != nil {
		a.unregister()
		return nil, err
	}
	return a, nil
}

// capture copies what the functions have captured into one snapshot, so that those of a task can share it.
func (a *action) capture(final *vertex, own []function) (err error) {
	if err := final.resolve(a.ctx); err != nil {
		return err
	}
	values := &kernel.Snapshot{Context: a.ctx}
	a.closures, err = captureAll(values, own)
	if err != nil {
		return err
	}
	mayShorten := final.depth >= minShortcutDepth && !a.sc.scheduler.OutputHasChanged()
	a.sc.lineage.Lock()
	defer a.sc.lineage.Unlock()
	cached, order := neededAncestry(final, mayShorten)
	a.members = make(map[int]*member, len(cached)+len(order))
	for _, v := range cached {
		a.addShortcut(v)
	}
	for _, v := range order {
		m, err := snapshot(v, a.members, values)
		if err != nil {
			return err
		}
		a.addMember(m)
	}
	a.final = a.members[final.id]
	if err := values.Check(); err != nil {
		return err
	}
	holdPins(a.lineage)
	return nil
}

func (a *action) addMember(m *member) {
	a.members[m.v.id] = m
	a.lineage = append(a.lineage, m)
}

func (r *RDD) properties() map[string]string {
	sc := r.v.sc
	sc.mu.Lock()
	properties := sc.properties
	sc.mu.Unlock()
	if r.pool != "" {
		properties = with(properties, scheduler.PoolProperty, r.pool)
	}
	if r.group != "" {
		properties = with(properties, scheduler.GroupProperty, r.group)
	}
	return properties
}

func snapshot(v *vertex, members map[int]*member, values *kernel.Snapshot) (m *member, err error) {
	m = &member{
		v: v, op: v.op, partitions: v.partitions, name: v.name, prepass: v.prepass, checkpoint: v.checkpoint,
		stable: v.fixed || len(v.functions) == 0,
	}
	for _, parent := range v.parents {
		m.parents = append(m.parents, members[parent.id])
		m.stable = m.stable && members[parent.id].stable
	}
	if v.cached() {
		m.cache = &plan.Cache{Level: v.cache.level, Epoch: v.cache.epoch}
	}
	if v.mapSide != nil {
		shared := members[v.mapSide.id].closures
		m.closures = shared[len(shared)-1:]
		return m, nil
	}
	m.closures, err = v.capture(values)
	return m, err
}

func (a *action) end() {
	defer a.unregister()
	if a.dropped > 0 {
		a.sc.Log().Warnf("%s: malformed records dropped: %d; CSVRejects and JSONRejects list them", a.site, a.dropped)
	}
	a.sc.lineage.Lock()
	defer a.sc.lineage.Unlock()
	releasePins(a.lineage)
	for _, m := range a.lineage {
		if m.replacement != nil {
			a.sc.releaseShuffle(*m.replacement)
		}
	}
}

// perform runs an action from start to end.
func perform[T any](
	ctx context.Context, r *RDD, site CallSite, body func(*action) (T, error), own ...function,
) (result T, err error) {
	a, err := r.begin(ctx, site, own...)
	if err != nil {
		return result, err
	}
	return complete(a, body)
}

func complete[T any](a *action, body func(*action) (T, error)) (result T, err error) {
	defer a.end()
	for _, m := range a.lineage {
		if err := a.build(m); err != nil {
			return result, err
		}
	}
	return body(a)
}

// then puts a step of the action's own on top of a node.
func (a *action) then(parent *plan.Node, typ *batch.Type, op plan.Op, closures ...kernel.Closure) *plan.Node {
	a.steps++
	n := &plan.Node{
		Op: op, Type: typ, ID: -a.steps, Site: a.site, Partitions: parent.Partitions,
		Closures: closures, Parents: []*plan.Node{parent},
	}
	n.DeriveShared()
	return n
}

// job asks for partitions of a node that is, or stands on, a member.
type job struct {
	node       *plan.Node
	partitions []int // nil for all
	limit      int   // if not 0, the most rows that a task need give
	effects    bool
}

// runOnce submits a job, and returns the elements of each partition, in order.
func (a *action) runOnce(j job) ([]batch.Slice, error) {
	last, err := a.prepare(j.node, 0)
	if err != nil {
		return nil, err
	}
	return a.submit(last, j)
}

// submit is runOnce for a job whose node has been prepared as the stage last.
func (a *action) submit(last stage, j job) ([]batch.Slice, error) {
	work := plan.Stage{Node: last.node, Action: a.id, Limit: j.limit, MaxSize: conf.MaxResultSize.Get(a.sc.conf)}
	a.handle = a.sc.scheduler.Submit(a.ctx, &scheduler.Job{
		Final: last.scheduled, Plan: &compute.Stage{Stage: work, Env: a.sc.env}, Partitions: j.partitions,
		CallSite: a.site, Properties: a.properties, HasEffects: j.effects, Quote: a.sc.quoter(),
	})
	if a.onSubmit != nil {
		a.onSubmit()
		a.onSubmit = nil
	}
	values, err := a.handle.Wait()
	a.recording().addJob(a.sc, a.handle.ID())
	if mergeErr := a.accumulate(a.handle.Updates()); err == nil {
		err = mergeErr
	}
	if err != nil {
		return nil, err
	}
	results := make([]batch.Slice, len(values))
	for i, value := range values {
		results[i] = value.(batch.Slice)
	}
	return results, nil
}

// gather runs a job and joins its results.
func (a *action) gather(j job) (batch.Slice, error) {
	parts, err := a.run(j)
	if len(parts) == 1 && parts[0].Len > 0 {
		return parts[0], nil
	}
	typ, total := j.node.Type, 0
	for _, part := range parts {
		total += part.Len
	}
	all := typ.Make(total)
	all.Len = 0
	for _, part := range parts {
		all = typ.Append(all, typ.Column(part))
	}
	return all, err
}

// reduceEach applies an operator to every partition of the action's RDD and joins what it gives.
func (a *action) reduceEach(typ *batch.Type, op plan.Op) (batch.Slice, error) {
	return a.gather(job{node: a.then(a.final.node, typ, op)})
}

var errEnded = errors.New("the function ended its goroutine")

// onDriver runs a closure outside any task. It uses a goroutine of its own, which the kernel may end or never leave.
func onDriver(ctx context.Context, closure kernel.Closure, use func(kernel.Kernel)) error {
	done := make(chan error, 1)
	go func() {
		err := errEnded
		defer func() {
			switch failure := recover().(type) {
			case nil:
			case *kernel.Failure:
				err = failure
			default:
				panic(failure)
			}
			done <- err
		}()
		k, openErr := closure.Open(ctx, nil)
		if openErr != nil {
			err = openErr
			return
		}
		defer k.Close()
		use(k)
		err = nil
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
