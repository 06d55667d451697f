// Package stats is generic code in a module that the team's go.mod replaces with a folder.
package stats

import "cmp"

// Only generic code reads this map, so nothing that a library links refers to it.
var ranks = map[int]string{
	1: "first", 2: "second", 3: "third", 4: "4th", 5: "5th", 6: "6th", 7: "7th", 8: "8th", 9: "9th", 10: "10th",
	11: "11th", 12: "12th", 13: "13th", 14: "14th", 15: "15th", 16: "16th", 17: "17th", 18: "18th", 19: "19th",
}

// Rank names the place that an element at the end of a list has.
func Rank[T any](list []T) string { return ranks[len(list)] }

// Larger returns the larger of two values.
func Larger[T cmp.Ordered](a, b T) T { return max(a, b) }

// Set is a set.
type Set[T comparable] struct{ members map[T]bool }

// SetOf makes a set.
func SetOf[T comparable](members ...T) Set[T] {
	s := Set[T]{map[T]bool{}}
	for _, member := range members {
		s.members[member] = true
	}
	return s
}

// Has reports whether v is in the set.
func (s Set[T]) Has(v T) bool { return s.members[v] }
