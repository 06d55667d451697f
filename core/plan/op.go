package plan

import "github.com/ferro/ferro/core/kernel"

// Op is an operator.
type Op int

// Operators with no parents.
const (
	Parallelize Op = iota // Data
	Range                 // Start, End
	File                  // Input, Splits
	Exchange              // reads ShuffleID, whose partitions have N parts each
	Lost                  // a local checkpoint: it is in the cache or nowhere
)

// Operators that take one element at a time. Those that run a function have it in Closures[0].
const (
	Map Op = iota + Lost + 1
	Filter
	FlatMap
	MapValues
	FlatMapValues
	KeyBy
	Keys
	Values
	NormalizeKeys // puts times in UTC; WholeKey
	Format        // gives each element as a line of text
	Lookup        // gives the values of the key in Data
)

// Operators on whole partitions.
const (
	MapPartitions Op = iota + Lookup + 1
	MapPartitionsWithIndex
	MapPartitionsWithTask
	Glom
	Sample       // Sampling
	Pipe         // Command
	ZipWithIndex // Offsets
	ZipWithUniqueID
	Union        // the parents' partitions, one after another
	UnionAligned // partition i of every parent
	Coalesce
	Cartesian
	Zip
	ZipPartitions
	CombineByKey // Combine, WholeKey, Partial (a key may be given more than once)
	Group        // one parent for GroupByKey, two for Cogroup
	HashJoin     // Join, WholeKey
	Sort         // Descending
)

// Operators that end an action by reducing a partition to a few elements.
const (
	Count      Op = iota + Sort + 1
	Fold          // from the zero in Data, or else from the first element
	Foreach       // gives nothing
	Top           // the first N in order; WholeKey, Descending
	Sum           // in the elements' own type
	Stats         // gives Moments
	Histogram     // gives the count in each bucket of Edges
	Registers     // gives the 2^N registers of a HyperLogLog sketch
	Pick          // the elements at the ascending positions Picks[partition]
	SampleKeys    // gives up to N keys, each paired with its Weight; End is the number of ranges wanted
	Save          // Save; gives a files.Part
)

// ElementWise reports whether what the operator gives for an element depends on nothing but that element.
func (op Op) ElementWise() bool { return op >= Map && op <= Lookup }

// Combine says how a key's accumulator starts. Closures[0] folds further values into it.
type Combine int

// The ways to start.
const (
	FromFirst  Combine = iota // as the first value
	FromZero                  // as a copy of Data
	FromCreate                // as Closures[1] of the first value
	KeysOnly                  // there are no values, and no function
	CountRows                 // it is the number of rows, and there is no function
)

// Join says which rows a HashJoin gives.
type Join int

// The joins. Semi and Anti give the left rows that have, and have not, a match.
const (
	Inner Join = iota
	LeftOuter
	RightOuter
	FullOuter
	Semi
	Anti
)

// DeriveShared sets Shared from the node's operator, closures and parents.
func (n *Node) DeriveShared() {
	n.Shared = n.Type.Mutable() && (n.Cache != nil || n.MayShare())
}

// MayShare reports whether what the operator computes may point at memory that something else uses.
func (n *Node) MayShare() bool {
	// A function that writes is given copies, and one that only reads keeps nothing of its argument.
	keeps := func(parent, argument int) bool {
		return n.Parents[parent].Shared && n.Closures[0].Access(argument) == kernel.Shares
	}
	switch n.Op {
	case File:
		return false
	case Map, FlatMap, MapPartitions:
		return keeps(0, 0)
	case MapValues:
		return keeps(0, 0) || n.Parents[0].Shared && n.Type.Key.Mutable()
	case FlatMapValues:
		return keeps(0, 0) || n.Type.Key.Mutable()
	case MapPartitionsWithIndex, MapPartitionsWithTask:
		return keeps(0, 1)
	case ZipPartitions:
		return keeps(0, 0) || keeps(1, 1)
	case Filter, Keys, Values, Glom, ZipWithIndex, ZipWithUniqueID, Coalesce:
		return n.Parents[0].Shared
	}
	return true
}

// ParentPartitions lists which of a parent's partitions feed one partition of a Union, UnionAligned or Coalesce.
// Before is the number of partitions in the parents that come before this one.
func ParentPartitions(op Op, partition, partitions, before, ofParent int) (list []int) {
	switch op {
	case Union:
		if partition < before || partition >= before+ofParent {
			return nil
		}
		return []int{partition - before}
	case Coalesce:
		from, to := Slice(uint64(ofParent), partition, partitions)
		for i := from; i < to; i++ {
			list = append(list, int(i))
		}
		return list
	}
	return []int{partition}
}

// FromBlocks reports whether the node's rows are read from a shuffle or the cache.
func (n *Node) FromBlocks() bool {
	if n.Op == UnionAligned && len(n.Parents) == 1 && n.Cache == nil {
		n = n.Parents[0]
	}
	return n.Op == Exchange || n.Cache != nil
}
