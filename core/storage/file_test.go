package storage

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/memory"
)

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scatter deals the numbers from one up to another to the writer's parts, by their remainders.
func scatter(t rapid.TB, w *Writer, from, to int) {
	var rows []int
	var parts []int32
	for n := from; n < to; n++ {
		rows, parts = append(rows, n), append(parts, int32(n%w.parts))
	}
	check(t, w.Scatter(batch.Of(rows), parts))
	check(t, w.Flush())
}

func TestPartsKeepTheirOrderWheneverABlockMovesToDisk(t *testing.T) {
	store := NewStore(memory.NewManager(1<<30, 1), []string{t.TempDir()}, nil)
	defer store.Close()
	rapid.Check(t, func(t *rapid.T) {
		w := store.NewWriter(batch.For[int](), rapid.SampledFrom([]int{2, 3, 5, 40, 700}).Draw(t, "parts"))
		defer w.Block.Remove()
		perhapsMove := func() {
			if rapid.IntRange(0, 3).Draw(t, "move") == 3 {
				check(t, store.evict(w.Block))
			}
		}
		count := 0
		for _, size := range rapid.SliceOfN(rapid.SampledFrom([]int{1, 20, 20_000}), 0, 12).Draw(t, "sizes") {
			scatter(t, w, count, count+size)
			count += size
			perhapsMove()
		}
		check(t, w.Seal())
		perhapsMove()
		reader := w.Block.Open()
		defer reader.Close()
		got, want := make([][]int, w.parts), make([][]int, w.parts)
		for n := range count {
			want[n%w.parts] = append(want[n%w.parts], n)
		}
		for part := range got {
			cursor := reader.Cursor(part)
			check(t, cursor.Each(func(rows batch.Slice) error {
				got[part] = append(got[part], batch.As[int](rows)...)
				perhapsMove()
				return nil
			}))
		}
		handed := make([][]int, w.parts)
		check(t, reader.EachEncoded(func(part int, data []byte, count int) error {
			rows, err := batch.For[int]().Decode(data, count, nil)
			handed[part] = append(handed[part], batch.As[int](rows)...)
			return err
		}))
		if !slices.EqualFunc(got, want, slices.Equal) || !slices.EqualFunc(handed, want, slices.Equal) {
			t.Fatal("the rows differ")
		}
	})
}

func TestTheIndexOfAWideBlockIsSmallerThanItsRows(t *testing.T) {
	store := NewStore(memory.NewManager(1<<30, 1), []string{t.TempDir()}, nil)
	defer store.Close()
	w := store.NewWriter(batch.For[int](), 1<<24)
	scatter(t, w, 5000, 6000)
	check(t, w.Seal())
	if len(w.Filled) != 1000 || w.Filled[0] != (PartSize{5000, 8}) {
		t.Errorf("%d parts are filled, and the first is %v", len(w.Filled), w.Filled[0])
	}
	if len(w.Block.chunks) > 20 {
		t.Errorf("1,000 rows have %d entries", len(w.Block.chunks))
	}
	w.Block.Remove()
	if _, held := store.memory.Used(); held != 0 {
		t.Errorf("%d bytes are held after the block was removed", held)
	}
}

func TestSmallChunksOnDiskShareAnEntryAndAChecksum(t *testing.T) {
	store := NewStore(memory.NewManager(1<<30, 1), []string{t.TempDir()}, nil)
	defer store.Close()
	w := store.NewWriter(batch.For[int](), 4)
	for i := range 100 {
		scatter(t, w, 8*i, 8*i+8)
	}
	check(t, w.Seal())
	check(t, store.evict(w.Block))
	if len(w.Block.chunks) != 4 {
		t.Errorf("4 parts have %d entries", len(w.Block.chunks))
	}
	content, err := os.ReadFile(w.Block.path)
	check(t, err)
	content[frameHeader-1]++
	check(t, os.WriteFile(w.Block.path, content, 0o600))
	reader := w.Block.Open()
	defer reader.Close()
	cursor := reader.Cursor(0)
	if _, err := cursor.Next(); !errors.Is(err, errChecksum) {
		t.Errorf("a changed size gave %v", err)
	}
}

func TestALargeIndexCountsAgainstTheBudgetAndMovesToDisk(t *testing.T) {
	const parts, turns, budget = 5000, 8, 2 << 20
	store := NewStore(memory.NewManager(budget, 1), []string{t.TempDir()}, nil)
	defer store.Close()
	held := func() int64 {
		_, blocks := store.memory.Used()
		return blocks
	}
	w := store.NewWriter(batch.For[int](), parts)
	for turn := range turns {
		scatter(t, w, turn*parts, (turn+1)*parts)
		if index := int64(len(w.Block.chunks)) * chunkBytes; held() < index || held() > store.memory.Pool() {
			t.Fatalf("%d bytes are counted for an index of %d", held(), index)
		}
	}
	check(t, w.Seal())
	if len(w.Filled) != parts || len(w.Block.runs) < 2 {
		t.Fatalf("%d parts are filled, in %d runs", len(w.Filled), len(w.Block.runs))
	}
	check(t, store.evict(w.Block))
	if held() > budget/100 {
		t.Errorf("a block on disk holds %d bytes", held())
	}

	reader := w.Block.Open()
	var got []int
	cursor := reader.Cursor(4321)
	check(t, cursor.Each(func(rows batch.Slice) error {
		got = append(got, batch.As[int](rows)...)
		return nil
	}))
	if want := []int{4321, 9321, 14321, 19321, 24321, 29321, 34321, 39321}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	content, err := os.ReadFile(w.Block.path)
	check(t, err)
	content[w.Block.runs[0][0].offset]++
	check(t, os.WriteFile(w.Block.path, content, 0o600))
	cursor = reader.Cursor(0)
	if _, err := cursor.Next(); !errors.Is(err, errChecksum) {
		t.Errorf("a changed index gave %v", err)
	}
	reader.Close()
	w.Block.Remove()
	if held() != 0 {
		t.Errorf("%d bytes are held after the block was removed", held())
	}
}

func TestAnIndexThatAReaderKeptInMemoryMovesLater(t *testing.T) {
	store := NewStore(memory.NewManager(1<<30, 1), []string{t.TempDir()}, nil)
	defer store.Close()
	w := store.NewWriter(batch.For[int](), 100)
	scatter(t, w, 0, 20_000)
	check(t, w.Seal())
	reader := w.Block.Open()
	check(t, store.evict(store.takeVictim(nil)))
	reader.Close()
	check(t, store.evict(store.takeVictim(nil)))
	if len(w.Block.chunks) != 0 || store.takeVictim(nil) != nil {
		t.Errorf("%d entries are still in memory", len(w.Block.chunks))
	}
}

func TestChunksAreSortedByPartAndKeepTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		chunks := make([]chunk, n)
		for i := range chunks {
			chunks[i] = chunk{part: random.Int32N(12), offset: int64(i)}
		}
		want := slices.Clone(chunks)
		slices.SortStableFunc(want, byPart)
		sortChunks(chunks)
		if !slices.EqualFunc(chunks, want, func(a, b chunk) bool { return a.offset == b.offset }) {
			t.Fatalf("%d chunks are in the wrong order", n)
		}
	}
}

func TestAWriterOfChunksNeedsNoType(t *testing.T) {
	store := NewStore(memory.NewManager(1<<30, 1), []string{t.TempDir()}, nil)
	defer store.Close()
	w := store.NewWriter(nil, 0)
	check(t, w.WriteChunk(3, []byte("row"), 1))
	check(t, w.Seal())
	check(t, store.evict(w.Block))
	reader := w.Block.Open()
	defer reader.Close()
	cursor := reader.Cursor(3)
	if data, rows, err := cursor.NextEncoded(); string(data) != "row" || rows != 1 || err != nil {
		t.Errorf("got %q with %d rows: %v", data, rows, err)
	}
}

func TestTinyPartsCanBeReadInAnyOrderWhileTheyMoveToDisk(t *testing.T) {
	const parts, rows = 700, 1000
	store := NewStore(memory.NewManager(1<<30, 1), []string{t.TempDir()}, nil)
	defer store.Close()
	w := store.NewWriter(batch.For[int](), parts)
	scatter(t, w, 0, rows)
	check(t, w.Seal())
	reader := w.Block.Open()
	defer reader.Close()
	random, part := rand.New(rand.NewPCG(3, 4)), 0
	for turn := range 6000 {
		if turn == 5000 {
			check(t, store.evict(w.Block))
		}
		part = (part + parts - 2 + random.IntN(7)) % parts
		var got, want []int
		for row := part; row < rows; row += parts {
			want = append(want, row)
		}
		cursor := reader.Cursor(part)
		check(t, cursor.Each(func(rows batch.Slice) error {
			got = append(got, batch.As[int](rows)...)
			return nil
		}))
		if !slices.Equal(got, want) {
			t.Fatalf("on turn %d, part %d has %v", turn, part, got)
		}
	}
}
