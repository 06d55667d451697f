package interp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The one task that reads a gzip file, or joins a hot key, runs its functions in lanes.
func TestLanesKeepOrderAndFailures(t *testing.T) {
	program := fmt.Sprintf(`func() {
path := %q
sc.Range(0, 30000, 1).Map(strconv.Itoa).SaveAsTextFile(path, "compression=gzip", "mode=overwrite")
inOrder := func(hash, n int) int { return 31*hash + n }
numbers := sc.TextFile(path).Map(s => { n, _ := strconv.Atoi(s); return n })
fmt.Println(numbers.Filter(n => n/2000 != 3).FlatMap(n => make([]int, n%%3)).Count())
fmt.Println(numbers.Filter(n => n%%7 > 0).FlatMap(n => []int{n, -2 * n}).Aggregate(0, inOrder, inOrder))
hot := numbers.KeyBy(n => n / 29000).Join(sc.Range(0, 2).KeyBy(n => n), 2)
fmt.Println(hot.Map((_, (a, b)) => a + b).Aggregate(0, inOrder, inOrder))
words := numbers.KeyBy(n => strings.Repeat("long key ", 9) + strconv.Itoa(max(n/100, 290)))
few := sc.Range(288, 296).FlatMap(n => slices.Repeat([]int{n}, n%%3+1)).
	KeyBy(n => strings.Repeat("long key ", 9) + strconv.Itoa(n))
fmt.Println(words.LeftOuterJoin(few, 2).Map((_, (a, b)) => a + b.Value).Aggregate(0, inOrder, inOrder))
fmt.Println(words.FullOuterJoin(few, 2).Map((_, (a, b)) => a.Value + b.Value).Aggregate(0, inOrder, inOrder))
fmt.Println(words.SubtractByKey(few.Filter((_, n) => n > 290), 2).Values().Aggregate(0, inOrder, inOrder))
fmt.Println(words.Join(few, 2).Count(), Try(func() { hot.Foreach((_, (a, _)) => { _ = 1 / (a - 9000) }) }) != nil)
fmt.Println(hot.Cartesian(hot.Filter((_, (a, _)) => a == 7)).Map(((_, (a, _)), _) => a).Aggregate(0, inOrder, inOrder))
err := Try(func() { numbers.Map(n => []int{0}[n/20000*n]).Sum() })
fmt.Println("the first failure is reported:", strings.Contains(err.Error(), "20000"))
}()`, t.TempDir())
	run := func(setting string) string {
		return newShell(t, setting, "ferro.tier=interpreted", "spark.master=local[3]").enter(program)
	}
	plain, planned := run("ferro.planner.enabled=false"), run("ferro.planner.joinFilterThreshold=0")
	if planned != plain || !strings.Contains(plain, "reported: true") {
		t.Errorf("without the planner: %s\nwith it: %s", plain, planned)
	}
}

// A join's shuffles are sifted for the first filter after it. Later jobs must still see the rows that it dropped.
func TestASiftedJoinServesOtherFiltersToo(t *testing.T) {
	const prelude = `type Row struct { ID, K int; S string }
sc.Range(0, 600, 3).Map(i => Row{i, i % 50, fmt.Sprint(i % 7)}).SaveAsParquet(dir, "mode=overwrite")`
	joins := []string{
		`rows.KeyBy(r => r.K).Join(rows.Filter(r => r.ID < 60).KeyBy(r => r.ID))`,
		`rows.KeyBy(r => r.K).Join(rows.Filter(r => r.ID < 60).KeyBy(r => r.ID).ReduceByKey((a, _) => a))`,
		`rows.KeyBy(r => r.K).BroadcastJoin(rows.KeyBy(r => r.ID))`,
		`rows.KeyBy(r => r.ID).Join(rows.KeyBy(r => r.K)).Values().Values().KeyBy(r => r.K).Join(rows.KeyBy(r => r.ID))`,
		`rows.KeyBy(r => r.ID).LeftOuterJoin(rows.KeyBy(r => r.K)).MapValues((r, o) => KV(r, o.Value))`,
		`rows.KeyBy(r => r.K).RightOuterJoin(rows.KeyBy(r => r.ID)).MapValues((o, r) => KV(o.Value, r))`,
	}
	filters := []string{`b.ID < 9`, `b.ID < 9 && a.S == "3"`, `a.ID < 70`, `k == 4`, `a.S == "" || b.S == "2"`, `true`}
	var programs []string
	for _, join := range joins {
		// Each use of rows reads the file by itself, as a scan with two readers takes no bounds.
		program := "func() {\njoined := " + strings.ReplaceAll(join, "rows", "sc.ParquetFile[Row](dir)")
		for first := range len(filters) - 2 {
			text := program
			for _, filter := range append(slices.Clone(filters[first:]), filters[first]) {
				text += "\nfmt.Println(joined.Filter((k, (a, b)) => " + filter + ").Map((_, (a, b)) => a.ID*b.ID).Collect())"
			}
			programs = append(programs, text+"\n}()")
		}
	}
	sameWithoutPlanner(t, prelude, programs)
}
