package interp_test

import (
	"strings"
	"testing"
)

// These tests are of the formulas that cut and make strings, look in captured tables, or may panic.

const tablesPrelude = callsPrelude + `
type Nation struct { Name string; Rate float64; IsNear bool; Since Date }
nations := map[int]Nation{3: {"Peru", 0.5, true, first}, 4: {Name: "Chad"}}
codes, none := map[Label]int32{"7": -7, "12": 1}, map[int]Nation{}
names, weights := []string{"a b", "", "c/d/e"}, [4]float64{3, 1, 4, 1}
rates, three := sc.Broadcast(map[string]float64{"1": 2.5, "16": -1}), 3
rows.Map(r => KV(r.ID, strings.Split(r.S, "")[1:])).SaveAsParquet(dir+"-tags", "mode=overwrite")
tagged := sc.ParquetFile[Pair[int, []string]](dir + "-tags")
func head(s string, n int) string { if len(s) < n { return s }; return s[:n] }`

func TestFormulasOfTextAndTablesGiveWhatTheirFunctionsWould(t *testing.T) {
	var programs []string
	for _, body := range []string{
		`KV(r.S[len(r.S)-1:], r.S[:1])`, `head(r.S, 2) + "/" + string(r.L)`, `len(r.S) > 1 && r.S[1] == '0'`,
		`len(r.S) < 3 || r.S[2]-'0' > 4`, `KV(r.S[0]+250, string(r.S[0]))`, `strings.Split(r.S+"1x", "1")[1]`,
		`len(strings.Split(r.S, "")) + len(strings.Fields(names[r.ID%3]))`, `[2]string{min(r.S, "5"), r.S}`,
		`{ words := strings.Fields(names[r.ID%3]); if len(words) > 1 { return words[1] }; return "-" }`,
		`{ a, b, ok := strings.Cut(r.S, "2"); n, _ := strconv.Atoi(b); return KV(KV(a, n), ok) }`,
		`{ size := "small"; if r.X > 0 { size = "large" }; size += r.S; return size }`,
		`{ r.S = strings.ToUpper(strings.TrimLeft(r.S, "1") + "x")[:1]; return KV(r.S, r.X > 1) }`,
		`{ isOdd := false; if r.ID&1 == 1 { isOdd = r.Tip.OK }; return Some(isOdd) }`,
		`fmt.Sprintf("%d-%02d %5s%% %.1f.", r.At.Year(), r.At.Month(), r.S, r.X)`,
		`{ year, week := r.At.ISOWeek(); return year*100 + week }`, `r.At.Truncate(time.Hour).Add(time.Minute)`,
		`KV(r.Day.AddDays(-int(r.Day.Weekday())), DateAt(r.At).Format("Jan 2"))`,
		`{ if r.ID%2 == 0 { return start }; return r.At }`, `{ if r.ID > 7 { return half }; return r.Price }`,
		`r.ID/three + 1000%(r.ID+1)`, `{ if n := r.ID % 5; n != 0 { return 100 / n }; return -1 }`,
		`r.Small*3 + 7`, `{ if r.ID%2 == 0 { return r.Small / 5 }; return -3 }`, `r.ID>>2 ^ r.ID<<60`,
		`KV(nations[r.ID%5].Name, nations[r.ID%5].Rate*r.X)`, `nations[r.ID].IsNear || none[r.ID].IsNear`,
		`{ code, ok := codes[r.L]; if !ok { return 0 }; return int(code) }`, `weights[r.ID%4] * weights[2]`,
		`{ for i, limit := range weights { if r.X < limit*50 { return i } }; return len(weights) }`,
		`{ n := 0; for _, c := range []string{"1", "7"} { n += strings.Count(r.S, c) }; return n }`,
		`{ for i := range three { if r.S[i] == '9' || len(r.S) == i+1 { return i } }; return -1 }`,
		`{ if r.X > 0 { return KV(r.S, r.Small) }; return KV(string(r.L), r.Small) }`, `max(r.X, 0, float64(r.ID))`,
		`uint32(r.ID) * 2654435761 >> 28`, `KV(int8(r.ID)/3&-4, uint16(r.Small>>9) < 7)`, `r.At.AddDate(1, r.ID, -40)`,
		`strings.Fields(names[r.ID%3])`, `strings.Split(r.S, "1")`,
		`rates.Value()[r.S] * r.X`, `slices.Contains([]string{"1", "16", "1"}, head(r.S, 2))`,
	} {
		programs = append(programs, "fmt.Println(rows.Map(r => "+body+").Collect())")
	}
	programs = append(programs, `fmt.Println(rows.Filter(r => r.S[:1] == "7").Map(r => r.ID).Collect())`,
		`fmt.Println(rows.Map(r => KV(r.ID%9, KV(r.S, 1))).
			ReduceByKey((a, b) => KV(max(a.Key, b.Key), a.Value+b.Value)).Collect())`,
		`fmt.Println(tagged.Map((_, tags) => KV(len(tags), slices.Contains(tags, "1"))).Collect())`,
		`fmt.Println(tagged.Filter((_, tags) => len(tags) > 1 && tags[1] < "5").
			Values().Map(t => strings.Join(t, "+")).Collect())`,
		`fmt.Println(tagged.Cogroup(rows.KeyBy(r => r.ID/2)).Filter((_, (a, b)) => len(a) < len(b)).Count())`,
		`fmt.Println(tagged.FlatMap((_, tags) => tags).Collect(), tagged.FlatMapValues(tags => tags).Take(70))`,
		`fmt.Println(rows.FlatMap(r => strings.Split(r.S, "")).Collect())`,
		`fmt.Println(rows.Map(r => KV(r.L, r.X)).GroupByKey().MapValues(xs => slices.Max(xs) - slices.Min(xs)).Collect())`,
		`fmt.Println(rows.GroupBy(r => r.L).
			Map((_, g) => { n := 0; for _, r := range g { n += r.ID }; return n / len(g) }).Collect())`,
		`fmt.Println(rows.Aggregate(0, (n, r) => n + 5000/(r.ID+1), (a, b) => a + b))`)
	sameWithoutPlanner(t, tablesPrelude, programs)
	expectFormulas(t, tablesPrelude, programs)
}

func TestWhatLooksLikeSuchAFormulaButIsNone(t *testing.T) {
	var programs []string
	for _, body := range []string{
		`none[r.ID].Since`, `fmt.Sprintf("%v %s", r.At.Month(), r.Day.Weekday())`, `fmt.Sprintf("%d %d", r.ID)`,
		`fmt.Sprintf("%s", r.ID)`, `{ words := strings.Split(r.S, ""); slices.Reverse(words); return words[0] }`,
		`{ own := []int{1, 2}; own[0] = r.ID; return own[0] }`, `{ slices.Reverse(names); return names[0] }`,
		`{ rates.Value()["1"]++; return rates.Value()["1"] }`,
	} {
		programs = append(programs, "fmt.Println(rows.Map(r => "+body+").Collect())")
	}
	programs = append(programs,
		`fmt.Println(rows.Reduce((a, b) => { a.ID++; if b.X > float64(a.ID) { a.S = b.S }; return a }))`,
		`fmt.Println(rows.Map(r => { codes["7"]++; return r }).Map(r => codes[r.L] > 0).Collect())`,
		`fmt.Println(rows.Map(r => { rates.Value()["4"] = 1; return r }).Map(r => rates.Value()[r.S]).Collect())`)
	sameWithoutPlanner(t, tablesPrelude, programs)
}

func TestAFormulaLeavesEachPanicToItsFunction(t *testing.T) {
	sh := newShell(t, "ferro.tier=interpreted")
	sh.enterWithDir(tablesPrelude)
	for program, cause := range map[string]string{
		`Map(r => r.S[:1+r.ID/1499*9])`:                                            "out of range",
		`Map(r => { unused := r.S[2:]; _ = unused; return r.ID })`:                 "out of range",
		`Map(r => { second := r.S[1]; if r.ID < 0 { return second }; return 0 })`:  "out of range",
		`Map(r => { for i := range 4 { _ = r.S[:i] }; return 1 })`:                 "out of range",
		`Map(r => { if r.ID < 9 { if r.ID > 99 { return 0 } }; return 1 / r.ID })`: "divide by zero",
		`Map(r => { switch { case r.ID > 0: return 0 }; return 1 / r.ID })`:        "divide by zero",
		`Filter(r => r.ID != 1200 || names[r.ID] == "")`:                           "out of range",
		`Filter(r => weights[r.ID%4-r.ID/1400] > 0)`:                               "out of range",
		`Filter(r => strings.Fields(names[r.ID%3])[0] == "" && r.ID > 9999)`:       "out of range",
		`Map(r => KV(r.ID, 1)).GroupByKey().MapValues(g => 1 / (len(g) - 1))`:      "divide by zero",
		`Map(r => strings.Fields(r.S[1:])).Map(f => 9 / len(f))`:                   "divide by zero",
		`Map(r => KV(1, r.ID-1300)).FoldByKey(0, (n, id) => n + 1%id)`:             "divide by zero",
		`Map(r => KV(1, r.ID)).FoldByKey(0, (n, id) => n + id/n)`:                  "divide by zero",
	} {
		if output := sh.enter("rows." + program + ".Collect()"); !strings.Contains(output, cause) {
			t.Errorf("%s gave:\n%.500s", program, output)
		}
	}
}
