package wire

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
)

// sharedStatusesFrom is the size from which the map statuses of a shuffle are a shared value. Executors then pass them
// on to each other, and keep them for later stages that read the same outputs.
const sharedStatusesFrom = 256 << 10

func encodeInputs(e *Encoder, inputs map[int][]*executor.MapStatus) {
	e.Int(len(inputs))
	for shuffleID, statuses := range inputs {
		e.Int(shuffleID)
		if e.Bool(statusesSize(statuses) >= sharedStatusesFrom) {
			// The scheduler never changes a slice that it has handed out, so its address identifies its content.
			e.Shared(batch.Of(statuses).First(), func(e *Encoder) { Put(e, statuses) })
		} else {
			Put(e, statuses)
		}
	}
}

func decodeInputs(d *Decoder) map[int][]*executor.MapStatus {
	inputs := map[int][]*executor.MapStatus{}
	for range d.Int() {
		shuffleID := d.Int()
		if d.Bool() {
			inputs[shuffleID] = Shared(d, decodeStatuses)
		} else {
			inputs[shuffleID] = decodeStatuses(d)
		}
	}
	return inputs
}

// decodeStatuses gives equal executor ids one address, since every reducer compares those of all its blocks.
func decodeStatuses(d *Decoder) []*executor.MapStatus {
	statuses, ids := Get[[]*executor.MapStatus](d), map[string]string{}
	for _, status := range statuses {
		if _, known := ids[status.ExecutorID]; !known {
			ids[status.ExecutorID] = status.ExecutorID
		}
		status.ExecutorID = ids[status.ExecutorID]
	}
	return statuses
}

// statusesSize estimates the bytes that statuses take in a message.
func statusesSize(statuses []*executor.MapStatus) (size int) {
	const bareStatus = 64
	for _, status := range statuses {
		size += bareStatus + 4*len(status.Reducers) + 8*len(status.Sizes) + len(status.Inline)
	}
	return size
}
