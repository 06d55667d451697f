package scalar

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
	"unsafe"
)

// MaxDigits is the most digits that a Decimal has, and the most that can follow its point. SQL has the same limit.
const MaxDigits = 38

// ErrOverflow says that a number cannot be held exactly.
var ErrOverflow = errors.New("decimal overflow: the exact value has more than 38 digits")

// Decimal is the exact number coefficient / 10^places. The zero value is 0.
//
// The coefficient never ends in a zero that follows the point, so each number has one form. The scale, which is how
// many digits are printed after the point, is kept in the blank field, which Go's == and maps skip. That is how
// 19.90 prints as it was written and still equals 19.9.
type Decimal struct {
	// The coefficient is a 128-bit two's complement integer.
	low    uint64 `ferro:"decimal"`
	high   int64
	places uint8
	_      uint8
}

// decimalFields is a Decimal with a name for its blank field.
type decimalFields struct {
	low           uint64
	high          int64
	places, scale uint8
}

func (f decimalFields) decimal() Decimal { return *(*Decimal)(unsafe.Pointer(&f)) }

func (d *Decimal) fields() *decimalFields { return (*decimalFields)(unsafe.Pointer(d)) }

// Scale is the number of digits that d prints after its point.
func (d Decimal) Scale() int { return max(int(d.fields().scale), int(d.places)) }

// Places is the fewest digits after the point that hold d exactly.
func (d Decimal) Places() int { return int(d.places) }

// FromInt64 returns unscaled / 10^scale. The scale must be from 0 to MaxDigits.
func FromInt64(unscaled int64, scale int) (d Decimal) {
	d.SetInt64(unscaled, scale)
	return d
}

// SetInt64 is FromInt64 in place, which spares a loop over a column the copying of each result.
func (d *Decimal) SetInt64(unscaled int64, scale int) { d.set(unscaled, scale, scale) }

// set makes d the number coefficient / 10^places, in its one form.
func (d *Decimal) set(coefficient int64, places, scale int) {
	for coefficient%10 == 0 && places > 0 { // With no division beside it, the remainder is a quick test.
		coefficient = int64(uint64(coefficient>>1) * inverseOf5)
		places--
	}
	d.low, d.high, d.places, d.fields().scale = uint64(coefficient), coefficient>>63, uint8(places), uint8(scale)
}

// FromInt128 is FromInt64 for a 128-bit two's complement integer. Its error is ErrOverflow.
func FromInt128(high int64, low uint64, scale int) (Decimal, error) {
	if high == int64(low)>>63 {
		return FromInt64(int64(low), scale), nil
	}
	// A column with many places, such as Spark's default of 18, mostly holds short numbers with many zeros after them.
	for _, zeros := range [...]int{12, 8, 4} {
		upper, lower := Magnitude(high, low)
		if divisor := uint64(powersOfTen[zeros]); zeros <= scale && upper < divisor/2 {
			if quotient, rest := bits.Div64(upper, lower, divisor); rest == 0 {
				return FromInt64(int64(quotient)*(high>>63|1), scale-zeros).WithScale(scale), nil
			}
		}
	}
	return FromBig(joinWords(high, low), scale)
}

// Magnitude returns the absolute value of a 128-bit two's complement integer.
func Magnitude(high int64, low uint64) (upper, lower uint64) {
	if high >= 0 {
		return uint64(high), low
	}
	lower, borrow := bits.Sub64(0, low, 0)
	return -uint64(high) - borrow, lower
}

// WithScale returns the same number, to be printed with that many digits after its point, or with all that it needs.
func (d Decimal) WithScale(scale int) Decimal {
	return decimalFields{d.low, d.high, d.places, uint8(min(max(scale, 0), MaxDigits))}.decimal()
}

// FromBig returns unscaled / 10^scale, for any scale. Its error is ErrOverflow.
func FromBig(unscaled *big.Int, scale int) (Decimal, error) {
	coefficient := new(big.Int).Set(unscaled)
	if scale < 0 {
		if scale < -MaxDigits && unscaled.Sign() != 0 {
			return Decimal{}, ErrOverflow
		}
		coefficient.Mul(coefficient, bigPowerOfTen(min(-scale, MaxDigits)))
		scale = 0
	}
	if coefficient.Sign() == 0 {
		return FromInt64(0, min(scale, MaxDigits)), nil
	}
	places := scale
	for quotient, digit := new(big.Int), new(big.Int); places > 0; places-- {
		quotient.QuoRem(coefficient, big.NewInt(10), digit)
		if digit.Sign() != 0 {
			break
		}
		coefficient.Set(quotient)
	}
	if places > MaxDigits || coefficient.CmpAbs(coefficientLimit) >= 0 {
		return Decimal{}, ErrOverflow
	}
	high, low := splitWords(coefficient)
	return decimalFields{low, high, uint8(places), uint8(min(scale, MaxDigits))}.decimal(), nil
}

// Int64 returns d * 10^scale, if that is a whole number that fits.
func (d Decimal) Int64(scale int) (unscaled int64, ok bool) {
	coefficient := int64(d.low)
	shift := scale - int(d.places)
	if d.high != coefficient>>63 || shift < 0 {
		return 0, false
	}
	if shift >= len(powersOfTen) {
		return 0, coefficient == 0
	}
	return multiply(coefficient, powersOfTen[shift])
}

// Int128 is Int64 for a result of up to MaxDigits digits, in two's complement.
func (d Decimal) Int128(scale int) (high int64, low uint64, ok bool) {
	if unscaled, ok := d.Int64(scale); ok {
		return unscaled >> 63, uint64(unscaled), true
	}
	if scale < int(d.places) {
		return 0, 0, false
	}
	if coefficient, shift := int64(d.low), scale-int(d.places); d.high == coefficient>>63 && shift < len(powersOfTen) {
		upper, low := bits.Mul64(d.low, uint64(powersOfTen[shift])) // the product has at most 37 digits
		return int64(upper) - d.high&powersOfTen[shift], low, true
	}
	unscaled := d.big(scale)
	if unscaled.CmpAbs(coefficientLimit) >= 0 {
		return 0, 0, false
	}
	high, low = splitWords(unscaled)
	return high, low, true
}

// big returns d * 10^scale, for a scale of at least d.places.
func (d Decimal) big(scale int) *big.Int {
	coefficient := joinWords(d.high, d.low)
	return coefficient.Mul(coefficient, bigPowerOfTen(scale-int(d.places)))
}

// Float64 returns the nearest float64.
func (d Decimal) Float64() float64 {
	// When both numbers are exact as floats, one division rounds correctly.
	const exactIntegers, exactPowers = 1 << 53, 22
	coefficient, ok := d.Int64(int(d.places))
	if ok && coefficient > -exactIntegers && coefficient < exactIntegers && d.places <= exactPowers {
		return float64(coefficient) / math.Pow10(int(d.places))
	}
	nearest, _ := new(big.Rat).SetFrac(joinWords(d.high, d.low), bigPowerOfTen(int(d.places))).Float64()
	return nearest
}

// Words returns three numbers that are the same for two decimals exactly when those are equal.
func (d Decimal) Words() (high, low, places uint64) { return uint64(d.high), d.low, uint64(d.places) }

// SortPrefix never contradicts the order of two decimals, and usually tells it.
func (d Decimal) SortPrefix() int64 {
	const scale = 6
	if unscaled, ok := d.Int64(scale); ok {
		return unscaled
	}
	if coefficient, ok := d.Int64(int(d.places)); ok && d.places > scale && int(d.places)-scale < len(powersOfTen) {
		return coefficient / powersOfTen[d.places-scale]
	}
	truncated := d.big(int(d.places) + scale)
	truncated.Quo(truncated, bigPowerOfTen(int(d.places)))
	switch {
	case truncated.IsInt64():
		return truncated.Int64()
	case truncated.Sign() < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

var powersOfTen = [...]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

var coefficientLimit = bigPowerOfTen(MaxDigits)

func bigPowerOfTen(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// multiply reports whether the product fits.
func multiply(a, b int64) (product int64, ok bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	signedHigh := int64(high) - (a>>63)&b - (b>>63)&a
	return int64(low), signedHigh == int64(low)>>63
}

func joinWords(high int64, low uint64) *big.Int {
	n := big.NewInt(high)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(low))
}

func splitWords(n *big.Int) (high int64, low uint64) {
	lowBits := new(big.Int).SetUint64(math.MaxUint64)
	return new(big.Int).Rsh(n, 64).Int64(), lowBits.And(n, lowBits).Uint64()
}
