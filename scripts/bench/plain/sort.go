package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func sortRecords(run int) string {
	byKey := func(a, b string) int { return strings.Compare(a[:10], b[:10]) }
	shares := make([][]string, workers)
	eachLine("records.txt", func(worker int, line string) { shares[worker] = append(shares[worker], line) })
	inParallel(workers, func(worker int) { slices.SortFunc(shares[worker], byKey) })

	file, err := os.Create(filepath.Join(os.Getenv("BENCH_SCRATCH"), fmt.Sprint("sorted", run)))
	check(err)
	out, first := bufio.NewWriterSize(file, 1<<20), ""
	for {
		shares = slices.DeleteFunc(shares, func(share []string) bool { return len(share) == 0 })
		if len(shares) == 0 {
			break
		}
		least := 0
		for i := range shares {
			if byKey(shares[i][0], shares[least][0]) < 0 {
				least = i
			}
		}
		line := shares[least][0]
		shares[least] = shares[least][1:]
		if first == "" {
			first = line[:10]
		}
		_, _ = out.WriteString(line) // Flush reports it
		_ = out.WriteByte('\n')
	}
	check(out.Flush())
	check(file.Close())
	return first
}
