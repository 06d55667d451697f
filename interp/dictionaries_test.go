package interp_test

import (
	"fmt"
	"testing"
)

// These tests are of the work that is done once for each entry of a Parquet dictionary, or inside the reader.

// dictionariesPrelude saves files whose dictionaries list the same values in other orders. In the third, Word has too
// many values for one.
const dictionariesPrelude = `
type Row struct {
	ID, K int
	X     float64
	Word  string
	At    time.Time
	Size  Option[int]
	Inner struct{ A, B int }
}
east, dawn := time.FixedZone("east", 9*3600), time.Unix(5*3600, 0)
sc.Range(0, 4*9000, 4).Map(i => {
	n := i * (i/9000 + 3) % 1013
	r := Row{ID: i, K: n % 11, X: float64(n) / 7, Word: fmt.Sprint("w", n%37), At: time.Unix(int64(n%50)*7000, 0)}
	if i/9000 == 2 { r.Word = fmt.Sprint("w", i) }
	if n%3 > 0 { r.Size = Some(n % 5) }
	r.Inner.A = n % 4
	return r
}).SaveAsParquet(dir, "mode=overwrite")
func rows() RDD[Row] { return sc.ParquetFile[Row](dir) }
anchored, posix := regexp.MustCompile("^w1.$"), regexp.MustCompilePOSIX("^b$")
var missing *regexp.Regexp
`

func TestRowsThatShareIndexesShareOnlyWhatTheyWouldHaveAnyway(t *testing.T) {
	var programs []string
	filters := []string{"", ".Filter(r => r.K != 3)", ".Filter(r => r.ID%100 == 1)", ".Filter(r => r.Inner.A > 1)"}
	for _, filter := range filters {
		for _, job := range []string{
			`Map(r => KV(r.Word, r.X)).SumByKey()`, `Map(r => KV(KV(r.Size, r.Word), r.X)).ReduceByKey((a, b) => a + b)`,
			`Map(r => [2]int{r.K % 2, len(r.Word)}).Distinct()`, `CountBy(r => KV(r.At.In(east).Format("2 15"), r.Inner))`,
			`Map(r => KV(strings.ToUpper(r.Word), r.ID))`, `Summarize(r => struct{At: r.At, K: r.K, N: agg.Count()})`,
			`KeyBy(r => r.Word).MapValues(r => r.K).Map((w, k) => KV(w[:2], k)).SumByKey()`,
		} {
			programs = append(programs, fmt.Sprintf("fmt.Println(rows()%s.%s.Collect())", filter, job))
		}
	}
	sameWithoutPlanner(t, dictionariesPrelude, programs)
}

func TestAReaderPassesTheRowsThatAFilterWould(t *testing.T) {
	var programs []string
	for _, test := range []string{
		`strings.HasSuffix(r.Word, "7")`, `anchored.MatchString(r.Word) && r.K > 3`, `posix.MatchString(r.Word + "\nb")`,
		`r.At.Hour() < 9 && !r.At.Before(dawn)`, `r.Size.OrElse(9) > r.K`, `r.K == 0 || r.Size.OK && r.ID%r.K == 0`,
		`r.Inner.A*3 == r.K`, `r.ID%9000 == 8999`,
	} {
		for _, job := range []string{
			`rows().Filter(r => %s).Map(r => KV(r.ID, r.Word))`,
			`rows().Map(r => { r.K += r.Inner.A; return r }).Filter(r => %s).Map(r => r.K)`,
			`rows().Filter(r => r.ID < 11).KeyBy(r => r.ID).Join(rows().KeyBy(r => r.K)).Filter((_, (_, r)) => %s).Keys()`,
		} {
			programs = append(programs, "fmt.Println("+fmt.Sprintf(job, test)+".Collect())")
		}
	}
	programs = append(programs,
		`fmt.Println(Try(func() { rows().Filter(r => missing.MatchString(r.Word)).Count() }) != nil)`,
		// A join gives its key in UTC, so a test of that says nothing of the time that it came from.
		`func() {
			path := dir + ".csv"
			os.WriteFile(path, []byte("At,ID\n2020-01-01T10:00:00+09:00,1\n2020-01-01T02:00:00+09:00,2\n"), 0o600)
			local := func() RDD[Pair[time.Time, int]] {
				return sc.CSVFile[struct{ At time.Time; ID int }](path).Map(r => KV(r.At, r.ID))
			}
			fmt.Println(local().Join(local()).Filter((at, _) => at.Hour() < 5).Collect())
		}()`)
	sameWithoutPlanner(t, dictionariesPrelude, programs)
}

func TestATopByAComputedKeyHasTheRowsOfASort(t *testing.T) {
	const prelude = `
type Row struct { ID, N int; X float64; A, B, C, D string }
sc.Range(0, 900, 3).Map(i => {
	r := Row{ID: i, N: i * 37 % 101, X: float64(i*53%97) - 3, A: fmt.Sprint(i)}
	switch i {
	case 400: r.N = math.MinInt
	case 500: r.X = math.NaN()
	}
	return r
}).SaveAsParquet(dir, "mode=overwrite")
rows := sc.ParquetFile[Row](dir)`
	var programs []string
	keys := []string{"-r.X", "-r.N", "r.N", "-r.ID", "r.X * float64(r.N)", "KV(-r.X, -r.ID)", "-math.Abs(r.X)", "r.N / 50"}
	for _, key := range keys {
		for _, job := range []string{"rows.SortBy(r => %s).Take(12)", "rows.Filter(r => r.ID != 500).TopBy(12, r => %s)"} {
			programs = append(programs, "fmt.Println("+fmt.Sprintf(job, key)+")")
		}
	}
	sameWithoutPlanner(t, prelude, append(programs, "fmt.Println(rows.Map(r => -r.X).TakeOrdered(20))"))
}

func TestTestsAndRankingsReachIntoArrays(t *testing.T) {
	const prelude = `
type Row struct { ID int; P [2]float64; Tag [4]byte; Q [2]struct{ A int }; A, B, C string }
sc.Range(0, 100, 2).Map(i => Row{ID: i, P: [2]float64{1, float64(i)}, Tag: [4]byte{2: byte(i)}}).
	Map(r => { r.Q[1].A = r.ID * 7 % 100; return r }).SaveAsParquet(dir, "mode=overwrite")
rows := sc.ParquetFile[Row](dir)`
	var programs []string
	for _, job := range []string{
		`Filter(r => r.P[1] > 90).Count()`, `Filter(r => r.Tag[2] == 9).Map(r => r.ID).Collect()`,
		`Filter(r => r.Q[1].A%9 == 1 && r.P[0] < r.P[1]).Collect()`, `TopBy(2, r => r.P[1])`, `Map(r => r.Q[1].A).Max()`,
		`Map(r => r.Tag[2]).Max()`, `SortBy(r => -r.P[1]).Take(2)`, `Map(r => r.P).Filter(p => !math.IsNaN(p[1])).Count()`,
		`KeyBy(r => r.ID).Join(sc.Range(0, 50).KeyBy(n => n)).Filter((_, (r, _)) => r.Q[1].A%2 == 0).Keys().Collect()`,
	} {
		programs = append(programs, "fmt.Println(rows."+job+")")
	}
	sameWithoutPlanner(t, prelude, programs)
}
