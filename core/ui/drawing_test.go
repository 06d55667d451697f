package ui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
)

func TestQuoteMarksTheCall(t *testing.T) {
	long := strings.Repeat("é", 100)
	for _, c := range []struct {
		operation, text string
		want            quote
	}{
		{"Map", `r.FlatMap(f).Map(s => g(s, ")\")")).Count()`, quote{"r.FlatMap(f).", `Map(s => g(s, ")\")"))`, ".Count()"}},
		{"CSVFile", `sc.CSVFile[Row]("a")`, quote{"sc.", `CSVFile[Row]("a")`, ""}},
		{"Map", `r.Map(s => {`, quote{"r.", "Map(s => {", ""}},
		{"Map", `apply(r)`, quote{"", "", "apply(r)"}},
		{"Map", long + ".Map(f)", quote{"…" + strings.Repeat("é", 60) + ".", "Map(f)", ""}},
	} {
		got := step{RDDInfo: event.RDDInfo{CallSite: event.CallSite{Operation: c.operation, Text: c.text}}}.Quote()
		if got != c.want {
			t.Errorf("%s: %q, want %q", c.text, got, c.want)
		}
	}
}

// chain is a stage whose RDDs have the ids from first on. The first of them reads the RDDs in reads.
func chain(id int, parents, reads []int, first int, operations ...string) status.Stage {
	stage := status.Stage{StageInfo: event.StageInfo{ID: id, ParentIDs: parents}, State: status.Pending}
	for i, operation := range operations {
		rdd := event.RDDInfo{ID: first + i, CallSite: event.CallSite{Operation: operation}, ParentIDs: reads}
		stage.RDDs, reads = append([]event.RDDInfo{rdd}, stage.RDDs...), []int{rdd.ID}
	}
	return stage
}

func TestGraphOfAJoin(t *testing.T) {
	stages := []status.Stage{
		chain(0, nil, nil, 0, "TextFile", "Distinct"),
		chain(1, []int{0}, []int{1}, 2, "Distinct", "Distinct", "KeyBy"),
		chain(2, nil, nil, 10, strings.Fields(strings.Repeat("Map Filter ", 10))...),
		chain(3, []int{1, 2}, []int{4, 29}, 30, "Join", "Join"),
	}
	stages[0].State, stages[1].State = status.Skipped, status.Active
	stages[3].ShuffleID, stages[3].CallSite.Operation = event.NoShuffle, "Count"
	g := drawGraph(stages)
	var got []string
	for _, s := range g.Stages {
		line := fmt.Sprintf("column %d %s:", s.Box.X/(stageWidth+columnGap), s.State)
		for _, n := range s.Nodes {
			if line += " " + n.CallSite.Operation; n.Omitted > 0 {
				line += fmt.Sprint("+", n.Omitted)
			}
		}
		got = append(got, line)
	}
	want := []string{
		"column 0 SKIPPED: TextFile Distinct",
		"column 1 ACTIVE: Distinct KeyBy",
		"column 1 PENDING: Map Filter Map Filter Map +11 Map Filter Map Filter",
		"column 2 PENDING: Join Count",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	edges := map[bool]int{}
	for _, e := range g.Edges {
		edges[e.IsShuffle]++
	}
	if upper, lower := g.Stages[1].Box, g.Stages[2].Box; edges[true] != 3 || edges[false] != 12 ||
		lower.Y < upper.Y+upper.Height {
		t.Errorf("edges by whether they shuffle: %v; boxes %v and %v", edges, upper, lower)
	}
}

func TestTimelineHasALaneForEachCoreAndEveryTaskOnce(t *testing.T) {
	for _, n := range []int{5, 20_000} {
		a := newApplication()
		drawn := drawTimeline(a.TaskList(a.run(n, varied), 0), a.now)
		lanes, tasks, bars := drawn.Executors[0].Lanes, 0, 0
		for _, lane := range lanes {
			for i, b := range lane {
				if tasks, bars = tasks+b.tasks, bars+1; i > 0 && b.start.Before(lane[i-1].end) || b.Left+b.Width > 100 {
					t.Fatalf("of %d tasks, bar %d is out of place: %+v", n, i, b)
				}
			}
		}
		if len(lanes) != 2 || tasks != n || bars > maxBars || drawn.Joined != (n > maxBars) {
			t.Errorf("%d tasks became %d in %d bars on %d lanes", n, tasks, bars, len(lanes))
		}
	}
}

func TestSkewNamesItsCause(t *testing.T) {
	usual := event.Metrics{RunTime: 100 * time.Millisecond, NativeTime: time.Millisecond, ShuffleReadRecords: 10}
	const slow = "Partition 3 took 2.0 s, and the median task 100 ms."
	for want, odd := range map[string]event.Metrics{
		"":   {RunTime: 2 * time.Second, CompileWaitTime: 1900 * time.Millisecond},
		slow: {RunTime: 2 * time.Second},
		slow + " It read 5,000 rows against 10, so the data is spread unevenly.": {RunTime: 2 * time.Second,
			ShuffleReadRecords: 5000},
		slow + " It ran in the interpreter, before its functions were compiled.": {RunTime: 2 * time.Second,
			InterpretedTime: 1900 * time.Millisecond},
	} {
		a := newApplication()
		id := a.run(6, func(i int) event.Metrics {
			if i == 3 {
				return odd
			}
			return usual
		})
		if got := describeSkew(a.TaskList(id, 0), a.now); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func TestPhasesAddUpToTheTasksTime(t *testing.T) {
	m := event.Metrics{
		RunTime: 90, CompileWaitTime: 5, InterpretedTime: 20, NativeTime: 30, FetchWaitTime: 6, ShuffleTime: 4,
	}
	var got []string
	for _, p := range splitTime(&m, 100) {
		got = append(got, fmt.Sprint(p.Name, " ", p.Percent))
	}
	if want := "waiting 15, interpreted 20, native 30, engine 25, shuffle 10"; strings.Join(got, ", ") != want {
		t.Errorf("%q", got)
	}
}
