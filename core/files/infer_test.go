package files

import (
	"regexp"
	"strings"
	"testing"
)

var plainName = regexp.MustCompile(`column:"[a-z][a-z_]*"`)

// plainly puts a declaration on one line, without the tags that only keep a name's case and underscores.
func plainly(declaration string) string {
	declaration = plainName.ReplaceAllString(declaration, "")
	declaration = strings.NewReplacer("``", "", "` parquet", "`parquet", "` csv", "`csv").Replace(declaration)
	return strings.Join(strings.Fields(declaration), " ")
}

func wantInferred(t *testing.T, path, declaration, read string) {
	t.Helper()
	got, err := local.Infer(t.Context(), path)
	must(t, err)
	equal(t, plainly(got.Declaration), declaration)
	equal(t, got.Read, read)
}

func TestInferCSV(t *testing.T) {
	t.Chdir(tree(t,
		"daily sales.csv", "day;shop_id;Price (€);zip;open;due;2nd;\n"+
			"2026-03-04;1;2;0150;true;04/03/2026;;\n2026-03-05;;2.5;1;false;25/03/2026 10:00;x;\n",
		"trips.tsv", "2026-03-04\t7\tzone1\n2026-03-05\t8\tzone2\n",
	))
	wantInferred(t, "daily sales.csv",
		"type DailySalesRow struct { Day Date ShopID Option[int] Price float64 `column:\"Price (€)\"` Zip string "+
			"Open bool Due time.Time `csv:\",local\" parquet:\",local\"` Column2nd Option[string] `column:\"2nd\"` }",
		`sc.CSVFile[DailySalesRow]("daily sales.csv", "sep=;")`)
	wantInferred(t, "*.tsv", "type Row struct { Column1 Date Column2 int Column3 string }",
		`sc.CSVFile[Row]("*.tsv", "header=false", "sep=\t")`)
}

func TestInferLosesNothing(t *testing.T) {
	for text, want := range map[string]string{
		"id\n1\n99999999999999999999":             "ID string",
		"x\n9007199254740993\n0.5":                "X Decimal",
		"x\n0.10000000000000001\n1e5\nNaN":        "X float64",
		"x\n12345678901234567.891":                "X Decimal",
		"x,y\n$5,$1\n-$0.5,€2":                    "X float64 // in $ Y string",
		"x,y\n($5),(1)\n$1,65-":                   "X int // in $ Y string",
		"x,y\n007,+4712345678":                    "X string Y string",
		"x,y\n\"1,200\",\"1,200\"\n950,\"2,400\"": "X int Y string // numbers, once decimal says whether the mark is . or ,",
		"x,y\nNA,NA\ntrue,NO":                     "X Option[bool] Y string",
		"x\n1\n2\nn.a.":                           `X string // a string because of "n.a."`,
		"x\n04/03/2026": "X string // dates or times, once dateFormat or timeZone says how to " +
			"read them",
		"x\na;b\nc;d\ne;f": "X string",
		",%,€\na,1,2": "Column1 string `csv:\"''\"` Column2 int `column:\"%\"` Column3 int " +
			"`column:\"€\"`",
		"x,2025,2026\na,1,2": "X string Column2025 int `column:\"2025\"` Column2026 int `column:\"2026\"`",
		"a,2000\nb,1500":     "Column1 string Column2 int",
		"a,NA,1\nb,2,3":      "Column1 string Column2 Option[int] Column3 int",
		"[id],[name]\n1,a":   "ID int `column:\"[id]\"` Name string `column:\"[name]\"`",
	} {
		got, err := local.Infer(t.Context(), file(t, "t.csv", text))
		must(t, err)
		equal(t, plainly(got.Declaration), "type TRow struct { "+want+" }")
	}
}

func TestInferKeepsCodesAsText(t *testing.T) {
	for _, cell := range []string{"192.168.100.200", "2310009E13", `"1,2"`, "555 123 456", "2024_01", "1.2.10", "12:30"} {
		got, err := local.Infer(t.Context(), file(t, "t.csv", "x,n\n"+cell+",1\n"))
		must(t, err)
		equal(t, []string{cell, strings.Fields(got.Declaration)[5]}, []string{cell, "string"})
	}
}

func TestInferFindsTheHeader(t *testing.T) {
	for text, first := range map[string]string{
		"Data Source,WDI,\n\nUpdated,2024-06-28,\n\nname,code,1960,1961,\na,b,1,2,\nc,d,3,4,\ne,f,5,6,": "Name",
		strings.Repeat("# a note, with, commas\n", 70) + "#\nyear,month,n\n1958,3,315.7\n1958,4,317.4":  "Year",
		"Staff list\nname,city\nAnn,Oslo\nBo,Lima":                                                      "Name",
		"full name\nLee; Ann\nKim; Bo\nDoe; Cy":                                                         "FullName",
		"name,,city\n\nAnn,x,Oslo\nBo,y,Lima":                                                           "Name",
		"name,,\nx,y,z\nq,r,s":                                                                          "Name",
		"obs gpa grade\n1 2.66 A\n2 2.89 B":                                                             "Obs",
		"street and number\nMain Street 12\nHigh Street 3":                                              "StreetAndNumber",
		"number of people\n1 200 000\n3 400 000":                                                        "NumberOfPeople",
		"id,1,2\na,0.5,0.1\nb,0.3,0.2":                                                                  "ID",
		"state,1/22/20,1/23/20\na,0,1":                                                                  "State",
	} {
		got, err := local.Infer(t.Context(), file(t, "t.csv", text))
		must(t, err)
		equal(t, []string{text, strings.Fields(got.Declaration)[4]}, []string{text, first})
	}
}

func TestInferSaysWhatItDidNotReadAndCanReadAll(t *testing.T) {
	const rowBytes = 1 << 10
	row := "1," + strings.Repeat("x", rowBytes-3) + "\n"
	ending := func(rows int) string { return file(t, "t.csv", "n,text\n"+strings.Repeat(row, rows)+",x\n") }
	wantSampled := func(field, note, path string, options ...string) {
		got, err := local.Infer(t.Context(), path, options...)
		must(t, err)
		equal(t, plainly(got.Declaration), "type TRow struct { "+field+" Text string }")
		equal(t, strings.Split(strings.Join(got.Notes, ""), ";")[0], note)
		equal(t, strings.Contains(got.Read, sampleAll), false)
	}
	wantSampled("N Option[int]", "", ending(sampledRecords+1))
	large := ending(sampledText / rowBytes)
	wantSampled("N int", "Inferred from the first 32,767 records", large)
	wantSampled("N Option[int]", "", large, sampleAll)
}

func TestInferPointsOutRowsThatMayNotBeRecords(t *testing.T) {
	for text, want := range map[string]string{
		"zone,n\nnorth,1\n\nsouth,2\n":        "",
		"zone,n\nnorth,1\n,\nsouth,2\n":       "Some rows have only empty cells",
		"zone,n\nnorth,1\nsouth,2\nTotal,3\n": "The last row seems to hold totals",
	} {
		got, err := local.Infer(t.Context(), file(t, "t.csv", text))
		must(t, err)
		equal(t, strings.Split(strings.Join(got.Notes, ""), ";")[0], want)
	}
}

func TestInferJSON(t *testing.T) {
	t.Chdir(tree(t,
		"events/day=2026-03-04/a", `{"id": 1, "user": {"name": "a", "ip-v4": null}, "tags": [], "mixed": 1}`+"\n"+
			`{"id": 2, "tags": ["x"], "mixed": [], "n": 1e3}`,
		"array.json", `[{"id": 18446744073709551616, "x": NaN, "": "25/03/2026", "a,b": ""}, `+
			`{"id": 1, "x": 1, "": "01/04/2026", "a,b": 1}]`,
	))
	wantInferred(t, "events", "type EventsRowUser struct { Name string IPV4 any `column:\"ip-v4\"` } "+
		"type EventsRow struct { ID int User Option[EventsRowUser] Tags []string Mixed any N Option[float64] Day Date }",
		`sc.JSONFile[EventsRow]("events")`)
	wantInferred(t, "array.json",
		"type ArrayRow struct { ID Decimal X float64 Column3 Date `json:\"''\"` AB Option[int] `column:\"a,b\"` }",
		`sc.JSONFile[ArrayRow]("array.json")`)
}

func TestInferTellsWhichLevelHasTheNulls(t *testing.T) {
	t.Chdir("testdata/spark/saved")
	wantInferred(t, "parquet-legacy",
		"type ParquetLegacyRowHome struct { City string Zip Option[int] } type ParquetLegacyRow struct { ID int Name "+
			"Option[string] "+
			"Price Decimal `parquet:\",precision=9,scale=2\"` Big Decimal `parquet:\",precision=30,scale=4\"` "+
			"Score Option[float64] Done bool At time.Time `parquet:\",unit=ms\"` Day Date Region Option[string] "+
			"Tags []string Grid [][]Option[int] Counts map[string]int Home Option[ParquetLegacyRowHome] }",
		`sc.ParquetFile[ParquetLegacyRow]("parquet-legacy")`)
}

func TestInferParquet(t *testing.T) {
	type row struct {
		Always, Sometimes Option[int32]
		Scores            map[string][]float64
		Shop              string
	}
	t.Chdir(t.TempDir())
	must(t, save(local, Parquet, "out", [][]row{{{some[int32](1), some[int32](1), map[string][]float64{"a": {1}}, "a"},
		{Always: some[int32](2), Shop: "a"}}}, "partitionBy=shop"))
	wantInferred(t, "out",
		"type OutRow struct { Always int `parquet:\",type=int32\"` Sometimes Option[int] `parquet:\",type=int32\"` "+
			"Scores map[string][]float64 Shop string }",
		`sc.ParquetFile[OutRow]("out")`)
}
