package files

import (
	"testing"

	"github.com/ferro/ferro/core/files/vfs"
)

func TestSplitsGrowOnlyWithAHugeInput(t *testing.T) {
	for total, want := range map[int64]int64{1 << 30: 32 << 20, 3e12: 32 << 20, 1e13: 1e8, 1e14: 1e9, 1e15: 1 << 30} {
		if got := pieceSize([]vfs.Info{{Size: total}}, anywhere, 0, 8); got != want {
			t.Errorf("%d bytes are cut at %d, want %d", total, got, want)
		}
	}
	if got := pieceSize([]vfs.Info{{Size: 1e14}}, anywhere, 1e6, 8); got != 1e8 {
		t.Errorf("a million partitions were asked for, but the cut is at %d", got)
	}
}
