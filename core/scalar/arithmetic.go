package scalar

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"math/bits"
)

// Each operation here tries 64-bit integers, which hold nearly all real amounts, and then falls back on math/big.

// isShort reports whether the coefficient fits in an int64.
func (d Decimal) isShort() bool { return d.high == int64(d.low)>>63 }

// aligned returns the coefficients of two numbers with the same number of places, if both then fit. It has no branch on
// which has more, since that varies from row to row.
func aligned(x, y Decimal) (a, b int64, fit bool) {
	difference := int(y.places) - int(x.places)
	forX, forY := max(difference, 0), max(-difference, 0)
	if forX >= len(powersOfTen) || forY >= len(powersOfTen) {
		return 0, 0, false
	}
	a, aFits := multiply(int64(x.low), powersOfTen[forX])
	b, bFits := multiply(int64(y.low), powersOfTen[forY])
	return a, b, aFits && bFits && x.isShort() && y.isShort()
}

// Cmp returns -1, 0 or 1 as d is less than, equal to or greater than other.
func (d Decimal) Cmp(other Decimal) int {
	if a, b, fit := aligned(d, other); fit {
		return cmp.Compare(a, b)
	}
	places := max(d.Places(), other.Places())
	return d.big(places).Cmp(other.big(places))
}

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	low, borrow := bits.Sub64(0, d.low, 0)
	return decimalFields{low, -d.high - int64(borrow), d.places, uint8(d.Scale())}.decimal()
}

// Add returns the exact sum, with the larger of the two scales. Its error is ErrOverflow.
func (d Decimal) Add(other Decimal) (Decimal, error) {
	places, scale := max(d.Places(), other.Places()), max(d.Scale(), other.Scale())
	a, b, fit := aligned(d, other)
	if sum := a + b; fit && (sum^a)&(sum^b) >= 0 {
		return normalized(sum, places, scale), nil
	}
	return FromBig(new(big.Int).Add(d.big(scale), other.big(scale)), scale)
}

// Mul returns the exact product, with the sum of the two scales. Its error is ErrOverflow.
func (d Decimal) Mul(other Decimal) (Decimal, error) {
	scale := d.Scale() + other.Scale()
	product, fits := multiply(int64(d.low), int64(other.low))
	if fits && d.isShort() && other.isShort() && scale <= MaxDigits {
		return normalized(product, int(d.places+other.places), scale), nil
	}
	return FromBig(new(big.Int).Mul(d.big(d.Scale()), other.big(other.Scale())), scale)
}

// Div returns d / divisor with that many digits after the point. A half is rounded away from zero, as in SQL.
func (d Decimal) Div(divisor Decimal, scale int) (Decimal, error) {
	if err := checkScale(scale); err != nil {
		return Decimal{}, err
	}
	if divisor == (Decimal{}) {
		return Decimal{}, errors.New("decimal division by zero")
	}
	places := int(max(d.places, divisor.places))
	numerator, denominator := d.big(places+scale), divisor.big(places)
	quotient, remainder := new(big.Int).QuoRem(numerator, denominator, new(big.Int))
	if remainder.Lsh(remainder, 1).CmpAbs(denominator) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(numerator.Sign()*denominator.Sign())))
	}
	return FromBig(quotient, scale)
}

// New is FromInt64 for a scale that comes from a user.
func New(unscaled int64, scale int) (Decimal, error) {
	if err := checkScale(scale); err != nil {
		return Decimal{}, err
	}
	return FromInt64(unscaled, scale), nil
}

func checkScale(scale int) error {
	if scale < 0 || scale > MaxDigits {
		return fmt.Errorf("a Decimal has from 0 to %d digits after its point, not %d", MaxDigits, scale)
	}
	return nil
}
