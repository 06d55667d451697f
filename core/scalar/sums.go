package scalar

import "math/bits"

// MaxSummedGroups is the most groups for which GroupSums spares enough additions of Decimals to gain.
const MaxSummedGroups = 256

// GroupSums adds a batch of decimals to the sums of their groups. Sums are exact, so it totals each group's numbers in
// fixed point first. The zero value is ready.
type GroupSums struct {
	totals     Fixed
	hasNumbers []bool // by slot
}

// Total takes numbers of which number i belongs to the sum at slots[i], or to none if that is negative. It reports
// false if they are too large for fixed point, or if some order of adding them could overflow.
func (g *GroupSums) Total(sums Column, slots []int32, x *Fixed) bool {
	if !g.totals.resize(sums.Len, x.places, x.scale, x.width+bits.Len(uint(x.Len()))) {
		return false
	}
	for slot := range sums.Len {
		if !g.totals.canAddTo(sums.at(slot).decimal()) {
			return false
		}
	}
	g.hasNumbers = append(g.hasNumbers[:0], make([]bool, sums.Len)...)
	totals, hasNumbers, coefficients := g.totals.coefficients, g.hasNumbers, x.coefficients[:len(slots)]
	clear(totals)
	for i, slot := range slots {
		if slot >= 0 {
			totals[slot] += coefficients[i]
			hasNumbers[slot] = true
		}
	}
	return true
}

// AddTo adds the latest totals to the sums that Total was given.
func (g *GroupSums) AddTo(sums Column) {
	for slot, hasNumbers := range g.hasNumbers {
		if !hasNumbers { // Even adding zero could change the scale of a sum.
			continue
		}
		var total Decimal
		total.set(g.totals.coefficients[slot], g.totals.places, g.totals.scale)
		sum, _ := sums.at(slot).decimal().Add(total) // Total has ruled out an overflow.
		*sums.at(slot) = *sum.fields()
	}
}

// canAddTo reports whether no number as large as those that f may hold could overflow when it is added to d.
func (f *Fixed) canAddTo(d Decimal) bool {
	const safeWidth = 124 // Twice 2^124 has fewer than MaxDigits digits.
	upper, lower := Magnitude(d.high, d.low)
	width := bits.Len64(lower)
	if upper > 0 {
		width = 64 + bits.Len64(upper)
	}
	places := max(f.places, d.Places())
	return max(width+widthOfPower(places-d.Places()), f.width+widthOfPower(places-f.places)) <= safeWidth
}
