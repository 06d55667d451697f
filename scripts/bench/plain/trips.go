package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func atoi(s string) int {
	n, err := strconv.Atoi(s)
	check(err)
	return n
}

func trips(int) string {
	type longTrip struct {
		rider int
		zone  string
	}
	spends, long := mapPerWorker[int, int](), make([][]longTrip, workers)
	eachLine("trips.csv", func(worker int, line string) {
		f := strings.Split(line, ",")
		rider := atoi(f[1])
		spends[worker][rider] += atoi(f[4])
		if atoi(f[3]) > 15000 && f[5] == "card" {
			long[worker] = append(long[worker], longTrip{rider, f[2]})
		}
	})
	spend, byZone, total := addUp(spends), map[string]int{}, 0
	for _, trip := range slices.Concat(long...) {
		byZone[trip.zone] += spend[trip.rider]
	}
	for _, cents := range byZone {
		total += cents
	}
	return fmt.Sprint(len(byZone), total)
}
