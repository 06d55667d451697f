// Package plan describes the work of a stage as plain data: operators, their parameters, types and closures.
package plan

import (
	"context"
	"math"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/storage"
)

// Step is an operator with its parameters. Op's constants say which fields each operator uses.
type Step struct {
	Op   Op
	Type *batch.Type // of the elements that it gives

	Data       batch.Slice
	Start, End int
	Input      *files.Input
	Splits     []files.Split
	Save       *files.Job
	Command    []string
	Sampling   *Sampling
	Offsets    []int
	Picks      [][]int
	Edges      []float64
	N          int
	Combine    Combine
	Join       Join
	ShuffleID  int

	WholeKey   bool // the key is the whole element, and not a Pair's Key
	Descending bool
	Partial    bool
}

// Node is a step with its functions and inputs. It does not change once a task can see it.
type Node struct {
	Step
	ID         int
	Partitions int
	Closures   []kernel.Closure
	Parents    []*Node // none for an Exchange: the stage ends there
	Cache      *Cache
	Stream     Stream // on an executor, in place of the Data of a large Parallelize
	// Shared is set if the elements may point at memory that something else uses, so that writing through them needs a
	// copy.
	Shared bool
}

// Stream reads a partition from the driver, piece by piece.
type Stream func(ctx context.Context, partition int, yield func(batch.Slice) error) error

// Cache says that a node's partitions are kept.
type Cache struct {
	Level storage.Level
	Epoch int
}

// Sampling chooses rows at random.
type Sampling struct {
	Seed            int
	WithReplacement bool
	// Without replacement a row is kept if its draw is in [Low, High). With it, High is the mean number of copies.
	Low, High float64
	// Keys, if there are any, each have their own High in Fractions.
	ByKey     bool
	Keys      batch.Slice
	Fractions []float64
}

// Weight is how much of a sort's input one sampled key stands for.
type Weight struct{ Rows, Bytes float64 }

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
	WholeKey bool
	// Parts is how many parts each partition has. ByRange may have several, so that a sort can take them one at a time.
	Parts    int
	Bounds   batch.Slice    // ByRange: ascending keys, each the last of its part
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
