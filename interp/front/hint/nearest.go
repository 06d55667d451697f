// Package hint guesses what someone meant: the nearest name, or ferro's spelling of a Scala or Python habit.
//
// It works on the text of an error and of the line that caused it, from tables of patterns. Its guesses are only shown,
// and nothing is decided by them. So a pattern that stops matching loses a hint and no more.
package hint

import (
	"strings"

	"github.com/ferro/ferro/core/spelling"
)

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
		d := spelling.Distance(typed, folded)
		if d < bestDistance || d == bestDistance && best != "" && isBetterTie(name, candidate, best) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// isBetterTie chooses between two names at the same distance, so that the answer does not depend on their order.
func isBetterTie(name, candidate, best string) bool {
	a, b := spelling.Distance([]rune(name), []rune(candidate)), spelling.Distance([]rune(name), []rune(best))
	return a < b || a == b && candidate < best
}

func fold(name string) []rune {
	return []rune(strings.ToLower(strings.ReplaceAll(name, "_", "")))
}
