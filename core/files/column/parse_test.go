package column

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/option"
)

func parse[T any](t testing.TB, text string, options ...string) (value T, err error) {
	set, err := option.Parse(option.Rules{Keys: []string{"decimal", "dateFormat", "timeZone"}}, options)
	if err != nil {
		t.Fatal(err)
	}
	return value, NewParser(reflect.TypeFor[T](), set)(text, unsafe.Pointer(&value))
}

// spells takes the value that each text gives, or a part of its error.
func spells[T any](t *testing.T, wants map[string]string, options ...string) {
	t.Helper()
	for text, want := range wants {
		value, err := parse[T](t, text, options...)
		got := fmt.Sprint(value)
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%T %q %v: got %s, %v; want %s", value, text, options, got, err, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	spells[int](t, map[string]string{
		" +007 ": "7", "−3": "-3", "12.0": "12", "1.2E+3": "1200", "-0.0": "0", "9007199254740993.0": "9007199254740993",
		"-9223372036854775808": "-9223372036854775808", "9223372036854775808": "out of range", "1e400": "out of range",
		"1.5": "whole", "1e-400": "whole", "1.23457E+15": "lost digits", "1,234": "1234", "2024_01": "not a number",
		"1.000": "decimal=", "0x10": "not a number", "NaN": "not a number", "-": "not a number",
	})
	spells[uint8](t, map[string]string{"255": "255", "256": "out of range", "-1": "out of range"})
	spells[float64](t, map[string]string{
		".5": "0.5", "-Infinity": "-Inf", "1e999": "out of range", "1 234,5": "decimal=", "$5": "not a number",
	})
	spells[float64](t, map[string]string{"1.234": "1234", "1 234,5": "1234.5", "-0,5": "-0.5",
		"12.5": "decimal mark", "0.125": "decimal mark", "1,2,3": "not a number"}, "decimal=,")
	spells[int](t, map[string]string{"1,234,567": "1234567", "1'234": "1234", "1,5": "decimal mark"}, "decimal=.")
	spells[bool](t, map[string]string{"TRUE": "true", " no": "false", "2": "not true or false"})
	spells[time.Duration](t, map[string]string{"1h30m": "1h30m0s", "1000": "1µs", "1:30": "not a duration"})
}

// FuzzCells holds integers to math/big, and has every time that is accepted survive being written.
func FuzzCells(f *testing.F) {
	for _, seed := range []string{"-12.0", "1e3", "1.234,5", "25/03/2026 14:30", "2026-03-25T14:30:00+01:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if n, err := parse[int64](t, text); err == nil && n != 0 {
			exact, ok := new(big.Rat).SetString(strings.Replace(strings.TrimSpace(text), "−", "-", 1))
			if !ok || exact.Cmp(big.NewRat(n, 1)) != 0 {
				t.Fatalf("%q gave %d", text, n)
			}
		}
		if n, err := parse[int32](t, text, "decimal=,"); err == nil {
			if f, err := parse[float64](t, text, "decimal=,"); err != nil || f != float64(n) {
				t.Fatalf("%q gave %d, and %v, %v", text, n, f, err)
			}
		}
		if instant, err := parse[time.Time](t, text); err == nil && instant.Year() > 0 && instant.Year() < 9999 {
			if again, err := parse[time.Time](t, instant.UTC().Format(time.RFC3339Nano)); err != nil || !again.Equal(instant) {
				t.Fatalf("%q gave %v, then %v, %v", text, instant, again, err)
			}
		}
	})
}

func TestFloatsAreRoundedAsByStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(64), 10)
		point := random.IntN(len(digits) + 1)
		text := []string{"", "-"}[random.IntN(2)] + digits[:point] + "." + digits[point:]
		want, _ := strconv.ParseFloat(text, 64)
		if got, err := parse[float64](t, text); err != nil || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s gave %v, %v", text, got, err)
		}
	}
}
