package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

func pagerank(int) string {
	read := mapPerWorker[int, []int]()
	eachLine("edges.txt", func(worker int, line string) {
		from, to, _ := strings.Cut(line, " ")
		page := atoi(from)
		read[worker][page] = append(read[worker][page], atoi(to))
	})
	links, ranks := map[int][]int{}, map[int]float64{}
	for _, share := range read {
		for page, targets := range share {
			links[page], ranks[page] = append(links[page], targets...), 1
		}
	}
	pages := slices.Collect(maps.Keys(links))
	for range 10 {
		sums := mapPerWorker[int, float64]()
		inParallel(workers, func(worker int) {
			for _, page := range pages[len(pages)*worker/workers : len(pages)*(worker+1)/workers] {
				if rank, ok := ranks[page]; ok {
					targets := links[page]
					for _, target := range targets {
						sums[worker][target] += rank / float64(len(targets))
					}
				}
			}
		})
		ranks = sums[0]
		for _, other := range sums[1:] {
			for page, sum := range other {
				ranks[page] += sum
			}
		}
		for page, sum := range ranks {
			ranks[page] = 0.15 + 0.85*sum
		}
	}
	return fmt.Sprintf("%.3f", slices.Max(slices.Collect(maps.Values(ranks))))
}
