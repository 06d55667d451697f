package files

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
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

// FuzzJSON holds the reader to encoding/json's idea of what is valid.
func FuzzJSON(f *testing.F) {
	for _, seed := range []string{`{"id": 1, "tags": ["a\u00e9"], "score": 1e3}`,
		`{"Grid": [[1, null]], "Counts": {"a": [2]}, "Point": [1, 2]}`, `[1,]`, `{"id":1,}`} {
		f.Add(seed)
	}
	path := file(f, "in", "")
	f.Fuzz(func(t *testing.T, line string) {
		line = " " + strings.NewReplacer("\r", " ", "\n", " ").Replace(line)
		must(t, os.WriteFile(path, []byte(line), 0o666))
		events, _ := read[Event](JSON, path)
		records, _ := read[nested](JSON, path)
		values, _ := read[any](JSON, path)
		if len(events)+len(records)+len(values) > 0 && !json.Valid([]byte(line)) {
			t.Fatalf("read %v, %v and %v from text that is not JSON", events, records, values)
		}
		if whole, err := read[Event](JSON, path, "multiLine=true"); len(events) > 0 {
			must(t, err)
			equal(t, whole, events)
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
