package files

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestJSONWithoutAStruct(t *testing.T) {
	want := []map[string]any{
		{"id": int64(9007199254740993), "n": 2.0, "list": []any{true, nil, "é"}, "in": map[string]any{}},
	}
	wantRead(t, want, JSON, file(t, "in", `{"id": 9007199254740993, "n": 2, "list": [true, null, "\u00e9"], "in": {}}`))
	dir := t.TempDir() + "/out"
	must(t, save(local, JSON, dir, [][]map[string]any{want}))
	equal(t, snapshot(t, dir)["part-00000.json"], `{"id":9007199254740993,"in":{},"list":[true,null,"é"],"n":2.0}`+"\n")
}

func TestJSONKeys(t *testing.T) {
	type row struct {
		UserID int
		Zip    string
		Note   string `json:",omitempty"`
	}
	wantRead(t, []row{{1, "123", ""}, {3, "", "n"}}, JSON, file(t, "in", `{"user_id": "1", "zip": 123}
		{"userid": 2, "UserID": 3, "user id": 4, "zip": null, "note": "n"}`))
}

func TestJSONRejects(t *testing.T) {
	lines := []string{
		`{"id": 1}`, `{"id": 1.5}`, `{"tags": []}`, `{"id": null}`, `{"id": 1, "tags": ["a", {}]}`,
		`{"id": 1} 2`, `{"id": 1`, `{"id": 1, "id": 2}`, `null`,
	}
	rejects, err := collect[BadRecord](local, input[Event](JSONRejects, file(t, "in", strings.Join(lines, "\n"))))
	must(t, err)
	reasons := []string{
		"ID: 1.5 is not a whole number", "no key for ID", "ID: is null", "Tags[1]: {} is not a string",
		"more after", "cut short", "two keys", "not an object",
	}
	equal(t, len(rejects), len(reasons))
	for i, reject := range rejects {
		equal(t, []any{reject.Line, reject.Text, strings.Contains(reject.Reason, reasons[i])}, []any{i + 2, lines[i+1], true})
	}
}

func TestMultiLineJSON(t *testing.T) {
	wantRead(t, []Event{{ID: 1}, {ID: 2}, {ID: 3}}, JSON, file(t, "in", "{\n\"id\": 1\n}\n[] [{\"id\": 2},\n{\"id\": 3}]"),
		"multiLine=true")
	wantError(t, errorOf(read[Event](JSON, file(t, "in", "\uFEFF[\n{\"id\": 1},\n{\"id\": \"x\"}]"), "multiLine=true")),
		"in:3: column ID")
	wantError(t, errorOf(read[Event](JSON, file(t, "in", "[\n{\"id\": 1},\n{\"id\": 2}"), "multiLine=true")),
		"in:3: not JSON: the record is cut short")
	long := input[Event](JSON, file(t, "in", `[{"id": 1, "x": "`+strings.Repeat("x", 50_000)+`"}]`), "multiLine=true")
	wantError(t, errorOf(collect[Event](New(Settings{MaxRecordSize: 1000}), long)), "ferro.files.maxRecordSize")
}

func TestJSONRefusesACycle(t *testing.T) {
	type link struct{ Next *link }
	cycle := &link{}
	cycle.Next = cycle
	wantError(t, save(local, JSON, t.TempDir()+"/out", [][]link{{*cycle}}), "holds itself")
}

func TestJSONLayoutsNeedNoOption(t *testing.T) {
	for _, text := range []string{
		`[{"id": 1}, {"id": 2}]`, "\uFEFF [\r\n{\"id\": 1},\r\n{\"id\": 2}\r\n]\r\n", `{"id": 1}{"id": 2}`,
		"// exported\n{\"id\": 1}\n{\"id\": 2}", "```json\n[\n{\"id\": 1},\n{\"id\": 2}\n]\n```",
		"{\n  \"id\": 1\n}\n{\n  \"id\": 2\n}\n", "{\"id\":\n 1}\n{\"id\":\n 2}", "[{\"id\": 1}]\n[{\"id\": 2}]",
	} {
		in := input[Event](JSON, file(t, "in", text))
		for _, in.MinPartitions = range []int{0, 4} {
			got, err := collect[Event](local, in)
			must(t, err)
			equal(t, got, []Event{{ID: 1}, {ID: 2}})
		}
	}
	wantRead(t, [][]int{{1, 2}, {3}}, JSON, file(t, "in", "[1, 2]\n[3]\n"))
	wantRead(t, [][]int{{1, 2}, {3}}, JSON, file(t, "in", "[\n[1, 2],\n[3]\n]"))
	wantRead(t, []Event{{ID: 2}, {ID: 3}}, JSON, file(t, "in", "{\"id\":\n{\"id\": 2}\n{\"id\": 3}\n"),
		"mode=DROPMALFORMED")
	wantError(t, errorOf(read[Event](JSON, file(t, "in", "[\n{\"id\": 1},\n]"))), "in:3", "a comma may not come")
}

func TestALongJSONArrayIsStreamed(t *testing.T) {
	const n = 100_000
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, ",%d", i*1000)
	}
	got, err := collect[int](New(Settings{MaxRecordSize: 1 << 19}),
		input[int](JSON, file(t, "in", "["+text.String()[1:]+"]")))
	must(t, err)
	equal(t, len(got), n)
	equal(t, slices.IsSorted(got), true)
}

func TestJSONAsPythonWritesIt(t *testing.T) {
	type row struct {
		X float64
		N Option[int]
	}
	wantRead(t, []row{{X: math.NaN()}, {X: math.Inf(-1)}, {1, some(1)}}, JSON,
		file(t, "in", `{"x": NaN, "n": NaN}`+"\n"+`{"x": -Infinity, "n": "NA"}`+"\n"+`{"x": 1, "n": 1.000}`))
}

func TestAMisspeltJSONFieldIsAnError(t *testing.T) {
	type engine struct{ Horsepowr Option[int] }
	type row struct {
		Engines []engine
		Line2   Option[string]
		Colour  *string `json:",omitempty"`
	}
	const record = `{"engines": [{"horsepower": 90}], "line1": "a", "color": "red"}` + "\n"
	wantError(t, errorOf(read[row](JSON, file(t, "in", record))), "Horsepowr", `"horsepower"`)
	// One record, however far down, shows that the name is meant.
	dir := tree(t, "1", strings.Repeat(record, 3000), "2", `{"engines": [{"horsepowr": null}]}`)
	must(t, errorOf(read[row](JSON, dir)))
}

// FuzzJSON holds the reader to encoding/json: the same texts are valid, and they give the same values.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"id": 1, "tags": ["a\u00e9\ud83d\n"], "score": 1e3}`, `[1,]`, `{"id":1,}`, `-0.5E+1`, `01`, `"\x"`, `nul`,
		`{"Grid": [[1, null]], "Counts": {"a": [2]}, "Point": [1, 2]}`,
	} {
		f.Add(seed)
	}
	path := file(f, "in", "")
	beyondTheLibrary := regexp.MustCompile(`NaN|Infinity|^\s*(//|\x60)|\d{16}|[eE]\+?\d{2}`)
	f.Fuzz(func(t *testing.T, line string) {
		line = " " + strings.NewReplacer("\r", " ", "\n", " ").Replace(line)
		must(t, os.WriteFile(path, []byte(line), 0o666))
		events, _ := read[Event](JSON, path, "multiLine=false")
		records, _ := read[nested](JSON, path, "multiLine=false")
		values, _ := read[any](JSON, path, "multiLine=false")
		_, _ = local.Infer(t.Context(), path)
		if whole, err := read[Event](JSON, path, "multiLine=true"); len(events) > 0 {
			must(t, err)
			equal(t, whole, events)
		}
		var want any
		switch err := json.Unmarshal([]byte(line), &want); {
		case beyondTheLibrary.MatchString(line) || !utf8.ValidString(line):
		case err == nil:
			equal(t, values, []any{want})
		case len(events)+len(records)+len(values) > 0:
			t.Fatalf("read %v, %v and %v from text that is not JSON", events, records, values)
		}
	})
}

func TestJSONIsSavedAsItsTagsAndTypesAsk(t *testing.T) {
	type row struct {
		ID     int64 `json:"id,string"`
		Done   *bool `json:",string"`
		Never  *int  `json:",string"`
		Number json.Number
		Raw    json.RawMessage
	}
	dir, rows := t.TempDir()+"/out", []row{{ID: 1 << 60, Done: new(true), Number: "1.50", Raw: json.RawMessage(`["<"]`)}}
	must(t, save(local, JSON, dir, [][]row{rows}))
	equal(t, snapshot(t, dir)["part-00000.json"],
		`{"id":"1152921504606846976","Done":"true","Never":null,"Number":1.50,"Raw":["<"]}`+"\n")
	wantRead(t, rows, JSON, dir)
	wantError(t, save(local, JSON, dir+"2", [][]row{{{Raw: json.RawMessage("{")}}}), "MarshalJSON", "unexpected end")
}
