package scalar

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// Column is Len decimals that lie Stride bytes apart. A batch.Column converts to it.
type Column struct {
	Data   unsafe.Pointer
	Stride uintptr
	Len    int
}

func (c Column) at(i int) *decimalFields {
	return (*decimalFields)(unsafe.Add(c.Data, uintptr(i)*c.Stride))
}

// Fixed is a column of decimals in fixed point: int64s with one number of places, which all print with one scale.
// Its arithmetic gives what that of Decimal would, several times faster, because it tests for overflow once for the
// column and strips no zeros until Store.
//
// A method that reports false has met numbers that do not suit this form, and leaves its receiver undefined.
// The zero value is empty.
type Fixed struct {
	coefficients  []int64
	places, scale int
	width         int // No coefficient's magnitude is above 2^width.
}

// These limits keep every coefficient, and every power of ten that shifts one, within an int64.
const (
	maxFixedWidth  = 62
	maxFixedPlaces = len(powersOfTen) - 1
)

// widthOfPower is how many bits a number may gain when it is multiplied by 10^exponent.
func widthOfPower(exponent int) int { return (10*exponent + 2) / 3 }

// Len is the number of decimals.
func (f *Fixed) Len() int { return len(f.coefficients) }

// resize readies f for n numbers, and reports whether it can hold such.
func (f *Fixed) resize(n, places, scale, width int) bool {
	f.coefficients = slices.Grow(f.coefficients[:0], n)[:n]
	f.places, f.scale, f.width = places, scale, width
	return width <= maxFixedWidth && places <= maxFixedPlaces && scale <= MaxDigits
}

// Load takes the decimals of a column that is not empty.
func (f *Fixed) Load(c Column) bool {
	// The places of the last column mostly suit the next, which spares a pass.
	if f.loadAt(c, min(f.places, int(c.at(0).scale))) {
		return true
	}
	places := 0
	for i := range c.Len {
		places = max(places, int(c.at(i).places))
	}
	return f.loadAt(c, places)
}

func (f *Fixed) loadAt(c Column, places int) bool {
	scale := c.at(0).scale
	if places > int(scale) || !f.resize(c.Len, places, int(scale), 0) {
		return false
	}
	coefficients, form := f.coefficients, uint16(places)|uint16(scale)<<8
	var exponents uint16 // A decimal with another scale or more places gives one that is far too large.
	var unshifted, highs, shifted int64
	for i := range coefficients {
		d := c.at(i)
		exponent := form - (uint16(d.places) | uint16(d.scale)<<8)
		low, high := int64(d.low), d.high
		coefficient := low * shifts[uint8(exponent)].power
		coefficients[i] = coefficient
		exponents |= exponent
		highs |= high + 1
		unshifted |= low ^ high
		shifted |= coefficient ^ high
	}
	f.width = bits.Len64(uint64(shifted))
	return int(exponents) <= 2*maxFixedPlaces && uint64(highs) <= 1 &&
		bits.Len64(uint64(unshifted))+widthOfPower(places) <= maxFixedWidth
}

// Repeat makes f hold d, n times. If it reports false, f is empty.
func (f *Fixed) Repeat(d Decimal, n int) bool {
	if !f.Load(Column{Data: unsafe.Pointer(&d), Len: 1}) {
		f.coefficients = nil
		return false
	}
	coefficient := f.coefficients[0]
	f.resize(n, f.places, f.scale, f.width)
	for i := range f.coefficients {
		f.coefficients[i] = coefficient
	}
	return true
}

// Store writes the decimals into a column.
func (f *Fixed) Store(c Column) {
	for i, coefficient := range f.coefficients {
		sign := coefficient >> 63
		magnitude, places := uint64(coefficient^sign-sign), uint64(f.places)
		// Products often end in zeros, and a branch for each zero would often be mispredicted.
		for places >= 8 && magnitude%1e4 == 0 {
			magnitude, places = magnitude/1e4, places-4
		}
		magnitude, places = stripZeros(magnitude, places, 4, inverseOf625, math.MaxUint64/10_000)
		magnitude, places = stripZeros(magnitude, places, 2, inverseOf25, math.MaxUint64/100)
		magnitude, places = stripZeros(magnitude, places, 1, inverseOf5, math.MaxUint64/10)
		d := c.at(i)
		d.low, d.high, d.places, d.scale = magnitude^uint64(sign)-uint64(sign), sign, uint8(places), uint8(f.scale)
	}
}

// Multiplying by one of these divides a multiple of that power of five.
const (
	inverseOf5   = 0xCCCCCCCCCCCCCCCD
	inverseOf25  = inverseOf5 * inverseOf5 % (1 << 64)
	inverseOf625 = inverseOf25 * inverseOf25 % (1 << 64)
)

// stripZeros divides by 10^zeros if that leaves no remainder and there are so many places. It takes the inverse of
// 5^zeros, and the greatest quotient that there can be. A number with a remainder gives a greater one.
func stripZeros(magnitude, places, zeros, inverse, greatest uint64) (_, _ uint64) {
	quotient := bits.RotateLeft64(magnitude*inverse, -int(zeros))
	if places < zeros {
		greatest = 0
		quotient = 1
	}
	if quotient <= greatest {
		magnitude, places = quotient, places-zeros
	}
	return magnitude, places
}

// Add makes f the sums of x and y.
func (f *Fixed) Add(x, y *Fixed) bool { return f.addMultiple(x, 1, y) }

// Sub makes f the differences of x and y.
func (f *Fixed) Sub(x, y *Fixed) bool { return f.addMultiple(x, -1, y) }

func (f *Fixed) addMultiple(x *Fixed, sign int64, y *Fixed) bool {
	places := max(x.places, y.places)
	width := 1 + max(x.width+widthOfPower(places-x.places), y.width+widthOfPower(places-y.places))
	if !f.resize(x.Len(), places, max(x.scale, y.scale), width) {
		return false
	}
	xPower, yPower := powersOfTen[places-x.places], sign*powersOfTen[places-y.places]
	sums, ys := f.coefficients[:x.Len()], y.coefficients[:x.Len()]
	for i, coefficient := range x.coefficients {
		sums[i] = coefficient*xPower + ys[i]*yPower
	}
	return true
}

// Mul makes f the products of x and y.
func (f *Fixed) Mul(x, y *Fixed) bool {
	if !f.resize(x.Len(), x.places+y.places, x.scale+y.scale, x.width+y.width) {
		return false
	}
	products, ys := f.coefficients[:x.Len()], y.coefficients[:x.Len()]
	for i, coefficient := range x.coefficients {
		products[i] = coefficient * ys[i]
	}
	return true
}

// Round makes f the numbers of x with scale digits after the point. A half is rounded away from zero.
func (f *Fixed) Round(x *Fixed, scale int) bool {
	places := min(x.places, scale)
	if scale < 0 || !f.resize(x.Len(), places, scale, x.width) {
		return false
	}
	divisor, rounded := powersOfTen[x.places-places], f.coefficients[:x.Len()]
	for i, coefficient := range x.coefficients {
		sign := coefficient >> 63
		rounded[i] = (coefficient + (divisor>>1 ^ sign - sign)) / divisor
	}
	return true
}
