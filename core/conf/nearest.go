package conf

import "strings"

// nearestKey returns the known key that is spelt most like key, and how many edits away it is.
func nearestKey(key string) (nearest string, edits int) {
	for _, known := range sortedKeys(table) {
		if d := editDistance(strings.ToLower(key), strings.ToLower(known)); nearest == "" || d < edits {
			nearest, edits = known, d
		}
	}
	return nearest, edits
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
