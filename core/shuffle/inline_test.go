package shuffle

import (
	"slices"
	"testing"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/core/storage"
)

func TestATinyOutputIsReadFromItsStatus(t *testing.T) {
	store := storage.NewStore(memory.NewManager(1<<30, 1), []string{t.TempDir()}, nil)
	defer store.Close()
	ints := batch.For[int]()
	writer := store.NewWriter(ints, 4)
	for _, rows := range [][]int{{1, 2, 3}, {4, 5, 6}} {
		if err := writer.Scatter(batch.Of(rows), []int32{3, 0, 3}); err != nil || writer.Flush() != nil {
			t.Fatal("the rows cannot be written", err)
		}
	}
	if err := writer.Seal(); err != nil {
		t.Fatal(err)
	}
	status := &executor.MapStatus{Inline: Inline(writer, 1000)}
	if Inline(writer, int64(len(status.Inline))-1) != nil {
		t.Error("an output that is over the limit was put in its status")
	}
	writer.Block.Remove()

	for part, want := range [][]int{{2, 5}, nil, nil, {1, 3, 4, 6}} {
		var got []int
		request := Request{Part: part, Source: status}
		err := NewOutputs().Fetch(t.Context(), request, func(_ int, encoded []byte, n int) error {
			rows, err := ints.Decode(encoded, n, new(batch.Slice))
			got = append(got, batch.As[int](rows)...)
			return err
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("part %d has %v: %v", part, got, err)
		}
	}
}
