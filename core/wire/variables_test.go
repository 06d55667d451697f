package wire_test

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/wire"
)

// pair is a driver and one executor.
type pair struct {
	t                *testing.T
	sender, receiver *wire.Codec
	fetches          int
}

func newPair(t *testing.T) *pair {
	p := &pair{t: t, receiver: wire.NewCodec(noCode{}, nil)}
	p.sender = wire.NewCodec(noCode{}, p.receiver.Release)
	return p
}

// capture sends the variables of one closure.
func capture[T any](p *pair, values ...T) (got []T) {
	var variables []wire.Variable
	for i := range values {
		variables = append(variables, wire.Variable{Type: reflect.TypeFor[T](), Address: unsafe.Pointer(&values[i])})
	}
	copier := batch.Copier{}
	for i, v := range variables {
		copier.Overlap = func(earlier int) { variables[i].Overlaps, variables[earlier].Overlaps = true, true }
		if _, err := copier.Variable(v.Type, v.Address); err != nil {
			p.t.Fatal(err)
		}
	}
	attachments := &wire.Attachments{}
	encoded, err := p.sender.Encode(attachments, func(e *wire.Encoder) { e.Variables(variables) })
	if err == nil {
		fetch := func(_ context.Context, key string) ([]byte, error) { p.fetches++; return attachments.Get(key) }
		err = p.receiver.Decode(p.t.Context(), encoded, fetch, func(d *wire.Decoder) {
			for _, v := range variables {
				got = append(got, *(*T)(d.Captured(v.Type).Address))
			}
		})
	}
	if err != nil || !reflect.DeepEqual(got, values) {
		p.t.Fatal("the variables did not arrive as they were:", err)
	}
	return got
}

func (p *pair) fetched(want int) {
	p.t.Helper()
	if p.fetches != want {
		p.t.Errorf("there have been %d fetches, want %d", p.fetches, want)
	}
}

func TestALargeVariableIsSentAgainOnlyWhenItHasChanged(t *testing.T) {
	p, table := newPair(t), map[string][]int{}
	for i := range 10_000 {
		table[strconv.Itoa(i)] = []int{i}
	}
	for i := range 3 {
		capture(p, map[string][]int{"small": {i}}, maps.Clone(table))
	}
	p.fetched(1)
	table["77"][0]++
	capture(p, table)
	p.fetched(2)
}

func TestLargeVariablesShareMemoryExactlyIfTheyDid(t *testing.T) {
	p, numbers := newPair(t), make([]int, 10_000)
	if got := capture(p, numbers, numbers[9990:]); &got[0][9990] != &got[1][0] {
		t.Error("a subslice has come apart")
	}
	if got := capture(p, numbers, slices.Clone(numbers)); &got[0][0] == &got[1][0] {
		t.Error("equal slices have become one")
	}
	capture(p, make([]float64, len(numbers)))
	p.fetched(3)
}

func TestExecutorsDropTheOldestLargeVariables(t *testing.T) {
	p, value := newPair(t), make([]byte, wire.RecentBytes/2-100)
	for _, first := range []byte{1, 2, 3, 1, 4, 1} {
		value[0] = first
		capture(p, string(value))
	}
	p.fetched(4)
	if held := p.receiver.Fetched(); held != 3 {
		t.Errorf("the executor holds %d", held)
	}
}
