package wire

import (
	"context"
	"fmt"
	"sync"

	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/plan"
)

// A stage may read a million files, and each executor needs the names of only a few. So a long list of splits stays on
// the driver, and a task asks for its own. If that is small, the next few come with it, since a round trip would cost
// more than reading it does.
const (
	// maxSentPieces is the most pieces of files that are worth sending to an executor which may not read them.
	maxSentPieces = 256
	// bytesPerRequest is the size of input that makes a round trip cheap in comparison.
	bytesPerRequest = 16 << 20

	splitsKey = "splits:%d:%d" // The number of the list, and the first partition that is wanted.
)

func hasManyPieces(splits []files.Split) bool {
	pieces := 0
	for _, split := range splits {
		pieces += len(split.Pieces)
	}
	return pieces > maxSentPieces
}

// splitList is the splits of one Scan, on the driver.
type splitList struct {
	codec  *Codec
	splits []files.Split
}

func encodeSplitList(e *Encoder, splits []files.Split) {
	number := int(e.attachments.splitLists.Add(1))
	e.attachments.splits.Store(number, splitList{e.codec, splits})
	e.Int(number)
}

// splitsFrom encodes the split of a partition, and those after it that are worth sending with it.
func (a *Attachments) splitsFrom(number, partition int) ([]byte, error) {
	found, _ := a.splits.Load(number)
	list, _ := found.(splitList)
	if partition < 0 || partition >= len(list.splits) {
		return nil, fmt.Errorf("the stage has no split for partition %d", partition)
	}
	end, pieces, size := partition, 0, int64(0)
	for _, split := range list.splits[partition:] {
		pieces += len(split.Pieces)
		size += split.Size()
		if end > partition && (pieces > maxSentPieces || size > bytesPerRequest) {
			break
		}
		end++
	}
	return list.codec.Encode(nil, func(e *Encoder) { Put(e, list.splits[partition:end:end]) })
}

func decodeSplitList(d *Decoder) plan.FetchSplit {
	codec, fetch, number := d.codec, d.fetch, d.Int()
	var received sync.Map // From partition to files.Split.
	return func(ctx context.Context, partition int) (files.Split, error) {
		if split, ok := received.Load(partition); ok {
			return split.(files.Split), nil
		}
		var splits []files.Split
		encoded, err := fetch(ctx, fmt.Sprintf(splitsKey, number, partition))
		if err == nil {
			err = codec.Decode(ctx, encoded, nil, func(d *Decoder) { splits = Get[[]files.Split](d) })
		}
		if err != nil {
			return files.Split{}, err
		}
		for i, split := range splits {
			received.Store(partition+i, split)
		}
		return splits[0], nil
	}
}
