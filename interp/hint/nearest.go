// Package hint guesses what someone meant: the nearest name, or ferro's spelling of a Scala or Python habit.
package hint

import "strings"

// Nearest returns the known name that name is most likely a slip for, or "" if none is close.
// Case and underscores count for less than any other difference.
func Nearest(name string, known []string) string {
	typed := fold(name)
	best, bestDistance := "", len(typed)/3+1
	if len(typed) == 2 {
		bestDistance++
	}
	for _, candidate := range known {
		folded := fold(candidate)
		if candidate == name || len(folded) == 0 || max(len(folded)-len(typed), len(typed)-len(folded)) > bestDistance {
			continue
		}
		if len(typed) == 2 && typed[0] != folded[0] { // most short names are one edit from each other
			continue
		}
		d := distance(typed, folded)
		if d < bestDistance || d == bestDistance && best != "" && isBetterTie(name, candidate, best) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// isBetterTie makes the answer independent of the order of the known names.
func isBetterTie(name, candidate, best string) bool {
	a, b := distance([]rune(name), []rune(candidate)), distance([]rune(name), []rune(best))
	return a < b || a == b && candidate < best
}

func fold(name string) []rune {
	return []rune(strings.ToLower(strings.ReplaceAll(name, "_", "")))
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := above[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, above[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}
