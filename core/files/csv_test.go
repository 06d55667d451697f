package files

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// sameAtEveryCut holds for any text, well formed or not.
func sameAtEveryCut[T any](t failer, format Format, path string, options ...string) {
	t.Helper()
	in := input[T](format, path, append(options, "mode=DROPMALFORMED")...)
	want, wantErr := collect[T](local, in)
	atEveryCut(t, in, func(got []T, err error) {
		equal(t, fmt.Sprint(err), fmt.Sprint(wantErr))
		equal(t, got, want)
	})
}

func TestCSVIsTheSameWhereverItIsCut(t *testing.T) {
	path := file(t, "in.csv", "")
	pieces := rapid.SampledFrom([]string{"a", ",", `"`, `""`, "\"\n\"", "\n", "\n", "\r\n", "\r", "#", `\`, " "})
	rapid.Check(t, func(t *rapid.T) {
		text := draw(t, rapid.SampledFrom([]string{"", "\uFEFF"})) + strings.Join(draw(t, rapid.SliceOfN(pieces, 1, 24)), "")
		must(t, os.WriteFile(path, []byte(text), 0o666))
		options := draw(t, rapid.SliceOfN(rapid.SampledFrom([]string{"header=false", "comment=#",
			`escape=\`, "skipRows=1", "ignoreLeadingWhiteSpace=true"}), 0, 3))
		sameAtEveryCut[[]string](t, CSV, path, options...)
	})
}

type plainRow struct {
	A int
	B string
	C Option[string]
	D int
}

// sameThePlainWay writes text to path, and reads it with and without the short way for plain lines,
// which a separator of several bytes turns off.
func sameThePlainWay(t failer, path, text string, options ...string) {
	t.Helper()
	options = append(options, "mode=DROPMALFORMED", "decimal=.")
	must(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, ",", "||")), 0o666))
	want, wantErr := read[plainRow](CSV, path, append(options, "sep=||")...)
	for i := range want {
		want[i].B, want[i].C.Value = strings.ReplaceAll(want[i].B, "||", ","), strings.ReplaceAll(want[i].C.Value, "||", ",")
	}
	must(t, os.WriteFile(path, []byte(text), 0o666))
	got, err := read[plainRow](CSV, path, append(options, "sep=,")...)
	equal(t, err != nil, wantErr != nil)
	equal(t, got, want)
}

// mostlyPlain draws the text of that many plainRows, of which some have odd cells, and options to read it with.
func mostlyPlain(t *rapid.T, rows int) (text string, options []string) {
	usual := rapid.SampledFrom([]string{"1", "1234567", "98765432", "009", "123456789", "-8", `"12"`})
	odd := rapid.SampledFrom([]string{
		"", " ", "1:", "/1", " 9", "12345678901234567890", "é", "\xe9",
		`"2"`, `3"`, "\"\n1,2,3,4\n\"", "4,5", "#", "\n", "\r", "\r\n", ",,,\n,", "\n \t,,,\n",
		`""`, `""""`, `"a,""b"""`, `"a"b`, `"a" `, `"a\"b"`, "\"a\"\r", "'=1", `"'=1"`, "NA",
	})
	cells := draw(t, rapid.SliceOfN(usual, 4*rows, 4*rows))
	for range draw(t, rapid.IntRange(0, rows/2)) {
		cells[draw(t, rapid.IntRange(0, len(cells)-1))] = draw(t, odd)
	}
	text, ending := "a,b,c,d", draw(t, rapid.SampledFrom([]string{"\n", "\r\n", "\r"}))
	for row := range slices.Chunk(cells, 4) {
		text += ending + strings.Join(row, ",")
	}
	option := rapid.SampledFrom([]string{
		"comment=#", "nullValue=1", "nullValue=é", "encoding=UTF-8", "quote=", `escape=\`,
	})
	return text, draw(t, rapid.SliceOfN(option, 0, 1))
}

func TestPlainLinesReadAsOthersDo(t *testing.T) {
	path := file(t, "in.csv", "")
	rapid.Check(t, func(t *rapid.T) {
		text, options := mostlyPlain(t, 100)
		sameThePlainWay(t, path, text, options...)
	})
}

func TestPlainLinesAreTheSameWhereverTheyAreCut(t *testing.T) {
	path := file(t, "in.csv", "")
	rapid.Check(t, func(t *rapid.T) {
		text, options := mostlyPlain(t, 6)
		sameThePlainWay(t, path, text, options...)
		sameAtEveryCut[plainRow](t, CSV, path, options...)
	})
}

func FuzzPlainLines(f *testing.F) {
	for _, seed := range []string{"1,a,b,22\n333,,,4444\n12345678,é,c,123456789\n5,d,e,6",
		"1,a,b,2\r\n3,c,d,4\r\n,,,\r\n5,\"e\",f,6\r\n7,g,h,8\n"} {
		f.Add(seed)
	}
	path := file(f, "in.csv", "")
	f.Fuzz(func(t *testing.T, rows string) {
		sameThePlainWay(t, path, "a,b,c,d\n"+strings.ReplaceAll(rows, "|", ","))
	})
}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{"day,shop name,amount\n2026-03-04,\"a\"\"\n\",1.5\r\n4 Mar 2026,b,1e3",
		"\xff\xfea\x00\n\x00", "\"\n\"\n\"a\"b\n"} {
		f.Add(seed)
	}
	path := file(f, "in.csv", "")
	f.Fuzz(func(t *testing.T, text string) {
		must(t, os.WriteFile(path, []byte(text[:min(len(text), 80)]), 0o666))
		sameAtEveryCut[Sale](t, CSV, path)
		sameAtEveryCut[[]string](t, CSV, path, "header=false")
	})
}

// These files are large enough that a task looks back from its start, in place of reading from the header.
func TestLargeCSVIsCutBetweenRecords(t *testing.T) {
	padding := strings.Repeat("x", 200)
	for name, cell := range map[string]func(i int) string{
		"no quotes":          func(int) string { return padding },
		"empty quotes":       func(int) string { return padding + `,""` },
		"quoted records":     func(int) string { return `"` + strings.Repeat("7,8\n", 50) + `"` },
		"quotes that mirror": func(int) string { return "\"\n" + padding + ",\"" },
		"inches":             func(i int) string { return padding + strings.Repeat(`5"`, i%2) },
		"a long cell": func(i int) string {
			if i%5000 != 2500 {
				return padding
			}
			return `"` + strings.Repeat("7,"+padding+"\n", 4000) + `"`
		},
	} {
		t.Run(name, func(t *testing.T) {
			var text strings.Builder
			var want []int
			for i := 0; text.Len() < 3<<20; i++ {
				fmt.Fprintf(&text, "%d,%s\n", i, cell(i))
				want = append(want, i)
			}
			in := input[int](CSV, file(t, "in.csv", text.String()), "header=false")
			in.MinPartitions = 7
			got, err := collect[int](local, in)
			must(t, err)
			equal(t, slices.Equal(got, want), true)
		})
	}
}

func TestAVeryLongQuotedCellNeedsMultiLine(t *testing.T) {
	in := input[Pair[int, string]](CSV,
		file(t, "in.csv", "key,value\n1,\""+strings.Repeat("2,"+strings.Repeat("x", 997)+"\n", 1500)+"\"\n"))
	in.MinPartitions = 3
	wantError(t, errorOf(collect[Pair[int, string]](local, in)), "in.csv:2", "multiLine=true")
	in.Options = []string{"multiLine=true"}
	got, err := collect[Pair[int, string]](local, in)
	must(t, err)
	equal(t, len(got[0].Value), 1_500_000)
}

func TestRejectsAreWhatIsDropped(t *testing.T) {
	path := file(t, "in.csv", "key,value\r\n1,\"a\r\nb\"\r\nx,c\r\n\r\n2\r\n3,d\r\n,\"e\nf\"\r\n")
	atEveryCut(t, input[Pair[int, string]](CSVRejects, path), func(got []BadRecord, err error) {
		must(t, err)
		equal(t, got, []BadRecord{
			{path, 4, "x,c", `column key: "x" is not a number`},
			{path, 6, "2", "the record has 1 cell but the header has 2"},
			{path, 8, ",\"e\nf\"", `column key: "" is no value; make the field an Option`},
		})
	})
	in := input[Pair[int, string]](CSV, path, "mode=DROPMALFORMED")
	splits, err := local.Plan(t.Context(), in, 1)
	must(t, err)
	got, stats, err := readSplit[Pair[int, string]](local, in, splits[0])
	must(t, err)
	equal(t, got, []Pair[int, string]{{1, "a\r\nb"}, {3, "d"}})
	equal(t, stats, Stats{Bytes: splits[0].Size(), Records: 2, Dropped: 3})
}

func TestCSVErrorsNameTheCure(t *testing.T) {
	const header = "day,shop_name,amount\n"
	want := []Sale{{march4, `Süd "1"`, 1234.5}}
	for text, option := range map[string]string{
		"a,b,c\n" + header + `2026-03-04,Süd "1",1234.5`:           "skipRows=1",
		`2026-03-04,Süd "1",1234.5`:                                "header=false",
		header + "2026-03-04,S\xfcd \"1\",1234.5":                  "encoding=windows-1252",
		"day shop_name amount\n" + `2026-03-04 "Süd ""1""" 1234.5`: "sep= ",
		header + `04/03/2026,Süd "1",1234.5`:                       "dateFormat=dd/MM/yyyy",
	} {
		path := file(t, "in.csv", text)
		wantError(t, errorOf(read[Sale](CSV, path)), strings.Split(option, "=dd")[0])
		wantRead(t, want, CSV, path, option)
	}
	wantError(t, errorOf(read[Sale](CSV, file(t, "in.csv", header+"2026-03-04,Nord,1,5"))), "4 cells but the header has 3")
	wantError(t, errorOf(read[Sale](CSV, file(t, "in.csv", "day,shop name,shop_name,amount\n"))),
		"both match the field ShopName")
}

func TestTheHeaderShowsTheDialect(t *testing.T) {
	for _, text := range []string{
		"\"day\"\t\"shop_name\"\tamount\n2026-03-04\tNord, Inc\t12.5\n2026-03-25\tSüd\t7",
		"day, \"shop_name\", amount\n2026-03-04, \"Nord, Inc\", 12.5\n2026-03-25, Süd, 7",
	} {
		atEveryCut(t, input[Sale](CSV, file(t, "in.csv", text)), func(got []Sale, err error) {
			must(t, err)
			equal(t, got, sales)
		})
	}
	wantRead(t, []Pair[int, string]{{1, " a"}}, CSV, file(t, "in.csv", "key, value\n1, a"),
		"ignoreLeadingWhiteSpace=false")
	wantRead(t, []Pair[int, string]{{1, " a"}}, CSV, file(t, "in.csv", "key,value\n1, a"))
}

func TestEachFileHasItsOwnHeader(t *testing.T) {
	type row struct {
		A, B int
		C    Option[int] `csv:",omitempty"`
	}
	dir := tree(t, "1.csv", "a,b\n1,2\n", "2.csv", "c,b,a\n5,4,3\n", "3.csv", "a,b\n")
	wantRead(t, []row{{A: 1, B: 2}, {3, 4, some(5)}}, CSV, dir)
}

func TestFormulasCanBeEscaped(t *testing.T) {
	dir := t.TempDir() + "/out"
	must(t, save(local, CSV, dir, [][]Pair[string, int]{{{"=1+1", -1}, {"@a", 2}, {"b", 3}}}, "escapeFormulas=true"))
	equal(t, snapshot(t, dir)["part-00000.csv"], "Key,Value\n'=1+1,-1\n'@a,2\nb,3\n")
}
