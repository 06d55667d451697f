package column

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unsafe"
)

var (
	errNotNumber = errors.New("is not a number")
	errFraction  = errors.New("is not a whole number; make the field a float64")
	errMarks     = errors.New(`is not a plain number; give "decimal=," if numbers are written 1.234,5 or "decimal=." if 1,234.5`)
)

// shortDigits reads the commonest kind of number, which cannot overflow.
func shortDigits(text string) (n int64, ok bool) {
	if len(text) == 0 || len(text) > 18 {
		return 0, false
	}
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, true
}

func signedParser[T int | int8 | int16 | int32 | int64](decimal byte) Parser {
	return func(text string, p unsafe.Pointer) error {
		n, ok := shortDigits(text)
		if !ok {
			digits, err := wholeNumber(text, decimal)
			if err != nil {
				return err
			}
			if n, err = strconv.ParseInt(digits, 10, 64); err != nil {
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

func unsignedParser[T uint | uint8 | uint16 | uint32 | uint64](decimal byte) Parser {
	return func(text string, p unsafe.Pointer) error {
		digits, err := wholeNumber(text, decimal)
		if err != nil {
			return err
		}
		n, err := strconv.ParseUint(strings.TrimPrefix(digits, "+"), 10, 64)
		if err != nil || uint64(T(n)) != n {
			return outOfRange[T]()
		}
		*(*T)(p) = T(n)
		return nil
	}
}

func floatParser[T float32 | float64](decimal byte) Parser {
	bits := 8 * int(unsafe.Sizeof(T(0)))
	return func(text string, p unsafe.Pointer) error {
		f, err := strconv.ParseFloat(text, bits)
		if err != nil || decimal == ',' {
			if text, err = plainNumber(text, decimal); err != nil {
				return err
			}
			if f, err = strconv.ParseFloat(text, bits); errors.Is(err, strconv.ErrRange) {
				return outOfRange[T]()
			} else if err != nil {
				return errNotNumber
			}
		}
		*(*T)(p) = T(f)
		return nil
	}
}

func outOfRange[T any]() error { return fmt.Errorf("is out of range for %T", *new(T)) }

// wholeNumber returns the sign and digits of an integer, which may be written 12.0 or 1.2E+3.
func wholeNumber(text string, decimal byte) (string, error) {
	if _, ok := shortDigits(strings.TrimPrefix(text, "-")); ok {
		return text, nil
	}
	text, err := plainNumber(text, decimal)
	if err != nil {
		return "", err
	}
	if groups := strings.Split(text, "."); decimal == 0 && wellGrouped(groups, text) &&
		strings.Trim(text, "+-.0123456789") == "" {
		return "", errMarks // 1.000 may be a thousand
	}
	// The float bounds the size of the exact form.
	f, err := strconv.ParseFloat(text, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || len(text) > 400 || strings.ContainsAny(text, "xXnN") {
		return "", errNotNumber
	}
	mantissa, _, scientific := strings.Cut(strings.ToLower(text), "e")
	switch {
	case f > 1e20 || f < -1e20:
		return text, nil
	case f == 0 && strings.Trim(mantissa, "+-0.") == "":
		return "0", nil
	case f > -1 && f < 1:
		return "", errFraction
	case scientific && (f >= 1e11 || f <= -1e11):
		// This is how a spreadsheet saves a long id, having dropped its last digits.
		return "", errors.New("may have lost digits to its exponent; make the field a float64, or export the column as text")
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return "", errFraction
	}
	return exact.Num().String(), nil
}

// plainNumber rewrites a number as Go spells it. Marks between thousands count only once the decimal mark is known.
func plainNumber(text string, decimal byte) (string, error) {
	text = strings.Replace(strings.TrimSpace(text), "−", "-", 1)
	const spacers = " '’\u00a0\u202f"
	if decimal == 0 {
		if strings.ContainsAny(text, ","+spacers) && strings.Trim(text, "+-0123456789.,"+spacers) == "" {
			return "", errMarks
		}
		return text, nil
	}
	groupMarks := strings.Replace(".,", string(decimal), spacers, 1)
	whole, fraction, hasFraction := strings.Cut(text, string(decimal))
	if strings.ContainsAny(whole, groupMarks) {
		groups := strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune(groupMarks, r) })
		if !wellGrouped(groups, whole) {
			return "", fmt.Errorf("is not a number whose decimal mark is %q", string(decimal))
		}
		whole = strings.Join(groups, "")
	}
	if hasFraction {
		return whole + "." + fraction, nil
	}
	return whole, nil
}

func wellGrouped(groups []string, whole string) bool {
	if len(groups) < 2 || !strings.HasPrefix(whole, groups[0]) || !strings.HasSuffix(whole, groups[len(groups)-1]) {
		return false
	}
	first := strings.TrimLeft(groups[0], "+-")
	for _, group := range groups[1:] {
		if len(group) != 3 {
			return false
		}
	}
	return len(first) >= 1 && len(first) <= 3 && first[0] != '0'
}
