package planner_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/planner"
)

type row struct {
	ID, N      int
	Mode, Note string
}

// The fields of a row.
const (
	id = iota
	n
	mode
)

var (
	rowType, intType = batch.For[row](), batch.For[int]()
	keyed            = batch.PairOf(intType, rowType)
)

// function is a closure that has nothing but facts.
type function struct {
	kernel.Closure
	facts  kernel.Facts
	access kernel.Access
}

func (f function) Facts() kernel.Facts      { return f.facts }
func (f function) Uses() []kernel.Use       { return nil }
func (f function) Access(int) kernel.Access { return f.access }

// reading is a harmless function that reads some paths.
func reading(paths ...kernel.Path) function {
	var use kernel.FieldUse
	for _, path := range paths {
		use.Reads = append(use.Reads, kernel.Read{Field: path, At: kernel.Frame{File: "cell", Line: 7}})
	}
	return function{facts: kernel.Facts{Uses: []kernel.FieldUse{use}, Repeatable: true, Harmless: true}}
}

// above is a filter for the rows whose field at a path is above 5.
func above(path ...int) function {
	f := reading(path)
	f.facts.Bounds = []scan.Bound{{Field: path, Op: scan.Greater, Values: []scan.Value{{Int: 5}}}}
	return f
}

func (f function) acting() function {
	f.facts.Repeatable, f.facts.Harmless = false, false
	return f
}

type node struct{ *plan.Node }

var lastID int

func newNode(op plan.Op, typ *batch.Type, parents ...*plan.Node) node {
	lastID++
	site := event.CallSite{Operation: reflect.TypeOf(op).Name(), File: "cell", Line: 1}
	return node{&plan.Node{Op: op, Type: typ, ID: lastID, Site: site, Partitions: 2, Parents: parents}}
}

func table(bytes int64) node {
	input := files.Input{Format: files.Parquet, Elem: rowType}
	return newNode(plan.Scan{Input: input, Splits: []files.Split{{Pieces: []files.Piece{{End: bytes}}}}}, rowType)
}

func (p node) then(op plan.Op, typ *batch.Type, functions ...kernel.Closure) node {
	made := newNode(op, typ, p.Node)
	made.Closures = functions
	return made
}

func (p node) filter(f function) node { return p.then(plan.Filter{}, p.Type, f) }
func (p node) pick(path ...int) node  { return p.then(plan.Map{}, intType, reading(path)) }
func (p node) keyBy(field int) node   { return p.then(plan.KeyBy{}, keyed, reading([]int{field})) }
func (p node) count() node            { return p.then(plan.Count{}, intType) }

func (p node) cached() node {
	p.Cache = &plan.Cache{}
	return p
}

func (p node) shuffled(rule plan.Rule) node {
	return p.then(plan.Exchange{Shuffle: plan.Shuffle{Partitioner: plan.Partitioner{Rule: rule, N: 2}}}, p.Type)
}

func (p node) sorted() node {
	return p.keyBy(n).shuffled(plan.ByRange).then(plan.Sort{}, keyed).then(plan.Values{}, rowType)
}

func (p node) join(kind plan.JoinKind, other node) node {
	left, right := rowType, rowType
	if kind == plan.FullOuter {
		left = batch.OptionOf(left)
	}
	if kind == plan.FullOuter || kind == plan.LeftOuter {
		right = batch.OptionOf(right)
	}
	joined := batch.PairOf(intType, batch.PairOf(left, right))
	return newNode(plan.Join{Kind: kind}, joined, p.shuffled(plan.ByHash).Node, other.shuffled(plan.ByHash).Node)
}

// fresh is shuffles that no job has used.
type fresh struct{}

func (fresh) Started(int) bool                                                 { return false }
func (fresh) Derive(int, int, plan.Project) (int, bool)                        { return 0, true }
func (fresh) Replace(int)                                                      {}
func (fresh) Carry(_ int, _ bool, wanted planner.Fields) (int, planner.Fields) { return 0, wanted }
func (fresh) Sift(_ []int, wanted []scan.Bound) []scan.Bound                   { return wanted }

func draw(n *plan.Node, indent string) string {
	locate := func(f kernel.Frame) string { return strings.TrimPrefix(fmt.Sprint(f.File, ":", f.Line), ":0") }
	line := strings.Join(append([]string{reflect.TypeOf(n.Op).Name()}, planner.Describe(n, locate)...), "; ")
	text := "\n" + indent + line
	for _, parent := range n.Parents {
		text += draw(parent, indent+" ")
	}
	return text
}

func TestGoldenPlans(t *testing.T) {
	twice := table(1)
	for _, c := range []struct {
		name  string
		root  node
		limit int
		want  string
	}{
		{"a count reads no column", table(1).count(), 0, `
Count
 Scan; reads no column`},
		{"bounds pass through a KeyBy", table(1).filter(above(n)).keyBy(id).filter(above(1, id)).count(), 0, `
Count
 Filter
  KeyBy
   Filter
    Scan; reads only ID, N; skips rows unless N > 5 && ID > 5`},
		{"an effect sees every row", table(1).filter(above(n).acting()).filter(above(id)).count(), 0, `
Count
 Filter
  Filter
   Scan; reads only ID, N; skips rows unless N > 5`},
		{"a sample sees every row", table(1).then(plan.Sample{}, rowType).filter(above(id)).count(), 0, `
Count
 Filter
  Sample
   Scan; reads only ID`},
		{"a cache keeps everything", table(1).cached().filter(above(id)).count(), 0, `
Count
 Filter
  Scan; reads every column`},
		{"a scan with two readers serves both", newNode(plan.Union{}, intType,
			twice.filter(above(id)).pick(id).Node, twice.pick(n).Node), 0, `
Union
 Map
  Filter
   Scan; reads only ID, N
 Map
  Scan; reads only ID, N`},
		{"the line that uses the whole row is named", table(1).filter(reading(nil)).pick(id), 0, `
Map
 Filter
  Scan; reads every column, since the whole row is used at cell:7`},
		{"a join shuffles the fields and rows in use", table(9).keyBy(id).join(plan.Inner, table(1).keyBy(n)).
			pick(1, 1, mode), 0, `
Map
 Project
  Join
   Exchange; drops unmatched rows before the shuffle; shuffles only Key
    Project
     KeyFilter
      KeyBy
       Scan; reads only ID
   Exchange; shuffles only Key, Value.Mode
    Project
     KeyBy
      Scan; reads only N, Mode`},
		{"a grouping holds packed rows", table(1).keyBy(id).shuffled(plan.ByHash).
			then(plan.Group{}, batch.PairOf(intType, batch.SliceOf(rowType))).pick(1, kernel.Elements, n), 0, `
Map
 UnpackGroups
  Group
   Exchange; shuffles only Key, Value.N
    Project
     KeyBy
      Scan; reads only ID, N`},
		{"an outer join keeps its unmatched rows", table(9).keyBy(id).join(plan.LeftOuter, table(1).keyBy(n)), 0, `
Join
 Exchange
  KeyBy
   Scan; reads every column
 Exchange
  KeyBy
   Scan; reads every column`},
		{"a stage with effects never runs twice", table(1).filter(above(n).acting()).sorted().pick(id), 3, `
Map
 Values
  Sort
   Exchange
    KeyBy
     Filter
      Scan; reads every column; skips rows unless N > 5`},
		{"a sort and a Take are a top-N", table(1).sorted().pick(id), 3, `
Map
 Values
  Top
   Project
    Exchange; shuffles only Key, Value.ID
     Project
      Top
       KeyBy
        Scan; reads only ID, N`},
	} {
		before := draw(c.root.Node, "")
		got := draw(planner.Plan(planner.Job{Root: c.root.Node, Limit: c.limit, Shuffles: fresh{}}), "")
		if got != c.want {
			t.Errorf("%s: got%s\nwant%s", c.name, got, c.want)
		}
		if draw(c.root.Node, "") != before {
			t.Errorf("%s: the planner changed the plan that it was given", c.name)
		}
	}
}

func TestComparisonsNeedNoFunction(t *testing.T) {
	test := above(id)
	test.facts.IsOnlyBounds = true
	for want, root := range map[string]node{
		"\nFilter; reuses its result for rows that agree in Mode\n Scan": table(1).filter(reading(kernel.Path{mode})),
		"\nFilter\n Filter\n": table(1).filter(reading(kernel.Path{mode}).acting()).filter(reading([]int{mode}, []int{n})),
		"\nFilter\n Scan":     table(1).cached().filter(test),
		"\nCount\n Filtered\n  Scan; reads only ID; skips rows unless ID > 5": table(1).filter(test).count(),
	} {
		if got := draw(planner.Plan(planner.Job{Root: root.Node, Shuffles: fresh{}}), ""); !strings.HasPrefix(got, want) {
			t.Errorf("got%s\nwant%s", got, want)
		}
	}
}

// planned returns the first node of a plan, parents first, whose operator is a T.
func planned[T plan.Op](root node) *plan.Node {
	nodes := slices.Collect(planner.Plan(planner.Job{Root: root.Node, Shuffles: fresh{}}).Lineage)
	return nodes[slices.IndexFunc(nodes, plan.Is[T])]
}

// picking is a harmless function that gives the field at a path.
func picking(path ...int) function {
	f := reading()
	f.facts.Uses[0].Passes = []kernel.Flow{{From: path, Exact: true}}
	return f
}

func TestOnlyAHarmlessFunctionThatFillsItsResultHasAFormula(t *testing.T) {
	for i, root := range []node{
		table(1).then(plan.Map{}, intType, picking(n)),
		table(1).then(plan.Map{}, batch.For[any](), picking(n)),
		table(1).then(plan.Map{}, intType, picking(n).acting()),
		table(1).pick(n),
	} {
		if has := planned[plan.Map](root).Formula != nil; has != (i == 0) {
			t.Errorf("case %d: that it has a formula is %v", i, has)
		}
	}
}

func TestOnlyACostlyFunctionOfFewFieldsIsMemoized(t *testing.T) {
	costly := func(f function) function {
		f.facts.IsCostly = true
		return f
	}
	text := reading(kernel.Path{mode})
	for i, root := range []node{
		table(1).then(plan.Map{}, intType, costly(text)),
		table(1).then(plan.Map{}, intType, text),
		table(1).then(plan.Map{}, intType, costly(text).acting()),
		table(1).then(plan.Map{}, batch.For[[]int](), costly(text)),
		table(1).keyBy(id).then(plan.Map{}, intType, costly(reading(nil))),
	} {
		if reads := planned[plan.Map](root).Op.(plan.Map).Memoized.Reads; (len(reads) > 0) != (i == 0) {
			t.Errorf("case %d is memoized by %v", i, reads)
		}
	}
}

func TestGroupsShareMemoryOnlyIfNothingCanKeepThem(t *testing.T) {
	grouped := table(1).keyBy(id).shuffled(plan.ByHash).then(plan.Group{}, batch.PairOf(intType, batch.SliceOf(rowType)))
	reads := reading(kernel.Path{1, kernel.Elements, n})
	for i, root := range []node{
		grouped.then(plan.Map{}, intType, reads),
		grouped.then(plan.Map{}, batch.For[*int](), reads),
		grouped.then(plan.Map{}, intType, reads.acting()),
		grouped.filter(reads).pick(0),
	} {
		if reuses := planned[plan.UnpackGroups](root).Op.(plan.UnpackGroups).Reuses; reuses != (i == 0) {
			t.Errorf("case %d: that it reuses memory is %v", i, reuses)
		}
	}
}

func TestAFilterAfterAJoinReachesTheScans(t *testing.T) {
	side := func() node { return table(1).then(plan.KeyBy{}, keyed, picking(id)) }
	noisy := side().filter(reading().acting())
	for _, c := range []struct {
		root node
		want string // the bounds of each scan
	}{
		{side().join(plan.Inner, side()).filter(above(1, 0, n)), "N > 5|ID is a key of the join"},
		{side().join(plan.Inner, side()).filter(above(0)), "ID > 5|ID > 5"},
		{side().join(plan.FullOuter, side()).filter(above(0)), "ID > 5|ID > 5"},
		{side().join(plan.LeftOuter, side()).filter(above(1, 1, 0, n)), "|"},
		{side().join(plan.Inner, noisy).filter(above(1, 0, n)), "|"},
		{side().join(plan.Inner, side()).cached().filter(above(0)), "|"},
	} {
		var got []string
		for line := range strings.Lines(draw(planner.Plan(planner.Job{Root: c.root.count().Node, Shuffles: fresh{}}), "")) {
			if _, bounds, _ := strings.Cut(strings.TrimSpace(line), "skips rows unless "); strings.Contains(line, "Scan") {
				got = append(got, bounds)
			}
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("got %q, want %s", got, c.want)
		}
	}
}

func TestAJoinsKeysReachTheScan(t *testing.T) {
	root := table(9).then(plan.KeyBy{}, keyed, picking(id)).join(plan.Inner, table(1).keyBy(n))
	got := draw(planner.Plan(planner.Job{Root: root.Node, Shuffles: fresh{}}), "")
	if strings.Count(got, "skips rows unless ID is a key of the join") != 1 {
		t.Errorf("got%s", got)
	}
}

func TestAKeyThatIsAFieldIsPackedFromTheRow(t *testing.T) {
	root := table(9).then(plan.KeyBy{}, keyed, picking(id)).join(plan.Inner, table(1).keyBy(n)).pick(1, 0, n)
	want := `
   Exchange; drops unmatched rows before the shuffle; shuffles only ID, N
    KeyFilter
     Project
      Scan; reads only ID, N;`
	if got := draw(planner.Plan(planner.Job{Root: root.Node, Shuffles: fresh{}}), ""); !strings.Contains(got, want) {
		t.Errorf("got%s", got)
	}
}

func TestLanesEndAtAFunctionWithEffects(t *testing.T) {
	joined := table(1).keyBy(id).join(plan.FullOuter, table(1).keyBy(n))
	root := joined.filter(reading(nil)).filter(reading()).filter(reading().acting()).filter(reading())
	var steps []int
	for n := range planner.Plan(planner.Job{Root: root.Node, Shuffles: fresh{}}).Lineage {
		if n.Lanes != nil {
			steps = append(steps, n.Lanes.Steps)
		}
	}
	if fmt.Sprint(steps) != "[2]" {
		t.Errorf("the lanes have %v steps", steps)
	}
}

func TestATopOfWideRowsFindsItsCutoffFirst(t *testing.T) {
	root := table(1).then(plan.KeyBy{}, keyed, picking(n)).then(plan.Top{N: 2, Descending: true}, keyed)
	job := planner.Job{Root: root.Node, Shuffles: fresh{}}
	job.First = func(values *plan.Node, top plan.Top) batch.Slice {
		first := planner.Job{Root: node{values}.then(top, intType).Node, Shuffles: fresh{}, First: job.First}
		if got := draw(planner.Plan(first), ""); !strings.HasSuffix(got, "Scan; reads only N") {
			t.Errorf("the first job is%s", got)
		}
		return batch.Of([]int{9, 7})
	}
	if got := draw(planner.Plan(job), ""); !strings.HasSuffix(got, "skips rows unless N >= 7") {
		t.Errorf("got%s", got)
	}
}

func TestAScanIsRankedOnlyIfNothingElseSeesItsRows(t *testing.T) {
	greatest := func(rows node) node {
		return rows.then(plan.Map{}, intType, picking(n)).then(plan.Top{N: 1, WholeKey: true, Descending: true}, intType)
	}
	for i, root := range []node{
		greatest(table(1).filter(above(id))),
		greatest(table(1).filter(above(id).acting())),
		greatest(table(1).cached()),
		table(1).pick(n).then(plan.Top{N: 1, WholeKey: true}, intType),
	} {
		if ranking := planned[plan.Scan](root).Op.(plan.Scan).Input.Scan.Ranking; (ranking != nil) != (i == 0) {
			t.Errorf("case %d has the ranking %v", i, ranking)
		}
	}
}

func TestRowsThatNoFunctionSeesStayNarrow(t *testing.T) {
	side := func() node { return table(1).then(plan.KeyBy{}, keyed, picking(id)) }
	twice := table(1)
	for want, root := range map[string]node{
		"8 8":    table(1).then(plan.Map{}, intType, picking(n)),
		"48 8":   table(1).pick(n),
		"48 8 8": table(1).cached().then(plan.Map{}, intType, picking(n)).count(),
		"48 8 8 8": newNode(plan.Union{}, intType,
			twice.then(plan.Map{}, intType, picking(n)).Node, twice.then(plan.Map{}, intType, picking(id)).Node),
		"16 16 16 8 16 16 8 8 8": side().join(plan.Inner, side()).then(plan.Map{}, intType, picking(1, 0, n)),
	} {
		var sizes []string
		for n := range planner.Plan(planner.Job{Root: root.Node, Shuffles: fresh{}, MayNarrow: true}).Lineage {
			sizes = append(sizes, fmt.Sprint(n.Type.Size))
		}
		if got := strings.Join(sizes, " "); got != want {
			t.Errorf("the rows have %s bytes, want %s", got, want)
		}
	}
}
