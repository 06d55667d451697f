package render

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEchoIsReadableOnATerminal(t *testing.T) {
	type Trip struct {
		Day      time.Time
		Zone     string
		Km, Fare float64
	}
	trip := Trip{time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC), "Old Town", 1.5, 2.5e7}
	long := strings.Repeat("x", 70)
	for _, c := range []struct {
		value any
		want  string
	}{
		{"", `""`},
		{"a b", "a b"},
		{[]string{"", "a b", "c\x1b"}, `["" "a b" c\x1b]`},
		{[]*[1]int{{1}, nil}, "[&[1] <nil>]"},
		{trip.Day.Add(time.Minute), "2020-01-02 00:01:00"},
		{trip.Day.In(time.FixedZone("X", 3600)), "2020-01-02 01:00:00 +0100 X"},
		{trip.Day.In(time.FixedZone("", 3600)), "2020-01-02 01:00:00 +0100"},
		{trip, `{Day:2020-01-02 Zone:"Old Town" Km:1.5 Fare:25000000}`},
		{[]Trip{trip, trip}, "\n  Day         Zone       Km      Fare\n  ──────────  ────────  ───  ────────" +
			strings.Repeat("\n  2020-01-02  Old Town  1.5  25000000", 2)},
		{slices.Repeat([]string{long}, 11), strings.Repeat("\n  "+long[:56]+"…", 10) + "\n  … (len 11)"},
		{"one\n", `one\n`},
		{"a\n\n  b\x1b\n" + long, "\n  a\n\n    b\\x1b\n  " + long[:56] + "…"},
		{strings.Repeat("a\n", 21), strings.Repeat("\n  a", 20) + "\n  … (len 42)"},
		{[]byte("Süd,7\n"), `"Süd,7\n"`},
		{[]byte{1, 2, 65}, "[1 2 65]"},
		{make([]int, 40), "[" + strings.Repeat("0 ", 39) + "0]"},
	} {
		v := reflect.ValueOf(c.value)
		if got := Echo(v, 1000, func() int { return 60 }); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if got, want := Echo(v, 1000, func() int { return 0 }), Value(v, 1000); got != want {
			t.Errorf("off a terminal: got %q, want %q", got, want)
		}
	}
}
