package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

func wordcount(int) string {
	counts := mapPerWorker[string, int]()
	eachLine("words.txt", func(worker int, line string) {
		for word := range strings.FieldsSeq(line) {
			counts[worker][word]++
		}
	})
	totals := slices.Sorted(maps.Values(addUp(counts)))
	slices.Reverse(totals)
	return fmt.Sprintf("%d %d,%d,%d", len(totals), totals[0], totals[1], totals[2])
}
