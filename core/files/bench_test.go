package files

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/scalar"
)

type trip struct {
	Day           time.Time
	Rider         int
	Zone          string
	Metres, Cents int
	Payment       string
}

func trips() []trip {
	rows := make([]trip, 500_000)
	for i := range rows {
		rows[i] = trip{
			march4.AddDate(0, 0, i%300), i * 7919 % 1_000_000, fmt.Sprintf("zone%03d", i%260),
			300 + i*31%20_000, 250 + i*17%3000, []string{"card", "cash", "app"}[i%3],
		}
	}
	return rows
}

func BenchmarkSave(b *testing.B) {
	rows := trips()
	for _, format := range []Format{CSV, JSON, Parquet, Object} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				must(b, save(local, format, b.TempDir()+"/out", [][]trip{rows}))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(rows)), "ns/row")
		})
	}
}

func BenchmarkRead(b *testing.B) {
	rows, dir := trips(), b.TempDir()+"/"
	must(b, save(local, CSV, dir+string(Text), [][]trip{rows}, "dateFormat=yyyy-MM-dd"))
	must(b, save(local, CSV, dir+string(CSV), [][]trip{rows}, "dateFormat=yyyy-MM-dd"))
	for _, format := range []Format{JSON, Parquet, Object} {
		must(b, save(local, format, dir+string(format), [][]trip{rows}))
	}
	for _, format := range []Format{Text, CSV, JSON, Parquet, Object} {
		b.Run(string(format), func(b *testing.B) {
			benchmarkReading(b, input[trip](format, dir+string(format)), len(rows))
		})
	}
}

// BenchmarkReadSmallFiles shows what it costs to open and settle a file.
func BenchmarkReadSmallFiles(b *testing.B) {
	const files, rowsEach = 1000, 100
	rows := slices.Collect(slices.Chunk(trips()[:files*rowsEach], rowsEach))
	for _, format := range []Format{CSV, JSON} {
		b.Run(string(format), func(b *testing.B) {
			dir := b.TempDir() + "/out"
			must(b, save(local, format, dir, rows))
			for b.Loop() {
				must(b, errorOf(read[trip](format, dir)))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*files), "ns/file")
		})
	}
}

func benchmarkReading(b *testing.B, in Input, rows int) {
	in.MinPartitions = 1
	splits, err := local.Plan(b.Context(), in, 1)
	must(b, err)
	b.SetBytes(splits[0].Size())
	for b.Loop() {
		r, err := local.Open(b.Context(), in, splits[0])
		for err == nil {
			_, err = r.Next()
		}
		equal(b, errors.Is(err, io.EOF), true)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
}

// BenchmarkReadKinds shows whether any kind of value is much slower than its neighbours. Each row has four.
func BenchmarkReadKinds(b *testing.B) {
	type nested struct {
		Device struct{ OS string }
		Tags   []string
	}
	benchmarkKind[int](b, "integers", "%d")
	benchmarkKind[int](b, "long integers", "-1700000%d")
	benchmarkKind[Option[int]](b, "optional integers", "%d")
	benchmarkKind[float64](b, "floats", "%d.25")
	benchmarkKind[float64](b, "long floats", "0.123456789012%d")
	benchmarkKind[scalar.Decimal](b, "decimals", "%d.25")
	benchmarkKind[string](b, "quoted strings", `"id, %d"`)
	benchmarkKind[scalar.Date](b, "dates", `"%d-03-25"`)
	benchmarkKind[time.Time](b, "times", `"%d-03-25 14:30:00"`)
	benchmarkKind[time.Time](b, "American times", `"3/25/%d 2:30 PM"`)
	benchmarkKind[nested](b, "objects", `{"device":{"os":"linux","width":%d},"tags":["a","x"]}`)
}

func benchmarkKind[T any](b *testing.B, name, spelling string) {
	const rows = 50_000
	for _, format := range []Format{CSV, JSON} {
		in, text, row := input[struct{ A, B, C, D T }](format, ""), "a,b,c,d\n", "_,_,_,_\n"
		if format == JSON {
			text, row = "", `{"a":_,"b":_,"c":_,"d":_}`+"\n"
		}
		if in.Check() != nil {
			continue
		}
		b.Run(name+"/"+string(format), func(b *testing.B) {
			all := []byte(text)
			for i := range rows {
				all = append(all, strings.ReplaceAll(row, "_", fmt.Sprintf(spelling, 1900+i%200))...)
			}
			in.Path = file(b, "in", string(all))
			benchmarkReading(b, in, rows)
		})
	}
}
