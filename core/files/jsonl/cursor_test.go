package jsonl

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// beyondTheLibrary matches what the cursor reads differently from encoding/json on purpose.
var beyondTheLibrary = regexp.MustCompile(`NaN|Infinity|\d{16}|[eE]\+?\d{2}`)

func sameAsTheLibrary(t *testing.T, text string) {
	if beyondTheLibrary.MatchString(text) || !utf8.ValidString(text) {
		return
	}
	var want any
	valid := json.Unmarshal([]byte(text), &want) == nil
	in := NewCursor(text)
	got, err := readAny(in)
	if (checkSyntax(text) == nil) != valid || (err == nil && in.atEnd()) != valid ||
		valid && !reflect.DeepEqual(got, want) {
		t.Fatalf("%q gave %v, %v; want %v, valid: %v", text, got, err, want, valid)
	}
	if !valid {
		return
	}
	// A document is streamed by reading more whenever a value is cut short.
	for n := range len(text) {
		if err := NewCursor(text[:n]).skip(); err != nil && !errors.Is(err, errCutShort) {
			t.Fatalf("%q, the start of a value, gave %v", text[:n], err)
		}
	}
}

const sampleValue = `{"a": [1, -0.5e+3, true, null, "eight or more\u00e9\ud83d\ude00\n\\"], "é": {"": false}, "b": []}`

func TestDamagedValuesAreJudgedAsByTheLibrary(t *testing.T) {
	const odd = "{}[]\",:\\ \t\x00\x1f\x7f0.-+eEu/tn"
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		text := sampleValue
		for range random.IntN(3) {
			at := random.IntN(len(text))
			text = text[:at] + odd[random.IntN(len(odd)):][:random.IntN(2)] + text[at+random.IntN(2):]
		}
		sameAsTheLibrary(t, text)
	}
}

func TestNestingIsBounded(t *testing.T) {
	if err := checkSyntax(strings.Repeat("[", 1_000_000)); err == nil || !strings.Contains(err.Error(), "nested") {
		t.Fatal(err)
	}
}

func FuzzCursor(f *testing.F) {
	f.Add(sampleValue)
	f.Fuzz(sameAsTheLibrary)
}
