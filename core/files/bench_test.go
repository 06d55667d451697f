package files

import (
	"errors"
	"fmt"
	"io"
	"testing"
	"time"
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
			in := input[trip](format, dir+string(format))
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
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(rows)), "ns/row")
		})
	}
}
