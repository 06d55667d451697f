package blocks

import (
	"context"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/shuffle"
)

// moves remembers the new places of map outputs that were handed over, as the driver last gave them.
type moves struct {
	byShuffle sync.Map // to a map[int64]*executor.MapStatus, by task, which never changes
}

func (m *moves) of(shuffleID int) map[int64]*executor.MapStatus {
	stored, _ := m.byShuffle.Load(shuffleID)
	moved, _ := stored.(map[int64]*executor.MapStatus)
	return moved
}

// ReleaseShuffle forgets where a shuffle's outputs have gone.
func (c *Client) ReleaseShuffle(shuffleID int) { c.moves.byShuffle.Delete(shuffleID) }

// hasMoved asks the driver whether an output that could not be read is somewhere else now.
func (c *Client) hasMoved(ctx context.Context, request shuffle.Request) bool {
	reply, err := c.driver.Call(ctx, &protocol.Request{
		Call: &protocol.Request_MovedOutputs{MovedOutputs: int64(request.ShuffleID)},
	})
	var answer protocol.MovedOutputs
	if err != nil || proto.Unmarshal(reply.Payload, &answer) != nil {
		return false
	}
	moved := make(map[int64]*executor.MapStatus, len(answer.ByTask))
	for taskID, place := range answer.ByTask {
		moved[taskID] = &executor.MapStatus{TaskID: taskID, ExecutorID: place.ExecutorId, Address: place.Address}
	}
	c.moves.byShuffle.Store(request.ShuffleID, moved)
	now := moved[request.Source.TaskID]
	return now != nil && now.ExecutorID != request.Source.ExecutorID
}
