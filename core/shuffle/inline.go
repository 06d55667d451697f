package shuffle

import (
	"errors"

	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/storage"
)

// A fetch from another executor costs a round trip, which is most of the time of a small job. So a tiny map output also
// travels inside its status, and reaches the reducers with their stage. The executor keeps the block all the same, and
// the scheduler treats the output like any other.

// maxInlineOutput keeps every chunk within the size that a frame can have.
const maxInlineOutput = 128 << 10

var errTooLarge = errors.New("the output is too large to travel in its status")

// Inline returns the rows of a sealed block for MapStatus.Inline, or nil if they take more than limit bytes.
func Inline(writer *storage.Writer, limit int64) (frames []byte) {
	limit = min(limit, maxInlineOutput)
	if writer.Bytes > limit {
		return nil
	}
	reader := writer.Block.Open()
	defer reader.Close()
	err := reader.EachEncoded(func(part int, data []byte, rows int) error {
		frames = storage.AppendFrame(frames, part, rows, data)
		if int64(len(frames)) > limit {
			return errTooLarge
		}
		return nil
	})
	if err != nil { // Reducers then fetch the block, and find out for themselves if it is damaged.
		return nil
	}
	return frames[:len(frames):len(frames)] // Spare capacity would be sent too.
}

// readInline passes on one part of an output that came in its status.
func readInline(status *executor.MapStatus, wanted int, yield ChunkFunc) error {
	for frames := status.Inline; len(frames) > 0; {
		part, rows, data, rest := storage.CutFrame(frames)
		if part == wanted {
			if err := yield(part, data, rows); err != nil {
				return err
			}
		}
		frames = rest
	}
	return nil
}
