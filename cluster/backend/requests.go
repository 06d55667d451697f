package backend

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/ferro/ferro/cluster/blocks"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/swarm"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/batch"
)

// answer replies to an executor's request. What may take long does not hold up the executor's other messages.
func (b *Backend) answer(e *remoteExecutor, link *transport.Link, request *protocol.Request, payload []byte) {
	ctx := link.Context()
	switch call := request.Call.(type) {
	case *protocol.Request_Locate:
		link.Send(transport.Reply{Texts: b.locate(e, blocks.CacheID(call.Locate))}.Message(request, nil))
	case *protocol.Request_CreateDraft, *protocol.Request_WriteDraft, *protocol.Request_FinishDraft,
		*protocol.Request_AbandonDraft:
		reply, err := e.drafts.Handle(ctx, request, payload)
		link.Send(reply.Message(request, err))
	default:
		go func() {
			reply, err := b.lookUp(ctx, e, request)
			link.Send(reply.Message(request, err))
		}()
	}
}

func (b *Backend) lookUp(
	ctx context.Context, e *remoteExecutor, request *protocol.Request,
) (reply transport.Reply, err error) {
	switch call := request.Call.(type) {
	case *protocol.Request_StampFile:
		return b.files.Stamp(ctx, call.StampFile)
	case *protocol.Request_ReadFile:
		return b.files.Read(ctx, call.ReadFile)
	case *protocol.Request_ReadInput:
		reply.Payload, err = b.sharedValue(call.ReadInput)
	case *protocol.Request_FindContent:
		return b.withContent(ctx, call.FindContent, func(data *io.SectionReader) (transport.Reply, error) {
			return b.tracker.Find(&protocol.Place{ExecutorId: e.id, Address: e.Address}, call.FindContent, data)
		})
	case *protocol.Request_ReadContent:
		return b.withContent(ctx, call.ReadContent.Content, func(data *io.SectionReader) (transport.Reply, error) {
			return swarm.ReadPiece(data, call.ReadContent.Offset)
		})
	case *protocol.Request_MovedOutputs:
		reply.Payload, err = b.movedOutputs(int(call.MovedOutputs))
	case *protocol.Request_FindType:
		reply.Payload, err = b.describeType(call.FindType)
	default:
		err = errors.New("the driver does not know that request")
	}
	return reply, err
}

// withContent calls use while content is open.
func (b *Backend) withContent(
	ctx context.Context, content *protocol.Content, use func(*io.SectionReader) (transport.Reply, error),
) (_ transport.Reply, err error) {
	var data []byte
	switch kind := content.GetKind().(type) {
	case *protocol.Content_File:
		file, err := b.files.Open(ctx, kind.File)
		if err != nil {
			return transport.Reply{}, err
		}
		defer file.Close()
		return use(io.NewSectionReader(file, 0, kind.File.Size))
	case *protocol.Content_Shared:
		data, err = b.sharedValue(kind.Shared)
	default:
		data, err = b.code.Answer(ctx, content.GetCode())
	}
	if err != nil {
		return transport.Reply{}, err
	}
	return use(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func (b *Backend) sharedValue(request *protocol.Shared) ([]byte, error) {
	b.mu.Lock()
	stage := b.stageKeys[request.StageKey]
	b.mu.Unlock()
	if stage == nil {
		return nil, errors.New("the stage is over")
	}
	return stage.attachments.Get(request.Key)
}

// describeType returns nothing for a name that no process has stored.
func (b *Backend) describeType(name string) ([]byte, error) {
	if description, ok := b.types.Load(name); ok {
		return description.([]byte), nil
	}
	t := batch.Registered(name)
	if t == nil {
		return nil, nil
	}
	return b.codec.EncodeType(t)
}

// typeDirectory lets the driver read what executors have stored inside interfaces.
type typeDirectory struct{ *Backend }

// Publish has nothing to do: executors ask the driver when they meet a name.
func (typeDirectory) Publish(string, *batch.Type) {}

func (t typeDirectory) Find(name string) (*batch.Type, error) {
	description, ok := t.types.Load(name)
	if !ok {
		return nil, nil
	}
	return t.codec.DecodeType(t.ctx, description.([]byte))
}
