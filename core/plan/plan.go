// Package plan describes work as plain data: a graph of operators, with their parameters, types and closures.
//
// Package rdd makes the plan of a whole job, in which an Exchange stands for each shuffle. Package planner turns that
// into a cheaper plan with the same answer. The driver then cuts it at every Exchange into stages, which package wire
// sends to executors and package compute runs.
//
// A node never changes once it is part of a plan, so plans share nodes freely and tasks read them without locks. To
// add an operator, declare its struct and list it in Ops, run it in compute, and tell the planner which fields it uses.
// Until then the planner assumes that it reads them all.
package plan

import (
	"math"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Stage is what the tasks of a stage do: compute a partition of Node, and either shuffle it or send it to the driver.
type Stage struct {
	Node   *Node
	Action int64 // tells apart the actions of one application

	Shuffle *Shuffle
	Limit   int   // if not 0, a task sends at most this many elements
	MaxSize int64 // if not 0, a task fails once it has more bytes than this to send
}

// Shuffle says how a map task deals out its rows.
type Shuffle struct {
	ID int
	Partitioner
	WholeKey bool // the key is the whole element, and not a Pair's Key
	InRuns   bool // A map task may gather the values of each key. Its reader cannot tell, or is the faster for it.
	// Parts is how many parts each partition has. ByRange may have several, so that a sort can take them one at a time.
	Parts    int
	Bounds   Rows           // ByRange: ascending keys, each the last of its part
	Function kernel.Closure // ByFunction
}

// ShuffleScope stands in for a node's ID where a shuffle's own function adds to accumulators.
func ShuffleScope(shuffleID int) int { return math.MinInt + shuffleID }

// Partitioner is a rule for which partition a row belongs to.
type Partitioner struct {
	Rule       Rule
	N          int
	Descending bool // ByRange
	Owner      int  // ByRange, ByFunction: the RDD that made the rule, since no two of those are known to agree
}

// Rule is a kind of partitioner.
type Rule int

// The rules. Unknown is that of an RDD whose keys may be anywhere.
const (
	Unknown Rule = iota
	ByHash
	ByRange
	ByFunction
	RoundRobin
)

// Key is the part of an element of type t that an operator groups or orders by.
func Key(t *batch.Type, whole bool) *batch.Field {
	if whole {
		return t.Whole()
	}
	return t.Key
}

// Slice is the range of n items that is number i of the given number of equal parts.
func Slice(n uint64, i, parts int) (from, to uint64) {
	at := func(i uint64) uint64 { return n/uint64(parts)*i + n%uint64(parts)*i/uint64(parts) }
	return at(uint64(i)), at(uint64(i + 1))
}
