//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var plannedCount = flag.Int("pipelines.planned", 25, "random pipelines over files, with the planner on and off")

// TestThePlannerChangesNoAnswer runs random pipelines over files with the planner off, on, and on in a cluster. Each
// prints the results of several actions on one RDD, and its accumulator after each, so that shuffles are reused with
// other fields too.
func TestThePlannerChangesNoAnswer(t *testing.T) {
	skipIfShort(t, "it runs many random jobs three times")
	t.Parallel()
	random, dir := rand.New(rand.NewPCG(*pipelineSeed, 0)), t.TempDir()
	writeTables(t, random, dir)
	programs := make([]string, *plannedCount)
	for i := range programs {
		programs[i] = plannedGenerator{random}.program()
	}
	const separator = "next pipeline"
	script := filepath.Join(t.TempDir(), "pipelines.ferro")
	write(t, script, fmt.Sprintf("dir := %q\n", dir)+plannedPrelude+
		strings.Join(programs, fmt.Sprintf("\nfmt.Println(%q)\n", separator)))
	outputsOn := func(master, setting string) []string {
		got := run(command(t, dir, "run", "--master", master, "-c", setting,
			"-c", "ferro.tier=interpreted", "-c", "spark.default.parallelism=3", script))
		if got.err != nil {
			t.Fatalf("on %s with %s: %v\n%.4000s", master, setting, got.err, got.stderr)
		}
		return strings.Split(got.stdout, separator)
	}
	plain := outputsOn("local[2]", "ferro.planner.enabled=false")
	for _, master := range []string{"local[2]", localCluster} {
		for i, planned := range outputsOn(master, "ferro.planner.joinFilterThreshold=0") {
			if planned != plain[i] {
				t.Errorf("%s\nwithout the planner:\n%.2000s\nwith it, on %s:\n%.2000s", programs[i], plain[i], master, planned)
			}
		}
	}
	if failed := strings.Count(strings.Join(plain, ""), "failed:"); failed > len(programs)/2 {
		t.Errorf("%d of %d pipelines failed, so too few were compared to the end", failed, len(programs))
	}
}

const plannedPrelude = `
type Row struct {
	ID, K int
	X     float64
	S     string
	T     time.Time
	D     Date
	O     Option[int]
	B     bool
	Note  string
}
type Nest struct { Row; Twice int }
func (r Row) Late(t time.Time) bool { return r.T.After(t) }
func (r *Row) Shift() { r.ID += 100 }
func byX(a, b Row) int { return cmp.Compare(a.X, b.X) }
chosen := map[int]bool{1: true, 2: false, 5: true, 250: true}
func isChosen(n int) bool { _, ok := chosen[n]; return ok }
func within(x, low, high int) bool { return x >= low && x <= high }
func hour(n int, zone *time.Location) time.Time { return time.Date(2000, 12, 31, n, 0, 0, 0, zone) }
func attempt(f func()) {
	if err := Try(f); err != nil { fmt.Println("failed:", strings.Contains(err.Error(), "divide by zero")) }
}
east, words := time.FixedZone("east", 9*3600), []string{"ab", "é"}
noon, pattern := hour(12, east), regexp.MustCompile("^a|é")
weights := sc.Broadcast(map[string]float64{"ab": 2.5, "": 1.5})
bigger := func(n int) func(Row) bool { return func(r Row) bool { return r.ID > n } }
sc.ParquetFile[Row](dir + "/plain.parquet").SaveAsParquet(dir + "/folders", "partitionBy=K", "mode=overwrite")
sc.CSVFile[Row](dir + "/rows.csv").Coalesce(1).SaveAsCSV(dir + "/zipped", "compression=gzip", "mode=overwrite")
type Loose struct {
	ID int
	K  Option[int]
	X  float64
	S  string
	T  time.Time ` + "`parquet:\",local\"`" + `
	D  Date
	O  Option[int]
	B  bool
	Note string
}
loose := sc.ParquetFile[Loose](dir + "/plain.parquet")
loose.SaveAsParquet(dir + "/local", "mode=overwrite")
loose.Map(r => { r.K.OK = r.ID != 170; return r }).SaveAsParquet(dir + "/bad", "mode=overwrite")
`

// In these fragments <n> is a number below n, and <test> and <source> are chosen from their lists.
var (
	plannedSources = []string{
		`sc.ParquetFile[Row](dir + "/plain.parquet")`, `sc.ParquetFile[Row](dir + "/bare.parquet")`,
		`sc.ParquetFile[Row](dir + "/swapped.parquet")`, `sc.ParquetFile[Row](dir + "/*.parquet")`,
		`sc.ParquetFile[Row](dir + "/coded.parquet")`, `sc.ParquetFile[Row](dir + "/coded.parquet", "timeZone=Asia/Tokyo")`,
		`sc.ParquetFile[Row](dir + "/folders")`, `sc.CSVFile[Row](dir + "/rows.csv")`,
		`sc.CSVFile[Row](dir + "/bad.csv", "mode=DROPMALFORMED")`, `sc.JSONFile[Row](dir + "/rows.jsonl")`,
		`sc.JSONFile[Row](dir + "/bad.jsonl", "mode=DROPMALFORMED")`, `sc.CSVFile[Row](dir + "/zipped")`,
		`sc.ParquetFile[Row](dir + "/bad", "mode=DROPMALFORMED")`,
		`sc.ParquetFile[Row](dir + "/local", "timeZone=America/New_York")`,
		`sc.ParquetFile[Row](dir + "/bad").Filter(r => r.K >= 0)`, // A bad value fails the job only if its field is read.
	}
	plannedTests = []string{
		`r.ID < <300>`, `r.ID >= <300>`, `within(r.ID, limit, limit + <100>)`, `r.K == <7>`, `r.K != <7>`, `<7> > r.K`,
		`r.X < <20>`, `r.X >= <20>`, `r.X != 0`, `r.S >= "b"`, `r.S == ""`, `strings.HasPrefix(r.S, "a")`,
		`slices.Contains(words, r.S)`, `r.Late(hour(<48>, east))`, `r.T.Before(hour(<48>, time.UTC))`, `r.T.Year() == 2001`,
		`r.D.Before(DateOf(2000, 12, <60>))`, `r.D.Year() > 2000`, `r.O.OK`, `r.O.Value < <9>`, `r.O.OrElse(4) > <9>`, `r.B`,
		`r.T.Compare(hour(<48>, east)) >= 0`, `DateOf(2000, 12, <60>).Compare(r.D) == -1`, `strings.Contains(r.S, "b")`,
		`strings.HasSuffix(r.Note, "<9>")`,
		`chosen[r.K]`, `isChosen(r.ID)`, `(r.S != "" && r.S[0] == 'a')`, `strings.ToUpper(r.S) + "." < words[r.ID & 1]`,
		`weights.Value()[r.S] > 1`, `r.T.AddDate(0, 1, -r.K).Day() == 31`, `(r.K != 0 && r.ID % r.K == 0)`,
		`r.T.Hour() < <24>`, `r.K % 3 == 1`, `r.K * 40 > r.ID`, `r.D.Weekday() != time.Sunday`, `pattern.MatchString(r.S)`,
		`above(r)`, `len(fmt.Sprint(r)) % 2 == 0`, `func() bool { seen.Add(1); return true }()`, `1000 / (r.ID - 290) != 7`,
		`!(<test>)`, `!(<test>)`, `(<test> && <test>)`, `(<test> && <test>)`, `(<test> || <test>)`, `(<test> || <test>)`,
	}
	plannedSteps = []string{
		`Filter(r => <test>)`, `Filter(r => <test>)`, `Filter(r => <test> && <test>)`,
		`Filter(r => { if <test> { return false }; return <test> })`, `Filter(r => { r.Shift(); return <test> })`,
		`Map(r => { r.K = r.ID % 5; return r })`, `Map(r => { seen.Add(r.K); return r })`,
		`Map(r => Row{ID: r.K, K: r.ID % 7, X: r.X, T: r.T, D: r.D, Note: r.S})`,
		`Map(r => Nest{r, 2 * r.K}).Filter(n => n.ID > <100> && n.Twice < 9).Map(n => n.Row)`,
		`KeyBy(r => r.S).Filter((s, r) => s > "a" && <test>).Values()`,
		`MapPartitions(all => { var o []Row; for _, r := range all { o = append(o, Row{ID: r.ID, S: r.S}) }; return o })`,
		`MapSeq(all => func(yield func(Row) bool) { for r := range all { if !yield(Row{K: r.K, X: r.X}) { return } } })`,
		`MapSeq(all => slices.Values(slices.SortedFunc(all, byX)))`, `MapSeq(all => all)`,
		`Sample(false, 0.7, <9>)`, `ZipWithIndex().Filter((_, i) => i % 3 != 0).Keys()`, `Cache()`, `Coalesce(2)`,
		`Repartition(2)`, `Union(<source>)`, `SortBy(r => r.X)`, `SortByDesc(r => KV(r.K, r.O))`, `SortBy(r => r.T)`,
		`KeyBy(r => r.K).ReduceByKey((a, b) => { if b.X > a.X { return b }; return a }).Values()`,
		`KeyBy(r => r.S).ReduceByKey((a, b) => { a.X += b.X; a.ID = b.K; return a }).Values()`,
		`KeyBy(r => r.K).ReduceByKey((a, b) => { if b.T.After(a.T) { a.T, a.S = b.T, b.S }; a.ID++; return a }).Values()`,
		`Map(r => { r.S = r.S[min(len(r.S), 1):] + words[r.K & 1]; r.X *= weights.Value()[r.Note]; return r })`,
		`DistinctBy(r => r.ID / 4)`, `KeyBy(r => r.K).TopByKey(3, r => r.T).Map((_, best) => best[len(best)-1])`,
		`KeyBy(r => r.S).TopByKey(2, r => r.X).Map((s, best) => Row{S: s, ID: len(best), K: best[0].K})`,
		`Summarize(r => Nest{Row: agg.MaxBy(r, r.T), Twice: r.K}).Map(n => n.Row)`,
		`Summarize(r => struct{B: r.B, All: agg.List(r)}).Map(g => Row{B: g.B, ID: len(g.All), S: g.All[0].Note})`,
		`Summarize(r => Row{S: r.S, ID: agg.Count(), O: agg.First(r.O), T: agg.MinBy(r.T, r.X), K: agg.Sum(r.K)})`,
		`GroupBy(r => r.ID / 9).Map((_, all) => all[len(all)-1])`,
		`GroupBy(r => r.K).Map((k, all) => { o := Row{K: k, ID: len(all)}; for _, r := range all { o.S += r.S }; return o })`,
		`GroupBy(r => r.S).MapValues(all => all[1:]).Map((s, rest) => Row{S: s, ID: len(rest)})`,
		`GroupBy(r => r.K).FlatMapValues(all => { slices.SortFunc(all, byX); return all[:min(len(all), 3)] }).Values()`,
		`GroupBy(r => r.B).Map((_, g) => { sort.Slice(g, func(i, j int) bool { return g[i].S < g[j].S }); return g[0] })`,
		`GroupBy(r => r.S).Map((_, g) => { o := g[0]; for _, r := range g[1:] { if r.K > o.K { o = r } }; return o })`,
		`GroupBy(r => r.K).Values().FlatMap(all => slices.DeleteFunc(all, func(r Row) bool { return r.B }))`,
		`GroupBy(r => r.B).MapValues(g => { x := 0.0; for _, r := range g { if <test> { x += r.X } }; return x }).
			Map((b, x) => Row{B: b, X: x})`,
		`GroupBy(r => r.T).Map((t, g) => { n := 0; for i := range g { n = max(n, g[i].K) }; return KV(t, n + len(g)) }).
			Map((t, n) => Row{T: t, ID: n})`,
		`GroupBy(r => r.D).Map((_, all) => slices.MinFunc(all, byX))`,
		`KeyBy(r => r.ID).LeftOuterJoin(<source>.KeyBy(r => r.ID + 9)).Map((_, (r, o)) => o.OrElse(r))`,
		`KeyBy(r => r.ID).Join(<source>.Filter(r => <test>).KeyBy(r => r.ID)).Map((_, (r, o)) => { r.Note = o.S; return r })`,
		`KeyBy(r => r.ID).Join(<source>.KeyBy(r => r.ID).PartitionBy(3).Filter((id, _) => id < limit)).Values().Keys()`,
		`KeyBy(r => r.S).Join(<source>.Filter(r => r.ID == <300>).KeyBy(r => r.S)).Map((_, (r, _)) => r)`,
		`Map(r => KV(r.O.Value, r)).Join(<source>.Filter(r => r.ID < <9>).KeyBy(r => r.K << 40)).Map((_, (r, _)) => r)`,
		`KeyBy(r => r.K).Join(<source>.Filter(r => r.ID < <3>).KeyBy(r => r.K)).Map((_, (r, _)) => r)`,
		`Map(r => KV(r.X, r.ID)).Join(<source>.Filter(r => <test>).KeyBy(r => r.X)).Values().Values()`,
		`KeyBy(r => r.T).Join(<source>.Filter(r => r.ID < <40>).KeyBy(r => r.T)).Map((_, (_, o)) => o)`,
		`Filter(r => <test>).KeyBy(r => r.ID).LeftOuterJoin(<source>.KeyBy(r => r.ID + 9)).Map((_, (_, o)) => o.Value)`,
		`KeyBy(r => r.ID).RightOuterJoin(<source>.Filter(r => <test>).KeyBy(r => r.K)).Map((_, (o, _)) => o.Value)`,
		`KeyBy(r => r.ID).FullOuterJoin(<source>.Filter(r => <test>).KeyBy(r => r.K)).Map((_, (o, _)) => o.Value)`,
		`KeyBy(r => r.ID).Join(<source>.KeyBy(r => r.K)).Filter((_, (r, o)) => o.ID > <200> && <test>).Values().Keys()`,
		`KeyBy(r => r.K).Join(<source>.KeyBy(r => r.ID)).Map((k, (r, o)) => Row{ID: r.ID, K: k, X: o.X, S: o.S, T: r.T})`,
		`KeyBy(r => r.ID).LeftOuterJoin(<source>.KeyBy(r => r.K)).Map((k, (r, o)) => Row{ID: k, K: o.Value.ID, X: r.X})`,
		`KeyBy(r => r.K).FullOuterJoin(<source>.KeyBy(r => r.ID)).Map((k, (r, o)) => Row{ID: r.Value.ID, K: k, B: o.OK})`,
		`Filter(r => <test>).KeyBy(r => r.ID).SubtractByKey(<source>.KeyBy(r => 2 * r.ID)).Values()`,
	}
	plannedActions = []string{
		`Count()`, `Collect()`, `Take(<12>)`, `Take(<12>)`, `Map(r => r.S).Take(7)`, `Map(r => r.X).Sum()`,
		`Map(r => KV(r.ID, r.T)).Glom().Collect()`, `Map(r => r.K).CountByValue()`, `TakeSample(false, 3, 1)`,
		`Aggregate(0, (n, r) => 31*n + r.O.Value, (a, b) => 7*a + b)`, `Filter(r => <test>).Map(r => r.Note).Collect()`,
		`TopBy(3, r => r.D)`, `TopBy(<9>, r => r.X)`, `TopBy(<9>, r => KV(r.K, r.ID))`, `SortBy(r => r.X).Take(<12>)`,
		`Filter(r => r.X < <20> && r.K != <7>).Filter(r => r.O.OK).Count()`, `Map(r => KV(r.D, r.S)).CountByValue()`,
		`Map(r => KV(r.O, r.X*float64(r.K))).Collect()`, `Filter(r => r.ID > <300> && r.O.OK).Map(r => r.K + 1).Collect()`,
		`Map(r => KV(r.K, r)).Join(<source>.KeyBy(r => r.ID)).Values().Map((r, o) => KV(o.S, r.O.Value - o.K)).Collect()`,
		`Map(r => r.X).Top(<4>)`, `Map(r => r.X).TakeOrdered(<4>)`, `Map(r => r.T).Top(<80>)`, `Map(r => r.S).TakeOrdered(2)`,
		`Filter(r => <test>).Map(r => r.D).Top(1)`, `Map(r => r.K).Top(<9>)`,
		`KeyBy(r => r.K).Join(<source>.KeyBy(r => r.ID)).Map((k, (r, o)) => KV(r.T.Year()*limit + o.K, len(o.S))).Collect()`,
		`FlatMap(r => strings.Split(r.S, "b")).Take(<40>)`, `Map(r => fmt.Sprintf("%s-%03d", r.S, r.ID)).Collect()`,
		`Map(r => { if r.B { return KV(MustDecimal("1.50"), hour(<9>, time.UTC)) }; return KV(DecimalOf(0, 3), noon) }).
			Collect()`,
		`SortBy(r => -r.X).Take(<12>)`, `TopBy(<9>, r => -r.X)`, `Map(r => -r.X).TakeOrdered(<4>)`, `Map(r => -r.X).Top(<4>)`,
		`SortBy(r => KV(-r.K, r.ID)).Take(<12>)`, `TopBy(<9>, r => r.X * float64(r.K))`, `Map(r => r.X).Stats()`,
		`Map(r => KV(KV(r.S, r.O), r.X)).SumByKey().Collect()`, `CountBy(r => r.T.Format("Jan 2 15")).Collect()`,
		`Filter(r => <test>).Map(r => KV([2]int{r.K % 2, len(r.S)}, r.X)).ReduceByKey((a, b) => a + b).Collect()`,
		`Filter(r => <test>).Map(r => KV(r.O, r.S)).Distinct().Collect()`,
		`KeyBy(r => r.T).Join(<source>.KeyBy(r => r.T)).Filter((t, (_, o)) => t.Hour() < <9> && o.T.Hour() > <9>).Count()`,
		`Filter(r => len(r.S) == <3>).Map(r => r.ID).Collect()`,
		`Filter(r => r.ID > <300>).Map(r => { seen.Add(1); return r.ID }).Take(<3>)`,
	}
	placeholder = regexp.MustCompile(`<(\d+|test|source)>`)
)

type plannedGenerator struct{ *rand.Rand }

func (g plannedGenerator) one(list []string) string {
	return placeholder.ReplaceAllStringFunc(list[g.IntN(len(list))], func(name string) string {
		switch name {
		case "<test>":
			return g.one(plannedTests)
		case "<source>":
			return g.one(plannedSources)
		}
		var n int
		_, _ = fmt.Sscanf(name, "<%d>", &n) // the pattern allows nothing else
		return fmt.Sprint(g.IntN(n))
	})
}

func (g plannedGenerator) program() string {
	text := g.one([]string{`attempt(func() {
limit, above, seen := <200>, bigger(<200>), sc.IntAccumulator("seen")
_, _ = limit, above
rows := <source>`})
	for range 1 + g.IntN(3) {
		text += ".\n" + g.one(plannedSteps)
	}
	for range 3 {
		text += fmt.Sprintf("\nfmt.Println(rows.%s)\nfmt.Println(seen.Value())\nlimit += 30", g.one(plannedActions))
	}
	return text + "\n})"
}

// A Take runs functions on more rows than it needs. An accumulator must not show that the reader skipped others.
func TestSkippedRowsDoNotChangeWhatATakeAccumulates(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeTables(t, rand.New(rand.NewPCG(1, 0)), dir)
	const program = `type Row struct{ ID int }
seen := sc.IntAccumulator("seen")
rows := sc.ParquetFile[Row]("plain.parquet").Filter(r => r.ID > 200).Map(r => { seen.Add(1); return r.ID })
fmt.Println(rows.First(), seen.Value())`
	plain := run(command(t, dir, "-c", "ferro.planner.enabled=false", "-e", program))
	if !strings.HasPrefix(plain.stdout, "201 ") {
		t.Fatalf("without the planner: %+v", plain)
	}
	run(command(t, dir, "-e", program)).expect(t, plain.stdout)
}
