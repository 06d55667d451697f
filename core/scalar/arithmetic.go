package scalar

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"math/bits"
)

// Each operation here tries 64-bit integers, which hold nearly all real amounts, and then falls back on math/big.

// Cmp returns -1, 0 or 1 as d is less than, equal to or greater than other.
func (d Decimal) Cmp(other Decimal) int {
	places := int(max(d.places, other.places))
	a, aFits := d.Int64(places)
	b, bFits := other.Int64(places)
	if aFits && bFits {
		return cmp.Compare(a, b)
	}
	return d.big(places).Cmp(other.big(places))
}

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	low, borrow := bits.Sub64(0, d.low, 0)
	return decimalFields{low, -d.high - int64(borrow), d.places, uint8(d.Scale())}.decimal()
}

// Add returns the exact sum, with the larger of the two scales. Its error is ErrOverflow.
func (d Decimal) Add(other Decimal) (Decimal, error) {
	places, scale := int(max(d.places, other.places)), max(d.Scale(), other.Scale())
	a, aFits := d.Int64(places)
	b, bFits := other.Int64(places)
	if sum := a + b; aFits && bFits && (sum > a) == (b > 0) {
		return normalized(sum, places, scale), nil
	}
	return FromBig(new(big.Int).Add(d.big(scale), other.big(scale)), scale)
}

// Mul returns the exact product, with the sum of the two scales. Its error is ErrOverflow.
func (d Decimal) Mul(other Decimal) (Decimal, error) {
	scale := d.Scale() + other.Scale()
	a, aFits := d.Int64(int(d.places))
	b, bFits := other.Int64(int(other.places))
	if product, fits := multiply(a, b); aFits && bFits && fits && scale <= MaxDigits {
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
