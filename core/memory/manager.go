// Package memory divides one budget between operators and stored blocks, and paces the garbage collector from it.
//
// Half of the budget is the pool, which a Manager accounts for. An operator that holds rows reports their size through
// a Reservation, and must spill once that passes its share. Stored blocks may use whatever operators leave, and are
// evicted when a reservation overfills the pool. The Manager only counts: it allocates nothing, and never makes an
// operator wait for another to release memory.
//
// An operator's share is fixed by the budget, the number of cores and its stage. So the points at which it spills, and
// with them the order of its rows, do not depend on what else is running. Only an operator whose rows are the same
// either way may Borrow what others leave idle.
//
// Pace is separate, and affects the whole process. It sets Go's memory limit, and adjusts the collector's target after
// each collection.
package memory

import "sync/atomic"

// poolShare is the part of the budget that is accounted for.
// The rest is for garbage, batches in flight and users' own values.
const poolShare = 0.5

// A task commonly has two operators that hold rows, such as a join and the map side of the next shuffle.
const sharesPerTask = 2

// Manager counts the memory of one executor. Operators come first: when they grow, blocks make way.
type Manager struct {
	tasks             int
	pool, share       int64
	operators, blocks atomic.Int64
	evict             func() error
}

// NewManager returns a manager of budget bytes for that many tasks at once.
func NewManager(budget int64, tasks int) *Manager {
	pool := int64(float64(budget) * poolShare)
	return &Manager{tasks: tasks, pool: pool, share: pool / int64(sharesPerTask*max(tasks, 1))}
}

// OnPressure names what to call when a reservation overfills the pool. It must be set before tasks run.
func (m *Manager) OnPressure(evict func() error) { m.evict = evict }

// Tasks is how many tasks run at once.
func (m *Manager) Tasks() int { return m.tasks }

// Pool is the bytes that operators and blocks may hold together.
func (m *Manager) Pool() int64 { return m.pool }

// Share is the bytes that one operator may hold before it spills.
// It does not depend on what else runs, so that the order of a job's rows does not either.
func (m *Manager) Share() int64 { return m.share }

// Excess is how many bytes the pool is over; it is negative while there is room.
func (m *Manager) Excess() int64 { return m.operators.Load() + m.blocks.Load() - m.pool }

// Used reports the bytes that operators and blocks hold.
func (m *Manager) Used() (operators, blocks int64) { return m.operators.Load(), m.blocks.Load() }

// AddBlocks records a change in the memory of stored blocks.
func (m *Manager) AddBlocks(bytes int64) { m.blocks.Add(bytes) }

// AddBuffers records a change in the memory that holds data on its way to or from another process.
// It counts as the operators' does, so blocks make way for it the next time that anything grows.
func (m *Manager) AddBuffers(bytes int64) { m.operators.Add(bytes) }

// Reservation is the memory of one operator. It is for one goroutine, and must be released.
type Reservation struct {
	manager *Manager
	bytes   int64
	share   int64
	peak    *int64
	borrows bool
}

// Reserve starts an empty reservation that raises *peak to the most it ever holds.
func (m *Manager) Reserve(peak *int64) *Reservation {
	return &Reservation{manager: m, share: m.share, peak: peak}
}

// Divide leaves the reservation one nth of a share.
func (r *Reservation) Divide(n int) { r.share = r.manager.share / int64(n) }

// TakeTaskShare gives the reservation all of its task's shares, for an operator that is the only one to need any.
func (r *Reservation) TakeTaskShare() { r.share = sharesPerTask * r.manager.share }

// Borrow lets the reservation pass its share while all operators together hold at most half of the pool. The other half
// is for tasks that start before it has given the memory back.
func (r *Reservation) Borrow() { r.borrows = true }

// Set records that the operator now holds that many bytes, and reports whether they are within its share.
// Its error is that of writing evicted blocks to disk.
func (r *Reservation) Set(bytes int64) (fits bool, err error) {
	m := r.manager
	if bytes != r.bytes {
		m.operators.Add(bytes - r.bytes)
		r.bytes, *r.peak = bytes, max(*r.peak, bytes)
		if m.evict != nil && m.Excess() > 0 {
			err = m.evict()
		}
	}
	return bytes <= r.share || r.borrows && m.operators.Load() <= m.pool/2, err
}

// Release gives everything back. The reservation can be used again.
func (r *Reservation) Release() {
	r.manager.operators.Add(-r.bytes)
	r.bytes = 0
}
