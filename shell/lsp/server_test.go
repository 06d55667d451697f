package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/sourcegraph/jsonrpc2"

	"github.com/ferro/ferro/core/conf"
)

// editor is a client with one file open, beside a lib.ferro.
type editor struct {
	t         testing.TB
	conn      *jsonrpc2.Conn
	uri       string
	text      lines
	published chan []diagnostic
}

const library = `// Trip is one ride.
type Trip struct {
	Zone string
	Fare float64
}

// tip is a tenth of the fare.
func tip(t Trip, bonus float64) float64 { return t.Fare/10 + bonus }
`

func startEditor(t testing.TB) *editor {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "lib.ferro"), []byte(library), 0o600); err != nil {
		t.Fatal(err)
	}
	e := &editor{t: t, uri: uriOf(filepath.Join(dir, "my job.ferro")), published: make(chan []diagnostic, 1)}
	near, far := net.Pipe()
	go Serve(conf.New(), far, io.Discard)
	e.conn = jsonrpc2.NewConn(t.Context(), jsonrpc2.NewBufferedStream(near, jsonrpc2.VSCodeObjectCodec{}), e)
	t.Cleanup(func() { e.conn.Close() })
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var published publishedDiagnostics
	if err := json.Unmarshal(*request.Params, &published); err != nil {
		e.t.Error(err)
	}
	e.published <- published.Diagnostics
}

// open returns each diagnostic as the text that it marks, and the first line of its message.
func (e *editor) open(content string) (found []string) {
	var p params
	p.TextDocument.URI, p.TextDocument.Text, e.text = e.uri, content, splitLines(content)
	if err := e.conn.Notify(e.t.Context(), "textDocument/didOpen", p); err != nil {
		e.t.Fatal(err)
	}
	for _, d := range <-e.published {
		message, _, _ := strings.Cut(d.Message, "\n")
		found = append(found, textOf(e.text, d.Range)+": "+message)
	}
	return found
}

func textOf(text lines, extent span) string {
	start, _ := text.cut(extent.Start)
	end, _ := text.cut(extent.End)
	return end[len(start):]
}

// ask sends a request for the position just after the first occurrence of some text.
func ask[Result any](e *editor, method, after string) (result Result) {
	e.t.Helper()
	before, _, _ := strings.Cut(e.text.String(), after)
	var p params
	p.TextDocument.URI, p.Position = e.uri, splitLines(before+after).end()
	if err := e.conn.Call(e.t.Context(), "textDocument/"+method, p, &result); err != nil {
		e.t.Fatal(err)
	}
	return result
}

func TestEveryIndependentErrorIsMarkedAndNothingRuns(t *testing.T) {
	e := startEditor(t)
	trace := filepath.Join(t.TempDir(), "ran")
	got := e.open(fmt.Sprintf(`os.WriteFile(%q, nil, 0o600)
words := "é😀" + missing
lengths := words.Map(w => len(w))
func f() {
	first()
	second()
}
sc.Range(0, 3).Map(n => n + "1").Count()`, trace))
	want := []string{"missing: undefined: missing", "first: undefined: first", "second: undefined: second", "n: "}
	if len(got) != len(want) || !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := e.open("total := 0\nsc.Range(0, 3).Foreach(n => { total += n })"); len(got) != 1 {
		t.Errorf("for an assignment to a captured variable: %q", got)
	}
	if _, err := os.Stat(trace); err == nil {
		t.Error("the script ran")
	}
}

const job = `import "./lib.ferro"

trips := sc.CSVFile[Trip]("trips.csv")
oops := undefined
tips := trips.Filter(t => t.Zone != "😀é").Map(ride => KV(ride.Zone, tip(ride, 1)))
fmt.Println(tips.Count(), strings.ToUpper("a"))
`

func TestHoverGivesInferredTypesAndDocs(t *testing.T) {
	e := startEditor(t)
	e.open(job)
	for after, want := range map[string][]string{
		"Map(ri": {"var ride Trip"}, "tip": {"var tips RDD[Pair[string, float64]]"}, ", ti": {"a tenth of the fare"},
		"trips.Fil": {"func Filter[T any]"}, "ToUp": {"func strings.ToUpper(s string) string", "upper case"},
	} {
		got := ask[hover](e, "hover", after)
		for _, phrase := range want {
			if !strings.Contains(got.Contents.Value, phrase) {
				t.Errorf("after %q: %q lacks %q", after, got.Contents.Value, phrase)
			}
		}
	}
}

func TestDefinitionsAreFoundAcrossImports(t *testing.T) {
	e := startEditor(t)
	e.open(job)
	for after, want := range map[string]string{
		"KV(ri": "my%20job.ferro:4:47", "ride.Zo": "lib.ferro:2:1", ", ti": "lib.ferro:7:5", "[Tr": "lib.ferro:1:5",
		"ToUp": "strings.go",
	} {
		at := ask[location](e, "definition", after)
		got := fmt.Sprintf("%s:%d:%d", filepath.Base(at.URI), at.Range.Start.Line, at.Range.Start.Character)
		if !strings.HasPrefix(got, want) {
			t.Errorf("after %q: %s, want %s", after, got, want)
		}
	}
}

func TestTypingIsHelpedOnUnfinishedLines(t *testing.T) {
	e := startEditor(t)
	e.open(job + "trips.Map(t => t.Fa\nlater().Map(s => s.\ntips.ReduceByKey((a, b) => a + b, \n" +
		"type Shop struct {\n\tName string\n}\nfunc later() RDD[Shop] { return sc.EmptyRDD[Shop]() }\n")
	items := ask[[]completionItem](e, "completion", "t => t.Fa")
	if len(items) != 1 || items[0].Label != "Fare" || textOf(e.text, items[0].TextEdit.Range) != "Fa" {
		t.Errorf("%+v", items)
	}

	e.open(strings.Replace(e.text.String(), "trips.Map(t => t.Fa\n", "", 1))
	if items := ask[[]completionItem](e, "completion", "s => s."); len(items) != 1 || items[0].Label != "Name" {
		t.Errorf("%+v", items)
	}
	for after, want := range map[string]string{"tip(ride, ": "bonus float64", "trips.Filter(": "f func(T) bool"} {
		help := ask[signatureHelp](e, "signatureHelp", after)
		if len(help.Signatures) != 1 || help.Signatures[0].Parameters[help.ActiveParameter].Label != want {
			t.Errorf("after %q: %+v", after, help)
		}
	}
}

func TestFormattingReplacesTheWholeText(t *testing.T) {
	e := startEditor(t)
	e.open(`s:="😀"`)
	want := []textEdit{{span{End: position{0, 7}}, "s := \"😀\"\n"}}
	if diff := cmp.Diff(want, ask[[]textEdit](e, "formatting", "")); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkDiagnostics gives the time from an edit of a script of 1,000 lines to its diagnostics.
func BenchmarkDiagnostics(b *testing.B) {
	e := startEditor(b)
	script := "import \"./lib.ferro\"\ntrips := sc.CSVFile[Trip](\"trips.csv\")\n"
	for i := range 100 {
		script += fmt.Sprintf(`// share%d is one of many steps.
func share%[1]d(t Trip) float64 {
	return t.Fare / %[1]d.5
}

zones%[1]d := trips.Filter(t => t.Fare > %[1]d)
	.Map(t => KV(t.Zone, share%[1]d(t)))
	.ReduceByKey((a, b) => a + b)
fmt.Println(zones%[1]d.Count())

`, i)
	}
	for b.Loop() {
		if found := e.open(script); len(found) > 0 {
			b.Fatal(found)
		}
	}
}
