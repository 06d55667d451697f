package runner

import (
	"context"

	"github.com/ferro/ferro/cluster/protocol"
)

// drain tells the driver, which moves this executor's work elsewhere and then hangs up.
func (s *session) drain() {
	s.link.Send(&protocol.Message{Body: &protocol.Message_Draining{Draining: true}})
}

// copyBlocks takes over blocks of an executor that is leaving.
func (s *session) copyBlocks(ctx context.Context, transfer *protocol.Transfer) {
	report := &protocol.Transferred{Id: transfer.Id}
	for _, block := range transfer.Blocks {
		if id := block.Cached; id != nil {
			s.epochs.advance(s.env.Store, int(id.Rdd), int(id.Epoch))
		}
		err := s.peers.Copy(ctx, transfer.From, block)
		report.Copied = append(report.Copied, err == nil)
		if err != nil {
			s.env.Log.Infof("cannot take over a block of executor %s: %v", transfer.From.ExecutorId, err)
		}
	}
	s.link.Send(&protocol.Message{Body: &protocol.Message_Transferred{Transferred: report}})
}
