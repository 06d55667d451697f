package files

import (
	"testing"

	"github.com/ferro/ferro/core/files/vfs"
)

func TestSplitsGrowOnlyWithAHugeInput(t *testing.T) {
	for total, want := range map[int64]int64{1 << 30: 32 << 20, 3e12: 32 << 20, 1e13: 1e8, 1e14: 1e9, 1e15: 1 << 30} {
		if got := New(Settings{}).pieceSize([]vfs.Info{{Size: total}}, anywhere, 0, 8); got != want {
			t.Errorf("%d bytes are cut at %d, want %d", total, got, want)
		}
	}
	if got := New(Settings{}).pieceSize([]vfs.Info{{Size: 1e14}}, anywhere, 1e6, 8); got != 1e8 {
		t.Errorf("a million partitions were asked for, but the cut is at %d", got)
	}
}

func TestRecordsInTextAreCutLargerOnceEachCoreHasFourParts(t *testing.T) {
	for total, want := range map[int64]int64{
		200 << 20: 32 << 20, 400 << 20: 50 << 20, 1100 << 20: 110 << 20, 9 << 30: 128 << 20, 1e14: 1e9,
	} {
		if got := New(Settings{}).pieceSize([]vfs.Info{{Size: total}}, growingParts, 0, 2); got != want {
			t.Errorf("%d bytes are cut at %d, want %d", total, got, want)
		}
	}
	limited := New(Settings{MaxPartitionBytes: 8 << 20})
	if got := limited.pieceSize([]vfs.Info{{Size: 9 << 30}}, growingParts, 0, 2); got != 8<<20 {
		t.Errorf("with a limit of 8 MiB, the cut is at %d", got)
	}
}
