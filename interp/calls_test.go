package interp_test

import (
	"fmt"
	"testing"
)

const callsPrelude = `
type Label string
type Row struct {
	ID    int
	X     float64
	Small int32
	Thin  float32
	S     string
	L     Label
	At    time.Time
	Day   Date
	Price Decimal
	Tip   Option[float64]
}
func later(a, b Row) Row { if b.At.After(a.At) { return b }; return a }
start, first := time.Date(2001, 2, 3, 4, 5, 6, 7, time.FixedZone("", 3600)), DateOf(2000, 5, 5)
half := MustDecimal("0.5")
sc.Range(0, 1500, 1).Map(i => {
	n := i * i % 997
	x := []float64{float64(n) - 500.5, math.NaN(), math.Inf(1), math.Copysign(0, -1), 0}[min(n%40, 4)*(i/1400)]
	at := start.Add(time.Duration(n) * 77 * time.Minute).UTC().Truncate(time.Second)
	return Row{i, x, int32(n) << 21, float32(n) / 3, strconv.Itoa(n), Label(strconv.Itoa(i % 70)),
		at, first.AddDays(n - 40), DecimalOf(n, 3), Option[float64]{1, n > 9}}
}).SaveAsParquet(dir, "mode=overwrite")
rows := sc.ParquetFile[Row](dir)`

func TestFormulasCallAndPickWhatTheirFunctionsWould(t *testing.T) {
	var programs []string
	for _, result := range []string{
		`math.Floor(r.X/7) + math.Abs(r.X)`, `math.Pow(r.X, 2) - math.Max(r.X, 0)`, `math.Log(r.X) * math.Sqrt(2)`,
		`int(r.Small) + len(r.S)*len(r.L)`, `float64(r.Thin) * float64(r.Small)`, `strings.Count(r.S, "1") + r.At.Hour()`,
		`start.Sub(r.At).Hours()`, `KV(r.At.Month(), r.At.Year()+r.ID)`, `r.Day.Sub(first) + r.Day.Sub(DateOf(2001, 1, 1))`,
		`int(r.Day.Weekday()) * r.ID`, `r.Price.Float64() + float64(r.Price.Cmp(half))`, `r.Tip.OrElse(-1) * r.X`,
		`strings.HasSuffix(r.S, "7") || math.IsNaN(r.X)`, `r.ID > 9 && !strings.Contains(r.S, string(r.L))`,
		`r.S < string(r.L) || r.Day.Year() != r.At.Year()`, `strings.HasPrefix(r.S, "") && r.X < 0`,
		`time.Date(r.At.Year(), r.At.Month(), r.ID, 0, 0, 0, 0, time.UTC)`, `DateOf(r.Day.Year(), r.Day.Month(), 0)`,
		`{ y, m, d := time.Unix(int64(r.ID-700)*4567890, 0).UTC().Date(); return y*10000 + int(m)*100 + d }`,
		`{ d := r.Day.AddDays(r.ID*60 - 45000); return [3]int{d.Year(), int(d.Month()), d.Day()} }`,
		`start.Add(time.Duration(r.ID) * time.Minute).Day()`,
		`r.At.AddDate(0, 0, r.ID*r.ID%60000-45000).Format("Jan 2006")`, `start.AddDate(0, 0, r.ID).Format("Mon 2")`,
		`r.At.Format([]string{"2", "15:04", "1/2"}[r.ID%3])`, `r.At.Format(time.Kitchen)`,
		`time.Unix(int64(r.ID), 0).UTC().Minute()`,
		`DateAt(start.Add(time.Duration(r.ID-700) * time.Hour).AddDate(0, -373, 0))`,
		`{ n, err := strconv.Atoi(r.S[1:]); if err != nil { return -1 }; return n }`,
	} {
		programs = append(programs, "fmt.Println(rows.Map(r => "+result+").Collect())")
	}
	for _, reducer := range []string{
		`later`, `(a, b) => { if a.X > b.X { return a }; return b }`, `(_, b) => b`, `(a, _) => a`,
		`(a, b) => { if a.ID < b.ID && b.ID%5 > 0 { return b } else { return a } }`,
		`(a, b) => { if a.S != b.S { if a.S < b.S { return b }; return a }; if a.Day.Before(b.Day) { return a }; return b }`,
		`(a, b) => { if a.Price.Cmp(b.Price) >= 0 || a.L == "7" { return a }; return b }`,
		`(a, b) => { if b.X > a.X { a = b }; return a }`, `(a, b) => { if b.S < a.S { a.S, a.At = b.S, b.At }; return a }`,
		`(a, b) => { if b.X < a.X { a.X = b.X }; if b.Day.After(a.Day) { a.Day = b.Day }; a.ID += b.ID; return a }`,
		`(a, b) => { if a.At.After(b.At) { a.At = b.At }; if b.Day.Before(a.Day) { a.Day = b.Day }; return a }`,
		`(a, b) => { if a.At.Before(b.At) { a.At = b.At }; return a }`,
		`(a, b) => { if b.Tip.OK { a.ID++ } else { a.ID += 5; a.X += b.X }; return a }`,
		`(a, b) => { a.ID = a.ID*31 + b.ID; a.Tip = b.Tip; a.X = b.X + a.X; return a }`,
	} {
		programs = append(programs, "fmt.Println(rows.KeyBy(r => r.ID%7).ReduceByKey("+reducer+").Collect())",
			"fmt.Println(rows.Reduce("+reducer+"))")
	}
	for _, test := range []string{"r.At.Before(t)", "t.Before(r.At)", "r.ID == 9"} {
		programs = append(programs, `fmt.Println(rows.KeyBy(r => r.ID%7).AggregateByKey(time.Time{},
			(t, r) => { if t.IsZero() || `+test+` { t = r.At }; return t }, (a, _) => a).Collect())`)
	}
	programs = append(programs, "fmt.Println(rows.Map(r => KV(r.ID%40, r.X)).ReduceByKey(math.Max).Collect())")
	sameWithoutPlanner(t, callsPrelude, programs)
	expectFormulas(t, callsPrelude, programs)
}

// enterWithDir enters a prelude that saves its rows in dir.
func (sh *shell) enterWithDir(prelude string) {
	sh.enter(fmt.Sprintf("dir := %q\n%s", sh.t.TempDir()+"/rows", prelude))
}

// expectFormulas fails if the interpreter runs a function of one of the programs' jobs.
func expectFormulas(t *testing.T, prelude string, programs []string) {
	t.Helper()
	sh := newShell(t, "ferro.tier=interpreted")
	sh.enterWithDir(prelude)
	for _, program := range programs {
		before := sh.interpretedTime()
		if sh.enter(program); sh.interpretedTime() != before {
			t.Errorf("%s was interpreted", program)
		}
	}
}
