package interp_test

import (
	"fmt"
	"strings"
	"testing"
)

// These tests are of groupings and joins whose shuffles have runs, and of groups that are only totalled.

// groupsPrelude saves rows whose keys repeat a lot, not at all, or only at first. The sums of X depend on their order.
const groupsPrelude = `
type Row struct {
	ID, Few, Some, Late int
	X, Zero             float64
	Mode, Note          string
}
type Stats struct { Key, N int; Mean, Top float64 }
sc.Range(0, 24000, 2).Map(i => {
	late := i % 5
	if i%12000 > 6000 { late = i }
	return Row{i, i * i % 3, i * 7 % 401, late, 1 / (float64(i%977) - 400.5), math.Copysign(0, -1), "abc"[i%3:], "n"}
}).SaveAsParquet(dir, "mode=overwrite")
rows := sc.ParquetFile[Row](dir)
inOrder := func(hash, n int) int { return 31*hash + n }
`

const hashOfIDs = `all => { h := 0; for _, r := range all { h = 31*h + r.ID }; return h }`

var groupings = []string{
	`rows.GroupBy(r => r.Few).MapValues(` + hashOfIDs + `)`,
	`rows.GroupBy(r => r.Late).MapValues(` + hashOfIDs + `).Filter((key, _) => key < 6100)`,
	`rows.GroupBy(r => r.Some).MapValues(all => len(all))`,
	`rows.GroupBy(r => r.Mode).MapValues(all => { s := 0.5; for _, r := range all { s += r.X * 3 }; return s })`,
	`rows.GroupBy(r => r.Late).MapValues(func(all []Row) (s float64) { for i := range all { s += all[i].X }; return }).
		Filter((key, _) => key < 6100)`,
	`rows.KeyBy(r => r.Some).Cogroup(rows.Map(r => KV(r.Few, r.ID))).MapValues((a, b) => a[len(a)-1].ID + len(b))`,
}

func TestTotalsOfGroupsAreWhatTheirLoopsWouldGive(t *testing.T) {
	skipIfShort(t, "it interprets many rows")
	var programs []string
	for _, grouping := range groupings {
		programs = append(programs, "fmt.Println("+grouping+".Collect())")
	}
	for _, body := range []string{
		`n, s, top := 0, 0.0, -1.0; for _, r := range all { n++; s += r.X; top = max(top, r.X) }
			return Stats{key, n, s / float64(len(all)), top}`,
		`n := 0; for _, r := range all { if r.Mode == "bc" && r.X > 0 { n += r.ID * math.MaxInt } }; return n`,
		`s := negativeZero; for _, r := range all { if r.ID%2 == 0 { s += r.Zero } }; return 1 / s`,
		`low := 1 << 62; for _, r := range all { if r.ID > 99 { low = min(low, r.ID) } }; return low - key`,
		`s := 0.0; if key > 0 { for _, r := range all { s += r.X } }; return s`,
		`if len(all) < 9000 { return 0 }; n := 0; for range all { n += 2 }; return n`,
		`top := -1.0; for _, r := range all { if x := r.X / r.Zero * float64(r.ID%2); x > top { top = x } }; return top`,
		`low := 9; for _, r := range all { if low > r.ID-r.Some { low = r.ID - r.Some } }; return low`,
		`top := 0.0; for _, r := range all { if r.Zero > top { top = r.Zero } }; return 1 / top`,
		`s := Stats{Key: key}; for _, r := range all { s.N++; s.Mean += r.X }; s.Mean /= float64(s.N); return s`,
		// No running total gives these.
		`s := 0.0; for _, r := range all { s += s/9 + r.X }; return s`,
		`s := 0.0; for _, r := range all { s -= r.X }; return s`,
		`n, m := 0, 0; for range all { n++; m += n }; return m`, `n := key; for range all { n++ }; return n`,
		`n := 0; for i, r := range all { n += i * r.ID }; return n`, `n := 0; for range all { n += key }; return n`,
		`n := 0; for _, r := range all { if r.ID > 50 { break }; n++ }; return n`,
		`n := 0; for _, r := range all { if r.ID > 50 { continue }; n++ }; return n`,
		`n := 0; for _, r := range all { if r.ID > 50 { n++ } else { n += 2 } }; return n`,
		`n := 0; for _, r := range all { if n < 9 { n += r.Few } }; return n`,
		`n := 0; for _, r := range all { if r.Some > n { n = r.ID } }; return n`,
		`n := 0; for _, r := range all { n = r.ID }; return n`, `n := 0; for range all[1:] { n++ }; return n`,
		`n := 0; for range 2 { for range all { n++ } }; return n`, `n := 0; for range all { n += len(all) }; return n`,
		`n, m := 0, 0; for range all { n++ }; for _, r := range all { m += r.Few * n }; return m`,
	} {
		programs = append(programs, "fmt.Println(rows.GroupBy(r => r.Few).Map((key, all) => { "+body+" }).Collect())")
	}
	programs = append(programs, `groups := rows.GroupBy(r => r.Few)
sums := groups.MapValues(all => { s := 0.0; for _, r := range all { s += r.X }; return s })
fmt.Println(sums.Join(groups.MapValues(all => len(all))).Collect())`)
	sameWithoutPlanner(t, groupsPrelude+"negativeZero := math.Copysign(0, -1)", programs)
}

func TestAJoinOfRunsKeepsItsOrder(t *testing.T) {
	skipIfShort(t, "it interprets many rows")
	var programs []string
	for _, job := range []string{
		`Join(rows.KeyBy(r => r.Few)).Map((_, (n, r)) => KV(n%2, r.X)).SumByKey().Collect()`,
		`Join(rows.KeyBy(r => r.Some)).Map((k, (n, r)) => k + n*r.ID).Aggregate(0, inOrder, inOrder)`,
		`Join(rows.KeyBy(r => r.Late)).Map((_, (_, r)) => r.ID).Aggregate(0, inOrder, inOrder)`,
		`Join(rows.KeyBy(r => r.Few)).Count()`,
		`Join(rows.KeyBy(r => r.Few)).Map((_, (n, r)) => KV(KV(n%2, r.Mode), r.X)).SumByKey().Collect()`,
		`LeftOuterJoin(rows.KeyBy(r => r.Few)).Map((_, (n, r)) => n + r.Value.ID).Aggregate(0, inOrder, inOrder)`,
		`FullOuterJoin(rows.KeyBy(r => r.Some)).Map((k, (_, r)) => k * r.Value.ID).Aggregate(0, inOrder, inOrder)`,
	} {
		programs = append(programs, "fmt.Println(sc.Range(0, 12).KeyBy(n => (12 - n) % 7)."+job+")")
	}
	sameWithoutPlanner(t, groupsPrelude, programs)
}

// Spilling changes the order of keys, but never that of a key's values.
func TestRunsSurviveASpill(t *testing.T) {
	skipIfShort(t, "it interprets many rows")
	program := fmt.Sprintf("dir := %q\n%s", t.TempDir()+"/rows", groupsPrelude)
	joined := `sc.Range(0, 300).KeyBy(n => n).Join(rows.KeyBy(r => r.Some)).MapValues((n, r) => n * r.ID).SumByKey()`
	for _, pairs := range append(groupings, joined) {
		program += "fmt.Println(" + pairs + ".SortByKey().Collect())\n"
	}
	want := newShell(t, "ferro.tier=interpreted", "ferro.planner.enabled=false").enter(program)
	sh := newShell(t, "ferro.tier=interpreted", "ferro.planner.joinFilterThreshold=0", "spark.driver.memory=5m",
		"spark.master=local[32]", "spark.default.parallelism=2")
	if got := sh.enter(program); got != want || strings.Contains(got, "error") {
		t.Errorf("with room:\n%.2000s\nwithout:\n%.2000s", want, got)
	}
}

func TestAGroupThatIsOnlyTotalledNeedNotFitInMemory(t *testing.T) {
	sh := newShell(t, "ferro.tier=interpreted", "spark.driver.memory=1m")
	sh.enter(fmt.Sprintf("dir := %q\n%s", t.TempDir()+"/rows", groupsPrelude))
	before := sh.interpretedTime()
	sh.expect(`fmt.Println(rows.GroupBy(r => r.Note).
		MapValues(all => { n := 0; for _, r := range all { n += r.ID }; return n + len(all) }).Collect())`,
		"[{n 288012000}]\n")
	if after := sh.interpretedTime(); after != before {
		t.Errorf("the job was interpreted for %v", after-before)
	}
}

// The left side has an effect, so no key filter comes before the shuffle, and the join itself sifts the runs.
// The map task meets more keys than it keeps.
func TestAJoinSiftsRunsOfManyKeys(t *testing.T) {
	skipIfShort(t, "it interprets many rows")
	sh := newShell(t, "ferro.tier=interpreted", "ferro.planner.joinFilterThreshold=0")
	sh.expect(fmt.Sprintf(`func() {
type Row struct { ID, Eighth int; Note string }
dir, seen := %q, sc.IntAccumulator("seen")
sc.Range(0, 400_000, 1).Map(i => Row{i, i / 8, ""}).SaveAsParquet(dir)
left := sc.Parallelize([]int{49_999, 3, -1, 3}, 1).KeyBy(n => { seen.Add(1); return n })
ids := left.Join(sc.ParquetFile[Row](dir).KeyBy(r => r.Eighth), 1).Map((_, (_, r)) => r.ID).Collect()
fmt.Println(len(ids), ids[6:10], ids[14:18])
}()`, t.TempDir()+"/rows"), "24 [399998 399999 24 25] [30 31 24 25]\n")
}

// The right side is large enough for the join to hold numbers in place of its strings. Its last ones never repeat.
func TestAJoinGivesBackTheStringsThatItHasCoded(t *testing.T) {
	skipIfShort(t, "it interprets many rows")
	sh := newShell(t, "ferro.tier=interpreted", "spark.driver.memory=4g")
	sh.expect(fmt.Sprintf(`func() {
type Row struct { ID, Key int; Tag Pair[string, Decimal]; Mode, Note string }
dir := %q
row := func(i int) Row {
	r := Row{i, i %% 3, KV([]string{"", "a"}[i%%2], DecimalOf(i%%9*10, 2)), "abcdefghij"[i%%7:], ""}
	if i >= 139_000 { r.Key, r.Mode = i, strconv.Itoa(i) }
	return r
}
sc.Range(0, 140_000, 1).Map(row).SaveAsParquet(dir)
left := sc.Range(0, 140_000, 1).Filter(n => n == 1 || n > 2).KeyBy(n => n)
rows := sc.ParquetFile[Row](dir).KeyBy(r => r.Key)
whole := left.Join(rows, 1).Values().Values().Collect()
firstWrong := slices.IndexFunc(whole, func(r Row) bool { return r != row(r.ID) })
fmt.Println(len(whole), firstWrong, whole[1], whole[len(whole)-1])
some := left.Join(rows, 1).Map((_, (_, r)) => KV(r.Tag, KV(r.Mode, r.ID))).Collect()
fmt.Println(len(some), some[1], some[len(some)-1])
}()`, t.TempDir()+"/rows"), "47333 -1 {4 1 { 0.40} efghij } {139999 139999 {a 0.40} 139999 }\n"+
		"47333 {{ 0.40} {efghij 4}} {{a 0.40} {139999 139999}}\n")
}

// The first job shuffles numbers that it has made of the rows. Later ones want the same numbers, others, or the rows.
func TestAJoinServesOtherJobsAfterComputingEarly(t *testing.T) {
	results := []string{
		`KV(l.At.Year() + r.ID, len(r.Mode) * scale)`, `KV(r.X*r.X*float64(r.ID), l.Mode)`, `l.At.Sub(r.At).Hours() + l.X`,
		`{ if r.Mode == "bc" && l.ID > 3 || l.At.Day() > r.ID { return "a" }; return "b" }`,
		`{ if pick(r.Mode < l.Mode, l.Mode == "c", r.At.After(start)) { return k }; return r.At.Hour() }`,
	}
	const prelude = `type Row struct { ID, Key int; X float64; Mode string; At time.Time }
start := time.Date(2000, 12, 20, 0, 0, 0, 0, time.UTC)
func pick(first, a, b bool) bool { if first { return a }; return b }
sc.Range(0, 60, 2).Map(i => Row{i, i % 9, float64(i) / 7, "abc"[i%3:], start.Add(time.Duration(i-9) * 9 * time.Hour)}).
	SaveAsParquet(dir, "mode=overwrite")
func keyed(from int) RDD[Pair[int, Row]] {
	return sc.ParquetFile[Row](dir).Filter(r => r.ID >= from).KeyBy(r => r.Key)
}`
	var programs []string
	for i, first := range results {
		program := "func() {\nscale, joined := 2, keyed(50).Join(keyed(0))\n_ = scale\n"
		for _, result := range []string{first, first, first, results[(i+1)%len(results)], "KV(l, r)"} {
			program += "fmt.Println(joined.Map((k, (l, r)) => " + result + ").Collect())\nscale *= scale / 2\n"
		}
		programs = append(programs, program+"}()", strings.ReplaceAll(program, "scale / 2", "3")+"}()")
	}
	sameWithoutPlanner(t, prelude, programs)
}

// The right side is large enough for the join to hold numbers for its strings. The tasks meet different strings first,
// and one of them later meets too many for runs.
func TestAJoinOfRunsKeepsItsStrings(t *testing.T) {
	skipIfShort(t, "it makes many rows")
	const prelude = `type Row struct { ID, K int; Early, Late string }
sc.Range(0, 600, 3).FlatMap(n => slices.Repeat([]int{n}, 1000)).ZipWithIndex().SaveAsParquet(dir+"-n", "mode=overwrite")
sc.ParquetFile[Pair[int, int]](dir + "-n").Map((n, i) => {
	late := strconv.Itoa(n / 100)
	if n > 570 { late = strconv.Itoa(i) }
	return Row{i, i * i % 11, []string{"x", "a long enough string", ""}[(n/150+i%2)%3], late}
}).SaveAsParquet(dir, "mode=overwrite")`
	sameWithoutPlanner(t, prelude, []string{`fmt.Println(sc.Range(0, 9).KeyBy(n => 9 - n).
		Join(sc.ParquetFile[Row](dir).KeyBy(r => r.K), 1).
		Map((_, (n, r)) => KV(KV(r.Early, r.Late[:1]), float64(n)/float64(r.ID+1))).SumByKey().Collect())`})
}
