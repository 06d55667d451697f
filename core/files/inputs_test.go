package files

import (
	"fmt"
	"testing"
	"time"
)

type Sale struct {
	Day      time.Time
	ShopName string
	Amount   float64
}

type Event struct {
	ID    int64
	Tags  []string
	Score Option[float64]
}

var sales = []Sale{{march4, "Nord, Inc", 12.5}, {march4.AddDate(0, 0, 21), "Süd", 7}}

func TestTextAsPeopleBringIt(t *testing.T) {
	t.Chdir("testdata/inputs")
	for path, want := range map[string][]string{
		"mixed-ends.txt":    {"a", "b", "c", "", "d"},
		"notepad-utf16.txt": {"café", "数据"},
		"stray-byte.txt":    {"caf\xe9"},
		"a, b [1].txt":      {"x"},
		"logs":              {"one", "two", "three"},
	} {
		for _, partitions := range []int{1, 4, 12} {
			got, err := collect[string](local, Input{Format: Text, Path: path, MinPartitions: partitions})
			must(t, err)
			equal(t, got, want)
		}
	}
	wantError(t, errorOf(read[string](Text, "cut.txt.gz")), "cut.txt.gz: the archive is cut short")
	wantError(t, errorOf(read[string](Text, "nothing-*.txt")), "/testdata/inputs/nothing-*.txt matches no files")
}

func TestCSVAsPeopleBringIt(t *testing.T) {
	t.Chdir("testdata/inputs")
	wantRead(t, sales, CSV, "clean.csv")
	wantRead(t, sales, CSV, "spreadsheet.csv")
	wantRead(t, sales, CSV, "semicolons.csv", "sep=;")
	wantRead(t, sales, CSV, "semicolons.csv")
	wantRead(t, sales, CSV, "titled.csv")
	wantRead(t, sales, CSV, "titled.csv", "skipRows=2")
	wantRead(t, []Sale{{march4, "Nord", 1}}, CSV, "bad-number.csv", "mode=DROPMALFORMED")
	wantRead(t, []Sale{{march4, "Nord", 1}}, CSV, "two-way-dates.csv", "dateFormat=dd/MM/yyyy")
	wantRead(t, []Sale{{march4, "a\n2026-03-05,b,2\nsay \"hi\"", 1}}, CSV, "quoted-newline.csv")

	wantError(t, errorOf(read[Sale](CSV, "semicolons.csv", "sep=,")), "sep=;")
	wantError(t, errorOf(read[Sale](CSV, "titled.csv", "skipRows=0")), "Sales", "skipRows=2")
	wantError(t, errorOf(read[Sale](CSV, "bad-number.csv")), `bad-number.csv:3: column amount: "n/a" is not a number`,
		"2026-03-05,Nord,n/a")
	for _, mode := range []string{"mode=FAILFAST", "mode=DROPMALFORMED"} {
		wantError(t, errorOf(read[Sale](CSV, "two-way-dates.csv", mode)), "dateFormat")
		wantError(t, errorOf(read[Sale](CSV, "open-quote.csv", mode)), "open-quote.csv:2", "never closed")
	}
}

func TestJSONAsPeopleBringIt(t *testing.T) {
	t.Chdir("testdata/inputs")
	events, err := read[Event](JSON, "events.jsonl")
	must(t, err)
	equal(t, fmt.Sprint(events), "[{9007199254740993 [a] {1.5 true}} {2 [] {0 false}}]")
	wantRead(t, []Event{{ID: 1}, {ID: 2}}, JSON, "one-array.json", "multiLine=true")
	wantRead(t, []Event{{ID: 1}, {ID: 2}}, JSON, "one-array.json")
	wantError(t, errorOf(read[Event](JSON, "one-array.json", "multiLine=false")), "multiLine=true")
}
