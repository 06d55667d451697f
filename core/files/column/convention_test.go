package column

import (
	"testing"

	"github.com/ferro/ferro/core/files/option"
)

func FuzzPlainEvidence(f *testing.F) {
	for _, seed := range []string{
		"", "007", "1.5", "1.234", "12.3456", "1.", "NA", "null ", "zone 1", "e5", "2026-03-04", "0001-02-03", "2026-1e-05",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want evidence
		want.add(text, &option.Set{})
		if got.addPlain(text, &option.Set{}) && got != want {
			t.Fatalf("%q gives %+v, want %+v", text, got, want)
		}
	})
}
