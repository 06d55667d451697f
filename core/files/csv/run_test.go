package csv

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

var cases = flag.Int("cases", 1000, "how many random files each test reads")

type testRow struct {
	A string
	B *float64
	C *string
}

func (r testRow) String() string {
	text := fmt.Sprintf("%q", r.A)
	if r.B != nil {
		text += fmt.Sprint(" ", *r.B)
	}
	if r.C != nil {
		text += fmt.Sprintf(" %q", *r.C)
	}
	return text
}

// randomFile is mostly well formed, so that runs are long, and has odd bytes at every offset of a group.
func randomFile(random *rand.Rand) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	ending := pick("\n", "\n", "\r\n", ",\n")
	text := pick("", "", "", "Title\n", "sep=,\n", "# a\n# b\n") + "a,b,c" + ending
	for range random.IntN(30) {
		padding := strings.Repeat("x", random.IntN(70))
		text += pick(padding, `"`+padding+`"`, `"a,""`+padding+`"""`, `""`, "'=1", `"\"`) + "," +
			pick("1", "-0.25", `"12.5"`, "", "NA", `"1,234.5"`) + "," + pick("", `""`, "c", `","`, `"'=é"`) + ending
	}
	for range random.IntN(4) {
		at := random.IntN(len(text))
		text = text[:at] + pick(`"`, `""`, ",", "\n", "\r", `\`, " ", "#", ";", "\xe9", "") + text[at+random.IntN(2):]
	}
	return text
}

func sourceOf(text string) *lines.Source {
	return &lines.Source{File: strings.NewReader(text), Name: "/in", Size: int64(len(text)), MaxLine: 1 << 20}
}

// outcomes lists each record's row or error, in the ranges that the cuts make.
func outcomes(schema *Schema, d *Dialect, text string, useRuns bool, cuts ...int64) (all []string) {
	start := int64(0)
	for _, end := range append(cuts, lines.NoEnd) {
		r, err := schema.NewReader(sourceOf(text), d, start, end, nil)
		for err == nil {
			rows, n := make([]testRow, 16), 0
			if useRuns {
				n = r.ReadRun(unsafe.Pointer(&rows[0]), len(rows))
			}
			if n == 0 {
				if err = r.Read(unsafe.Pointer(&rows[0])); err == nil {
					n = 1
				}
			}
			for _, row := range rows[:n] {
				all = append(all, row.String())
			}
			if bad, ok := errors.AsType[*column.Malformed](err); ok && !bad.Fatal {
				all, err = append(all, bad.Reason), nil
			}
		}
		if !errors.Is(err, io.EOF) {
			return append(all, err.Error())
		}
		start = end
	}
	return all
}

func TestRunsAndRangesGiveWhatTheTokenizerGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rules := option.Rules{Keys: []string{"escape", "comment", "nullValue", "header"}}
	for range *cases {
		text := randomFile(random)
		given := [][]string{nil, nil, {`escape=\`}, {"comment=#"}, {"nullValue=c"}, {"header=false"}}[random.IntN(6)]
		options, err := option.Parse(rules, given)
		if err != nil {
			t.Fatal(err)
		}
		_, _, _ = Discover(sourceOf(text), options, 100) // it must not panic
		schema, err := NewSchema(column.Reading, reflect.TypeFor[testRow](), options)
		if err != nil {
			t.Fatal(err)
		}
		d, err := schema.Settle(sourceOf(text))
		if err != nil {
			continue
		}
		want := outcomes(schema, d, text, false)
		cut := 1 + random.Int64N(int64(len(text)))
		if got := outcomes(schema, d, text, true, cut, cut+1+random.Int64N(100)); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q with %q, cut at %d:\ngot  %q\nwant %q", text, given, cut, got, want)
		}
	}
}
