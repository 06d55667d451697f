package complete

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/interp"
)

const declared = `import gz "compress/gzip"
type Place struct{ City string }
type Trip struct { Place; km float64; When time.Time }
func (t *Trip) miles() float64 { return t.km / 1.6 }
trips := sc.Parallelize([]Trip{})
numbers := sc.Range(0, 9)
pairs := trips.KeyBy(t => t.City)`

func newSession(t testing.TB) *interp.Session {
	session := interp.New(interp.Options{Conf: conf.New(), Stderr: io.Discard})
	t.Cleanup(session.Close)
	if _, err := session.Check("cell", declared, interp.Cell); err != nil {
		t.Fatal(session.Explain(err))
	}
	return session
}

func TestCode(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"data/a b", "data/.hidden", `data/q"`} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	session := newSession(t)
	// The bar marks where the candidates go.
	for code, want := range map[string]string{
		"numbers.|Su":                             "Subtract,Sum,Summarize",
		"trips.|Su":                               "Subtract,Summarize",
		"numbers.|ReduceB":                        "",
		"pairs.|mapv":                             "MapValues",
		".|MapV":                                  "MapValues",
		"trips.Summarize(t => struct{N: agg.|Me":  "Mean,Median",
		"trips.Map(t => struct{t.City, Y: t.|W":   "When",
		"numbers.Map(n => Some(n)).|Mea":          "Mean",
		"sc.|Ra":                                  "Range",
		"trips.Map(t => t.|":                      "City,Place,When,km,miles",
		"trips.Map(t => t.When.|Y":                "Year,YearDay",
		"trips.Map(t => t.When.|w":                "Weekday",
		"pairs.Filter((k, v) => len(v.|C":         "City",
		"trips.Map(t => {\n  if t.|k":             "km",
		"for _, p := range pairs.Take(1) { f(p.|": "Key,Value",
		"for _, p := range pairs.|Collect":        "Collect,CollectAsMap,CollectAsync",
		"trips.Map(t => strings.|ToU":             "ToUpper,ToUpperSpecial",
		"gz.|NewR":                                "NewReader",
		"strings := Place{}; strings.|":           "City",
		"|tri":                                    "trips",
		"sc.CSVFile[|Tri":                         "Trip",
		"numbers.Map(element => |elem":            "element",
		"|strc":                                   "strconv",
		`sc.TextFile("|d`:                         "data/",
		`sc.TextFile("data/|`:                     `a b/,q\"/`,
		`sc.Conf("|spark.app.n`:                   "spark.app.name",
		`import "|container/h`:                    "container/heap",
		`sc.CSVFile[Trip](f(1), "|he`:             "header=",
		`trips.SaveAsJSON("a", "|m`:               "mode=",
		"trips.Persist(|":                         "DiskOnly,MemoryAndDisk,MemoryOnly",
		"x := Trip{km: 1, |Whe":                   "When",
		"x := []Trip{|Wh":                         "WholeTextFiles",
		"|// trips.":                              "",
		"|1.":                                     "",
		"missing.|":                               "",
	} {
		start, candidates := Code(session, strings.Replace(code, "|", "", 1))
		var texts []string
		for _, c := range candidates {
			texts = append(texts, c.Text)
		}
		if got := strings.Join(texts, ","); got != want || want != "" && start != strings.Index(code, "|") {
			t.Errorf("%s: got %q from %d, want %q", code, got, start, want)
		}
	}
}

func TestDetailIsTheTypeAsUsersWriteIt(t *testing.T) {
	_, candidates := Code(newSession(t), "trips.First().")
	for _, want := range []Candidate{{"Place", "Place"}, {"When", "time.Time"}, {"miles", "func() float64"}} {
		if !slices.Contains(candidates, want) {
			t.Errorf("%v lacks %v", candidates, want)
		}
	}
}

func FuzzCode(f *testing.F) {
	f.Add("for { trips.Map(t => t.When) /* x */ }.a(\"b\", `c")
	session := newSession(f)
	f.Fuzz(func(t *testing.T, code string) {
		if start, _ := Code(session, code); start < 0 || start > len(code) {
			t.Errorf("candidates for %q start at %d", code, start)
		}
	})
}

func BenchmarkCodeInsideALambda(b *testing.B) {
	session := newSession(b)
	for b.Loop() {
		Code(session, "trips.Filter(t => t.km > 1).KeyBy(t => t.City).MapValues(t => t.")
	}
}
