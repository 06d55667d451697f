package column

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/digits"
	"github.com/ferro/ferro/core/scalar"
)

var (
	errNotNumber = errors.New("is not a number")
	errFraction  = errors.New("is not a whole number; make the field a float64")
	errExponent  = errors.New("may have lost digits to its exponent; make the field a float64, " +
		"or export the column as text")
)

func signedParser[T int | int8 | int16 | int32 | int64](marks notation) Parser {
	return func(text string, p unsafe.Pointer) error {
		n, ok := digits.Whole(text)
		if !ok && text != "" && text[0] == '-' {
			n, ok = digits.Whole(text[1:])
			n = -n
		}
		if !ok {
			whole, err := marks.wholeNumber(text)
			if err != nil {
				return err
			}
			n, err = strconv.ParseInt(whole, 10, 64)
			if err != nil {
				return outOfRange[T]()
			}
		}
		if int64(T(n)) != n {
			return outOfRange[T]()
		}
		*(*T)(p) = T(n)
		return nil
	}
}

func unsignedParser[T uint | uint8 | uint16 | uint32 | uint64](marks notation) Parser {
	return func(text string, p unsafe.Pointer) error {
		whole, err := marks.wholeNumber(text)
		if err != nil {
			return err
		}
		n, err := strconv.ParseUint(strings.TrimPrefix(whole, "+"), 10, 64)
		if err != nil || uint64(T(n)) != n {
			return outOfRange[T]()
		}
		*(*T)(p) = T(n)
		return nil
	}
}

func floatParser[T float32 | float64](marks notation) Parser {
	bits, mark := 8*int(unsafe.Sizeof(T(0))), marks.certainMark()
	return func(text string, p unsafe.Pointer) error {
		if bits == 64 {
			if f, ok := digits.Float(text, mark); ok {
				*(*T)(p) = T(f)
				return nil
			}
		}
		plain, err := marks.plain(text)
		if errors.Is(err, errNotNumber) && IsNonFinite(text) {
			plain, err = strings.TrimSpace(text), nil
		}
		if err != nil {
			return err
		}
		f, err := strconv.ParseFloat(plain, bits)
		if err != nil {
			return outOfRange[T]()
		}
		*(*T)(p) = T(f)
		return nil
	}
}

func decimalParser(marks notation) Parser {
	return func(text string, p unsafe.Pointer) error {
		plain, err := marks.plain(text)
		if err != nil {
			return err
		}
		*(*scalar.Decimal)(p), err = scalar.ParseDecimal(plain)
		if err != nil {
			return fmt.Errorf("has more than the %d digits of a Decimal", scalar.MaxDigits)
		}
		return nil
	}
}

// IsNonFinite reports whether text spells NaN or an infinity.
func IsNonFinite(text string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return err == nil && !strings.ContainsAny(text, "0123456789")
}

func outOfRange[T any]() error { return fmt.Errorf("is out of range for %T", *new(T)) }

// wholeNumber returns the sign and digits of an integer, which may be written 12.0 or 1.2E+3.
func (n notation) wholeNumber(text string) (string, error) {
	if _, ok := digits.Whole(strings.TrimPrefix(text, "-")); ok {
		return text, nil
	}
	n.whole = true
	text, err := n.plain(text)
	if err != nil {
		return "", err
	}
	// The float bounds the size of the exact form, which an exponent could make huge.
	f, _ := strconv.ParseFloat(text, 64)
	mantissa, _, scientific := strings.Cut(strings.ToLower(text), "e")
	switch {
	case f > 1e20 || f < -1e20 || len(text) > 400:
		return text, nil
	case f == 0 && strings.Trim(mantissa, "+-0.") == "":
		return "0", nil
	case f > -1 && f < 1:
		return "", errFraction
	case scientific && (f >= 1e11 || f <= -1e11):
		return "", errExponent // this is how a spreadsheet saves a long id, having dropped its last digits
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return "", errFraction
	}
	return exact.Num().String(), nil
}
