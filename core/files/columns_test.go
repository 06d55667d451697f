package files

import (
	"regexp"
	"testing"
	"time"
)

func TestTags(t *testing.T) {
	type row struct {
		First  int `csv:"n,nth=1"`
		Second int `csv:"n,nth=2"`
		Blank  int `csv:"''"`
		Dash   int `csv:"'-'"`
		Comma  int `csv:"'a,b',omitempty"`
	}
	const text = "n,n,\"\",-,\"a,b\"\n1,2,3,4,5\n"
	wantRead(t, []row{{1, 2, 3, 4, 5}}, CSV, file(t, "in.csv", text))
	dir := t.TempDir() + "/out"
	must(t, save(local, CSV, dir, [][]row{{{1, 2, 3, 4, 5}}}))
	equal(t, snapshot(t, dir)["part-00000.csv"], text)

	type mistaken struct {
		N int `csv:"n,omitemtpy" json:"n,optional"` //nolint:staticcheck // the mistakes are the point
	}
	wantError(t, input[mistaken](CSV, "").Check(), `unknown option "omitemtpy"`)
	wantError(t, input[mistaken](JSON, "").Check(), `unknown option "optional"`)
}

func TestRowNamesOfRAreAColumn(t *testing.T) {
	type row struct {
		Name string `csv:"''"`
		A, B int
	}
	type unnamed struct{ A, B int }
	path := file(t, "in", `"a","b"`+"\n"+`"x",1,2`+"\n"+`"y",3,4`)
	wantRead(t, []unnamed{{1, 2}, {3, 4}}, CSV, path)
	wantDeclared(t, path, "Column1 string `csv:\"''\"`", "A int", "B int")
	wantRead(t, []row{{"x", 1, 2}, {"y", 3, 4}}, CSV, path)
	wantRead(t, []unnamed{{1, 2}}, CSV, file(t, "in", `"a","b"`+"\n"+`"1","2",`))
}

func TestEachFileOfAFolderHasItsOwnColumns(t *testing.T) {
	type row struct{ A, B, K int }
	dir := tree(t, "k=1/a", "a,b\n1,2", "k=1/b", "a,b\n3,4", "k=2/c", "a,b\n5,6", "k=2/d", "b,a\n8,7", "k=2/e", "b;a\n0;9")
	in := input[row](CSV, dir)
	splits, err := local.Plan(t.Context(), in, 1)
	must(t, err)
	var all Split
	for _, split := range splits {
		all.Pieces = append(all.Pieces, split.Pieces...)
	}
	got, _, err := readSplit[row](local, in, all)
	must(t, err)
	equal(t, got, []row{{1, 2, 1}, {3, 4, 1}, {5, 6, 2}, {7, 8, 2}, {9, 0, 2}})
}

func TestAColumnTagNamesItsColumnInEveryFormat(t *testing.T) {
	type row struct {
		Fare  int `column:"fare, $"`
		Zone  int `column:"zone id" json:"z" parquet:",type=int8"`
		Spare int `column:"-"`
	}
	for format, want := range map[Format]string{CSV: "zone id", JSON: "z", Parquet: "zone id"} {
		dir := t.TempDir() + "/out"
		must(t, save(local, format, dir, [][]row{{{1, 2, 3}}}))
		wantRead(t, []row{{1, 2, 0}}, format, dir)
		got, err := local.Infer(t.Context(), dir)
		must(t, err)
		names := regexp.MustCompile(`column:"(.*?)"`).FindAllString(got.Declaration, -1)
		equal(t, names, []string{`column:"fare, $"`, `column:"` + want + `"`})
	}
}

func TestACSVRowIsReadAsAMap(t *testing.T) {
	type row = map[string]string
	wantRead(t, []row{{"land": "Peru", "2025": "1,5", "2026": ""}, {"land": "a;b", "2025": "2", "2026": "3"}}, CSV,
		file(t, "in", "land;2025;2026\nPeru;1,5;\n\n\"a;b\";2;3\n"))
	wantRead(t, []row(nil), CSV, file(t, "in", "\n"))
	wantError(t, errorOf(read[row](CSV, file(t, "in", "a,b\n1,2\n1,2\n3"))), "in:4", "1 cell")
	wantError(t, errorOf(read[row](CSV, file(t, "in", "a,a\n1,2"))), `two columns are called "a"`)
	wantError(t, errorOf(read[row](CSV, file(t, "in", "a,b\n1,2"), "header=false")), "keys from a header")
}

func TestAColumnsNameMustBeUTF8(t *testing.T) {
	wantError(t, errorOf(local.Infer(t.Context(), file(t, "in", "Stra\xdfe,n\na,1"))), "the header is not UTF-8")
	type row struct {
		Street string `column:"Stra\xdfe"`
	}
	wantError(t, saveError(t, []row{{"a"}}), "not UTF-8")
}

func TestTimesWithNoZoneAreSavedWithNone(t *testing.T) {
	const text = "Wall,Instant\n2026-03-25 14:30:00.5,2026-03-25T14:30:00Z\n"
	path := file(t, "in", text)
	wantDeclared(t, path, "Wall time.Time `csv:\",local\" parquet:\",local\"` Instant time.Time")
	zoned, err := local.Infer(t.Context(), path, "timeZone=Europe/Oslo")
	must(t, err)
	equal(t, plainly(zoned.Declaration), "type InRow struct { Wall time.Time Instant time.Time }")

	type row struct {
		Wall    Option[time.Time] `csv:",local"`
		Instant time.Time
	}
	rows, err := read[row](CSV, path)
	must(t, err)
	dir := t.TempDir() + "/out"
	must(t, save(local, CSV, dir, [][]row{rows}))
	equal(t, snapshot(t, dir)["part-00000.csv"], text)
	type mistaken struct {
		N int `csv:",local"`
	}
	wantError(t, input[mistaken](CSV, "").Check(), "is for a time.Time")
}
