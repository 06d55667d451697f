//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
)

// Each job would take 600 MB if it held a thousand wide rows, or all the text that it has read.
func TestJobsStayNearTheirMemoryBudget(t *testing.T) {
	skipIfShort(t, "each job handles 600 MB")
	const (
		wide  = `sc.Range(0, 600, 1).Map(i => KV(i, strings.Repeat("x", 1<<20)))`
		keyed = `sc.TextFile("lines.gz").Map(l => KV(l[:8], l))`
	)
	dir := t.TempDir()
	writeLongLines(t, filepath.Join(dir, "lines.gz"))
	for name, c := range map[string]struct{ code, want string }{
		"wide rows":       {wide + ".Values().Map(s => len(s)).Sum()", "629145600"},
		"wide flat rows":  {"sc.Range(0, 600, 1).Map(i => [1 << 17]int{i}).Filter(a => a[0] > 0).Count()", "599"},
		"wide FlatMap":    {"sc.Range(0, 600, 1).FlatMap(i => [][]byte{bytes.Repeat([]byte{1}, 1<<20)}).Count()", "600"},
		"wide rows, sort": {wide + ".SortByKeyDesc(1).First().Key", "599"},
		"a reduce":        {keyed + ".ReduceByKey((a, b) => b).Count()", "6000"},
		"an aggregate": {keyed + `.AggregateByKey([]string(nil),
			(a, l) => { if a == nil { return []string{l[:20]} }; return a }, (a, b) => a).Count()`, "6000"},
		"a fold into a map": {`len(` + keyed + `.Aggregate(map[string]int{},
			(m, p) => { m[p.Key]++; return m }, (a, b) => b))`, "6000"},
		"a median":           {`int(sc.Range(0, 75_000_001).Summarize(n => struct{M: agg.Median(n)}).First().M)`, "37500000"},
		"a sparse partition": {keyed + ".Filter((k, l) => l[8] == 'A').Glom().Map(all => len(all)).Sum()", "6000"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The process reports its own peak, since the count that its parent gets includes the compiler's.
			code := "result := " + c.code + `
				status, _ := os.ReadFile("/proc/self/status")
				peak, _ := strconv.Atoi(regexp.MustCompile("VmHWM:\\s*(\\d+)").FindStringSubmatch(string(status))[1])
				fmt.Fprintln(os.Stderr, "peak in MiB:", peak>>10)
				fmt.Println(result, peak>>10 < 300)`
			run(command(t, dir, "--master", "local[2]", "--driver-memory", "128m", "-e", code)).expect(t, c.want+" true\n")
		})
	}
}

// writeLongLines writes a hundred lines of 1,000 bytes for each of 6,000 keys. The first of each has an A.
func writeLongLines(t *testing.T, path string) {
	var file bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(&file, gzip.BestSpeed)
	for key := range 6000 {
		line := fmt.Sprintf("%08d%s\n", key, strings.Repeat("x", 991))
		fmt.Fprint(compressor, strings.Replace(line, "x", "A", 1), strings.Repeat(line, 99))
	}
	if err := compressor.Close(); err != nil {
		t.Fatal(err)
	}
	write(t, path, file.String())
}
