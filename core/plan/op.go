package plan

import (
	"context"
	"slices"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/database"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/formula"
	"github.com/ferro/ferro/core/kernel"
)

// Op is an operator with its parameters: a value of one of the types in Ops. The user's functions are not among the
// parameters, but in the node's Closures.
type Op interface{ isOp() }

// Ops lists every operator. Its position in the list names an operator between processes.
var Ops = []Op{
	Parallelize{}, Range{}, Scan{}, Query{}, Exchange{}, Lost{}, CachedOnly{},
	Map{}, Filter{}, Filtered{},
	FlatMap{}, MapValues{}, FlatMapValues{}, KeyBy{}, Keys{}, Values{}, NormalizeKeys{}, Format{},
	Parse{}, Lookup{}, KeyFilter{}, Project{}, UnpackGroups{}, Present{}, RankValues{}, FloatKeys{}, Finish{},
	MapPartitions{}, Glom{}, Sample{}, Pipe{}, ZipWithIndex{}, ZipWithUniqueID{}, Union{}, UnionAligned{}, Coalesce{},
	Cartesian{}, Zip{}, Combine{}, Aggregate{}, Group{}, Join{}, Sort{}, MapSeq{},
	Count{}, Fold{}, Foreach{}, Top{}, Sum{}, Stats{}, Histogram{}, Registers{}, Pick{}, SampleKeys{}, ListKeys{},
	Save{}, Insert{},
}

// These are embedded to make a struct an Op.
type (
	op          struct{}
	elementWise struct{ op }
)

func (op) isOp()                   {}
func (elementWise) isElementWise() {}

// ElementWise reports whether what an operator gives for an element depends on nothing but that element.
func ElementWise(o Op) bool {
	_, ok := o.(interface{ isElementWise() })
	return ok
}

// Rows is some values with their type. The zero value has none.
type Rows struct {
	Type *batch.Type
	batch.Slice
}

// The operators that a stage starts with.
type (
	// Parallelize gives a slice of the driver's rows. An executor reads large ones through Stream instead.
	Parallelize struct {
		op
		Rows   Rows
		Stream Stream
	}
	// Range gives the ints from Start to End, which is excluded.
	Range struct {
		op
		Start, End int
	}
	// Scan reads files, a split for each partition. The planner narrows it through Input.Scan.
	Scan struct {
		op
		Input  files.Input
		Splits []files.Split
		Fetch  FetchSplit // On an executor, this takes the place of a long list of Splits.
		// Required are those of the input's bounds that every row must meet, since no filter tests them again.
		Required []scan.Bound
		// Every row must pass these too. They become the Tests of the input.
		Predicates []formula.Predicate
		// WholeFor says why every field is read, if the planner found that they must be.
		WholeFor Reader
	}
	// Query reads from a database, a range for each partition.
	Query struct {
		op
		Query  database.Query
		Ranges database.Ranges
	}
	// Exchange reads a shuffle. In a job's plan its parent is what is shuffled; in a stage it has none.
	Exchange struct {
		op
		Shuffle
		// IsSifted is set if the shuffle may lack rows that a filter after its join would drop. SiftedBy is what that
		// filter says of this side's rows. Even with none, a KeyFilter may drop rows for the other side's.
		IsSifted bool
		SiftedBy []scan.Bound
	}
	// Lost stands for a local checkpoint, which is in the cache or nowhere.
	Lost struct{ op }
	// CachedOnly stands for a cached RDD whose lineage was left out of the plan. If a partition turns out not to be
	// cached, the task fails with ErrNotCached, and the driver runs the job again with the lineage.
	CachedOnly struct{ op }
)

// Stream reads a partition from the driver, piece by piece.
type Stream func(ctx context.Context, partition int, yield func(batch.Slice) error) error

// FetchSplit gets the split of a partition from the driver.
type FetchSplit func(ctx context.Context, partition int) (files.Split, error)

// Split returns what a partition reads.
func (s Scan) Split(ctx context.Context, partition int) (files.Split, error) {
	if s.Fetch != nil {
		return s.Fetch(ctx, partition)
	}
	return s.Splits[partition], nil
}

// Reader is an operation that uses a field, and the line of its function that does, if that is known.
type Reader struct {
	Site event.CallSite
	Line kernel.Frame
}

// The operators that take one element at a time. The first eight are the transformations of the same names.
//
//revive:disable:exported
type (
	Map struct {
		elementWise
		Memoized Memoized
	}
	Filter struct {
		elementWise
		Memoized Memoized
	}
	FlatMap       struct{ elementWise }
	MapValues     struct{ elementWise }
	FlatMapValues struct{ elementWise }
	KeyBy         struct {
		elementWise
		Memoized Memoized
	}
	Keys   struct{ elementWise }
	Values struct{ elementWise }
	// NormalizeKeys puts the times in keys into UTC.
	NormalizeKeys struct {
		elementWise
		WholeKey bool
	}
	// Format gives each element as a line of text.
	Format struct{ elementWise }
	// Parse reads each string as a CSV or JSON record.
	Parse struct {
		elementWise
		Parsing files.Parsing
	}
	// Lookup gives the values of one key.
	Lookup struct {
		elementWise
		Key Rows
	}
	// Filtered stands for a Filter whose function is nothing but bounds and predicates, which the scan below requires.
	// It gives its parent's rows. It also stands for a Project that a later one has taken in.
	Filtered struct{ elementWise }
	// Project copies some fields of each row into a row of another type, whose other fields stay empty. The planner
	// packs the fields in use with it before a shuffle, and unpacks them afterwards.
	Project struct {
		elementWise
		Flows    []kernel.Flow
		Computes []kernel.Computed // It has these if it stands for a Map's formula.
		Packs    bool
	}
	// UnpackGroups is a Project for the values in each group that a Group has made of packed rows. Its flows lead from
	// one packed value to one whole value.
	UnpackGroups struct {
		elementWise
		Flows []kernel.Flow
		// Reuses is set if nothing keeps a group once the next batch is made, so that can take its memory.
		Reuses bool
	}
	// KeyFilter drops Pairs that a join would find no match for. It passes everything while Keys is empty.
	KeyFilter struct {
		elementWise
		Keys batch.KeySet
	}
	// Present gives the value of each Option that has one.
	Present struct{ elementWise }
	// RankValues pairs each Pair's value with what the function gives for it, which goes first.
	RankValues struct{ elementWise }
	// FloatKeys gives each number as a FloatKey.
	FloatKeys struct{ elementWise }
	// Finish replaces each Pair's value, the state that an Aggregate made for Calls, by their results.
	Finish struct {
		elementWise
		Calls []aggregate.Call
	}
)

// Equal reports whether two Projects fill the same fields in the same way.
func (p Project) Equal(other Project) bool {
	sameFlow := func(a, b kernel.Flow) bool { return slices.Equal(a.From, b.From) && slices.Equal(a.To, b.To) }
	sameSteps := func(a, b kernel.Computed) bool {
		return slices.Equal(a.To, b.To) && slices.EqualFunc(a.Steps, b.Steps, kernel.Step.Equal)
	}
	return slices.EqualFunc(p.Flows, other.Flows, sameFlow) && slices.EqualFunc(p.Computes, other.Computes, sameSteps)
}

// FloatKey is a number as a Pair, which can be sorted.
type FloatKey struct {
	Key   float64 `ferro:"pair"`
	Value struct{}
}

//revive:enable:exported

// The operators on whole partitions.
type (
	// MapPartitions gives a partition of each of its parents to a function.
	MapPartitions struct {
		op
		WithIndex, WithTask bool // the function takes one of these first
	}
	// MapSeq calls its function once, with a stream from which it reads a partition and to which it writes its own.
	MapSeq struct{ op }
	// Glom gives a partition as one element.
	Glom struct{ op }
	// Sample chooses rows at random.
	Sample struct {
		op
		Seed            int
		WithReplacement bool
		// Without replacement a row is kept if its draw is in [Low, High). With it, High is the mean number of copies.
		Low, High float64
		// If ByKey is set, each of Keys has its own High in Fractions.
		ByKey     bool
		Keys      Rows
		Fractions []float64
	}
	// Pipe passes lines through a command.
	Pipe struct {
		op
		Command []string
	}
	// ZipWithIndex numbers the rows. Offsets has the number of each partition's first row.
	ZipWithIndex struct {
		op
		Offsets []int
	}
	// ZipWithUniqueID numbers row k of partition i, of n, with k*n+i.
	ZipWithUniqueID struct{ op }
	// Union has the parents' partitions, one after another.
	Union struct {
		op
		Starts []int // The first partition that comes from each parent. It is set when the plan is cut into stages.
	}
	// UnionAligned joins partition i of every parent. With one parent it changes nothing.
	UnionAligned struct{ op }
	// Coalesce joins neighbouring partitions.
	Coalesce struct{ op }
	// Cartesian pairs every row of its first parent with every row of the second.
	Cartesian struct{ op }
	// Zip pairs the rows of two parents by position.
	Zip struct{ op }
	// Combine folds the values of each key with Closures[0], or with the Formula of a node that has no closure.
	Combine struct {
		op
		Start    Start
		Zero     Rows
		WholeKey bool
		Partial  bool // it feeds a shuffle, and may give a key more than once
	}
	// Aggregate is Combine for built-in functions. It gives Pairs of a key and the state of Calls.
	Aggregate struct {
		op
		Calls   []aggregate.Call
		Key     batch.Field // The rows need not be Pairs.
		Merges  bool        // Its rows are what an earlier Aggregate gave.
		Partial bool
	}
	// Group is GroupByKey with one parent, and Cogroup with two.
	Group struct{ op }
	// Join is a hash join that holds its second parent and streams the first.
	Join struct {
		op
		Kind JoinKind
		// Broadcast says that the second parent has one partition, which meets every partition of the first.
		Broadcast bool
		WholeKey  bool
		// Flows, if an inner join has any, stand for a Project after it. Each comes from the key or from one side's value.
		Flows []kernel.Flow
	}
	// Sort orders the Pairs of each partition by key. It is stable.
	Sort struct {
		op
		Descending bool
	}
)

// Start says how a key's accumulator starts.
type Start int

// The ways to start.
const (
	FromFirst  Start = iota // as the first value
	FromZero                // as a copy of Zero
	FromCreate              // as Closures[1] of the first value
	KeysOnly                // there are no values, and no function
	CountRows               // it is the number of rows, and there is no function
)

// JoinKind says which rows a Join gives.
type JoinKind int

// The joins. Semi gives the left rows that have a match, and Anti those that have none.
const (
	Inner JoinKind = iota
	LeftOuter
	RightOuter
	FullOuter
	Semi
	Anti
)

// The operators that end a job by reducing each partition to a few elements.
type (
	// Count gives the number of rows.
	Count struct{ op }
	// Fold starts from Zero, or from the first element if that is empty.
	Fold struct {
		op
		Zero Rows
	}
	// Foreach calls a function and gives nothing.
	Foreach struct{ op }
	// Top gives the first N rows in the order of their keys. It is stable.
	Top struct {
		op
		N                    int
		WholeKey, Descending bool
	}
	// Sum adds up the elements.
	Sum struct{ op }
	// Stats gives an aggregate.Moments.
	Stats struct{ op }
	// Histogram gives the count in each bucket.
	Histogram struct {
		op
		Edges []float64
	}
	// Registers gives the 2^Bits registers of a HyperLogLog sketch.
	Registers struct {
		op
		Bits int
	}
	// Pick gives the elements at some ascending positions, which are listed for each partition.
	Pick struct {
		op
		Positions [][]int
	}
	// SampleKeys gives up to N keys, each paired with its Weight, from which the driver cuts that many Ranges.
	SampleKeys struct {
		op
		N, Ranges int
	}
	// ListKeys gives a word for each Pair's key. It stops once it has given more than Limit.
	ListKeys struct {
		op
		Hashes bool // If it is not set, the keys are ints, and are given as they are.
		Limit  int
	}
	// Save writes a partition and gives a files.Part.
	Save struct {
		op
		Job files.Job
	}
	// Insert puts a partition into a staging table and gives a database.Part.
	Insert struct {
		op
		Job database.Job
	}
)

// Weight is how much of a sort's input one sampled key stands for.
type Weight struct{ Rows, Bytes float64 }
