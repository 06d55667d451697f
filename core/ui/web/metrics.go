package web

import (
	"fmt"
	"io"
	"net/http"
	"runtime/metrics"
	"strconv"
	"strings"
)

// Metrics is one reply in Prometheus's text format.
type Metrics struct{ families []*Family }

// Family is the samples of one metric.
type Family struct {
	name string
	text strings.Builder
}

// Gauge starts a metric that goes up and down.
func (m *Metrics) Gauge(name, help string) *Family { return m.start(name, help, "gauge") }

// Counter starts a metric that only goes up.
func (m *Metrics) Counter(name, help string) *Family { return m.start(name, help, "counter") }

func (m *Metrics) start(name, help, kind string) *Family {
	f := &Family{name: name}
	fmt.Fprintf(&f.text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	m.families = append(m.families, f)
	return f
}

// Add adds a sample. Labels are names and values in turn.
func (f *Family) Add(value float64, labels ...string) {
	f.text.WriteString(f.name)
	if len(labels) > 0 {
		escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
		var pairs []string
		for i := 0; i < len(labels); i += 2 {
			pairs = append(pairs, labels[i]+`="`+escaper.Replace(strings.ToValidUTF8(labels[i+1], "\uFFFD"))+`"`)
		}
		f.text.WriteString("{" + strings.Join(pairs, ",") + "}")
	}
	f.text.WriteString(" " + strconv.FormatFloat(value, 'f', -1, 64) + "\n")
}

func (site Site) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	var m Metrics
	if site.Metrics != nil {
		site.Metrics(&m)
	}
	m.Gauge("go_goroutines", "Goroutines that exist.").Add(readRuntime("/sched/goroutines:goroutines"))
	m.Gauge("go_memstats_heap_alloc_bytes",
		"Bytes of objects on the heap.").Add(readRuntime("/memory/classes/heap/objects:bytes"))
	m.Gauge("go_memstats_sys_bytes", "Bytes taken from the system.").Add(readRuntime("/memory/classes/total:bytes"))
	m.Counter("go_gc_cycles_total", "Garbage collections that have ended.").Add(readRuntime("/gc/cycles/total:gc-cycles"))
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	for _, f := range m.families {
		_, _ = io.WriteString(w, f.text.String()) // it fails only when the client has gone
	}
}

func readRuntime(name string) float64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}
