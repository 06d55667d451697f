package emit

import (
	"reflect"
	"strconv"
)

// yaegi allocates every variable of a function at each call, so registers that are never live together share a
// variable.

type span struct{ first, last int }

// spans returns the lines in which each register is live, and which labels are jumped to.
// Blocks are written so that a register is set above all its uses. So it is live from its first mention to its last,
// and to the end of any loop that begins between the two. The first params registers are live on entry.
func (b *body) spans(params int) (live []span, jumpedTo []bool) {
	const unused = -2
	live, jumpedTo = make([]span, len(b.shapes)), make([]bool, b.labels)
	for r := range live {
		live[r] = (span{unused, unused})
		if r < params {
			live[r] = span{-1, -1}
		}
	}
	placed := map[int]int{}
	var loops []span
	for at, line := range b.lines {
		eachMark(line, func(string) {}, func(mark byte, n int) {
			switch mark {
			case registerMark:
				live[n].last = at
				if live[n].first == unused {
					live[n].first = at
				}
			case labelMark:
				placed[n] = at
			case jumpMark:
				jumpedTo[n] = true
				if top, backwards := placed[n]; backwards {
					loops = append(loops, span{top, at})
				}
			}
		})
	}
	for r := range live {
		for _, loop := range loops {
			extend(&live[r], loop, loops)
		}
	}
	return live, jumpedTo
}

func extend(live *span, loop span, loops []span) {
	if live.first < loop.first && loop.first <= live.last && live.last < loop.last {
		live.last = loop.last
		for _, other := range loops {
			extend(live, other, loops)
		}
	}
}

type variable struct {
	name  string
	shape reflect.Type
	busy  span
}

// allocate returns the name of each register's variable, and the variables, of which the first are the parameters.
func (b *body) allocate(live []span) (names []string, variables []*variable) {
	starting := make([][]int, len(b.lines)+1)
	for r, s := range live {
		if s.first >= -1 {
			starting[s.first+1] = append(starting[s.first+1], r)
		}
	}
	names = make([]string, len(live))
	byShape := map[reflect.Type][]*variable{}
	for _, registers := range starting {
		for _, r := range registers {
			v := freeVariable(byShape[b.shapes[r]], live[r].first)
			if v == nil {
				v = &variable{name: "v" + strconv.Itoa(len(variables)), shape: b.shapes[r]}
				variables, byShape[v.shape] = append(variables, v), append(byShape[v.shape], v)
			}
			v.busy, names[r] = live[r], v.name
		}
	}
	return names, variables
}

// freeVariable returns a variable that is free at a line, or nil. It prefers the one that was used last, because if
// that is the source of a copy on this very line, the copy disappears.
func freeVariable(candidates []*variable, line int) (best *variable) {
	for _, v := range candidates {
		if v.busy.first < line && v.busy.last <= line && (best == nil || v.busy.last > best.busy.last) {
			best = v
		}
	}
	return best
}
