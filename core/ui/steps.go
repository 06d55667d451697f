package ui

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/ui/web"
)

// step is the part of a stage that comes from one call in the user's code. It may be several of the engine's RDDs.
type step struct {
	event.RDDInfo     // the last of them
	Omitted       int // if not 0, it stands for this many steps
	ids, parents  []int
}

const maxSteps = 10

// stepsOf returns a stage's steps, with the sources first and a final stage's action last. The middle steps of a long
// stage are collapsed into one.
func stepsOf(stage *event.StageInfo) (steps []step) {
	for _, rdd := range slices.Backward(stage.RDDs) {
		if n := len(steps); n == 0 || steps[n-1].CallSite != rdd.CallSite || steps[n-1].StorageLevel != "" {
			steps = append(steps, step{})
		}
		s := &steps[len(steps)-1]
		s.RDDInfo, s.ids, s.parents = rdd, append(s.ids, rdd.ID), append(s.parents, rdd.ParentIDs...)
	}
	if len(steps) > 0 && stage.ShuffleID == event.NoShuffle && steps[len(steps)-1].CallSite != stage.CallSite {
		steps = append(steps, step{RDDInfo: event.RDDInfo{CallSite: stage.CallSite}, parents: []int{stage.RDDs[0].ID}})
	}
	if len(steps) <= maxSteps {
		return steps
	}
	from, to := maxSteps/2, len(steps)-maxSteps/2+1
	middle := step{Omitted: to - from}
	for _, s := range steps[from:to] {
		middle.ids, middle.parents = append(middle.ids, s.ids...), append(middle.parents, s.parents...)
	}
	return slices.Replace(steps, from, to, middle)
}

// quote is a typed line, cut around the call that it is shown for.
type quote struct{ Before, Call, After string }

// The characters that fit a node of the graph, and how many of them may go before the call.
const (
	quoteLength = 68
	quoteLead   = 14
)

func (s step) Quote() quote {
	text := strings.ToValidUTF8(s.CallSite.Text, "")
	start, end := findCall(text, s.CallSite.Operation, s.CallSite.Offset)
	q := quote{text[:start], text[start:end], web.Clip(quoteLength, text[end:])}
	before, rest := []rune(q.Before), len([]rune(text[start:]))
	if room := max(quoteLength-rest, quoteLead); len(before) > room {
		q.Before = "…" + string(before[len(before)-room+1:])
	}
	return q
}

// findCall finds the call of a name that is nearest to an offset. The range ends after the call's closing bracket or
// with the line, and is empty if there is no such call. The offset may be inexact, because hiding a password earlier in
// the line moves the text.
func findCall(text, name string, offset int) (start, end int) {
	distance := func(at int) int { return max(at-offset, offset-at) }
	isWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for at := range text {
		rest, found := strings.CutPrefix(text[at:], name)
		opens := strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "[")
		isCall := found && opens && strings.TrimRightFunc(text[:at], isWord) == text[:at]
		if isCall && (end == 0 || distance(at) < distance(start)) {
			start, end = at, at+len(name)+callLength(rest)
		}
	}
	return start, end
}

func callLength(text string) int {
	var depth int
	var inQuote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inQuote != 0 && inQuote != '`' && c == '\\':
			i++
		case inQuote != 0:
			if c == inQuote {
				inQuote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			inQuote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
