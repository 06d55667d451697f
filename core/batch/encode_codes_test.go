package batch

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Equal rows must have equal checksums, wherever their strings lie.
func TestStringsEncodeAlikeWhetherOrNotTheyShareAddresses(t *testing.T) {
	random, typ := rand.New(rand.NewPCG(1, 2)), For[string]()
	for range 200 {
		text := strings.Repeat("ab", 50) // Its parts have equal bytes at other addresses, and other bytes at one.
		shared, own, kinds := make([]string, minDictionaryRows+random.IntN(3000)), []string{}, 1+random.IntN(9)
		for i := range shared {
			start := random.IntN(3)
			shared[i] = text[start : start+random.IntN(kinds+i/40*random.IntN(2))]
			own = append(own, strings.Clone(shared[i]))
		}
		encoded, _ := typ.Encode(typ.Column(Of(shared)))
		want, _ := typ.Encode(typ.Column(Of(own)))
		decoded, err := typ.Decode(encoded, len(shared), new(Slice))
		if err != nil || !bytes.Equal(encoded, want) || !slices.Equal(As[string](decoded), shared) {
			t.Fatalf("%d strings of %d kinds differ after encoding: %v", len(shared), kinds, err)
		}
	}
}
