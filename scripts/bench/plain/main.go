// Plain runs a benchmark's workload as one would write it in Go by hand, on all cores: plain WORKLOAD.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"
)

var workers = runtime.GOMAXPROCS(0)

func main() {
	workloads := map[string]func(run int) string{
		"wordcount": wordcount, "trips": trips, "sort": sortRecords, "pagerank": pagerank, "logreg": logreg,
	}
	if len(os.Args) != 2 || workloads[os.Args[1]] == nil {
		log.Fatal("usage: plain wordcount|trips|sort|pagerank|logreg")
	}
	for run := 1; run <= 2; run++ {
		start := time.Now()
		result := workloads[os.Args[1]](run)
		fmt.Println("run", run, time.Since(start).Seconds(), result)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func inParallel(count int, work func(i int)) {
	var running sync.WaitGroup
	for i := range count {
		running.Go(func() { work(i) })
	}
	running.Wait()
}

// eachLine divides a file's bytes evenly between the workers, and gives each the lines that start in its part.
func eachLine(name string, use func(worker int, line string)) {
	file, err := os.Open(filepath.Join(os.Getenv("BENCH_DATA"), name))
	check(err)
	defer file.Close()
	info, err := file.Stat()
	check(err)
	inParallel(workers, func(worker int) {
		at, end := info.Size()*int64(worker)/int64(workers), info.Size()*int64(worker+1)/int64(workers)
		lines := bufio.NewScanner(io.NewSectionReader(file, at, info.Size()))
		lines.Buffer(make([]byte, 1<<20), 1<<20)
		for isOurs := worker == 0; at <= end && lines.Scan(); isOurs = true {
			at += int64(len(lines.Bytes())) + 1
			if isOurs {
				use(worker, lines.Text())
			}
		}
		check(lines.Err())
	})
}

func mapPerWorker[K comparable, V any]() []map[K]V {
	maps := make([]map[K]V, workers)
	for i := range maps {
		maps[i] = map[K]V{}
	}
	return maps
}

func addUp[K comparable](counts []map[K]int) map[K]int {
	for _, other := range counts[1:] {
		for key, n := range other {
			counts[0][key] += n
		}
	}
	return counts[0]
}
