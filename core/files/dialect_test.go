package files

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/scalar"
)

type stock struct {
	Item  string
	Qty   Option[int]
	Price float64
	Day   scalar.Date
}

var stocks = []stock{
	{`bolt "M4", zinc`, some(1200), 1234.5, scalar.DateOf(march4)},
	{"nut", Option[int]{}, 0.25, scalar.DateOf(march4.AddDate(0, 0, 21))},
}

const (
	stockHeader = "item,qty,price,day\n"
	stockRows   = `"bolt ""M4"", zinc",1200,1234.5,2026-03-04` + "\nnut,,0.25,2026-03-25\n"
)

// stockSpellings are the same table as people save it.
var stockSpellings = map[string]string{
	"clean": stockHeader + stockRows,
	"sep line": "sep=|\nitem|qty|price|day\n" + `bolt "M4", zinc|1200|1234.5|2026-03-04` +
		"\nnut||0.25|2026-03-25",
	"title":               "Stock report\n" + stockHeader + stockRows,
	"padded title":        "Stock,,,\nExported,2026-04-01,,\n,,,\n" + stockHeader + stockRows,
	"group names":         "What,,Sale,\n" + stockHeader + stockRows,
	"full rows and a gap": "a,b,c,d\n\n" + stockHeader + stockRows,
	"comments":            "# made by x, y\n# and z\n" + stockHeader + stockRows,
	"many comments":       strings.Repeat("# a, b, c, d\n", 150) + "#\n" + stockHeader + stockRows,
	"code fence":          "```csv\n" + stockHeader + stockRows + "```\n",
	"trailing on header":  "item,qty,price,day,\n" + stockRows,
	"trailing on rows":    stockHeader + strings.ReplaceAll(stockRows, "\n", ",\r\n"),
	"trailing on both":    strings.ReplaceAll(stockHeader+stockRows, "\n", ",\n"),
	"backslashes":         stockHeader + strings.ReplaceAll(stockRows, `""`, `\"`),
	"NA":                  stockHeader + strings.Replace(stockRows, "nut,,", "nut,#N/A,", 1),
	"all quoted": `"item","qty","price","day"` + "\n" + `"bolt ""M4"", zinc","1200","1234.5","2026-03-04"` + "\n" +
		`"nut","","0.25","2026-03-25"`,
	"dollars":  stockHeader + strings.NewReplacer("1234.5", `"$1,234.50"`, "0.25", "$0.25").Replace(stockRows),
	"euros":    "item;qty;price;day\n" + `bolt "M4", zinc;1200;1.234,50 €;04.03.2026` + "\nnut;;0,25 €;25.03.2026",
	"American": stockHeader + `"bolt ""M4"", zinc","1,200","1,234.50",3/4/26` + "\nnut,NULL,0.25,3/25/26",
	"German":   "item;qty;price;day\n" + `bolt "M4", zinc;1.200;1.234,50;04.03.2026` + "\nnut;NA;0,25;25.03.2026",
	"French": "item\tqty\tprice\tday\n" + `bolt "M4", zinc` + "\t1\u202f200\t1\u00a0234,5\t04/03/2026\n" +
		"nut\t\t0,25\t25/03/2026",
	"Excel's dates": stockHeader +
		strings.NewReplacer("2026-03-04", "4-Mar-26", "2026-03-25", "25-Mar-26").Replace(stockRows),
}

func TestEverySpellingGivesTheCleanRows(t *testing.T) {
	for name, text := range stockSpellings {
		t.Run(name, func(t *testing.T) {
			in := input[stock](CSV, file(t, "stock.csv", text))
			for _, in.MinPartitions = range []int{0, 3, len(text)} {
				got, err := collect[stock](local, in)
				must(t, err)
				equal(t, got, stocks)
			}
			t.Chdir(parentOf(in.Path))
			got, err := local.Infer(t.Context(), "stock.csv")
			must(t, err)
			var types []string
			for _, line := range strings.Split(got.Declaration, "\n")[1:] {
				types = append(types, strings.Fields(line)[:min(2, len(strings.Fields(line)))]...)
			}
			equal(t, strings.Join(types, " "), "Item string Qty Option[int] Price float64 Day Date }")
		})
	}
}

func TestARowFarDownSettlesItsColumn(t *testing.T) {
	type row struct {
		Day time.Time
		N   float64
	}
	for format, text := range map[Format]string{
		CSV:  "day;n\n" + strings.Repeat("04/03/2026;1.200\n", 20_000) + "25/03/2026;0,5\n",
		JSON: strings.Repeat(`{"day": "04/03/2026", "n": 1200}`+"\n", 20_000) + `{"day": "25/03/2026", "n": 0.5}`,
	} {
		in := input[row](format, file(t, "in", text))
		for _, in.MinPartitions = range []int{1, 5} {
			got, err := collect[row](local, in)
			must(t, err)
			equal(t, []any{len(got), got[0], got[19_999]}, []any{20_001, row{march4, 1200}, row{march4, 1200}})
		}
	}
}

func TestAColumnThatStartsEmptyIsSettledLater(t *testing.T) {
	type row struct {
		Day Option[time.Time]
		N   float64
	}
	got, err := read[row](CSV, file(t, "in", "day;n\n"+strings.Repeat(";1\n", 500)+"04/03/2026;1.200\n25/03/2026;0,5"))
	must(t, err)
	equal(t, got[500], row{some(march4), 1200})
}

func TestNegativeNumbersOfAccountsAreRead(t *testing.T) {
	type row struct {
		N         int
		X, Amount float64
	}
	wantRead(t, []row{{-4, -1234.5, -5}, {-1200, -0.5, -2.5}, {3, 1, -1}}, CSV,
		file(t, "in", "n;x;amount\n(4);(1.234,5);(€5)\n1.200-;0,5-;€ (2,50)\n3;1;1- €"))
	for _, cell := range []string{"(-4)", "-4-", "()", "-", "(4", "(4)-"} {
		wantError(t, errorOf(read[row](CSV, file(t, "in", "n,x,amount\n"+cell+",1,1"))), "is not a number")
	}
}

func TestADecimalCommaBelowTheFirstRowsIsFound(t *testing.T) {
	type row struct{ A, N float64 }
	for sep, last := range map[string]string{",": `"0,5"`, "\t": "0,5", "|": "1.200.000"} {
		text := "a" + sep + "n\n" + strings.Repeat("1"+sep+"1.200\n", 500) + "1" + sep + last
		got, err := read[row](CSV, file(t, "in", text))
		must(t, err)
		equal(t, got[0], row{1, 1200})
	}
}

// Each file is an error, even with DROPMALFORMED, that names an option with which it is read.
func TestAmbiguityAndContradictionAreErrors(t *testing.T) {
	type row struct {
		Day time.Time
		N   float64
	}
	for _, c := range []struct{ text, cause, option string }{
		{"day,n\n04/03/2026,1\n05/03/2026,1", "no other row tells", "dateFormat=dd/MM/yyyy"},
		{"day,n\n25/03/2026,1\n03/25/2026,1", "another order", "dateFormat=dd/MM/yyyy"},
		{"day;n\n2026-03-04;1.200\n2026-03-04;950", "no other row tells", "decimal=,"},
		{"day,n\n2026-03-04,\"1,200\"", "no other row tells", "decimal=."},
		{"day;n\n2026-03-04;1,5\n2026-03-04;2,5\n2026-03-04;3.5", "decimal point", "decimal=,"},
		{"day,n\n2026-01-05 10:00 EST,1", "abbreviation", "timeZone=America/New_York"},
	} {
		path := file(t, "in.csv", c.text)
		key, _, _ := strings.Cut(c.option, "=")
		wantError(t, errorOf(read[row](CSV, path, "mode=DROPMALFORMED")), c.cause, key+"=")
		must(t, errorOf(read[row](CSV, path, "mode=DROPMALFORMED", c.option)))
	}
}

func TestAShiftedRowIsNotTakenForATrailingSeparator(t *testing.T) {
	type row struct{ A, B, C string }
	wantError(t, errorOf(read[row](CSV, file(t, "in.csv", "a,b,c\n1,x,\n2,y,\n3,Nord, Inc,\n"))), "in.csv:4", "in quotes")
	wantError(t, errorOf(read[row](CSV, file(t, "in.csv", "a,b,c\n1,x,y,\n2,x,y,\n3,Nord, Inc,y\n"))), "in.csv:4")
	wantError(t, errorOf(read[row](CSV, file(t, "in.csv", "a,b,c\n1,x,y,\n2,x,y,\n3,y,\n"))), "in.csv:4")
	wantRead(t, []row{{"1", "x", "y"}, {"2", "x", "y"}, {"3", "x", "y"}}, CSV,
		file(t, "in.csv", "a,b,c\n1,x,y\n2,x,y,\n3,x,y,\n"))
}

func TestShortRowsCanBePadded(t *testing.T) {
	type row struct {
		A int
		B Option[int]
		C string
	}
	wantRead(t, []row{{1, some(2), "c"}, {3, some(4), ""}, {A: 5}}, CSV,
		file(t, "in", "a,b,c\n1,2,c\n3,4\n5"), "nullPadding=true")
	wantError(t, errorOf(read[row](CSV, file(t, "in", "a,b,c\nx,1,2,c\ny,3,4,d"))), "row names")
}

func TestARecordHasAtMostAMillionCells(t *testing.T) {
	path := file(t, "in", "a"+strings.Repeat(",", 1_000_000))
	wantError(t, errorOf(read[[]string](CSV, path, "header=false")), "more than 1000000 cells")
}

func TestHintsNameOnlyTheLikelyCause(t *testing.T) {
	for text, want := range map[string]string{
		"item,qty,prise,day\n":                          `if Price is "prise"`,
		"item,qty,cost,day\n":                           "name the field as its column",
		"item;qty;cost;day\na;1;2;2026-03-04":           `split at ";" it has no column for Price`,
		stockRows:                                       "header=false",
		`{"item": "a"}`:                                 "JSONFile",
		stockHeader + "a,1,2\n":                         "nullPadding=true",
		stockHeader + "Source: us\n":                    "1 cell but the header has 4\n",
		stockHeader + "a,1,NA,2026-03-04\n":             "make the field an Option",
		stockHeader + "a,-,1,2026-03-04\n":              `give "nullValue=-"` + "\n",
		stockHeader + stockRows + "Total,1200,1234.75,": "seems to hold totals",
		stockHeader + ",pcs,$,\n" + stockRows:           "the columns' units",
		stockHeader + "a,12 kg,1,2026-03-04":            `if "kg" is its unit`,
		stockHeader + "a,1,$1,2026-03-04\nb,1,$2,2026-03-04\nc,1,£3,2026-03-04": "it is in £",
		stockHeader + "a,1,1,46085\n":                                           "serial number",
		stockHeader + stockRows + stockHeader:                                   "repeats the header",
		stockHeader + "a,1,1,2026-03-04 10:00":                                  "time of day",
		stockHeader + `"a" b,1,1,2026-03-04`:                                    `"quote="`,
		stockHeader + "a,1_000,1,2026-03-04\n":                                  "is not a number\n",
		stockHeader + "a,1,0x1p4,2026-03-04 \n":                                 "is not a number\n",
	} {
		_, err := read[stock](CSV, file(t, "in.csv", text))
		wantError(t, err, want)
		equal(t, strings.Contains(err.Error(), "skipRows"), false)
	}
}

func TestAHeaderlessFileUnderAFolderIsNotShifted(t *testing.T) {
	type row struct{ ID, N int }
	under := func(text string) string { return tree(t, "id=7/a.csv", text) }
	wantRead(t, []row{{7, 2}}, CSV, under("2\n"), "header=false")
	wantRead(t, []row{{7, 2}}, CSV, under("7,2\n"), "header=false")
	wantError(t, errorOf(read[row](CSV, under("1,2\n"), "header=false")), "a.csv:1", "a folder also names ID")
	wantError(t, errorOf(read[row](CSV, under("2\n1,2\n"), "header=false")), "a.csv:2", "2 cells")
}

func TestAnEmptyFileThatGrowsIsRead(t *testing.T) {
	for format, text := range map[Format]string{Text: "b\n", CSV: "value\nb\n", JSON: `"b"`} {
		dir := tree(t, "1", "", "2", strings.Replace(text, "b", "c", 1))
		in := input[string](format, dir)
		in.MinPartitions = 1
		splits, err := local.Plan(t.Context(), in, 1)
		must(t, err)
		equal(t, len(splits), 1)
		must(t, os.WriteFile(dir+"/1", []byte(text), 0o666))
		got, _, err := readSplit[string](local, in, splits[0])
		must(t, err)
		equal(t, got, []string{"b", "c"})
	}
}

func TestFormulasAreGuardedReversibly(t *testing.T) {
	cells := []string{
		"=1+1", "+SUM(A1)", "-2+cmd|x", "@f(1)", "\t=1", "'=1", "''@f(1)", "-5 degrees", "+1 (555) 0100", "'a", "@b",
	}
	dir := t.TempDir() + "/out"
	must(t, save(local, CSV, dir, [][]string{cells}))
	equal(t, snapshot(t, dir)["part-00000.csv"],
		"value\n'=1+1\n'+SUM(A1)\n'-2+cmd|x\n'@f(1)\n'\t=1\n''=1\n'''@f(1)\n-5 degrees\n+1 (555) 0100\n'a\n@b\n")
	wantRead(t, cells, CSV, dir)
	for _, option := range []string{"escapeFormulas=true", "escapeFormulas=false"} {
		must(t, save(local, CSV, dir, [][]string{cells}, option, "mode=overwrite"))
		wantRead(t, cells, CSV, dir, option)
	}
	equal(t, strings.HasPrefix(snapshot(t, dir)["part-00000.csv"], "value\n=1+1\n"), true)
}

func TestDatesAndDecimalsAreColumns(t *testing.T) {
	type row struct {
		Price scalar.Decimal
		Due   Option[scalar.Date]
		Day   scalar.Date
		Rate  scalar.Decimal
	}
	rows := []row{
		{scalar.FromInt64(-1990, 2), some(scalar.Date{Days: -1}), scalar.DateOf(march4), scalar.FromInt64(1200, 3)},
	}
	for _, c := range []struct {
		format     Format
		name, want string
		options    []string
	}{
		{CSV, "part-00000.csv", "Price,Due\n-19.90,1969-12-31\n", []string{"timestampFormat=HH:mm"}},
		{CSV, "part-00000.csv", "Price;Due\n-19,90;31.12.1969\n", []string{"sep=;", "decimal=,", "dateFormat=dd.MM.yyyy"}},
		{JSON, "part-00000.json", `{"Price":-19.90,"Due":"1969-12-31"}` + "\n", []string{"timeZone=Asia/Tokyo"}},
	} {
		dir := t.TempDir() + "/out"
		must(t, save(local, c.format, dir, [][]row{rows}, append(c.options, "partitionBy=Day,Rate")...))
		equal(t, snapshot(t, dir)["Day=2026-03-04/Rate=1.200/"+c.name], c.want)
		wantRead(t, rows, c.format, dir, c.options...)
	}
}

func TestAScanDecodesOnlyWhatIsNeeded(t *testing.T) {
	type device struct {
		OS    string
		Width int
	}
	type row struct {
		N, Bad, Shard int
		Device        device
	}
	for format, text := range map[Format]string{
		CSV: "n,bad,device.os,device.width\n1,x,mac,y\n2,3,ios,4\n",
		JSON: `{"n":1,"bad":"x","device":{"os":"mac","width":"y"}}` + "\n" +
			`{"n":2,"bad":3,"device":{"os":"ios","width":4}}`,
	} {
		in := input[row](format, tree(t, "shard=1/a", text, "shard=2/a", text))
		in.Scan = scan.Spec{
			Pruned: true, Fields: []scan.Path{{0}, {3, 0}},
			Bounds: []scan.Bound{{Field: scan.Path{2}, Op: scan.Equal, Values: []scan.Value{{Int: 2}}}},
		}
		got, err := collect[row](local, in)
		must(t, err)
		equal(t, fmt.Sprint(got), "[{1 0 2 {mac 0}} {2 0 2 {ios 0}}]")
		in.Options = []string{"mode=DROPMALFORMED"}
		got, err = collect[row](local, in)
		must(t, err)
		equal(t, fmt.Sprint(got), "[{2 3 1 {ios 4}} {2 3 2 {ios 4}}]")
	}
}

func TestBatchesAreBoundedInBytes(t *testing.T) {
	long := strings.Repeat("x", 200_000)
	wide := "[" + strings.Repeat("0,", 1<<15-1) + "0]\n"
	for _, in := range []Input{
		input[string](CSV, file(t, "in", "value\n"+strings.Repeat(long+"\n", 20))),
		input[string](JSON, file(t, "in", "["+strings.Repeat(`"`+long+`",`, 19)+`""]`)),
		input[[1 << 15]int](JSON, file(t, "in", strings.Repeat(wide, 20))),
	} {
		splits, err := local.Plan(t.Context(), in, 1)
		must(t, err)
		r, err := local.Open(t.Context(), in, splits[0])
		must(t, err)
		rows, err := r.Next()
		r.Close()
		must(t, err)
		equal(t, rows.Len <= 6, true)
	}
}

// FuzzSettling has damaged CSV give rows or an error, and the same however the file is cut.
func FuzzSettling(f *testing.F) {
	for _, seed := range stockSpellings {
		f.Add(seed)
	}
	path := file(f, "in.csv", "")
	f.Fuzz(func(t *testing.T, text string) {
		must(t, os.WriteFile(path, []byte(text), 0o666))
		in := input[stock](CSV, path, "mode=DROPMALFORMED")
		want, wantErr := collect[stock](local, in)
		in.MinPartitions = 5
		got, err := collect[stock](local, in)
		equal(t, fmt.Sprint(got, err), fmt.Sprint(want, wantErr))
		_, _ = local.Infer(t.Context(), path)
	})
}
