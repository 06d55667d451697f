package blocks

import (
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/storage"
)

const (
	// maxBundledChunk is the size up to which copying a chunk costs less than a message of its own.
	maxBundledChunk = 8 << 10
	// bundleSize is the size at which a bundle is sent.
	bundleSize = 64 << 10
)

// outputSender writes map outputs to a stream. The message that ends an output also carries, as its data, a bundle of
// what comes next: small chunks, and frames of no rows that end further outputs. So tiny outputs share a message.
type outputSender struct {
	stream chunkStream
	end    *protocol.Chunk // not sent yet, or nil
}

func (s *outputSender) sendChunk(_ int, data []byte, rows int) error {
	if s.end != nil && len(data) <= maxBundledChunk && len(s.end.Data) < bundleSize {
		s.end.Data = storage.AppendFrame(s.end.Data, 0, rows, data)
		return nil
	}
	if err := s.flush(); err != nil {
		return err
	}
	return send(s.stream, 0, data, rows)
}

func (s *outputSender) endOutput() error {
	if s.end != nil && len(s.end.Data) < bundleSize {
		s.end.Data = storage.AppendFrame(s.end.Data, 0, 0, nil)
		return nil
	}
	err := s.flush()
	s.end = &protocol.Chunk{End: true}
	return err
}

func (s *outputSender) flush() error {
	end := s.end
	if end == nil {
		return nil
	}
	s.end = nil
	return s.stream.Send(end)
}
